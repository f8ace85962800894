#include "feed.h"

#include "junction.h"
#include "mirror.h"
#include "publisher.h"

#include <unistd.h>

enum { SORT_RUN_SIZE = 6 * 1024 * 1024 };
/* The first few disproofs restart at once. Later ones wait for the end, and share one restart. */
enum { IMMEDIATE_CORRECTIONS = 3 };
#define CHECK_LISTENS_FOR (10 * SECOND)
#define SNAPSHOT_LISTENS_FOR (3 * SECOND)

void feed_prepare(struct feed *feed) {
    feed->opened_at = steady_clock();
    feed->family.resumed_at = TIME_NONE;
    feed->pacer.replay = feed->settings->is_table ? (struct replay){0} : feed->plan->replay;
    feed->has_replaced_source = feed->settings->has_replaced_source;
    family_open(&feed->family, feed->settings);
    if ((feed->publisher = publisher_new(feed)))
        feed->family.publisher = publisher_observer(feed->publisher);
    feed->rejects.warnings.is_held = feed->rejects.saved.is_held = true;
    feed->excerpt.bounds = feed->settings->is_table ? (struct bounds){0} : feed->plan->bounds;
    feed->follows = feed->plan->follows && bounds_reach_the_future(feed->plan->bounds);
    sentry_open(feed);
}

bool feed_open(struct feed *feed, struct error *error) {
    if (feed->plan->attached.path)
        return mirror_open(feed, error);
    const struct engine_plan *plan = feed->plan;
    bool is_snapshot = plan->is_shown && !plan->follows;
    return feed->junction ||
           inputs_open(
               &feed->inputs,
               (struct source_plan){
                   feed->settings, feed->follows, feed->excerpt.bounds.tails,
                   feed->excerpt.bounds.since, .memory = plan->memory / plan->settings->feeds.count,
                   .store = plan->store, .leaves_no_trace = plan->delivery.reach == DELIVER_NOTHING,
                   .listens_for = plan->only_infers ? CHECK_LISTENS_FOR
                                  : is_snapshot     ? SNAPSHOT_LISTENS_FOR
                                                    : 0},
               error);
}

bool feed_is_recorded(const struct feed *feed) {
    if (feed->junction)
        return feed_is_recorded(feed->junction->inputs[SIDE_LEFT].root) &&
               feed_is_recorded(feed->junction->inputs[SIDE_RIGHT].root);
    ARRAY_EACH (input, &feed->inputs.all)
        if (input->source->modified == TIME_NONE && !input->source->kind->spawn)
            return false;
    return true;
}

void feed_renew_pipeline(struct feed *feed) {
    const struct engine_plan *plan = feed->plan;
    const struct reader *reader = feed->reader;
    sentry_rewind(feed, feed->phase != PHASE_MERGING);
    overlap_free(&feed->overlap);
    feed->overlap = (struct overlap){0};
    pacer_restart(&feed->pacer);
    feed->paced = NULL;
    feed->restarts++;
    family_renew(&feed->family, (struct pipeline_plan){
                                    .settings = plan->settings,
                                    .feed = feed->settings,
                                    .schema = &reader->schema,
                                    .zone = reader->zone,
                                    .window = reader->window,
                                    .natural_window = reader->natural_window,

                                    .expects_live_rows = feed->follows || !feed_is_recorded(feed),
                                    .measures_pace = reader->is_window_a_guess,
                                    .memory = plan->memory / plan->settings->feeds.count,
                                    .sharing = pool_sharing(feed->pool),
                                });
    feed->pipeline = feed->family.members.items[0].pipeline;
}

void feed_sort_backlog(struct feed *feed) {
    feed->sorter = sorter_new(SORT_RUN_SIZE);
    feed->sorts_backlog = true;
}

static void drop_sorter(struct feed *feed) {
    feed->sorts_backlog = false;
    sorter_free(feed->sorter);
    feed->sorter = NULL;
    batch_free(&feed->merged);
}

