/* Prometheus Alertmanager. It lets a firing alert expire, so those are sent again every minute. */
#include "feedtop/base/names.h"
#include "web.h"

#define ALERTS_PATH "/api/v2/alerts"

/* Left to the server's resolve_timeout, an alert could expire before it is sent again. */
#define LIFETIME (5 * MINUTE)

/* A proxy in front of it may take no more than a megabyte. */
enum { REFRESHED_SIZE = 256 * 1024 };

struct firing_alerts {
    struct names labels;
    ARRAY(struct buffer) objects; /* by labels, each without its closing brace */
};

static void add_label(struct buffer *out, const char *name, struct slice value) {
    buffer_printf(out, "%s\"%s\":", out->size > 0 ? "," : "", name);
    print_quoted(out, value);
}

/* The fields are the labels, which are the alert's identity, and the message. */
static void alertmanager_pack(struct packer *packer) {
    static const char *const troubles[] = {"down", "rejects", "clock", "feed clock"};
    const struct alert_event *event = packer->event;
    packer->field.size = 0;
    add_label(&packer->field, "alertname", slice_of(event->rule));
    add_label(&packer->field, "feed", slice_of(packer->feed));
    add_label(&packer->field, "severity", slice_of(severity_names[event->severity]));
    if (packer->key.data)
        add_label(&packer->field, "key", packer->key);
    if (event->part >= PART_OUTAGE)
        add_label(&packer->field, "trouble", slice_of(troubles[event->part - PART_OUTAGE]));
    else if (event->part > 0)
        add_label(&packer->field, "column",
                  slice_of(packer->scope.schema->columns.items[part_column(event->part)].name));
    parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
    parcel_add_field(&packer->parcel, slice_of(event_text(event)));
}

static void add_time(struct buffer *out, const char *name, timestamp time) {
    buffer_printf(out, ",\"%s\":\"", name);
    timestamp_print(out, time);
    buffer_add_char(out, '"');
}

static enum net_outcome post_alerts(struct sink *sink, struct buffer *body, struct error *error) {
    struct buffer url = {0};
    struct slice base = slice_of(sink->settings.target.text);
    base.size -= slice_ends_with(base, "/");
    buffer_printf(&url, "%.*s%s", SLICE_ARGS(base),
                  slice_ends_with(base, ALERTS_PATH) ? "" : ALERTS_PATH);
    buffer_add_char(body, ']');
    enum net_outcome outcome = web_post(sink, buffer_string(&url), body, error);
    buffer_free(&url);
    return outcome;
}

/* `end` is TIME_NONE where the server is to choose it. */
static void add_object(struct buffer *body, const struct buffer *object, timestamp end) {
    buffer_add_char(body, body->size ? ',' : '[');
    buffer_add(body, buffer_slice(object));
    if (end != TIME_NONE)
        add_time(body, "endsAt", end);
    buffer_add_char(body, '}');
}

/* A time that is still to come would make the alert start after it ends, or never resolve. */
static void add_alert(struct firing_alerts *firing, const struct parcel *parcel, bool keeps_firing,
                      struct buffer *body) {
    timestamp time = parcel->head.is_timed ? MIN(parcel->head.time, wall_clock()) : wall_clock();
    struct slice labels = parcel_field(parcel, 0);
    uint32_t id = names_add(&firing->labels, text_of(labels));
    ARRAY_RESIZE(&firing->objects, firing->labels.by_id.count);
    struct buffer *object = &firing->objects.items[id];
    object->size = 0;
    buffer_printf(object, "{\"labels\":{%.*s},\"annotations\":{\"summary\":", SLICE_ARGS(labels));
    print_quoted(object, parcel_field(parcel, 1));
    buffer_add_char(object, '}');
    /* Alertmanager keeps the earliest start of those that it is given. */
    add_time(object, "startsAt", time - (parcel->head.is_firing ? 0 : MILLISECOND));
    add_object(body, object,
               keeps_firing             ? wall_clock() + LIFETIME
               : parcel->head.is_firing ? TIME_NONE
                                        : time);
    if (!keeps_firing) {
        buffer_free(object);
        names_remove(&firing->labels, id);
    }
}

static enum net_outcome alertmanager_send(struct sink *sink, struct parcel_list parcels,
                                          struct error *error) {
    struct buffer body = {0};
    ARRAY_EACH (parcel, &parcels)
        add_alert(sink->state, *parcel, (*parcel)->head.is_firing && !(*parcel)->head.is_single,
                  &body);
    return post_alerts(sink, &body, error);
}

static void alertmanager_refresh(struct sink *sink) {
    struct firing_alerts *firing = sink->state;
    struct buffer body = {0};
    struct error ignored;
    ARRAY_EACH (object, &firing->objects) {
        if (object->size > 0)
            add_object(&body, object, wall_clock() + LIFETIME);
        bool is_due = body.size >= REFRESHED_SIZE ||
                      (body.size > 0 && object == &ARRAY_LAST(&firing->objects));
        if (is_due && post_alerts(sink, &body, &ignored) == NET_FAILED)
            return;
    }
}

static bool alertmanager_check(const struct sink_settings *settings, struct error *error) {
    return settings->states.given ? error_at(error, settings->place,
                                             "Alertmanager needs both states, or its alerts would "
                                             "fire for ever; leave out states")
                                  : web_check(settings, error);
}

static void alertmanager_close(struct sink *sink) {
    struct firing_alerts *firing = sink->state;
    ARRAY_EACH (object, &firing->objects)
        buffer_free(object);
    ARRAY_FREE(&firing->objects);
    names_free(&firing->labels);
    web_close(sink);
}

const struct sink_kind sink_alertmanager = {
    .name = "alertmanager",
    .keys = "headers ca",
    .groups_storms = true,
    .takes_only_alerts = true,
    .state_size = sizeof(struct firing_alerts),
    .check = alertmanager_check,
    .pack = alertmanager_pack,
    .send = alertmanager_send,
    .refresh = alertmanager_refresh,
    .close = alertmanager_close,
};
