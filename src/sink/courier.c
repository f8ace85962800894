#include "feedtop/sink/courier.h"

#include "feedtop/base/names.h"
#include "feedtop/data/lineage.h"
#include "sink.h"

/* An alert that is firing, as one sink knows it. */
struct open_alert {
    struct buffer untold; /* its parcel, until the sink has been told */
    const char *rule;
    enum severity severity;
    uint64_t order;
};

struct route {
    struct sink *sink;
    bool takes_rows;
    struct packer packer;
    struct backlog held;
    uint64_t dropped;
    struct error trouble;
    struct names firing; /* by rule, part and key */
    ARRAY(struct open_alert) alerts;
    size_t untold;
};

struct courier {
    ARRAY(struct route) routes;
    struct muting muting;
    enum audience audience;
    bool is_committed, is_live;
    uint64_t fired;
    struct buffer identity;
};

static struct route *route_to(struct courier *courier, const char *sink) {
    ARRAY_EACH (route, &courier->routes)
        if (strcmp(route->sink->settings.name, sink) == 0)
            return route;
    return NULL;
}

static void add_routes(struct courier *courier, struct post *post, struct words names,
                       struct packer packer, bool takes_rows) {
    struct error ignored;
    ARRAY_EACH (name, &names) {
        struct sink *sink = post_sink_named(post, *name, &ignored);
        packer.settings = &sink->settings;
        if (!route_to(courier, name->text))
            *ARRAY_PUSH(&courier->routes) =
                (struct route){.sink = sink, .takes_rows = takes_rows, .packer = packer};
    }
}

struct courier *courier_new(struct post *post, const struct feed_settings *feed, struct scope scope,
                            struct muting muting) {
    struct courier *courier = NEW(struct courier);
    struct packer packer = {.feed = feed->name, .scope = scope};
    courier->muting = muting;
    add_routes(courier, post, feed->sinks, packer, true);
    ARRAY_EACH (alert, &post->settings->alerts)
        if (alert->feed.text ? strcmp(alert->feed.text, feed->name) == 0
                             : alert->when.text || feed_has_source(feed) ||
                                   words_find(feed->watches, alert->name))
            add_routes(courier, post, alert->notify, packer, false);
    if (courier->routes.count > 0)
        return courier;
    free(courier);
    return NULL;
}

bool courier_check(const struct courier *courier, bool is_lenient, struct error *error) {
    ARRAY_EACH (route, &courier->routes) {
        struct scope scope = route->packer.scope;
        scope.is_lenient = is_lenient;
        if (!sink_check_templates(&route->sink->settings, scope, error))
            return false;
    }
    return true;
}

static bool hears(const struct route *route, enum audience audience) {
    return audience >= (route->sink->settings.kind->is_local ? AUDIENCE_LOCAL : AUDIENCE_EVERYONE);
}

bool courier_leaves_out(const struct courier *courier, enum audience audience) {
    ARRAY_EACH (route, &courier->routes)
        if (!hears(route, audience))
            return true;
    return false;
}

bool courier_takes_rows(const struct courier *courier) {
    return courier->routes.items[0].takes_rows;
}

void courier_set_audience(struct courier *courier, enum audience audience, bool is_live) {
    courier->audience = audience;
    courier->is_live = is_live;
}

static void hand_over(const struct courier *courier, struct route *route, struct slice parcel) {
    if (courier->is_committed)
        sink_enqueue(route->sink, parcel, courier->is_live ? BACKLOG_LIMIT : UINT64_MAX);
    else
        route->dropped += !backlog_add(&route->held, parcel, UINT64_MAX, &route->trouble);
}

static bool wants_state(const struct route *route, const char *state) {
    bool is_wanted = !route->sink->settings.states.given;
    ARRAY_EACH (wanted, &route->sink->settings.states)
        is_wanted |= slice_among(slice_of(wanted->text), state);
    return is_wanted;
}

static bool may_tell(const struct courier *courier, const struct route *route, const char *rule,
                     struct slice key) {
    return hears(route, courier->audience) &&
           !courier->muting.is_muted(courier->muting.context, rule, key);
}