void feed_restart(struct feed *feed) {
    intake_end(&feed->intake);
    inputs_rewind(&feed->inputs);
    excerpt_seek(&feed->excerpt, &feed->inputs, feed->reader, pool_parser(feed->pool));
    reader_rewind(feed->reader);
    feed->reader->is_window_a_guess &= !feed->plan->bounds.tails;
    intake_begin(&feed->intake, &feed->inputs, feed->pool, feed->reader);
    rejects_free(&feed->rejects);
    time_index_free(&feed->index);
    drop_sorter(feed);
    /* A replay goes through the sorter too, so that every guess is final before its first row. */
    if ((feed->sorts || feed->reader->looks_unordered || feed_is_replay(feed)) &&
        inputs_rest_size(&feed->inputs) > 0)
        feed->sorter = sorter_new(SORT_RUN_SIZE);
    feed->phase = PHASE_AT_REST;
    feed->newest_at_rest = TIME_NONE;
    feed_renew_pipeline(feed);
}

/* The window that a sample suggested is checked on the first rows in time order. */
static bool check_window(struct feed *feed, bool is_over, struct error *error) {
    struct reader *reader = feed->reader;
    timestamp pace = reader->is_window_a_guess && !feed->is_committed
                         ? pipeline_pace(feed->pipeline, is_over)
                         : 0;
    if (pace == 0)
        return true;
    bool was_right = window_spec_same(reader->window, window_of_pace(pace));
    reader->window = reader->natural_window = window_of_pace(pace);
    reader->is_window_a_guess = false;
    if (was_right && !feed_is_replay(feed))
        return true;
    if (feed->phase != PHASE_MERGING) {
        feed_restart(feed);
        return true;
    }
    feed_renew_pipeline(feed);
    return sorter_rewind(feed->sorter, error);
}

/* Rows that were heard before must not be left waiting for those who hear of new ones. */
static void set_rehashing(struct feed *feed, bool is_rehashing) {
    if (feed->is_rehashing && !is_rehashing && feed->pipeline)
        family_rest(&feed->family);
    feed->is_rehashing = is_rehashing;
}

void feed_apply(struct feed *feed, struct batch *batch, bool is_live, bool was_heard) {
    struct buffer warning = {0};
    if (batch->rows == 0)
        return;
    set_rehashing(feed, was_heard);
    feed->has_live_rows |= is_live && !was_heard;
    if (!was_heard)
        feed_choose_audience(feed, is_live);
    family_apply(&feed->family, batch, is_live && !feed->junction);
    ARRAY_EACH (member, &feed->family.members)
        feed_tell_of_savings(feed, pipeline_totals(member->pipeline));
    if (family_take_warning(&feed->family, &warning))
        feed_notify(feed, buffer_string(&warning));
    buffer_free(&warning);
}

/* A file that is followed beside the last source is no history of it. */
static struct batch *skip_overlap(struct feed *feed, struct batch *batch, bool is_live) {
    const struct inputs *inputs = &feed->inputs;
    if (!inputs->last_in_turn || batch->rows == 0 ||
        feed->reader->schema.time_basis != TIME_FROM_ROWS)
        return batch;
    struct batch *kept = overlap_skip(&feed->overlap, batch, &feed->reader->schema,
                                      slice_of(inputs->last_in_turn->name),
                                      !is_live || inputs->last_in_turn->modified == TIME_NONE);
    pipeline_count_skipped(feed->pipeline, batch->rows - kept->rows);
    return kept;
}

static void apply_new(struct feed *feed, struct batch *batch, bool is_live, bool was_heard) {
    feed_apply(feed, skip_overlap(feed, batch, is_live), is_live, was_heard);
}

static void apply(struct feed *feed, struct batch *batch, bool is_live, bool was_heard) {
    if (!feed->family.is_on_trial || feed->reader->is_window_a_guess)
        sentry_apply(feed, batch, is_live, was_heard, apply_new);
}

static void pass_on(struct feed *feed, struct batch *batch, bool is_live, bool was_heard) {
    bool is_recorded = !is_live || inputs_rest_size(&feed->inputs) == 0;
    bool is_rehearsal =
        feed_is_replay(feed) && feed->phase == PHASE_MERGING && feed->reader->is_window_a_guess;
    if (!feed_is_replay(feed) || !is_recorded || is_rehearsal || was_heard || batch->rows == 0) {
        apply(feed, batch, is_live, was_heard || is_rehearsal);
        return;
    }
    feed->paced = batch;
    feed->paced_rows = 0;
    feed->is_paced_live = is_live;
}

