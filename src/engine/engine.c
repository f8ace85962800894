#include "checkpoint.h"
#include "closed_loop.h"
#include "feedtop/pattern/steps.h"
#include "feedtop/pipeline/inspector.h"
#include "junction.h"
#include "keeper.h"
#include "mirror.h"
#include "publisher.h"
#include "traffic.h"
#include "viewer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_STEP (100 * MILLISECOND)
/* A feed that never waits still prints this often. */
#define FLUSH_INTERVAL (100 * MILLISECOND)

struct engine {
    struct engine_plan plan;
    struct pool *pool;
    ARRAY(struct feed) feeds;
    struct shelf shelf;
    struct post *post;
    struct keeper *keeper;            /* or NULL */
    struct error keeping_fault;       /* that came as it took over */
    ARRAY(uint64_t) reported_changes; /* by sink */
    struct viewer viewer;
    struct doorbell bell;
    atomic_bool is_stopping, is_suspending;
    int rejects_descriptor;
    bool is_suspended, was_cut_short, shows_progress, has_checked_shared_rules;
    timestamp progress_at, flush_at, wake_at;
    ARRAY(struct pollfd) polled;
};

static void add_feed(struct engine *engine, const struct feed_settings *settings) {
    ARRAY_EACH (known, &engine->feeds)
        if (known->settings == settings)
            return;
    /* A join comes after the feeds that it joins. */
    ARRAY_EACH (other, &engine->plan.settings->feeds)
        if (settings->join.given && other != settings && !other->from.text &&
            feed_descends_from(engine->plan.settings, settings, other))
            add_feed(engine, other);
    *ARRAY_PUSH(&engine->feeds) =
        (struct feed){.plan = &engine->plan,
                      .settings = settings,
                      .pool = engine->pool,
                      .rejects_descriptor = engine->rejects_descriptor,
                      .shelf = &engine->shelf,
                      .family = {&engine->plan, engine->post, &engine->shelf.references}};
}

static void connect_feeds(struct engine *engine) {
    ARRAY_EACH (feed, &engine->feeds) {
        feed_prepare(feed);
        feed_close_loop(feed);
        if (feed->settings->join.given)
            junction_open(feed, engine->feeds.items);
        ARRAY_EACH (shelved, &engine->shelf.tables) {
            struct member *member = family_member(&feed->family, &shelved->table->settings->feed);
            if (member)
                family_add_outlet(&feed->family, member, shelf_outlet(shelved));
            shelved->root = member ? feed : shelved->root;
        }
    }
}

