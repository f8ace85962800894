/* Writes an alert or a row to a topic, keyed by its device, so that each device keeps its order. */
#include "feedtop/net/kafka.h"

#include "feedtop/base/errand.h"
#include "sink.h"

#define TIME_TO_CLOSE (300 * MILLISECOND)

static bool kafka_sink_check(const struct sink_settings *settings, struct error *error) {
    return kafka_check(settings->target, &settings->connection, error);
}

static enum net_outcome kafka_send(struct sink *sink, struct parcel_list parcels,
                                   struct error *error) {
    struct kafka_producer **producer = sink->state;
    if (!*producer &&
        !(*producer = kafka_producer_new(sink->settings.target, &sink->settings.connection, error)))
        return NET_REFUSED;
    uint64_t before = kafka_producer_delivered(*producer);
    ARRAY_EACH (parcel, &parcels)
        kafka_producer_add(*producer, (*parcel)->key, parcel_field(*parcel, 0));
    enum net_outcome outcome = kafka_producer_flush(*producer, &sink->is_cancelled, error);
    sink->accepted = (size_t)(kafka_producer_delivered(*producer) - before);
    return outcome;
}

static void free_producer(void *producer) {
    kafka_producer_free(producer);
}

/* The library waits for its threads, and one may be stuck looking up a name. */
static void kafka_close(struct sink *sink) {
    struct kafka_producer *producer = *(struct kafka_producer **)sink->state;
    if (producer)
        errand_run(free_producer, producer, TIME_TO_CLOSE);
}

const struct sink_kind sink_kafka = {
    .name = "kafka",
    .keys = "body properties user password ca cert cert_key client_id",
    .most_at_once = 1000,
    .state_size = sizeof(struct kafka_producer *),
    .check = kafka_sink_check,
    .pack = pack_payload,
    .send = kafka_send,
    .close = kafka_close,
};