static enum feed_step step_paced(struct feed *feed) {
    timestamp now = steady_clock(), wait;
    size_t count = (size_t)MIN(feed->replayed_rows - MIN(feed->pacer.passed, feed->replayed_rows),
                               feed->paced->rows - feed->paced_rows);
    bool was_heard = count > 0;
    feed->pacer.passed += count;
    count =
        was_heard ? count : pacer_admit(&feed->pacer, feed->paced, feed->paced_rows, now, &wait);
    if (count == 0) {
        feed->wake_at = MIN(now + wait, family_keep_up(&feed->family));
        return STEP_WAITS;
    }
    batch_borrow(&feed->admitted,
                 (struct rows){feed->paced, feed->paced_rows, feed->paced_rows + count});
    feed->paced_rows += count;
    if (feed->paced_rows == feed->paced->rows)
        feed->paced = NULL;
    apply(feed, &feed->admitted, feed->is_paced_live, was_heard);
    return STEP_WORKED;
}

static bool is_in_order(struct feed *feed, const struct batch *batch) {
    bool is_ordered = true;
    for (size_t row = 0; row < batch->rows; row++) {
        is_ordered &= batch->times[row] >= feed->newest_at_rest;
        feed->newest_at_rest = batch->times[row];
    }
    return is_ordered || feed->reader->schema.time_basis != TIME_FROM_ROWS;
}

static void keep_rejects(struct feed *feed, const struct batch *batch, bool is_new) {
    const struct input *input = &feed->inputs.all.items[batch->start.input];
    if (feed->sentry.health)
        health_take_records(feed->sentry.health, batch);
    ARRAY_EACH (reject, &batch->rejects)
        rejects_add(&feed->rejects, input->source->name,
                    input->lacks_line_numbers && batch->start.file == 1, reject,
                    feed->plan->output != NULL, feed->rejects_descriptor >= 0 && is_new);
}

static void note_times(struct feed *feed, struct stretch stretch, struct chunk *chunk) {
    bool is_first = stretch.start.line <= chunk->start.line || chunk->latest == TIME_NONE;
    chunk->earliest = is_first ? stretch.earliest : MIN(chunk->earliest, stretch.earliest);
    chunk->latest = is_first ? stretch.latest : MAX(chunk->latest, stretch.latest);
    if (!chunk->is_live)
        time_index_add(&feed->index, stretch);
}

static bool take_batch(struct feed *feed, struct batch *batch, struct chunk *chunk,
                       struct error *error) {
    if (feed->intake.past_has_changed && !feed->is_committed &&
        feed->corrections < IMMEDIATE_CORRECTIONS && inputs_can_rewind(&feed->inputs)) {
        feed->corrections++;
        feed->sorts = feed->excerpt.is_resolved = false;
        feed_restart(feed);
        return true;
    }
    if (feed->publisher)
        publisher_follow(feed->publisher, chunk->start.file);
    if (!excerpt_cut(&feed->excerpt, &feed->inputs, &feed->reader->schema, batch, chunk->is_live)) {
        feed_restart(feed);
        return true;
    }
    if (!chunk->is_live && !feed->sorter && !is_in_order(feed, batch)) {
        feed->sorts = true;
        feed_restart(feed);
        return true;
    }
    keep_rejects(feed, batch, chunk->is_live ? !chunk->was_heard : !feed->has_saved_rejects);
    if (chunk->is_live && batch->rows > 0 && feed->intake.has_local_times)
        feed_check_zone(feed, batch->times[batch->rows - 1], chunk->arrival);
    if (batch->rows > 0 && feed->plan->is_shown)
        note_times(feed, stretch_of(batch), chunk);
    if (feed->sorter)
        return sorter_add(feed->sorter, batch, &feed->reader->schema, error);
    pass_on(feed, batch, chunk->is_live, chunk->was_heard);
    return check_window(feed, false, error);
}

void feed_go_live(struct feed *feed) {
    drop_sorter(feed);
    if (feed->follows)
        family_rest(&feed->family);
    feed->phase = PHASE_LIVE;
    feed->inputs.is_caught_up = true;
    if ((inputs_rest_size(&feed->inputs) > 0 || !feed->has_replaced_source) && !feed->is_successor)
        feed_choose_audience(feed, false);
    family_catch_up(&feed->family);
}

