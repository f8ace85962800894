#include "kafka_client.h"

enum { MILLISECONDS_BETWEEN_CHECKS = 50 };
/* One of a host's addresses may be down while the next is still to be tried. */
#define CUT_OFF_PATIENCE SECOND

struct kafka_producer {
    struct kafka_client client;
    rd_kafka_resp_err_t failure, refusal; /* since the last flush */
    uint64_t delivered;
};

static void note(struct kafka_producer *producer, rd_kafka_resp_err_t code) {
    bool is_final = code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
                    code == RD_KAFKA_RESP_ERR_INVALID_RECORD ||
                    code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
    if (code) {
        *(is_final ? &producer->refusal : &producer->failure) = code;
        return;
    }
    producer->delivered++;
    producer->client.complaint.size = 0;
    producer->client.is_cut_off = false;
}

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *opaque) {
    note(opaque, message->err);
}

static void prepare(rd_kafka_conf_t *conf) {
    rdkafka.conf_set_dr_msg_cb(conf, on_delivery);
}

struct kafka_producer *kafka_producer_new(struct word address,
                                          const struct connection_settings *settings,
                                          struct error *error) {
    /* With more than one request under way, a retry could change the order. */
    static const struct kafka_property defaults[] = {{"partitioner", "murmur2_random"},
                                                     {"max.in.flight", "1"},
                                                     {"message.timeout.ms", "15000"},
                                                     {"socket.nagle.disable", "true"},
                                                     {0}},
                                       musts[] = {{"delivery.report.only.error", "false"}, {0}};
    struct kafka_producer *producer = NEW(struct kafka_producer);
    if (kafka_client_open(&producer->client, address, settings,
                          (struct kafka_role){RD_KAFKA_PRODUCER, defaults, musts, prepare}, error))
        return producer;
    kafka_producer_free(producer);
    return NULL;
}

void kafka_producer_add(struct kafka_producer *producer, struct slice key, struct slice payload) {
    if (rdkafka.produce(producer->client.topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY,
                        (void *)payload.data, payload.size, key.size ? key.data : NULL, key.size,
                        NULL) != 0)
        note(producer, rdkafka.last_error());
}

enum net_outcome kafka_producer_flush(struct kafka_producer *producer,
                                      const atomic_bool *is_cancelled, struct error *error) {
    struct kafka_client *client = &producer->client;
    timestamp deadline = steady_clock() + CUT_OFF_PATIENCE;
    while (rdkafka.flush(client->handle, MILLISECONDS_BETWEEN_CHECKS)) {
        /* What is in flight is waited for, since it would otherwise be sent twice. */
        if (atomic_load(is_cancelled))
            rdkafka.purge(client->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        else if (client->is_cut_off && steady_clock() > deadline)
            rdkafka.purge(client->handle, RD_KAFKA_PURGE_F_QUEUE);
    }
    enum net_outcome outcome = producer->failure   ? NET_FAILED
                               : producer->refusal ? NET_REFUSED
                                                   : NET_DONE;
    kafka_client_blame(client, producer->failure ? producer->failure : producer->refusal, error);
    producer->failure = producer->refusal = RD_KAFKA_RESP_ERR_NO_ERROR;
    return outcome;
}

uint64_t kafka_producer_delivered(const struct kafka_producer *producer) {
    return producer->delivered;
}

void kafka_producer_free(struct kafka_producer *producer) {
    kafka_client_close(&producer->client);
    free(producer);
}
