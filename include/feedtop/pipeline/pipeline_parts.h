#pragma once

#include "feedtop/alert/traits.h"
#include "feedtop/data/lineage.h"
#include "feedtop/order/clocks.h"
#include "feedtop/order/reorder.h"
#include "feedtop/pattern/steps.h"
#include "feedtop/pipeline/closed_windows.h"
#include "feedtop/pipeline/inspector.h"
#include "feedtop/pipeline/pipeline.h"
#include "feedtop/pipeline/window_rows.h"
#include "feedtop/stat/outposts.h"
#include "feedtop/stat/pace.h"

struct pipeline {
    struct pipeline_plan plan;
    struct reorder *reorder; /* or NULL */
    struct batch released;
    struct steps *steps;
    const struct schema *schema; /* after them */
    /* For the functions in a filter, which see every row. Without one, `clocks` is NULL. */
    struct {
        struct names devices;
        struct clocks *clocks;
    } unfiltered;
    struct names devices;
    struct clocks *clocks;
    struct pace pace;
    struct alerts *alerts;   /* or NULL */
    struct profile *windows; /* those that are printed, or NULL */

    struct closed_windows closed;
    struct window_rows window_rows;
    ARRAY(struct pipeline *) heirs;
    ARRAY(struct outlet) outlets;
    struct inspector *inspector; /* or NULL */
    struct buffer detailed;
    struct traits traits;
    struct courier *courier; /* or NULL */
    void *observed;          /* the observer's own, or NULL */

    struct recorder *recorder; /* or NULL */
    struct names resumed_rules;
    struct {
        bool are_any;
        timestamp patience, until; /* on the feed's clock */
    } orphans;
    struct profile *panes; /* these are for the screen */
    size_t panes_per_window;
    struct book book;
    struct trending_columns trending;
    ARRAY(struct outposts) outposts; /* by column */

    struct {
        struct pipeline_totals totals;
        timestamp first_time, now;
        uint64_t skipped;
        uint64_t version, devices_version;
        uint64_t weighed_at_rows, weighed_devices, weighed_sheddable, unweighed_text, weight;
    } state;
};

static inline bool pipeline_emits(const struct pipeline *pipeline, enum emitted what) {
    return pipeline->plan.printer && !(what == EMIT_WINDOWS && pipeline->plan.has_only_a_share) &&
           (pipeline->plan.printer->output->emitted & what);
}

void pipeline_on_window(void *context, uint32_t device, struct window *window, bool is_kept);
/* Prints the windows that have closed, and hands them to its heirs. */
void pipeline_pass_on_closed(struct pipeline *pipeline);
/* From now on its closed windows are kept. */
void pipeline_expect_late_rows(struct pipeline *pipeline);
void pipeline_announce(struct pipeline *pipeline, struct slice key,
                       const struct alert_event *event);
void pipeline_prepare_screen(struct pipeline *pipeline);
void pipeline_feed_screen(struct pipeline *pipeline, const struct batch *batch);
/* Thins history and then retires idle devices, to stay within the plan's memory. */
void pipeline_limit_memory(struct pipeline *pipeline);
/* Keys and functions may keep copies of them, so long ones bring the next weighing nearer. */
void pipeline_note_texts(struct pipeline *pipeline, const struct batch *batch);
