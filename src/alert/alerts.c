#include "checker.h"
#include "feedtop/data/lineage.h"
#include "feedtop/expr/template.h"

static const struct checker_kind *const watches[] = {&watch_silent,  &watch_missing, &watch_stuck,
                                                     &watch_unusual, &watch_schema,  &watch_source};

/* With fewer rows times checkers, waking another thread costs more than it saves. */
enum { LEAST_SHARED_CHECKS = 2000 };

struct alerts {
    ARRAY(struct checker) checkers;
    struct alert_settings untuned[COUNT_OF(watches)];
    struct alert_events events;
    const struct batch *batch;           /* that is being observed */
    const struct relayed_rules *relayed; /* or NULL */
};

static bool find_watch(struct word name, int *index, struct error *error) {
    return WORD_CHOOSE_KIND(name, "a built-in watch", watches, index, error);
}

bool alerts_check_rule(const struct alert_settings *rule, struct scope scope, struct error *error) {
    const struct word *conditions[] = {&rule->when, &rule->clear};
    TABLE_EACH (condition, conditions)
        if ((*condition)->text && !expr_check(**condition, EXPR_CONDITION, scope, error))
            return false;
    if (window_spec_span(rule->hold) > 0 && scope.schema &&
        scope.schema->time_basis == TIME_ABSENT && !scope.is_lenient)
        return error_at(error, rule->place,
                        "this feed has no time, so write a wait such as for: 3 rows");
    return !rule->message.text || template_check(rule->message, scope, error);
}

static bool check_feed_name(const struct settings *settings, const struct alert_settings *alert,
                            struct error *error) {
    if (!alert->feed.text)
        return !alert->when.text || alert->is_from_flag || settings->feeds.count == 1 ||
               error_at(error, alert->place,
                        "there are several feeds, so alert \"%s\" needs a feed: line", alert->name);
    return feed_named(settings, alert->feed, error);
}

bool alerts_check_settings(const struct settings *settings, struct error *error) {
    int index;
    ARRAY_EACH (feed, &settings->feeds)
        ARRAY_EACH (name, &feed->watches)
            if (!find_watch(*name, &index, error))
                return false;
    ARRAY_EACH (alert, &settings->alerts) {
        bool is_watch = find_watch((struct word){.text = alert->name}, &index, error);
        if (is_watch &&
            (alert->when.text || alert->clear.text || alert->message.text || alert->each ||
             alert->hold.kind) &&
            !alert->is_from_flag)
            return error_at(
                error, alert->place,
                "\"%s\" is a built-in watch, which takes only feed, notify, severity and "
                "sensitivity; give your rule another name",
                alert->name);
        if (alert->each == EACH_YES && alert->hold.kind)
            return error_at(
                error, alert->place,
                "with each: true every matching row is an event, so \"%s\" takes no for",
                alert->name);
        if (!is_watch && !alert->when.text && !alert->is_off)
            return error_at(error, alert->place,
                            "alert \"%s\" needs a condition, as in when: temp > 80", alert->name);
        if (!check_feed_name(settings, alert, error) ||
            !alerts_check_rule(alert, (struct scope){0}, error))
            return false;
    }
    return true;
}

bool alert_is_for_feed(const struct alert_settings *alert, const struct feed_settings *feed) {
    return !alert->feed.text || strcmp(alert->feed.text, feed->name) == 0;
}

static void add_checker(struct alerts *alerts, const struct checker_kind *kind,
                        const struct alert_settings *settings, const struct feed_settings *feed,
                        struct scope scope) {
    if (!settings || settings->is_off)
        return;
    struct checker *checker = ARRAY_PUSH(&alerts->checkers);
    *checker = (struct checker){kind, settings, feed, scope, memory_zeroed(1, kind->state_size)};
    if (kind->begin)
        kind->begin(checker);
}

const struct alert_settings *watch_tuning(const struct settings *settings,
                                          const struct feed_settings *feed,
                                          const struct alert_settings *untuned) {
    const struct alert_settings *tuning = untuned;
    ARRAY_EACH (alert, &settings->alerts)
        if (!alert->when.text && strcmp(alert->name, tuning->name) == 0 &&
            alert_is_for_feed(alert, feed))
            tuning = alert;
    bool is_by_default = (feed_has_source(feed) && !feed->publish.text) || tuning->feed.text;
    bool is_chosen =
        feed->watches.given ? words_find(feed->watches, tuning->name) != NULL : is_by_default;
    return is_chosen && !tuning->is_off ? tuning : NULL;
}

struct alerts *alerts_new(const struct settings *settings, const struct feed_settings *feed,
                          struct scope scope) {
    struct alerts *alerts = NEW(struct alerts);
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        alerts->untuned[i].name = watches[i]->name;
        add_checker(alerts, watches[i], watch_tuning(settings, feed, &alerts->untuned[i]), feed,
                    scope);
    }
    ARRAY_EACH (alert, &settings->alerts)
        if (alert->when.text && alert_is_for_feed(alert, feed))
            add_checker(alerts, &rule_checker, alert, feed, scope);
    return alerts;
}