/* Returns whether the sink had been told of it. */
static bool close_alert(struct route *route, struct text identity) {
    uint32_t id = names_find(&route->firing, identity);
    if (id == NO_ID)
        return false;
    bool was_told = route->alerts.items[id].untold.size == 0;
    route->untold -= !was_told;
    buffer_free(&route->alerts.items[id].untold);
    names_remove(&route->firing, id);
    return was_told;
}

static void take_alert(struct courier *courier, struct route *route, struct text identity) {
    const struct alert_event *event = route->packer.event;
    bool was_told = close_alert(route, identity),
         tells =
             event->is_firing ? may_tell(courier, route, event->rule, route->packer.key) : was_told;
    if (tells && wants_state(route, event_state(event)))
        hand_over(courier, route, packer_pack(&route->packer));
    if (!event->is_firing || event->is_single)
        return;
    uint32_t id = names_add(&route->firing, identity);
    ARRAY_RESIZE(&route->alerts, route->firing.by_id.count);
    route->alerts.items[id] = (struct open_alert){
        .rule = event->rule, .severity = event->severity, .order = courier->fired++};
    route->untold += !tells;
    if (!tells)
        buffer_add(&route->alerts.items[id].untold, packer_pack(&route->packer));
}

void courier_take_alert(struct courier *courier, struct slice key,
                        const struct alert_event *event) {
    ARRAY_EACH (route, &courier->routes) {
        if (!words_find(event->settings->notify, route->sink->settings.name))
            continue;
        courier->identity.size = 0;
        buffer_printf(&courier->identity, "%s\n%u\n%.*s", event->rule, event->part,
                      SLICE_ARGS(key));
        route->packer.key = key;
        route->packer.event = event;
        take_alert(courier, route, text_of(buffer_slice(&courier->identity)));
    }
}

void courier_adopt(struct courier *courier, struct slice key, const struct alert_event *event,
                   bool was_told) {
    courier_take_alert(courier, key, event); /* with no audience yet */
    ARRAY_EACH (route, &courier->routes) {
        uint32_t id = words_find(event->settings->notify, route->sink->settings.name)
                          ? names_find(&route->firing, text_of(buffer_slice(&courier->identity)))
                          : NO_ID;
        /* A sink that forgets is told again, if it may be. */
        if (id == NO_ID || !was_told ||
            (route->sink->settings.kind->refresh &&
             !courier->muting.is_muted(courier->muting.context, event->rule, key)))
            continue;
        buffer_free(&route->alerts.items[id].untold);
        route->untold--;
    }
}

void courier_take_row(struct courier *courier, struct slice key, const struct batch *batch,
                      size_t row) {
    ARRAY_EACH (route, &courier->routes) {
        if (!route->takes_rows || !hears(route, courier->audience))
            continue;
        route->packer.key = key;
        route->packer.event = NULL;
        route->packer.batch = batch;
        route->packer.row = row;
        hand_over(courier, route, packer_pack(&route->packer));
    }
}

static int compare_orders(const void *a, const void *b) {
    return COMPARE((*(struct open_alert *const *)a)->order,
                   (*(struct open_alert *const *)b)->order);
}

static void tell_untold(struct courier *courier, struct route *route) {
    ARRAY(struct open_alert *) untold = {0};
    ARRAY_EACH (alert, &route->alerts)
        if (alert->untold.size > 0)
            *ARRAY_PUSH(&untold) = alert;
    ARRAY_SORT(&untold, compare_orders);
    ARRAY_EACH (alert, &untold) {
        struct parcel *parcel = parcel_unpack(buffer_slice(&(*alert)->untold));
        if (may_tell(courier, route, (*alert)->rule, parcel->key)) {
            if (wants_state(route, "firing"))
                hand_over(courier, route, buffer_slice(&(*alert)->untold));
            buffer_free(&(*alert)->untold);
            route->untold--;
        }
        free(parcel);
    }
    ARRAY_FREE(&untold);
}

void courier_catch_up(struct courier *courier) {
    ARRAY_EACH (route, &courier->routes)
        if (route->untold > 0 && hears(route, courier->audience))
            tell_untold(courier, route);
}

/* An alert that has been closed, or was not told, has no rule. */
static struct told_alert told_alert_at(const struct route *route, uint32_t id) {
    const struct open_alert *alert = &route->alerts.items[id];
    const char *identity = names_get(&route->firing, id).data;
    return (struct told_alert){route->packer.feed, route->sink->settings.name,
                               identity && alert->untold.size == 0 ? alert->rule : NULL, identity,
                               alert->severity};
}

