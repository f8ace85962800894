#include "feed.h"
#include "feedtop/sim/sim.h"
#include "feedtop/store/alerts.h"
#include "feedtop/view/view.h"

/* While a source's trouble, or its end, may still become an event, it is looked at this often. */
#define LOOK_INTERVAL (250 * MILLISECOND)

void sentry_open(struct feed *feed) {
    const struct engine_plan *plan = feed->plan;
    if (plan->checks_alerts && !plan->attached.path && !feed->settings->is_hidden &&
        feed_has_source(feed->settings))
        feed->sentry.health = health_new(plan->settings, feed->settings);
    feed->sentry.changed_at = steady_clock();
    feed->sentry.own.schema.is_open = true;
}

static bool mutes_nothing(const void *context, const char *rule, struct slice key) {
    return false;
}

static void deliver_own(struct feed *feed, const struct alert_event *event) {
    struct sentry *sentry = &feed->sentry;
    if (!sentry->own.courier)
        sentry->own.courier = courier_new(feed->family.post, feed->settings,
                                          (struct scope){&sentry->own.schema, .is_lenient = true},
                                          (struct muting){mutes_nothing});
    if (!sentry->own.courier)
        return;
    courier_commit(sentry->own.courier);
    courier_set_audience(sentry->own.courier, feed_audience(feed, true), true);
    courier_take_alert(sentry->own.courier, (struct slice){0}, event);
}

static void announce_own(struct feed *feed, struct alert_event event) {
    struct sentry *sentry = &feed->sentry;
    struct output *output = feed->plan->output;
    event.time = wall_clock();
    sentry->own.is_firing = event.is_firing;
    sentry->own.worst = event.severity;
    if (output && (output->emitted & EMIT_ALERTS)) {
        struct printer printer = {
            .output = output, .feed = feed->settings->name, .schema = &sentry->own.schema};
        print_alert(&printer, (struct slice){0}, &event);
        printer_flush(&printer, true);
        printer_free(&printer);
    }
    if (feed->family.store)
        store_write_alert(feed->family.store, 0, feed->settings->name, (struct slice){0}, &event,
                          slice_of("{}"), NULL);
    deliver_own(feed, &event);
}

/* `otherwise` is its time if the feed has none yet. */
static void announce(struct feed *feed, const struct alert_event *event, timestamp otherwise) {
    if (!event)
        return;
    struct alert_event timed = *event;
    timestamp now = pipeline_subject(feed->pipeline).now;
    timed.time = now == TIME_NONE ? otherwise : now;
    pipeline_announce_all(feed->pipeline, &(struct alert_events){&timed, 1});
}

/* Returns whether some source has ended in failure, which there is no point in waiting out. */
static bool find_trouble(const struct feed *feed, struct buffer *trouble) {
    struct buffer text = {0};
    size_t count = 0;
    bool has_failed = false;
    ARRAY_EACH (input, &feed->inputs.all) {
        const struct source *source = input->source;
        has_failed |= source->fault.size > 0;
        if (source->fault.size + source->trouble.size == 0 || count++ > 0)
            continue;
        struct slice cause = buffer_slice(source->fault.size ? &source->fault : &source->trouble);
        buffer_printf(&text, "%s %s%.*s", source->name,
                      source->fault.size ? "" : "is down: ", SLICE_ARGS(cause));
    }
    if (count > 1)
        buffer_printf(&text, "; and %zu more", count - 1);
    trouble->size = 0;
    secrets_add_hidden(&feed->plan->settings->secrets, trouble, buffer_slice(&text));
    buffer_free(&text);
    return has_failed;
}

