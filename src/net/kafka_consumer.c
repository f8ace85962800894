#include "kafka_client.h"

/* A request that gets no answer is given twice as long the next time. */
enum { FIRST_MILLISECONDS = 1000, MOST_MILLISECONDS = 8000 };
/* The library's queue is full at either. */
#define QUEUED_MESSAGES 50000
#define QUEUED_KILOBYTES 16000
#define TEXT_OF(number) #number
#define VALUE_OF(macro) TEXT_OF(macro)

struct kafka_consumer {
    struct kafka_client client;
    struct kafka_member member;
    rd_kafka_queue_t *queue;
    rd_kafka_message_t *message;
    ARRAY(bool) is_started; /* by partition */
    int milliseconds;
    size_t run_messages, run_bytes; /* since the queue was last empty */
    bool may_be_resting;
    bool has_doubts, has_joined;
};

static rd_kafka_topic_partition_list_t *list_of(const struct kafka_consumer *consumer,
                                                const struct kafka_places *places) {
    rd_kafka_topic_partition_list_t *list = rdkafka.topic_partition_list_new((int)places->count);
    ARRAY_EACH (place, places)
        rdkafka.topic_partition_list_add(list, consumer->client.topic_name, place->partition)
            ->offset = place->offset;
    return list;
}

static void rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                      rd_kafka_topic_partition_list_t *list, void *opaque) {
    struct kafka_consumer *consumer = opaque;
    struct kafka_member *member = &consumer->member;
    bool assigns = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    struct kafka_places places = {0};
    for (int i = 0; i < list->cnt; i++)
        *ARRAY_PUSH(&places) = (struct kafka_place){list->elems[i].partition, KAFKA_COMMITTED};
    rdkafka.resume_partitions(handle, list); /* a pause would outlast the assignment */
    (assigns ? member->assigned : member->revoked)(member->context, &places);
    list = list_of(consumer, &places);
    const char *protocol = rdkafka.rebalance_protocol(handle);
    if (protocol && strcmp(protocol, "COOPERATIVE") == 0)
        rdkafka.error_destroy(
            (assigns ? rdkafka.incremental_assign : rdkafka.incremental_unassign)(handle, list));
    else
        rdkafka.assign(handle, assigns ? list : NULL);
    rdkafka.topic_partition_list_destroy(list);
    ARRAY_FREE(&places);
}

static void prepare(rd_kafka_conf_t *conf) {
    /* From version 2.2 on, the rest after a full queue is this. Earlier ones refuse the name. */
    rdkafka.conf_set(conf, "fetch.queue.backoff.ms", "10", NULL, 0);
    rdkafka.conf_set_rebalance_cb(conf, rebalance);
}

struct kafka_consumer *kafka_consumer_new(struct word address,
                                          const struct connection_settings *settings,
                                          const struct kafka_member *member, struct error *error) {
    /* The library's own defaults skip what is there, and take 45 seconds to miss a member. They
     * also fetch 50 MB at once, which takes four times that once it is cut into messages. */
    static const struct kafka_property defaults[] = {
        {"auto.offset.reset", "earliest"},
        {"session.timeout.ms", "10000"},
        {"heartbeat.interval.ms", "1000"},
        {"fetch.wait.max.ms", "100"},
        {"fetch.max.bytes", "2097152"},
        {"fetch.message.max.bytes", "262144"},
        {"queued.min.messages", VALUE_OF(QUEUED_MESSAGES)},
        {"queued.max.messages.kbytes", VALUE_OF(QUEUED_KILOBYTES)},
        {0}};
    const struct kafka_property musts[] = {{"group.id", member ? kafka_group(settings) : ""},
                                           {"enable.auto.commit", "false"},
                                           {"enable.auto.offset.store", "false"},
                                           {"enable.partition.eof", "true"},
                                           {0}};
    struct kafka_consumer *consumer = NEW(struct kafka_consumer);
    struct kafka_client *client = &consumer->client;
    consumer->member = member ? *member : consumer->member;
    consumer->milliseconds = FIRST_MILLISECONDS;
    if (!kafka_client_open(client, address, settings,
                           (struct kafka_role){RD_KAFKA_CONSUMER, defaults, musts, prepare},
                           error)) {
        kafka_consumer_free(consumer);
        return NULL;
    }
    consumer->queue = (member ? rdkafka.queue_get_consumer : rdkafka.queue_new)(client->handle);
    return consumer;
}

