/*
 * One feed, from its sources to its pipeline. Until it commits, all that it prints is held back and
 * it can start over from the top: when inference changes its mind, a guess is disproved, or a file
 * turns out not to be in time order.
 */
#pragma once

#include "excerpt.h"
#include "family.h"
#include "feedtop/data/lineage.h"
#include "feedtop/engine/engine.h"
#include "feedtop/intake/intake.h"
#include "feedtop/intake/overlap.h"
#include "feedtop/intake/rejects.h"
#include "feedtop/intake/zone_hint.h"
#include "feedtop/order/sorter.h"
#include "feedtop/order/time_index.h"
#include "feedtop/pipeline/pipeline.h"
#include "sentry.h"
#include "shelf.h"

enum feed_phase { PHASE_AT_REST, PHASE_MERGING, PHASE_LIVE, PHASE_OVER };

struct feed {
    const struct engine_plan *plan;
    const struct feed_settings *settings;
    struct pool *pool;
    int rejects_descriptor;
    const struct shelf *shelf;
    struct junction *junction; /* a join has this in place of inputs and a reader */
    struct mirror *mirror;     /* or this, under `attach` */
    struct inputs inputs;
    struct publisher *publisher; /* or NULL */
    struct overlap overlap;
    bool follows, has_replaced_source;
    struct excerpt excerpt;
    struct zone_hint zone_hint;
    timestamp opened_at;

    struct reader *reader;
    uint64_t inferred_at_lines;
    bool has_inferred, has_gathered, is_settled, is_committed;
    size_t commits_after_chunks;
    timestamp news_since; /* on the steady clock: when it first held something back, or 0 */
    unsigned restarts, corrections;

    enum feed_phase phase;
    struct intake intake;
    bool sorts;
    struct sorter *sorter;
    struct batch merged;
    timestamp newest_at_rest;
    struct time_index index;

    struct pacer pacer;
    struct batch *paced; /* a batch of which only some rows have gone on */
    size_t paced_rows;
    bool is_paced_live;
    struct batch admitted;

    /* Under earlier settings, so many rows of a replay were heard, and live rows were delivered. */
    uint64_t replayed_rows;
    bool is_successor, resumes_delivery, has_saved_rejects;

    /* It goes on just where one under earlier settings was saved, and perhaps reads alike. */
    bool goes_on, has_copied_reader;
    bool sorts_backlog; /* the sorter has live rows */

    struct family family;
    struct pipeline *pipeline; /* the first member's */
    struct rejects rejects;
    struct sentry sentry;
    struct buffer notice;
    struct spool remarks; /* notices on their way to standard error */
    bool has_warned_of_memory, has_warned_of_sinks;
    int savings_told;  /* how many of the steps that --memory can force */
    timestamp wake_at; /* on the steady clock, when it waits */

    bool is_waiting;   /* it has read all that there is */
    bool is_rehashing; /* its last rows were heard under earlier settings */
    bool has_live_rows;
    bool is_linked, is_held;   /* by a join or a table */
    struct column_list tables; /* that it still waits for */
    const struct feed *awaits;
};

enum feed_step { STEP_WORKED, STEP_WAITS, STEP_FAILED };

void feed_prepare(struct feed *feed);
bool feed_open(struct feed *feed, struct error *error);
/* In place of opening its own sources, a feed may take over those of one that has stopped. */
bool feed_can_succeed(const struct feed *feed, const struct feed *old);
/* Tries its settings on the old one's rows. Whatever comes of that, the old one can run on. */
bool feed_rehearse(struct feed *feed, struct feed *old, struct error *error);
/* The same where both have a store, and the old one has been saved. */
void feed_take_over(struct feed *feed, struct feed *old);
void feed_succeed(struct feed *feed, struct feed *old);
/* Does a few milliseconds of work at most. */
enum feed_step feed_step(struct feed *feed, struct error *error);
/* Ends a live feed as if its input had. */
bool feed_stop(struct feed *feed, struct error *error);
/* Stops reading with nothing ended, and commits to what it has read. */
bool feed_halt(struct feed *feed, struct error *error);
bool feed_flush(struct feed *feed, bool is_urgent, struct error *error);
void feed_close(struct feed *feed);

/* Whether all of its rows come from files. */
bool feed_is_recorded(const struct feed *feed);
/* The dashboard shows a file that has not grown as it was, and does not age it. */
bool feed_runs_on_when_idle(const struct feed *feed);
/* These four serve a join too. */
void feed_apply(struct feed *feed, struct batch *batch, bool is_live, bool was_heard);
void feed_go_live(struct feed *feed);
void feed_resume_delivery(struct feed *feed);
bool feed_finish(struct feed *feed, struct error *error);

/* Puts the live rows that are already waiting in time order first. */
void feed_sort_backlog(struct feed *feed);
/* Applies the chunks that it has read ahead. */
bool feed_drain(struct feed *feed, struct error *error);
/* Reads again from the top, with the reader as it now is. */
void feed_restart(struct feed *feed);
/* Starts the pipeline and the output afresh. */
void feed_renew_pipeline(struct feed *feed);
/* Infers again where that is due, and restarts if the answer changed. */
bool feed_infer(struct feed *feed, struct error *error);
/* Checks the guesses and the rules against all that was read. May restart. */
bool feed_review(struct feed *feed, struct error *error);
bool feed_check_some_row_was_read(const struct feed *feed, struct error *error);
/* Commits once inference is settled and all that it saw has been applied and reviewed. */
bool feed_commit_when_ready(struct feed *feed, struct error *error);
/* A family that was on trial starts over, in earnest. */
bool feed_commit(struct feed *feed, struct error *error);

void feed_notify(struct feed *feed, const char *message);
/* Only the first time. */
void feed_warn_of_memory(struct feed *feed, const char *message);
/* Says what a pipeline has given up to stay under --memory, each time that is more. */
void feed_tell_of_savings(struct feed *feed, struct pipeline_totals totals);
void feed_pass_on_remarks(struct feed *feed);
/* Takes a live row that has no offset, and says once which --zone would put such rows right. */
void feed_check_zone(struct feed *feed, timestamp time, timestamp arrival);
enum audience feed_audience(const struct feed *feed, bool is_live);
/* Tells the family who hears of the rows that come next, and the user if that is not everyone. */
void feed_choose_audience(struct feed *feed, bool is_live);
bool feed_check_how_sources_ended(struct feed *feed, struct error *error);

static inline bool feed_is_replay(const struct feed *feed) {
    return feed->pacer.replay.speed > 0;
}

/* With something to print, inference is settled by a pause this long, or else after the patience.
 */
#define SETTLING_PAUSE (200 * MILLISECOND)
#define SETTLING_PATIENCE SECOND

static inline timestamp feed_idle_time(const struct feed *feed, timestamp now) {
    return now - (feed->inputs.last_live == TIME_NONE ? feed->opened_at : feed->inputs.last_live);
}

/* The feed itself, or for a join the source of its left rows. */
struct feed *feed_first_source(const struct feed *feed);
enum feed_state feed_state(const struct feed *feed);
/* `pipeline` is the member's own, a frozen copy of it, or NULL. */
struct feed_view feed_describe(const struct feed *feed, const struct member *member,
                               const struct pipeline *pipeline, struct arena *arena);
/* These fill in the parts of a view that do not come from a query. */
void feed_describe_inference(const struct feed *feed, const struct member *member,
                             struct view *view);
void feed_describe_facts(const struct feed *feed, const struct member *member, struct view *view);