struct alerts *alerts_relay(const struct relayed_rules *rules) {
    struct alerts *alerts = NEW(struct alerts);
    alerts->relayed = rules;
    return alerts;
}

struct alert_event event_under(const struct alert_settings *settings, struct alert_event event) {
    event.settings = settings;
    event.rule = settings->name;
    event.severity = settings->severity ? settings->severity : SEVERITY_WARNING;
    return event;
}

struct alert_event *checker_raise(struct checker *checker, struct alert_event event) {
    *ARRAY_PUSH(&checker->events) = event_under(checker->settings, event);
    return &ARRAY_LAST(&checker->events);
}

static int compare_events(const void *a, const void *b) {
    const struct alert_event *x = a, *y = b;
    return x->row != y->row ? COMPARE(x->row, y->row) : COMPARE(x->sequence, y->sequence);
}

static void clear_events(struct checker *checker) {
    checker->events.count = 0;
    arena_reset(&checker->arena);
    batch_clear(&checker->recalled);
}

static const struct alert_events *gather_events(struct alerts *alerts) {
    alerts->events.count = 0;
    ARRAY_EACH (checker, &alerts->checkers) {
        ARRAY_EACH (event, &checker->events) {
            event->sequence = alerts->events.count;
            *ARRAY_PUSH(&alerts->events) = *event;
        }
    }
    ARRAY_SORT(&alerts->events, compare_events);
    return &alerts->events;
}

/* From the last, since the rules take longer than the watches and should start first. */
static void observe_one(void *context, size_t index) {
    struct alerts *alerts = context;
    struct checker *checker = &alerts->checkers.items[alerts->checkers.count - 1 - index];
    clear_events(checker);
    checker->kind->observe(checker, alerts->batch);
}

const struct alert_events *alerts_observe(struct alerts *alerts, const struct batch *batch,
                                          struct sharing sharing) {
    bool is_worth_sharing =
        batch->rows * alerts->checkers.count >= LEAST_SHARED_CHECKS && alerts->checkers.count > 2;
    alerts->batch = batch;
    sharing_run(is_worth_sharing ? sharing : (struct sharing){0}, observe_one, alerts,
                alerts->checkers.count);
    return gather_events(alerts);
}

const struct alert_events *alerts_advance(struct alerts *alerts, timestamp feed_clock) {
    ARRAY_EACH (checker, &alerts->checkers) {
        clear_events(checker);
        if (checker->kind->advance)
            checker->kind->advance(checker, feed_clock);
    }
    return gather_events(alerts);
}

timestamp alerts_next_due(const struct alerts *alerts) {
    timestamp due = TIME_NEVER;
    ARRAY_EACH (checker, &alerts->checkers)
        if (checker->kind->next_due)
            due = MIN(due, checker->kind->next_due(checker));
    return due;
}

void alerts_list_pending(const struct alerts *alerts, struct pending_alerts *pending) {
    for (size_t i = 0; alerts->relayed && i < alerts->relayed->pending.count; i++)
        *ARRAY_PUSH(pending) = alerts->relayed->pending.items[i];
    ARRAY_EACH (checker, &alerts->checkers)
        if (checker->kind->list_pending)
            checker->kind->list_pending(checker, pending);
}

void alerts_list_limits(const struct alerts *alerts, struct limits *limits) {
    for (size_t i = 0; alerts->relayed && i < alerts->relayed->limits.count; i++)
        *ARRAY_PUSH(limits) = alerts->relayed->limits.items[i];
    ARRAY_EACH (checker, &alerts->checkers)
        if (checker->kind->list_limits)
            checker->kind->list_limits(checker, limits);
}

void alerts_forget(struct alerts *alerts, uint32_t device) {
    ARRAY_EACH (checker, &alerts->checkers)
        checker->kind->forget(checker, device);
}

size_t alerts_sheddable_bytes(const struct alerts *alerts) {
    size_t bytes = 0;
    ARRAY_EACH (checker, &alerts->checkers)
        if (checker->kind->sheddable_bytes)
            bytes += checker->kind->sheddable_bytes(checker);
    return bytes;
}

const struct alert_events *alerts_shed(struct alerts *alerts, timestamp now) {
    ARRAY_EACH (checker, &alerts->checkers) {
        clear_events(checker);
        if (checker->kind->shed)
            checker->kind->shed(checker, now);
    }
    return gather_events(alerts);
}

size_t alerts_checker_count(const struct alerts *alerts) {
    return alerts->checkers.count;
}

struct checker *alerts_checker(const struct alerts *alerts, size_t index) {
    return &alerts->checkers.items[index];
}

const struct alert_settings *checker_settings(const struct checker *checker) {
    return checker->settings;
}

void checker_transfer(struct checker *checker, struct codec *codec) {
    checker->kind->transfer(checker, codec);
}

void alerts_free(struct alerts *alerts) {
    if (!alerts)
        return;
    ARRAY_EACH (checker, &alerts->checkers) {
        checker->kind->free(checker);
        free(checker->state);
        ARRAY_FREE(&checker->events);
        arena_free(&checker->arena);
        batch_free(&checker->recalled);
    }
    ARRAY_FREE(&alerts->checkers);
    ARRAY_FREE(&alerts->events);

    free(alerts);
}
