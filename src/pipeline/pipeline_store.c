/*
 * A pipeline's dealings with the store. An alert that the store has as firing, but that no rule
 * remembers, is an *orphan*: its rule has changed, or it fired after the last checkpoint. It stays
 * until it fires again, or has had time to.
 */
#include "feedtop/pipeline/pipeline_parts.h"
#include "feedtop/store/alerts.h"
#include "recorder.h"

void pipeline_publish(struct pipeline *pipeline) {
    if (pipeline->recorder)
        recorder_publish(pipeline->recorder, pipeline->windows, &pipeline->devices);
}

void pipeline_save_history(struct pipeline *pipeline, bool is_replayed) {
    if (pipeline->recorder)
        recorder_save(pipeline->recorder, pipeline->windows, &pipeline->devices, is_replayed);
}

void pipeline_undo_history(struct pipeline *pipeline) {
    recorder_undo(pipeline->recorder);
}

void pipeline_begin_after(struct pipeline *pipeline, timestamp clock) {
    if (pipeline->windows && clock != TIME_NONE && pipeline->schema->time_basis != TIME_ABSENT)
        profile_begin_after(pipeline->windows, clock);
}

void pipeline_read_mutes(struct pipeline *pipeline) {
    names_free(&pipeline->book.mutes);
    store_read_mutes(pipeline->plan.store, pipeline->plan.feed->name, &pipeline->book.mutes);
}

/* Its settings are NULL if the feed no longer has such a rule, or such a column. */
static struct alert_event event_of(const struct pipeline *pipeline,
                                   const struct stored_alert *alert) {
    struct alert_event event = {alert->rule,          NO_ID,
                                alert->severity,      true,
                                .time = alert->since, .message = alert->message,
                                .part = alert->part};
    bool has_part = part_column(alert->part) == NO_ID ||
                    (alert->column && schema_find(pipeline->schema, slice_of(alert->column)) ==
                                          part_column(alert->part));
    for (size_t i = 0; has_part && i < alerts_checker_count(pipeline->alerts); i++) {
        const struct alert_settings *settings =
            checker_settings(alerts_checker(pipeline->alerts, i));
        event.settings = strcmp(settings->name, alert->rule) == 0 ? settings : event.settings;
    }
    return event;
}

void pipeline_adopt_alerts(struct pipeline *pipeline) {
    struct store *store = pipeline->plan.store;
    struct stored_alerts firing = {0};
    struct arena arena = {0};
    pipeline_read_mutes(pipeline);
    store_read_firing(store, pipeline->plan.feed->name, &firing, &arena);
    ARRAY_EACH (alert, &firing) {
        struct alert_event event = event_of(pipeline, alert);
        if (event.settings && pipeline->courier)
            courier_adopt(pipeline->courier, alert->key, &event, !alert->is_untold);
        if (!alert->is_orphan && !alert->is_unsaved &&
            names_find(&pipeline->resumed_rules, text_of(slice_of(alert->rule))) != NO_ID)
            continue;
        store_orphan_alert(store, alert->id);
        pipeline->orphans.are_any = true;
        pipeline->orphans.patience =
            MAX(pipeline->orphans.patience,
                event.settings ? window_spec_span(event.settings->hold) +
                                     MAX(window_spec_span(pipeline->plan.natural_window), MINUTE)
                               : 0);
    }
    pipeline->orphans.until = TIME_NEVER;
    ARRAY_FREE(&firing);
    arena_free(&arena);
}

void pipeline_end_orphans(struct pipeline *pipeline) {
    timestamp now = pipeline->state.now;
    if (!pipeline->orphans.are_any || now == TIME_NONE)
        return;
    pipeline->orphans.until = MIN(pipeline->orphans.until, now + pipeline->orphans.patience);
    if (now < pipeline->orphans.until)
        return;
    struct stored_alerts firing = {0};
    struct arena arena = {0};
    store_read_firing(pipeline->plan.store, pipeline->plan.feed->name, &firing, &arena);
    ARRAY_EACH (alert, &firing) {
        struct alert_event event = event_of(pipeline, alert);
        if (!alert->is_orphan)
            continue;
        event.is_firing = false;
        event.time = now;
        event.message = event.settings ? "it has not fired again since the restart or the reload"
                                       : "the settings have changed";
        event.settings = event.settings ? event.settings : &(const struct alert_settings){0};
        pipeline_announce(pipeline, alert->key, &event);
    }
    pipeline->orphans.are_any = false;
    ARRAY_FREE(&firing);
    arena_free(&arena);
}
