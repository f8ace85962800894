/* The two ends of a topic of tallies, on a Kafka source's thread: a worker that publishes, and a
 * reader. */
#include "kafka_topic.h"

#include <sys/random.h>
#include <unistd.h>

#define RETRY_PAUSE SECOND

/* The topic is on the source's own cluster. */
bool topic_prepare_to_publish(struct topic *topic, struct word address, struct error *error) {
    const struct feed_settings *settings = topic->plan.settings;
    const char *name = settings->publish.text;
    struct buffer own = {0};
    if (strpbrk(name, ":/?\"\\ ") || strcmp(name, kafka_consumer_topic(topic->consumer)) == 0)
        return error_at(error, settings->publish.place,
                        "publish takes the name of another topic on the same cluster");
    buffer_printf(&own, "%.*s/%s", (int)(strrchr(address.text, '/') - address.text), address.text,
                  name);
    address.text = buffer_string(&own);
    topic->publishing.producer = kafka_producer_new(address, &settings->connection, error);
    buffer_free(&own);
    return topic->publishing.producer &&
           (getentropy(&topic->publishing.head.owner, sizeof(uint64_t)) == 0 ||
            error_set(error, "there are no random numbers to be had"));
}

void topic_lose_ownership(struct topic *topic) {
    topic->publishing.head.owner++;
    topic->publishing.assignment++;
    ARRAY_EACH (partition, &topic->partitions.all)
        partition->next = -1;
    relay_begin_anew(topic->relay);
}

static void list_ranges(struct topic *topic, struct slice place, struct kafka_places *ends) {
    struct offset_ranges *ranges = &topic->publishing.head.ranges;
    ranges->count = 0;
    for (struct kafka_place end; place_take(&place, &end.partition, &end.offset);) {
        int64_t first = (size_t)end.partition < topic->fetchings.count
                            ? topic->fetchings.items[end.partition].untallied
                            : -1;
        if (first < 0 || first >= end.offset)
            continue;
        *ARRAY_PUSH(ranges) = (struct offset_range){end.partition, first, end.offset};
        *ARRAY_PUSH(ends) = end;
    }
}

static bool flush(struct topic *topic) {
    struct error error, remark;
    if (kafka_producer_flush(topic->publishing.producer, relay_closed_flag(topic->relay), &error) ==
        NET_DONE)
        return true;
    error_set(&remark, "cannot publish, and will try again: %s", error.message);
    relay_remark(topic->relay, remark.message);
    return false;
}

static bool publish(struct topic *topic, const struct dispatch *dispatch) {
    struct publishing *publishing = &topic->publishing;
    struct slice key = slice_of(topic->plan.settings->name), tally = buffer_slice(&dispatch->tally);
    struct kafka_places ends = {0};
    struct buffer message = {0};
    list_ranges(topic, buffer_slice(&dispatch->place), &ends);
    for (size_t i = 0; !publishing->is_sent && i < tally_piece_count(tally); i++) {
        tally_print_piece(&publishing->head, tally, i, &message);
        kafka_producer_add(publishing->producer, key, buffer_slice(&message));
    }
    publishing->is_sent = publishing->is_sent || flush(topic);
    bool is_committed = publishing->is_sent && kafka_consumer_commit(topic->consumer, &ends, true);
    if (is_committed) {
        tally_print_receipt(&publishing->head, &message);
        kafka_producer_add(publishing->producer, key, buffer_slice(&message));
        flush(topic); /* if it is lost, the next tally proves this one */
        ARRAY_EACH (end, &ends)
            topic->fetchings.items[end->partition].untallied = end->offset;
    }
    ARRAY_FREE(&ends);
    buffer_free(&message);
    return is_committed;
}

/* One of an earlier assignment is dropped, since its rows are being read again. */
void topic_publish(struct topic *topic) {
    struct publishing *publishing = &topic->publishing;
    const struct dispatch *dispatch = relay_dispatch(topic->relay);
    if (!dispatch || steady_clock() < publishing->retry_at)
        return;
    if (dispatch->assignment == publishing->assignment && !publish(topic, dispatch)) {
        publishing->retry_at = steady_clock() + RETRY_PAUSE;
        return;
    }
    publishing->is_sent = false;
    publishing->head.serial++;
    relay_finish_dispatch(topic->relay);
}

static void pass_on_tally(void *context, uint64_t owner, uint64_t former, struct slice tally) {
    struct topic *topic = context;
    struct buffer framed = {0};
    buffer_add_bytes(&framed, &(struct tally_label){owner, former, tally.size},
                     sizeof(struct tally_label));
    buffer_add(&framed, tally);
    relay_send_up_to(topic->relay, &framed, slice_of("whole"));
    buffer_free(&framed);
}

void topic_enter_tally(struct topic *topic, const struct kafka_message *message) {
    topic->ledger.take = pass_on_tally;
    topic->ledger.context = topic;
    if (!ledger_enter(&topic->ledger, message->key, message->payload))
        relay_fail(topic->relay, "it has messages that are not the summaries of feedtop's workers; "
                                 "for a topic of rows, leave out attach");
}
