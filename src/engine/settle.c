/* When a feed infers, when that is settled, and when it commits to what it has read. */
#include "feed.h"

/* A file that is being written settles its own day order: it is the one that gives about now. */
#define NEAR_NOW (2 * DAY)
/* Only a settled feed can be saved, and what it settles on is kept for good. */
enum { ROWS_WORTH_SAVING = 1000 };

static bool adopt(struct feed *feed, struct reader *reader, struct error *error) {
    if (feed->pipeline && reader_same(reader, feed->reader)) {
        reader_free(reader);
        return true;
    }
    if (!feed->pipeline)
        sentry_look(feed, true);
    intake_end(&feed->intake);
    reader_free(feed->reader);
    feed->reader = reader;
    feed->sorts = feed->excerpt.is_resolved = false;
    feed_restart(feed);
    return excerpt_check(&feed->excerpt, &feed->inputs, reader, error) &&
           family_check(&feed->family, false, false, error);
}

static bool infer(struct feed *feed, bool has_ended, bool is_last, struct error *error) {
    struct reader *reader;
    bool is_whole;
    enum inference outcome =
        inputs_infer(&feed->inputs, feed->settings, has_ended, &reader, &is_whole, error);
    feed->has_inferred = true;
    feed->inferred_at_lines = feed->inputs.live_lines;
    feed->is_settled = is_last || !is_whole;
    if (outcome == INFERENCE_DONE || (outcome == INFERENCE_NEEDS_ROWS && feed->is_settled))
        return adopt(feed, reader, error);
    /* Where rows name their own fields, a column that the settings name may be still to come. */
    bool may_come_right =
        reader && reader->schema.is_open && !feed->is_settled && error->status == EXIT_USAGE;
    reader_free(reader);
    return outcome != INFERENCE_FAILED || may_come_right;
}

static bool is_inference_due(const struct feed *feed, bool is_idle) {
    uint64_t fresh = feed->inputs.live_lines - feed->inferred_at_lines;
    if (!feed->has_inferred || fresh == 0)
        return !feed->has_inferred;
    return !feed->pipeline || fresh >= feed->reader->sampled_rows ||
           (is_idle && (feed->plan->output || feed->news_since));
}

bool feed_infer(struct feed *feed, struct error *error) {
    /* The first look at the part at rest is also what finds where the live part begins. */
    bool is_recorded = !feed->follows;
    ARRAY_EACH (input, &feed->inputs.all)
        is_recorded &= input->source->modified != TIME_NONE;
    if (!feed->has_inferred)
        return infer(feed, is_recorded, is_recorded, error);
    if (feed->pipeline && (feed->phase != PHASE_LIVE || !inputs_can_rewind(&feed->inputs))) {
        feed->is_settled = !inputs_can_rewind(&feed->inputs);
        return true;
    }
    enum inputs_status status = inputs_gather(&feed->inputs, error);
    if (status == INPUTS_FAILED)
        return false;
    feed->has_gathered = true;
    feed->commits_after_chunks = feed->inputs.ring.count;
    timestamp now = steady_clock();
    bool is_worth_saving = feed->family.store && now - feed->opened_at > MINUTE &&
                           feed->intake.rows >= ROWS_WORTH_SAVING;
    bool has_news =
        family_has_news(&feed->family) || is_worth_saving ||
        (feed->publisher && feed->intake.rows > 0) ||
        (feed->plan->output && (feed->plan->only_infers ||
                                !spool_is_empty(&feed->rejects.warnings) || feed_is_replay(feed)));
    if (has_news && feed->pipeline && !feed->news_since)
        feed->news_since = now;
    bool is_idle = feed_idle_time(feed, now) >= SETTLING_PAUSE ||
                   (feed->news_since && now - feed->news_since >= SETTLING_PATIENCE);
    bool is_last = status != INPUTS_WAITING || feed->inputs.is_draining;
    if ((is_last || is_inference_due(feed, is_idle)) &&
        (!feed->pipeline || inputs_can_rewind(&feed->inputs)))
        return infer(feed, status == INPUTS_ENDED, is_last, error);
    feed->is_settled = feed->pipeline && is_idle && has_news;
    return true;
}

static bool check_day_order(struct feed *feed, struct error *error) {
    if (!feed->reader->rival_time_format || !feed->intake.day_order_mattered)
        return true;
    reader_refuse_day_order(feed->reader, error);
    bool is_being_written =
        feed->follows && llabs(feed->intake.last_plain_time - wall_clock()) < NEAR_NOW;
    if (inputs_rest_size(&feed->inputs) > 0 && feed->phase == PHASE_AT_REST && !is_being_written)
        return false;
    if (llabs(feed->intake.last_plain_time - wall_clock()) >= NEAR_NOW && feed->notice.size == 0)
        feed_notify(feed, error->message);
    return true;
}

bool feed_check_some_row_was_read(const struct feed *feed, struct error *error) {
    if (feed->intake.rows > 0 || feed->rejects.count == 0)
        return true;
    const struct kept_reject *example = &feed->rejects.latest.items[0];
    return error_set(error, "no row could be read; %s: %s", example->place, example->cause);
}

bool feed_review(struct feed *feed, struct error *error) {
    if (!feed->is_committed && inputs_can_rewind(&feed->inputs)) {
        intake_pause(&feed->intake);
        if (reader_audit(feed->reader, feed->intake.fits.items, feed->intake.fits.count) ||
            feed->intake.past_has_changed) {
            feed_restart(feed);
            return true;
        }
    }
    /* A few live rows are too few to say that a column will never be a number. */
    bool is_final = feed->phase == PHASE_AT_REST ? inputs_rest_size(&feed->inputs) > 0 &&
                                                       (!feed->follows || feed->intake.rows > 100)
                                                 : feed->inputs.all.items[0].has_ended;
    return check_day_order(feed, error) &&
           family_check(&feed->family, is_final && feed->intake.rows > 0, false, error);
}

bool feed_commit(struct feed *feed, struct error *error) {
    bool was_on_trial = feed->family.is_on_trial && feed->reader;
    feed->family.is_on_trial = false;
    if (was_on_trial && feed->phase == PHASE_MERGING)
        feed_renew_pipeline(feed);
    else if (was_on_trial)
        feed_restart(feed);
    feed->is_committed = feed->inputs.may_forget = true;
    feed->rejects.warnings.is_held = feed->rejects.saved.is_held = false;
    family_commit(&feed->family);
    return !was_on_trial || feed->phase != PHASE_MERGING || sorter_rewind(feed->sorter, error);
}

bool feed_commit_when_ready(struct feed *feed, struct error *error) {
    if (feed->is_committed || !feed->is_settled || feed->phase == PHASE_AT_REST ||
        (feed->phase == PHASE_MERGING && feed->reader->is_window_a_guess))
        return true;
    if (feed->inputs.ring_released < feed->commits_after_chunks && !feed_is_replay(feed))
        return true;
    unsigned restarts = feed->restarts;
    if (feed->inputs.ring_released > 0 && !feed_review(feed, error))
        return false;
    return feed->restarts != restarts || feed_commit(feed, error);
}