void courier_list_told(const struct courier *courier, struct told_alerts *told) {
    ARRAY_EACH (route, &courier->routes) {
        for (uint32_t id = 0; id < route->alerts.count; id++) {
            struct told_alert alert = told_alert_at(route, id);
            alert.identity =
                alert.rule ? slice_copy(&told->arena, slice_of(alert.identity)).data : NULL;
            if (alert.rule)
                *ARRAY_PUSH(&told->alerts) = alert;
        }
    }
}

static void tell_resolved(const struct courier *courier, struct route *route,
                          struct told_alert alert, timestamp now) {
    struct slice key = slice_of(alert.identity + strlen(alert.rule) + 1);
    slice_cut(&key, '\n');
    struct alert_event event = {alert.rule, NO_ID, alert.severity, .time = now,
                                .message = "the settings have changed"};
    route->packer.key = key.size > 0 ? key : (struct slice){0};
    route->packer.event = &event;
    if (wants_state(route, event_state(&event)))
        hand_over(courier, route, packer_pack(&route->packer));
    route->packer.event = NULL;
}

void courier_resume(struct courier *courier, const struct told_alerts *told, timestamp now) {
    ARRAY_EACH (alert, &told->alerts) {
        struct route *route = route_to(courier, alert->sink);
        if (!route || strcmp(route->packer.feed, alert->feed) != 0)
            continue;
        uint32_t id = names_find(&route->firing, text_of(slice_of(alert->identity)));
        if (id == NO_ID) {
            tell_resolved(courier, route, *alert, now);
            continue;
        }
        route->untold -= route->alerts.items[id].untold.size > 0;
        buffer_free(&route->alerts.items[id].untold);
    }
}

static bool is_still_routed(const struct settings *settings, struct told_alert told) {
    bool has_feed = false, has_rule = false;
    ARRAY_EACH (feed, &settings->feeds)
        has_feed |= strcmp(feed->name, told.feed) == 0;
    ARRAY_EACH (alert, &settings->alerts)
        has_rule |= strcmp(alert->name, told.rule) == 0 && words_find(alert->notify, told.sink) &&
                    (!alert->feed.text || strcmp(alert->feed.text, told.feed) == 0);
    return has_feed && has_rule;
}

void courier_withdraw(struct courier *courier, const struct settings *settings, timestamp now) {
    ARRAY_EACH (route, &courier->routes) {
        for (uint32_t id = 0; id < route->alerts.count; id++) {
            struct told_alert alert = told_alert_at(route, id);
            if (!alert.rule || (settings && is_still_routed(settings, alert)))
                continue;
            tell_resolved(courier, route, alert, now);
            names_remove(&route->firing, id);
        }
    }
}

void told_alerts_free(struct told_alerts *told) {
    ARRAY_FREE(&told->alerts);
    arena_free(&told->arena);
}

bool courier_is_holding(const struct courier *courier) {
    ARRAY_EACH (route, &courier->routes)
        if (route->held.count > 0)
            return true;
    return false;
}

void courier_commit(struct courier *courier) {
    courier->is_committed = true;
    ARRAY_EACH (route, &courier->routes) {
        for (struct slice parcel; (parcel = backlog_take(&route->held)).size > 0;)
            sink_enqueue(route->sink, parcel, UINT64_MAX);
        if (route->dropped + route->held.count > 0)
            sink_count_lost(route->sink, route->dropped + route->held.count,
                            route->dropped ? route->trouble.message
                                           : "cannot read a temporary file");
        route->dropped = 0;
        backlog_free(&route->held);
    }
}

void courier_free(struct courier *courier) {
    if (!courier)
        return;
    ARRAY_EACH (route, &courier->routes) {
        ARRAY_EACH (alert, &route->alerts)
            buffer_free(&alert->untold);
        ARRAY_FREE(&route->alerts);
        names_free(&route->firing);
        backlog_free(&route->held);
        packer_free(&route->packer);
    }
    ARRAY_FREE(&courier->routes);
    buffer_free(&courier->identity);
    free(courier);
}
