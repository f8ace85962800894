#pragma once

#include "closed_windows.h"
#include "feedtop/engine/pipeline.h"
#include "feedtop/order/clocks.h"
#include "feedtop/order/reorder.h"
#include "feedtop/stat/pace.h"

struct pipeline {
    struct pipeline_plan plan;
    struct reorder *reorder; /* or NULL */
    struct batch released;
    struct names devices;
    struct clocks *clocks;
    struct pace pace;
    struct alerts *alerts;   /* or NULL */
    struct profile *windows; /* those that are printed, or NULL */

    struct closed_windows closed;

    struct profile *panes; /* these are for the screen */
    size_t panes_per_window;
    struct book book;
    ARRAY(struct trending_column) trending;

    struct {
        struct pipeline_totals totals;
        timestamp first_time, now;
        uint64_t version, devices_version;
        uint64_t weighed_at_rows, weighed_devices, weight;
    } state;
};

/* Makes the panes and the trending counts. */
void pipeline_prepare_screen(struct pipeline *pipeline);
void pipeline_feed_screen(struct pipeline *pipeline, const struct batch *batch);
/* Thins history and then retires idle devices, to stay within the plan's memory. */
void pipeline_limit_memory(struct pipeline *pipeline);
