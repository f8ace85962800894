/* A feed that has a source or a join, and the feeds that are made from it. They start over and
 * commit as one.
 */
#pragma once

#include "feedtop/engine/engine.h"
#include "feedtop/pipeline/pipeline.h"
#include "feedtop/sink/courier.h"

struct member {
    const struct feed_settings *settings;
    size_t parent; /* its index */
    bool takes_windows;
    struct pipeline *pipeline; /* NULL until the columns are known */
    struct printer printer;
    struct courier *courier; /* or NULL */
    ARRAY(struct outlet) outlets;
    bool has_warned;
    struct filed_pieces filed; /* what was loaded of it */
};

/* Zeroed but for its first three fields, it has no member. */
struct family {
    const struct engine_plan *plan;
    struct post *post;
    const struct references *references;
    ARRAY(struct member) members; /* the first has the source, and each comes after its parent */
    struct observer publisher;    /* zeroed unless it has only a worker's share of the rows */
    struct store *store;          /* or NULL */
    struct cabinet *cabinet;      /* that new pipelines are loaded from, or NULL */
    timestamp resumed_at;         /* the clock of the run that it goes on from, or TIME_NONE */
    bool has_pivot;
    bool is_on_trial; /* what it does cannot be taken back, so its rows are first read without it */
    bool is_committed, is_deferred;
    enum audience audience;
    bool has_widened_audience;
    struct told_alerts told; /* under earlier settings */

    bool moves_in_strides;
    uint64_t rows;
    timestamp behind_since; /* on the steady clock: rows have come since the last meeting; or 0 */
    struct batch stride;
};

void family_open(struct family *family, const struct feed_settings *root);
/* NULL if that feed is not in it. */
struct member *family_member(const struct family *family, const struct feed_settings *settings);
/* Whether the member's rows come in the order of the first one's. */
bool family_keeps_order(const struct family *family, const struct member *member);
void family_add_outlet(struct family *family, struct member *member, struct outlet outlet);
/* Starts the pipelines and the output afresh, from the plan of the first. */
void family_renew(struct family *family, struct pipeline_plan root);
/* Whether every member's steps, rules, figures and sinks suit its columns. */
bool family_check(struct family *family, bool is_final, bool is_over, struct error *error);
/* A limit that some member's rows have passed. */
bool family_check_faults(const struct family *family, struct error *error);

/* Each member's warning is given once. Returns whether there was one. */
bool family_take_warning(struct family *family, struct buffer *warning);

void family_set_audience(struct family *family, enum audience audience, bool is_live);
/* Whether some sink is beyond that audience. */
bool family_leaves_out(const struct family *family, enum audience audience);
/* Tells the sinks of what is still firing and has not reached them. */
void family_catch_up(struct family *family);

void family_apply(struct family *family, struct batch *batch, bool is_live);
/* Brings the members up to the first one's clock, if they have been behind it for a moment. */
timestamp family_keep_up(struct family *family);
/* The end of the part at rest. Nothing that it caused is left for the live rows' audience. */
void family_rest(struct family *family);
/* Puts what the heirs have printed since the last stride where family_flush finds it. */
void family_gather_output(struct family *family);
/* As pipeline_idle. */
timestamp family_idle(struct family *family, timestamp idle);
/* As pipeline_pass_time. */
timestamp family_pass_time(struct family *family, timestamp now, timestamp idle);
void family_finish(struct family *family, uint64_t rejected);

/* Takes over the user's mutes, and what the sinks have been told. */
void family_inherit(struct family *family, struct family *old, bool has_committed);
/* Tells the sinks that the alerts which `settings` no longer send them have resolved. */
void family_withdraw_alerts(struct family *family, const struct settings *settings);

/* Takes back what it has written to the store, unless that was saved. */
void family_undo_history(struct family *family);
/* Whether anything is waiting to be printed or delivered. */
bool family_has_news(const struct family *family);
void family_commit(struct family *family);
bool family_prints(const struct family *family);
/* Holds its output back, though it has committed. */
void family_defer_output(struct family *family, bool is_deferred);
bool family_flush(struct family *family, bool is_urgent, struct error *error);
void family_close(struct family *family);
