/* Runs the feeds. One thread owns all their state, and others only parse or ask for views. */
#pragma once

#include "feedtop/data/observer.h"
#include "feedtop/expr/expr.h"
#include "feedtop/format/reader.h"
#include "feedtop/intake/pacer.h"
#include "feedtop/output/output.h"
#include "feedtop/store/store.h"
#include "feedtop/view/view.h"

/* Which rows are wanted. */
struct bounds {
    bool tails; /* none that are at rest */
    struct moment since, until;
};

/* Looking at recorded data never pages anyone. */
struct delivery {
    enum {
        DELIVER_NOTHING,
        DELIVER_FROM_FIRST_LIVE_ROW,
        DELIVER_ONCE_CAUGHT_UP,
        DELIVER_EVERYTHING,
    } reach;
    bool serves_all; /* even in a replay, or from a source that replaces the config's */
};

/* A store that is shown in place of any source. Zeroed is none. */
struct attachment {
    const char *path;
    bool is_of_group;   /* it is made here, from the summaries of workers */
    int64_t generation; /* when its settings were read */
};

/* Gives empty settings the store's feeds. */
bool attachment_read_settings(struct attachment *attachment, struct settings *settings,
                              struct error *error);

struct engine_plan {
    const struct settings *settings;
    struct output *output; /* or NULL */
    struct observer observer;
    bool is_shown;
    bool checks_alerts;
    bool follows;
    bool only_infers; /* each feed ends once all that was inferred is final */
    struct replay replay;
    struct bounds bounds;
    struct delivery delivery;
    uint64_t memory;
    const char *store; /* the path of one to keep, or NULL */
    struct store_limits store_limits;
    struct attachment attached;
    const char *rejects_path;
    int parser_threads;
    /* Optional. Called now and then during a long read, and with NULL when that is over. */
    void (*on_progress)(const struct feed_view *feed);
};

struct engine_outcome {
    enum severity worst_alert;
    uint64_t rejected;
    const char *reject_place, *reject_cause; /* of one of those */
    bool is_suspended;
    bool was_cut_short; /* stopped before a file at rest was read */
};

/* Opens the sources. Returns NULL with an error. */
struct engine *engine_new(struct engine_plan plan, struct error *error);
/* Returns at the end of input, unless the plan is shown and follows, or after engine_stop. */
bool engine_run(struct engine *engine, struct error *error);
/* engine_run is these two. Between them, one that was suspended may work on, or be succeeded. */
bool engine_work(struct engine *engine, struct error *error);
bool engine_finish(struct engine *engine, bool has_worked, struct error *error);
/* From any thread. It makes engine_work return, with nothing ended. */
void engine_suspend(struct engine *engine);
/*
 * Makes an engine that goes on from a suspended one under new settings, and frees the old one. Its
 * settings must last. Returns NULL with an error if the new ones do not suit the rows, and the old
 * one can then work on.
 */
struct engine *engine_succeed(struct engine *old, struct engine_plan plan, struct error *error);
/* From any thread, or a signal handler. It counts as the end of a live input, unless there is a
 * store to go on from. */
void engine_stop(struct engine *engine);
struct engine_outcome engine_outcome(const struct engine *engine);
/* What was inferred about a feed. NULL if it has no source. */
const struct reader *engine_reader(const struct engine *engine,
                                   const struct feed_settings *settings);
/* Its columns as its rules see them. The schema is NULL until they are known. */
struct scope engine_scope(const struct engine *engine, const struct feed_settings *settings);
void engine_free(struct engine *engine);

/* The screen's side, for another thread while the engine runs. None of these waits for it. */
void engine_request_view(struct engine *engine, const struct view_request *request);
/* Readable when there is a view to take, or when the engine has stopped. */
int engine_view_descriptor(const struct engine *engine);
/* Whether the monitor that it is attached to has other settings by now. */
bool engine_is_outdated(const struct engine *engine);
/* The newest view, which the caller frees, or NULL. */
struct view *engine_take_view(struct engine *engine, bool *has_stopped);
/* Answers at once, when the engine is not running. */
struct view *engine_view_now(struct engine *engine, const struct view_request *request);

/* Makes feeds of sources that came without a config: one for each set of columns. */
bool engine_group_sources(struct settings *settings, const struct feed_settings *common,
                          struct error *error);