static bool catch_up(struct feed *feed, struct error *error) {
    unsigned restarts = feed->restarts;
    if (!feed_review(feed, error))
        return false;
    if (feed->restarts == restarts && excerpt_resolve(&feed->excerpt, feed->reader->zone))
        feed_restart(feed);
    if ((feed->restarts == restarts && !feed->sorter && inputs_rest_size(&feed->inputs) > 0 &&
         !check_window(feed, true, error)))
        return false;
    if (feed->restarts != restarts)
        return true;
    bool ends_trial = feed->family.is_on_trial && feed->intake.rows > 0;
    feed->is_settled |= ends_trial;
    if (ends_trial && !feed->sorter)
        return feed_commit(feed, error);
    if (feed->sorter)
        feed->phase = PHASE_MERGING;
    else
        feed_go_live(feed);
    return !feed->sorter || sorter_rewind(feed->sorter, error);
}

static void merge_ahead(void *context) {
    const struct feed *feed = context;
    sorter_read_ahead(feed->sorter, &feed->reader->schema);
}

static bool step_merging(struct feed *feed, struct error *error) {
    if (!sorter_next(feed->sorter, &feed->reader->schema, &feed->merged, error))
        return false;
    unsigned restarts = feed->restarts;
    bool is_over = feed->merged.rows == 0;
    struct job next_rows = {merge_ahead, feed};
    pool_submit(feed->pool, &next_rows);
    pass_on(feed, &feed->merged, feed->sorts_backlog, false);
    pool_finish(feed->pool, &next_rows);
    if (!check_window(feed, is_over, error))
        return false;
    if (is_over && feed->restarts == restarts)
        feed_go_live(feed);
    return true;
}

bool feed_finish(struct feed *feed, struct error *error) {
    unsigned restarts = feed->restarts;
    if (!feed->is_committed &&
        (!feed_review(feed, error) || (feed->restarts == restarts && !feed_commit(feed, error))))
        return false;
    if (feed->restarts != restarts)
        return true;
    feed_pass_on_remarks(feed);
    sentry_look(feed, true);
    family_finish(&feed->family, feed->rejects.count);
    if (feed->plan->output)
        rejects_conclude(&feed->rejects, feed->settings->name);
    feed->phase = PHASE_OVER;
    return feed_flush(feed, true, error) && feed_check_how_sources_ended(feed, error) &&
           feed_check_some_row_was_read(feed, error) && family_check_faults(&feed->family, error) &&
           (!feed->family.has_pivot || feed->plan->only_infers ||
            family_check(&feed->family,
                         pipeline_totals(feed->pipeline).rows + feed->intake.rows > 0, true,
                         error));
}

bool feed_runs_on_when_idle(const struct feed *feed) {
    return feed->inputs.last_live != TIME_NONE || (!feed->plan->is_shown && !feed_is_replay(feed));
}

void feed_resume_delivery(struct feed *feed) {
    if (feed->resumes_delivery && feed->pipeline && feed->family.audience == AUDIENCE_NOBODY) {
        feed_choose_audience(feed, true);
        family_catch_up(&feed->family);
    }
}

static enum feed_step wait_for_input(struct feed *feed) {
    feed->is_waiting = true;
    feed_pass_on_remarks(feed);
    set_rehashing(feed, false);
    timestamp now = steady_clock(), idle = feed_idle_time(feed, now), due = SETTLING_PAUSE;
    if (idle >= SETTLING_PAUSE)
        due = feed->pipeline && feed_runs_on_when_idle(feed) ? family_idle(&feed->family, idle)
                                                             : TIME_NEVER;
    feed->wake_at = MIN(now + (due - idle), family_keep_up(&feed->family));
    feed->wake_at = MIN(feed->wake_at, sentry_look(feed, false));
    feed_resume_delivery(feed);
    if (intake_has_unfinished(&feed->intake) ||
        (!feed->is_settled && family_has_news(&feed->family)))
        feed->wake_at = MIN(feed->wake_at, now + SOURCE_RETRY);
    return STEP_WAITS;
}

static enum feed_step outcome(bool has_worked) {
    return has_worked ? STEP_WORKED : STEP_FAILED;
}