timestamp sentry_look(struct feed *feed, bool is_last) {
    struct sentry *sentry = &feed->sentry;
    if (!sentry->health || (feed->pipeline && feed->phase != PHASE_LIVE))
        return TIME_NEVER;
    bool has_failed = find_trouble(feed, &sentry->trouble), has_trouble = sentry->trouble.size > 0;
    timestamp now = steady_clock();
    sentry->changed_at = has_trouble != sentry->has_trouble ? now : sentry->changed_at;
    sentry->has_trouble = has_trouble;
    bool is_sure = has_failed || (is_last && !has_trouble);
    const struct alert_event *event =
        health_check_sources(sentry->health, has_trouble ? buffer_string(&sentry->trouble) : NULL,
                             is_sure ? TIME_NEVER : now - sentry->changed_at);
    if (event && (!feed->pipeline || sentry->own.is_firing))
        announce_own(feed, *event);
    else
        announce(feed, event, wall_clock());
    return has_trouble != health_is_down(sentry->health) ? now + LOOK_INTERVAL : TIME_NEVER;
}

bool sentry_sees_outage(const struct sentry *sentry) {
    return sentry->health && sentry->has_trouble && health_is_down(sentry->health);
}

void sentry_show_outage(const struct sentry *sentry, struct view *view) {
    if (!sentry_sees_outage(sentry))
        return;
    const struct alert_settings *watch = health_settings(sentry->health);
    timestamp lasted = steady_clock() - sentry->changed_at;
    view->is_timed = true;
    view->now = view->moment = wall_clock();
    view->firing = view->alert_count = 1;
    VIEW_RESERVE(view, alerts, 1);
    VIEW_ADD(view, alerts) = (struct alert_view){
        .rule = watch->name,
        .key = "",
        .message = slice_copy(&view->arena, buffer_slice(&sentry->trouble)).data,
        .severity = watch->severity,
        .since = view->now - lasted,
        .lasted = lasted,
        .state = ALERT_FIRING,
        .target.device = NO_ID};
}

void sentry_rewind(struct feed *feed, bool is_read_again) {
    struct sentry *sentry = &feed->sentry;
    if (!sentry->health)
        return;
    health_rewind(sentry->health, is_read_again);
    if (!sentry->own.is_firing)
        health_forget_outage(sentry->health);
}

/* Rows that come from a simulation, a recording or a pipe that ends are not meant to be of now. */
static bool has_times_of_now(const struct feed *feed) {
    return feed->follows && !feed_is_replay(feed) &&
           feed->reader->schema.time_basis == TIME_FROM_ROWS &&
           !slice_starts_with(slice_of(feed->settings->sources.items[0].text), source_demo.scheme);
}

void sentry_apply(struct feed *feed, struct batch *batch, bool is_live, bool was_heard,
                  void (*apply)(struct feed *, struct batch *, bool is_live, bool was_heard)) {
    struct health *health = feed->sentry.health;
    if (!health) {
        apply(feed, batch, is_live, was_heard);
        return;
    }
    struct rows rows = {batch, 0, 0};
    do {
        rows.first = rows.end;
        rows.end += (size_t)MIN(batch->rows - rows.first, health_rows_to_go(health));
        bool is_whole = rows.end - rows.first == batch->rows;
        if (!is_whole)
            batch_borrow(&feed->sentry.piece, rows);
        apply(feed, is_whole ? batch : &feed->sentry.piece, is_live, was_heard);
        health_pass_rows(health, rows.end - rows.first);
        if (health_rows_to_go(health) == 0 && !was_heard)
            feed_choose_audience(feed, is_live);
        while (health_rows_to_go(health) == 0)
            announce(feed, health_take_due(health),
                     rows.end < batch->rows ? batch->times[rows.end] : wall_clock());
    } while (rows.end < batch->rows);
    timestamp now = pipeline_subject(feed->pipeline).now;
    if (is_live && !was_heard && batch->rows > 0 && now != TIME_NONE && has_times_of_now(feed))
        announce(feed, health_check_clock(health, now, wall_clock() - feed->settings->lateness),
                 now);
}

void sentry_close(struct sentry *sentry) {
    health_free(sentry->health);
    courier_free(sentry->own.courier);
    buffer_free(&sentry->trouble);
    ARRAY_FREE(&sentry->piece.columns);
}