const char *kafka_consumer_topic(const struct kafka_consumer *consumer) {
    return consumer->client.topic_name;
}

static bool conclude(struct kafka_consumer *consumer, rd_kafka_resp_err_t code,
                     struct error *error) {
    struct kafka_client *client = &consumer->client;
    rdkafka.poll(client->handle, 0);
    consumer->has_doubts = code;
    if (!code) {
        client->complaint.size = 0;
        return true;
    }
    if (client->complaint.size == 0)
        consumer->milliseconds = MIN(2 * consumer->milliseconds, MOST_MILLISECONDS);
    return kafka_client_blame(client, code, error);
}

bool kafka_consumer_survey(struct kafka_consumer *consumer, struct kafka_places *places,
                           struct error *error) {
    const struct rd_kafka_metadata *metadata = NULL;
    rd_kafka_resp_err_t code = rdkafka.metadata(consumer->client.handle, 0, consumer->client.topic,
                                                &metadata, consumer->milliseconds);
    places->count = 0;
    if (!code)
        code = metadata->topic_cnt == 1 ? metadata->topics->err
                                        : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    for (int32_t partition = 0; !code && partition < metadata->topics->partition_cnt; partition++)
        *ARRAY_PUSH(places) = (struct kafka_place){partition, KAFKA_BEGINNING};
    if (metadata)
        rdkafka.metadata_destroy(metadata);
    return conclude(consumer, code, error);
}

bool kafka_consumer_look_up(struct kafka_consumer *consumer, timestamp time,
                            struct kafka_places *places, struct error *error) {
    rd_kafka_topic_partition_list_t *list = list_of(consumer, places);
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset = time < 0 ? time : time / MILLISECOND;
    rd_kafka_resp_err_t code =
        rdkafka.offsets_for_times(consumer->client.handle, list, MOST_MILLISECONDS);
    for (int i = 0; !code && i < list->cnt; i++) {
        code = list->elems[i].err;
        places->items[i] = (struct kafka_place){list->elems[i].partition, list->elems[i].offset};
    }
    rdkafka.topic_partition_list_destroy(list);
    return conclude(consumer, code, error);
}

void kafka_consumer_join(struct kafka_consumer *consumer) {
    rd_kafka_topic_partition_list_t *list =
        list_of(consumer, &(struct kafka_places){&(struct kafka_place){RD_KAFKA_PARTITION_UA}, 1});
    rdkafka.subscribe(consumer->client.handle, list);
    rdkafka.topic_partition_list_destroy(list);
    consumer->has_joined = true;
}

void kafka_consumer_start(struct kafka_consumer *consumer, struct kafka_place place) {
    ARRAY_RESIZE(&consumer->is_started,
                 MAX(consumer->is_started.count, (size_t)place.partition + 1));
    consumer->is_started.items[place.partition] =
        rdkafka.consume_start_queue(consumer->client.topic, place.partition, place.offset,
                                    consumer->queue) == 0;
}

void kafka_consumer_stop(struct kafka_consumer *consumer, int32_t partition) {
    if ((size_t)partition >= consumer->is_started.count || !consumer->is_started.items[partition])
        return;
    rdkafka.consume_stop(consumer->client.topic, partition);
    consumer->is_started.items[partition] = false;
}

void kafka_consumer_pause(struct kafka_consumer *consumer, int32_t partition, bool is_paused) {
    rd_kafka_topic_partition_list_t *list =
        list_of(consumer, &(struct kafka_places){&(struct kafka_place){partition}, 1});
    consumer->may_be_resting = true; /* what a pause throws away may have filled the queue */
    (is_paused ? rdkafka.pause_partitions : rdkafka.resume_partitions)(consumer->client.handle,
                                                                       list);
    rdkafka.topic_partition_list_destroy(list);
}

