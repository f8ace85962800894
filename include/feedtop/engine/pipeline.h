/* All that is worked out from one feed's rows. A restart drops it and makes another. */
#pragma once

#include "feedtop/alert/alerts.h"
#include "feedtop/output/output.h"
#include "feedtop/query/query.h"

struct pipeline_plan {
    const struct settings *settings;
    const struct feed_settings *feed;
    const struct schema *schema;
    const struct zone *zone;
    struct window_spec window, natural_window;
    struct printer *printer; /* or NULL */
    bool is_shown;           /* keeps what the screen needs */
    bool checks_alerts;
    bool expects_live_rows; /* keeps closed windows, for late rows to revise */
    bool measures_pace;
    uint64_t memory;
    struct pool *pool; /* or NULL */
};

/* What has happened so far. */
struct pipeline_totals {
    uint64_t rows, late, retired;
    uint64_t news; /* counts new devices and alert events */
    enum severity worst;
    bool has_thinned;
};

struct pipeline *pipeline_new(struct pipeline_plan plan);
/* Live rows first wait out the feed's `lateness`. */
void pipeline_apply(struct pipeline *pipeline, struct batch *batch, bool is_live);
/* The live source has had no row for this long. Returns the idle time at which more is due. */
timestamp pipeline_idle(struct pipeline *pipeline, timestamp idle);
/* The end of input. */
void pipeline_finish(struct pipeline *pipeline);

struct pipeline_totals pipeline_totals(const struct pipeline *pipeline);
/* The result of pace_window, or 0 while it wants more rows and `is_over` is false. */
timestamp pipeline_pace(const struct pipeline *pipeline, bool is_over);
/* Only `now` and `devices` are set unless the plan is shown. */
struct subject pipeline_subject(const struct pipeline *pipeline);

/* Loads into a new pipeline of the same plan. */
void pipeline_transfer(struct pipeline *pipeline, struct codec *codec);
/* A copy that stands still, for a paused screen. */
struct pipeline *pipeline_freeze(struct pipeline *pipeline);
void pipeline_free(struct pipeline *pipeline);