enum feed_step feed_step(struct feed *feed, struct error *error) {
    feed->wake_at = TIME_NEVER;
    feed->is_waiting = false;
    if (feed->phase == PHASE_OVER)
        return STEP_WAITS;
    if (feed->mirror)
        return mirror_step(feed, error);
    if (feed->junction)
        return feed->is_held ? STEP_WAITS : junction_step(feed, error);
    feed_pass_on_remarks(feed);
    if (feed->follows && feed->has_inferred && (!feed->pipeline || feed->phase == PHASE_LIVE)) {
        inputs_discover(&feed->inputs);
        intake_admit_inputs(&feed->intake);
    }
    bool had_inferred = feed->has_inferred;
    if (!feed->is_settled && !feed_infer(feed, error))
        return STEP_FAILED;
    if (feed->is_held && (feed->pipeline || feed->has_gathered))
        return had_inferred ? STEP_WAITS : STEP_WORKED;
    if (!feed->pipeline)
        return feed->has_gathered ? wait_for_input(feed) : STEP_WORKED;
    if (!family_check_faults(&feed->family, error))
        return STEP_FAILED;
    if (feed->paced)
        return step_paced(feed);
    if (!feed_commit_when_ready(feed, error))
        return STEP_FAILED;
    if (feed->is_committed && feed->plan->only_infers)
        return outcome(feed_finish(feed, error));
    if (feed->phase == PHASE_MERGING)
        return outcome(step_merging(feed, error));
    struct batch *batch;
    struct chunk *chunk;
    enum inputs_status status = intake_next(&feed->intake, &batch, &chunk, error);
    if (feed->sorts_backlog && (status == INPUTS_WAITING || status == INPUTS_ENDED)) {
        feed->phase = PHASE_MERGING;
        return outcome(sorter_rewind(feed->sorter, error));
    }
    switch (status) {
    case INPUTS_CHUNK:
        if (chunk->is_live)
            sentry_look(feed, false);
        return outcome(take_batch(feed, batch, chunk, error));
    case INPUTS_CAUGHT_UP:
        return outcome(catch_up(feed, error));
    case INPUTS_WAITING:
        return wait_for_input(feed);
    case INPUTS_ENDED:
        return outcome(!feed->is_settled || feed_finish(feed, error));
    default:
        return STEP_FAILED;
    }
}

bool feed_stop(struct feed *feed, struct error *error) {
    if (feed->mirror)
        return true;
    feed->is_held = false;
    family_defer_output(&feed->family, false);
    if (!feed->plan->output)
        return (feed->family.is_on_trial || feed_commit(feed, error)) &&
               feed_flush(feed, true, error);
    if (feed->junction)
        feed->junction->is_stopping = true;
    ARRAY_EACH (input, &feed->inputs.all)
        input->has_ended = true;
    bool is_paced = feed_is_replay(feed) && !feed->junction;
    if (is_paced && feed->is_committed && feed->phase != PHASE_OVER)
        return feed_finish(feed, error);
    while (feed->phase != PHASE_OVER && !is_paced)
        if (feed_step(feed, error) == STEP_FAILED)
            return false;
    return feed_flush(feed, true, error);
}

bool feed_drain(struct feed *feed, struct error *error) {
    struct batch *batch;
    struct chunk *chunk;
    enum inputs_status status;
    feed->inputs.is_draining = true;
    while ((status = intake_next(&feed->intake, &batch, &chunk, error)) == INPUTS_CHUNK &&
           take_batch(feed, batch, chunk, error))
        continue;
    feed->inputs.is_draining = false;
    return status != INPUTS_CHUNK && status != INPUTS_FAILED;
}

bool feed_halt(struct feed *feed, struct error *error) {
    enum feed_step step = STEP_WORKED;
    feed->is_held = false;
    feed->inputs.is_draining = true;
    family_defer_output(&feed->family, false);
    while (!feed->is_committed && step == STEP_WORKED) {

        step = feed_step(feed, error);
    }
    return step != STEP_FAILED;
}

bool feed_flush(struct feed *feed, bool is_urgent, struct error *error) {
    return spool_flush(&feed->remarks, STDERR_FILENO, true, error) &&
           spool_flush(&feed->rejects.warnings, STDERR_FILENO, true, error) &&
           spool_flush(&feed->rejects.saved, feed->rejects_descriptor, is_urgent, error) &&
           family_flush(&feed->family, is_urgent, error);
}

void feed_close(struct feed *feed) {
    intake_end(&feed->intake);
    drop_sorter(feed);
    family_close(&feed->family);
    junction_free(feed->junction);
    mirror_free(feed->mirror);
    publisher_free(feed->publisher);
    overlap_free(&feed->overlap);
    ARRAY_FREE(&feed->tables);
    reader_free(feed->reader);
    inputs_close(&feed->inputs);
    time_index_free(&feed->index);
    ARRAY_FREE(&feed->admitted.columns);

    rejects_free(&feed->rejects);
    sentry_close(&feed->sentry);
    buffer_free(&feed->notice);
    spool_discard(&feed->remarks);
}