static void drop_message(struct kafka_consumer *consumer) {
    if (consumer->message)
        rdkafka.message_destroy(consumer->message);
    consumer->message = NULL;
}

enum kafka_news kafka_consumer_next(struct kafka_consumer *consumer, timestamp patience,
                                    struct kafka_message *message) {
    drop_message(consumer);
    const rd_kafka_message_t *got = consumer->message =
        rdkafka.consume_queue(consumer->queue, (int)(patience / MILLISECOND));
    if (!got || patience > 0) {
        rdkafka.poll(consumer->client.handle, 0);
        consumer->has_doubts |= consumer->client.complaint.size > 0;
    }
    consumer->may_be_resting |= consumer->run_messages >= QUEUED_MESSAGES ||
                                consumer->run_bytes >= (size_t)1000 * QUEUED_KILOBYTES;
    consumer->run_messages = got ? consumer->run_messages + 1 : 0;
    consumer->run_bytes = got ? consumer->run_bytes + got->len + got->key_len : 0;
    if (!got)
        return KAFKA_NOTHING;
    int64_t milliseconds = got->err ? -1 : rdkafka.message_timestamp(got, NULL);
    bool has_time = milliseconds > 0 && milliseconds < TIME_NEVER / MILLISECOND;
    *message = (struct kafka_message){{got->partition, got->offset},
                                      has_time ? milliseconds * MILLISECOND : TIME_NONE,
                                      {got->key, got->key ? got->key_len : 0},
                                      {got->payload, got->payload ? got->len : 0}};
    if (!got->err || got->err == RD_KAFKA_RESP_ERR__PARTITION_EOF)
        return got->err ? KAFKA_AT_END : KAFKA_MESSAGE;
    message->payload = slice_of(rdkafka.err2str(got->err));
    return KAFKA_FAULT;
}

struct kafka_extent kafka_consumer_known_extent(const struct kafka_consumer *consumer,
                                                int32_t partition) {
    struct kafka_extent extent = {KAFKA_BEGINNING, KAFKA_END};
    rdkafka.get_watermark_offsets(consumer->client.handle, consumer->client.topic_name, partition,
                                  &extent.beginning, &extent.end);
    return extent;
}

bool kafka_consumer_may_be_resting(const struct kafka_consumer *consumer) {
    return consumer->may_be_resting;
}

/* Any request wakes the thread of the broker that it is for, so the answer does not matter. */
void kafka_consumer_rouse(struct kafka_consumer *consumer, const struct kafka_places *places) {
    rd_kafka_topic_partition_list_t *list = list_of(consumer, places);
    if (places->count > 0)
        rdkafka.offsets_for_times(consumer->client.handle, list, FIRST_MILLISECONDS);
    rdkafka.topic_partition_list_destroy(list);
    consumer->may_be_resting = false;
}

bool kafka_consumer_has_doubts(const struct kafka_consumer *consumer) {
    return consumer->has_doubts;
}

bool kafka_consumer_commit(struct kafka_consumer *consumer, const struct kafka_places *places,
                           bool waits) {
    rd_kafka_topic_partition_list_t *list = list_of(consumer, places);
    bool is_done = places->count == 0 || !rdkafka.commit(consumer->client.handle, list, !waits);
    for (int i = 0; i < list->cnt; i++)
        is_done &= !list->elems[i].err;
    rdkafka.topic_partition_list_destroy(list);
    return is_done;
}

void kafka_consumer_free(struct kafka_consumer *consumer) {
    if (!consumer)
        return;
    drop_message(consumer);
    if (consumer->has_joined)
        rdkafka.consumer_close(consumer->client.handle);
    for (size_t partition = 0; partition < consumer->is_started.count; partition++)
        kafka_consumer_stop(consumer, (int32_t)partition);
    if (consumer->queue)
        rdkafka.queue_destroy(consumer->queue);
    kafka_client_close(&consumer->client);
    ARRAY_FREE(&consumer->is_started);
    free(consumer);
}