static bool prepare_feeds(struct engine *engine, struct error *error) {
    const struct engine_plan *plan = &engine->plan;
    if (plan->rejects_path &&
        (engine->rejects_descriptor =
             open(plan->rejects_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return error_set(error, "%s: %s", plan->rejects_path, strerror(errno));
    if (!(engine->post = post_new(plan->settings, &engine->bell, error)))
        return false;
    ARRAY_RESIZE(&engine->reported_changes, post_sink_count(engine->post));
    if (!shelf_open(&engine->shelf, plan, &engine->bell, error))
        return false;
    ARRAY_EACH (settings, &plan->settings->feeds)
        if (!settings->from.text)
            add_feed(engine, settings);
    ARRAY_EACH (shelved, &engine->shelf.tables)
        if (shelved->kind == TABLE_OF_FEED && feed_has_source(&shelved->table->settings->feed))
            add_feed(engine, &shelved->table->settings->feed);
    connect_feeds(engine);
    return traffic_plan(engine->feeds.items, engine->feeds.count, &engine->shelf, error) &&
           viewer_open(&engine->viewer, engine->feeds.items, engine->feeds.count, error);
}

static struct engine *make_engine(struct engine_plan plan, struct error *error) {
    struct doorbell bell;
    ARRAY_EACH (feed, &plan.settings->feeds)
        if (!publisher_check(&plan, feed, error) ||
            !steps_check_settings(plan.settings, feed, error))
            return NULL;
    ARRAY_EACH (table, &plan.settings->tables)
        if (!steps_check_settings(plan.settings, &table->feed, error))
            return NULL;
    ARRAY_EACH (alert, &plan.settings->alerts)
        if (!inspection_check(alert, (struct scope){0}, error))
            return NULL;
    if (!alerts_check_settings(plan.settings, error) || !doorbell_open(&bell, error))
        return NULL;
    struct engine *engine = NEW(struct engine);
    *engine = (struct engine){.plan = plan,
                              .pool = pool_new(plan.parser_threads),
                              .bell = bell,
                              .rejects_descriptor = -1,
                              .progress_at = steady_clock() + PROGRESS_DELAY};
    if (prepare_feeds(engine, error))
        return engine;
    engine_free(engine);
    return NULL;
}

static bool begin_keeping(struct engine *engine, struct error *error) {
    shelf_await_loads(&engine->shelf);
    return keeper_begin(engine->keeper,
                        (struct kept_engine){&engine->plan,
                                             {engine->feeds.items, engine->feeds.count},
                                             &engine->shelf,
                                             engine->post},
                        error);
}

struct engine *engine_new(struct engine_plan plan, struct error *error) {
    struct engine *engine = make_engine(plan, error);
    bool is_open = engine && (!plan.store || (engine->keeper = keeper_open(plan.store, error)));
    for (size_t i = 0; is_open && i < engine->feeds.count; i++)
        is_open = feed_open(&engine->feeds.items[i], error);
    if (is_open && (!engine->keeper || begin_keeping(engine, error)))
        return engine;
    if (engine)
        engine_free(engine);
    return NULL;
}

/* A rule from a flag is for whichever feeds can serve it, and there has to be one. */
static bool check_shared_rules(struct engine *engine, struct error *error) {
    const struct settings *settings = engine->plan.settings;
    if (engine->has_checked_shared_rules)
        return true;
    ARRAY_EACH (feed, &engine->feeds)
        if (!feed->pipeline && !feed->settings->is_table)
            return true;
    engine->has_checked_shared_rules = true;
    ARRAY_EACH (alert, &settings->alerts) {
        bool is_served = !alert->is_from_flag;
        ARRAY_EACH (feed, &settings->feeds)
            is_served = is_served || (!feed->is_hidden &&
                                      alerts_check_rule(alert, engine_scope(engine, feed), error));
        if (!is_served)
            return false;
    }
    return true;
}

/* Pairs each new feed with an old one that has its sources, or else opens them. */
static bool rehearse(struct engine *engine, struct engine *old, struct feed **heirs,
                     struct error *error) {
    ARRAY_EACH (feed, &engine->feeds) {
        size_t former = 0;
        if (feed->junction)
            continue;
        while (former < old->feeds.count &&
               (heirs[former] || !feed_can_succeed(feed, &old->feeds.items[former])))
            former++;
        if (former < old->feeds.count
                ? !feed_rehearse(heirs[former] = feed, &old->feeds.items[former], error)
                : !feed_open(feed, error) ||
                      (!feed->mirror && !old->keeper && !feed_infer(feed, error)))
            return false;
    }
    for (size_t former = 0; former < old->feeds.count; former++)
        ARRAY_EACH (feed, &engine->feeds)
            if (feed->junction && old->feeds.items[former].junction &&
                strcmp(feed->settings->name, old->feeds.items[former].settings->name) == 0)
                heirs[former] = feed;
    return check_shared_rules(engine, error);
}

static void inherit_by_rereading(struct engine *engine, struct engine *old, struct feed **heirs) {
    ARRAY_EACH (feed, &old->feeds) /* rows that wait out their lateness count as heard */
        if (feed->pipeline && feed->is_committed)
            family_rest(&feed->family);
    for (size_t i = 0; i < old->feeds.count; i++)
        family_withdraw_alerts(&old->feeds.items[i].family,
                               heirs[i] ? engine->plan.settings : NULL);
    post_inherit(engine->post, old->post);
    old->post = NULL;
    ARRAY_EACH (feed, &engine->feeds) /* their couriers lead to the sinks that were replaced */
        if (feed->inputs.all.count > 0 && feed->pipeline)
            feed_restart(feed);
    for (size_t i = 0; i < old->feeds.count; i++)
        if (heirs[i])
            feed_succeed(heirs[i], &old->feeds.items[i]);
}

/* As a stop and a start would, but for the sources, which stay open. */
static bool inherit_through_store(struct engine *engine, struct engine *old, struct feed **heirs,
                                  struct error *error) {
    for (size_t i = 0; i < old->feeds.count; i++)
        family_withdraw_alerts(&old->feeds.items[i].family,
                               heirs[i] ? engine->plan.settings : NULL);
    atomic_bool is_hurried = true;
    post_finish(old->post, &is_hurried, &(struct error){0});
    if (!keeper_save(old->keeper, false, error))
        return false;
    for (size_t i = 0; i < old->feeds.count; i++) {
        family_undo_history(&old->feeds.items[i].family);
        if (heirs[i])
            feed_take_over(heirs[i], &old->feeds.items[i]);
    }
    engine->keeper = old->keeper;
    old->keeper = NULL;
    return begin_keeping(engine, error);
}

struct engine *engine_succeed(struct engine *old, struct engine_plan plan, struct error *error) {
    ARRAY_EACH (feed, &old->feeds)
        if (old->keeper && !feed->junction && feed_can_be_saved(feed) && !feed_drain(feed, error))
            return NULL;
    struct engine *engine = make_engine(plan, error);
    struct feed **heirs = NEW_ARRAY(struct feed *, old->feeds.count);
    if (engine && !rehearse(engine, old, heirs, error)) {
        engine_free(engine);
        engine = NULL;
    }
    if (engine) {
        if (!old->keeper)
            inherit_by_rereading(engine, old, heirs);
        else if (inherit_through_store(engine, old, heirs, &engine->keeping_fault))
            engine->keeping_fault.status = EXIT_DONE;
        viewer_inherit(&engine->viewer, &old->viewer);
        engine_free(old);
    }
    free(heirs);
    return engine;
}

static void report_progress(struct engine *engine, const struct feed *feed, timestamp now) {
    enum feed_state state = feed ? feed_state(feed) : FEED_ENDED;
    bool is_loading = (state == FEED_READING || state == FEED_SORTING) && !feed->is_committed;
    if (is_loading && now >= engine->progress_at) {
        struct arena arena = {0};
        struct feed_view view =
            feed_describe(feed, feed->family.members.items, feed->pipeline, &arena);
        engine->plan.on_progress(&view);
        arena_free(&arena);
        engine->progress_at = now + PROGRESS_STEP;
        engine->shows_progress = true;
    } else if (!is_loading && engine->shows_progress) {
        engine->plan.on_progress(NULL);
        engine->shows_progress = false;
    }
}

static void sleep_until(struct engine *engine, timestamp wake_at) {
    timestamp now = steady_clock();
    engine->polled.count = 0;
    *ARRAY_PUSH(&engine->polled) = (struct pollfd){.fd = engine->bell.descriptor, .events = POLLIN};
    if (engine->keeper) {
        *ARRAY_PUSH(&engine->polled) =
            (struct pollfd){.fd = keeper_descriptor(engine->keeper), .events = POLLIN};
        wake_at = MIN(wake_at, keeper_next_due(engine->keeper));
    }
    ARRAY_EACH (feed, &engine->feeds) {
        wake_at = MIN(wake_at, feed->wake_at);
        ARRAY_EACH (input, &feed->inputs.all) {
            if (!inputs_wait_on(&feed->inputs, input) || feed->paced || feed->phase == PHASE_OVER ||
                (feed->is_held && feed->is_settled))
                continue;
            if (input->source->wake_descriptor >= 0)
                *ARRAY_PUSH(&engine->polled) =
                    (struct pollfd){.fd = input->source->wake_descriptor, .events = POLLIN};
            else
                wake_at = MIN(wake_at, now + SOURCE_RETRY);
            if (input->source->may_not_wake)
                wake_at = MIN(wake_at, now + SOURCE_SLOW_RETRY);
        }
    }
    int milliseconds = (int)CLAMP((wake_at - now + MILLISECOND - 1) / MILLISECOND, 0, INT32_MAX);
    if (poll(engine->polled.items, (nfds_t)engine->polled.count, milliseconds) > 0 &&
        engine->polled.items[0].revents)
        doorbell_answer(&engine->bell);
    if (engine->keeper && engine->polled.items[1].revents)
        keeper_hurry(engine->keeper);
}

/* The screen shows the sinks' state for itself. */
static void report_sinks(struct engine *engine) {
    for (size_t i = 0; i < engine->reported_changes.count; i++) {
        struct sink_status status = post_status(engine->post, i);
        if (status.changes == engine->reported_changes.items[i])
            continue;
        engine->reported_changes.items[i] = status.changes;
        engine->viewer.due_at = 0;
        struct arena arena = {0};
        if (engine->plan.output)
            feed_notify(engine->feeds.items, sink_describe_trouble(status, &arena));
        arena_free(&arena);
    }
}

/* A table that comes late is the first chance to see whether what uses it is right. */
static bool tend_tables(struct engine *engine, struct error *error) {
    struct buffer news = {0};
    struct error fault;
    timestamp horizon = TIME_NEVER;
    bool is_live = engine->plan.follows;
    uint32_t version = engine->shelf.references.version;
    ARRAY_EACH (feed, &engine->feeds) {
        is_live |= !feed_is_recorded(feed) || feed_is_replay(feed);
        if (feed->phase != PHASE_OVER && !feed->settings->is_table)
            horizon = MIN(horizon, feed->pipeline && feed->is_committed
                                       ? pipeline_subject(feed->pipeline).now - HOUR
                                       : TIME_NONE);
    }
    bool is_fine = shelf_tend(&engine->shelf, is_live, horizon, &news, error);
    ARRAY_EACH (feed, &engine->feeds)
        if (version != engine->shelf.references.version && news.size > 0 && feed->pipeline &&
            !family_check(&feed->family, false, false, &fault))
            buffer_printf(&news, "; %s", fault.message);
    if (news.size > 0) {
        feed_notify(engine->feeds.items, buffer_string(&news));
        engine->viewer.due_at = 0;
    }
    buffer_free(&news);
    return is_fine;
}
/* A feed that only fills a table ends with the feeds that look in it. */
static bool only_fills_a_table(const struct engine *engine, const struct feed *feed) {
    return feed->settings->is_table && engine->shelf.tables.count > 0;
}

static enum feed_step step_feeds(struct engine *engine, bool *is_over, struct error *error) {
    enum feed_step outcome = STEP_WAITS;
    timestamp now = steady_clock();
    bool is_flush_due = now >= engine->flush_at;
    engine->flush_at = is_flush_due ? now + FLUSH_INTERVAL : engine->flush_at;
    *is_over = true;
    report_sinks(engine);
    if (engine->shelf.tables.count > 0 && !tend_tables(engine, error))
        return STEP_FAILED;
    engine->wake_at = MIN(engine->shelf.wake_at,
                          traffic_direct(engine->feeds.items, engine->feeds.count, &engine->shelf));
    ARRAY_EACH (feed, &engine->feeds) {
        bool was_waiting = feed->is_waiting;
        enum feed_step step = feed_step(feed, error);
        if (engine->plan.on_progress && step == STEP_WORKED)
            report_progress(engine, feed, now);
        if (step == STEP_WAITS && feed->is_waiting != was_waiting && engine->feeds.count > 1)
            outcome = STEP_WORKED; /* others may have been held for it */
        if (step == STEP_FAILED ||
            (feed->publisher && !publisher_tend(feed->publisher, &engine->wake_at, error)) ||
            !feed_flush(feed, step == STEP_WAITS || is_flush_due, error))
            return STEP_FAILED;
        outcome = step == STEP_WORKED ? step : outcome;
        *is_over &= (feed->phase == PHASE_OVER && !feed->family.is_deferred) ||
                    only_fills_a_table(engine, feed);
    }
    return check_shared_rules(engine, error) &&
                   (!engine->keeper || *is_over || keeper_tend(engine->keeper, error))
               ? outcome
               : STEP_FAILED;
}

static bool stop_feeds(struct engine *engine, struct error *error) {
    ARRAY_EACH (feed, &engine->feeds) {
        bool is_mid_file = inputs_rest_size(&feed->inputs) > 0 && feed->phase < PHASE_LIVE &&
                           !feed_is_replay(feed);
        engine->was_cut_short |= is_mid_file && !feed->settings->is_table;
        bool has_stopped =
            is_mid_file || (engine->keeper ? feed_halt(feed, error)
                                           : feed->settings->is_table ||
                                                 (feed->junction && engine->was_cut_short) ||
                                                 feed_stop(feed, error));
        if (!has_stopped ||
            (feed->publisher &&
             !publisher_finish(feed->publisher, atomic_load(&engine->is_stopping), error)))
            return false;
    }
    return true;
}

static bool outlives_input(const struct engine *engine) {
    return engine->plan.is_shown && engine->plan.follows;
}

/* Half of a chunk could be counted neither as delivered nor as still to be. */
static bool takes_suspension(struct engine *engine) {
    ARRAY_EACH (feed, &engine->feeds)
        if (engine->keeper ? feed->pipeline && !feed->junction && feed->is_committed &&
                                 !feed_can_be_saved(feed)
                           : !feed->paced && !intake_is_between_chunks(&feed->intake))
            return false;
    return engine->is_suspended = atomic_exchange(&engine->is_suspending, false);
}

bool engine_work(struct engine *engine, struct error *error) {
    bool is_over = false;
    enum feed_step step = engine->keeping_fault.status ? STEP_FAILED : STEP_WORKED;
    *error = engine->keeping_fault;
    engine->is_suspended = false;
    while (step != STEP_FAILED && !atomic_load(&engine->is_stopping) &&
           (!is_over || outlives_input(engine))) {
        if (takes_suspension(engine))
            return true;
        step = step_feeds(engine, &is_over, error);
        timestamp view_due = outlives_input(engine) && step != STEP_FAILED
                                 ? viewer_serve(&engine->viewer)
                                 : TIME_NEVER;
        if (step == STEP_WAITS && (!is_over || outlives_input(engine)))
            sleep_until(engine, MIN(view_due, engine->wake_at));
    }
    if (engine->plan.on_progress)
        report_progress(engine, NULL, 0);
    viewer_announce_stop(&engine->viewer);
    return step != STEP_FAILED;
}

void engine_suspend(struct engine *engine) {
    atomic_store(&engine->is_suspending, true);
    doorbell_ring(&engine->bell);
}

bool engine_run(struct engine *engine, struct error *error) {
    return engine_finish(engine, engine_work(engine, error), error);
}

bool engine_finish(struct engine *engine, bool has_worked, struct error *error) {
    bool has_run = has_worked && stop_feeds(engine, error);
    struct error undelivered;
    if (outlives_input(engine))
        atomic_store(&engine->is_stopping, true); /* no one is to wait for a screen to close */
    bool is_delivered = post_finish(engine->post, &engine->is_stopping, &undelivered);
    if (has_run && engine->keeper && !is_delivered && atomic_load(&engine->is_stopping)) {
        strncat(undelivered.message, "; what still waits is kept for the next start",
                sizeof undelivered.message - strlen(undelivered.message) - 1);
        feed_notify(engine->feeds.items, undelivered.message);
        is_delivered = true;
    }
    has_run = has_run && (!engine->keeper || keeper_save(engine->keeper, true, error));
    if (is_delivered)
        return has_run;
    struct error first = *error;
    return has_run ? error_set(error, "%s", undelivered.message)
                   : error_set(error, "%s; %s", first.message, undelivered.message);
}

void engine_stop(struct engine *engine) {
    atomic_store(&engine->is_stopping, true);
    doorbell_ring(&engine->bell);
}

struct engine_outcome engine_outcome(const struct engine *engine) {
    struct engine_outcome outcome = {.is_suspended = engine->is_suspended,
                                     .was_cut_short = engine->was_cut_short};
    ARRAY_EACH (feed, &engine->feeds) {
        outcome.worst_alert = MAX(outcome.worst_alert, feed->sentry.own.worst);
        outcome.rejected += feed->rejects.count - feed->rejects.inherited;
        if (feed->rejects.latest.count > 0) {
            outcome.reject_place = feed->rejects.latest.items[0].place;
            outcome.reject_cause = feed->rejects.latest.items[0].cause;
        }
        ARRAY_EACH (member, &feed->family.members)
            if (member->pipeline)
                outcome.worst_alert =
                    MAX(outcome.worst_alert, pipeline_totals(member->pipeline).worst);
    }
    return outcome;
}

const struct reader *engine_reader(const struct engine *engine,
                                   const struct feed_settings *settings) {
    ARRAY_EACH (feed, &engine->feeds)
        if (feed->settings == settings)
            return feed->reader;
    return NULL;
}

struct scope engine_scope(const struct engine *engine, const struct feed_settings *settings) {
    ARRAY_EACH (feed, &engine->feeds)
        ARRAY_EACH (member, &feed->family.members)
            if (member->settings == settings && member->pipeline)
                return pipeline_scope(member->pipeline);
    return (struct scope){0};
}

void engine_request_view(struct engine *engine, const struct view_request *request) {
    pthread_mutex_lock(&engine->viewer.lock);
    engine->viewer.posted = *request;
    pthread_mutex_unlock(&engine->viewer.lock);
    doorbell_ring(&engine->bell);
}

int engine_view_descriptor(const struct engine *engine) {
    return engine->viewer.bell.descriptor;
}

bool engine_is_outdated(const struct engine *engine) {
    const struct mirror *mirror = engine->feeds.items[0].mirror;
    return mirror && atomic_load(&mirror->is_outdated);
}

struct view *engine_take_view(struct engine *engine, bool *has_stopped) {
    doorbell_answer(&engine->viewer.bell);
    pthread_mutex_lock(&engine->viewer.lock);
    struct view *view = engine->viewer.ready;
    engine->viewer.ready = NULL;
    *has_stopped = engine->viewer.has_stopped;
    pthread_mutex_unlock(&engine->viewer.lock);
    return view;
}

struct view *engine_view_now(struct engine *engine, const struct view_request *request) {
    return viewer_answer(&engine->viewer, (struct asking){request, .deadline = TIME_NEVER});
}

void engine_free(struct engine *engine) {
    viewer_close(&engine->viewer);
    ARRAY_EACH (feed, &engine->feeds)
        inputs_hang_up(&feed->inputs);
    ARRAY_EACH (feed, &engine->feeds)
        feed_close(feed);
    ARRAY_FREE(&engine->feeds);
    ARRAY_FREE(&engine->polled);
    ARRAY_FREE(&engine->reported_changes);
    shelf_close(&engine->shelf);
    post_free(engine->post);
    keeper_close(engine->keeper);
    pool_free(engine->pool);
    doorbell_close(&engine->bell);
    if (engine->rejects_descriptor >= 0)
        close(engine->rejects_descriptor);
    free(engine);
}
