/* Publishes an alert or a row, as the JSON that `run` prints or as `body`. The topic is a template.
 */
#include "feedtop/net/mqtt.h"

#include "feedtop/base/utf8.h"
#include "sink.h"

/* An idle connection is only served at each refresh. */
#define KEEP_ALIVE (3 * MINUTE)

struct publisher {
    struct mqtt_client *client;
};

static bool mqtt_sink_check(const struct sink_settings *settings, struct error *error) {
    if (!mqtt_check(settings->target, &settings->connection, error))
        return false;
    struct word topic = sink_topic(settings);
    return (*topic.text && !strpbrk(topic.text, "+#")) ||
           error_at(error, topic.place,
                    "expected a topic with no wildcards, as in \"mqtt://host/alerts/{key}\"");
}

/* Text from a feed stays within its level, and is never a wildcard or one of the broker's $ topics.
 */
static void add_level(struct buffer *out, struct slice text) {
    while (text.size > 0) {
        const char *start = text.data;
        uint32_t character = utf8_take(&text);
        bool is_plain = character != REPLACEMENT_CHARACTER && utf8_width(character) >= 0 &&
                        (character & 0xFFFE) != 0xFFFE && !is_one_of(*start, "/+#$%");
        for (; start < text.data; start++)
            buffer_printf(out, is_plain ? "%c" : "%%%02X", (uint8_t)*start);
    }
}

static void mqtt_pack(struct packer *packer) {
    pack_template(packer, sink_topic(packer->settings).text, add_level);
    pack_payload(packer);
}

static enum net_outcome publish(struct sink *sink, struct parcel_list parcels,
                                struct error *error) {
    struct mqtt_client *client = ((struct publisher *)sink->state)->client;
    enum net_outcome worst = NET_DONE;
    ARRAY_EACH (parcel, &parcels) {
        enum net_outcome outcome =
            mqtt_publish(client,
                         (struct mqtt_message){parcel_field(*parcel, 0), parcel_field(*parcel, 1),
                                               sink->settings.retains},
                         error);
        if (outcome == NET_FAILED)
            return outcome;
        if (outcome == NET_REFUSED)
            worst = outcome;
        sink->accepted += outcome == NET_DONE;
    }
    return mqtt_flush(client, error) ? worst : NET_FAILED;
}

static enum net_outcome mqtt_send(struct sink *sink, struct parcel_list parcels,
                                  struct error *error) {
    struct publisher *publisher = sink->state;
    if (!publisher->client) {
        publisher->client = mqtt_client_new(sink->settings.target, &sink->settings.connection,
                                            (struct mqtt_receiver){0});
        mqtt_cancel_on(publisher->client, &sink->is_cancelled);
    }
    if (!mqtt_serve(publisher->client, 0, error) &&
        !mqtt_connect(publisher->client, KEEP_ALIVE, error))
        return NET_FAILED;
    return publish(sink, parcels, error);
}

static void mqtt_refresh(struct sink *sink) {
    struct publisher *publisher = sink->state;
    struct error ignored; /* the next message connects again */
    if (publisher->client)
        mqtt_serve(publisher->client, 0, &ignored);
}

static void mqtt_close(struct sink *sink) {
    mqtt_client_free(((struct publisher *)sink->state)->client);
}

const struct sink_kind sink_mqtt = {
    .name = "mqtt",
    .keys = "body retain user password ca cert cert_key client_id",
    .most_at_once = 100,
    .state_size = sizeof(struct publisher),
    .check = mqtt_sink_check,
    .pack = mqtt_pack,
    .send = mqtt_send,
    .refresh = mqtt_refresh,
    .close = mqtt_close,
};
