/* All that is worked out from one feed's rows. A restart drops it and makes another. */
#pragma once

#include "feedtop/alert/alerts.h"
#include "feedtop/data/observer.h"
#include "feedtop/output/output.h"
#include "feedtop/query/query.h"
#include "feedtop/sink/courier.h"

struct pipeline_plan {
    const struct settings *settings;
    const struct feed_settings *feed;
    const struct schema *schema;
    const struct zone *zone;
    struct window_spec window, natural_window;
    struct printer *printer;         /* or NULL */
    const struct observer *observer; /* or NULL */
    bool is_shown;                   /* keeps what the screen needs */
    bool checks_alerts;
    bool expects_live_rows; /* keeps closed windows, for late rows to revise */
    bool measures_pace;
    bool has_only_a_share; /* of the rows, so its windows are not printed */
    uint64_t memory;
    struct sharing sharing;
    bool takes_windows; /* its rows are its parent's closed windows */
    bool has_window_heirs;
    const struct references *references;
    struct store *store; /* that keeps its history, or NULL */
};

struct pipeline;
struct inspector;

/* A join or a table that takes a pipeline's rows. */
struct outlet {
    void (*begin)(void *context, const struct pipeline *pipeline);
    void (*take_rows)(void *context, const struct batch *batch);
    void (*advance)(void *context, timestamp now, bool is_running_on); /* optional */
    void *context;
    bool needs_final_rows; /* it begins only once, so its rows can never be taken back */
};

/* What has happened so far. */
struct pipeline_totals {
    uint64_t rows, filtered, late, retired;
    const char *fault;   /* a limit that its rows have passed, or NULL */
    const char *warning; /* why some result may be lacking, or NULL */
    uint64_t news;       /* counts new devices and alert events */
    enum severity worst;
    bool has_thinned, has_shed; /* old history, and the unusual watch */
};

struct pipeline *pipeline_new(struct pipeline_plan plan);
/* The plan for a feed that is made from `parent`, but for what it prints, shows and checks. */
struct pipeline_plan pipeline_plan_heir(const struct pipeline *parent,
                                        const struct feed_settings *feed, bool takes_windows);
/* From now on it is driven by `parent`, and delivers through `courier`. Either may be NULL. */
void pipeline_connect(struct pipeline *pipeline, struct pipeline *parent, struct courier *courier);
void pipeline_add_outlet(struct pipeline *pipeline, struct outlet outlet);
/* From now on its alerts get their details. */
void pipeline_inspect(struct pipeline *pipeline, bool writes_reports, bool is_live);
/* Its columns as its rules see them. */
struct scope pipeline_scope(const struct pipeline *pipeline);
/* Whether its steps suit its input. Its parent has just been checked. */
bool pipeline_check(struct pipeline *pipeline, bool is_lenient, struct error *error);

/* Live rows first wait out the feed's `lateness`. */
void pipeline_apply(struct pipeline *pipeline, struct batch *batch, bool is_live);
/* Brings what has had no row of late, here and in its heirs, up to the time of the last. */
void pipeline_catch_up(struct pipeline *pipeline);
/* The end of the part at rest: no row waits for more of its metrics, here or in the heirs. */
void pipeline_release_rows(struct pipeline *pipeline);
/* The live source has had no row for this long. Returns the idle time at which more is due. */
timestamp pipeline_idle(struct pipeline *pipeline, timestamp idle);
/* For a join, whose clock is given. `idle` is 0 unless that is running on. Returns how long it is
 * until more is due. */
timestamp pipeline_pass_time(struct pipeline *pipeline, timestamp now, timestamp idle);
/* For events that no row caused. */
void pipeline_announce_all(struct pipeline *pipeline, const struct alert_events *events);
/* Counts rows that were dropped before they reached it. */
void pipeline_count_skipped(struct pipeline *pipeline, size_t rows);
/* The end of input. */
void pipeline_finish(struct pipeline *pipeline);

struct pipeline_totals pipeline_totals(const struct pipeline *pipeline);
/* The result of pace_window, or 0 while it wants more rows and `is_over` is false. */
timestamp pipeline_pace(const struct pipeline *pipeline, bool is_over);
/* Only `now` and `devices` are set unless the plan is shown. */
struct subject pipeline_subject(const struct pipeline *pipeline);

/* A value that is likely to mean "missing", and the columns that have it; or NaN. */
double pipeline_missing_code(const struct pipeline *pipeline, struct column_list *columns);
/* An acknowledgement or a mute. */
void pipeline_obey(struct pipeline *pipeline, const struct view_command *command);
/* Takes over the mutes and acknowledgements of the one that it replaces. */
void pipeline_inherit(struct pipeline *pipeline, const struct pipeline *old);

/* These are for one that has a store. As recorder_publish, recorder_save and recorder_undo: */
void pipeline_publish(struct pipeline *pipeline);
void pipeline_save_history(struct pipeline *pipeline, bool is_replayed);
void pipeline_undo_history(struct pipeline *pipeline);
/* Its windows lack the rows up to `clock`, which an earlier run had. */
void pipeline_begin_after(struct pipeline *pipeline, timestamp clock);
/* Takes on the alerts that the store has as firing, and its mutes. */
void pipeline_adopt_alerts(struct pipeline *pipeline);
void pipeline_read_mutes(struct pipeline *pipeline);
/* Resolves those of them that have had time to fire again, and have not. */
void pipeline_end_orphans(struct pipeline *pipeline);

/* Loads into a new pipeline of the same plan. */
void pipeline_transfer(struct pipeline *pipeline, struct codec *codec);
struct cabinet;

struct filed_pieces {
    bool has_rows, has_windows;
};

/* Saves it, or loads those of its pieces that are there into a new one. */
struct filed_pieces pipeline_file(struct pipeline *pipeline, struct cabinet *cabinet);
/* A copy that stands still, for a paused screen. */
struct pipeline *pipeline_freeze(struct pipeline *pipeline);
void pipeline_free(struct pipeline *pipeline);
