/* kafka://brokers/topic reads every partition, or those that its consumer group gives it. */
#include "kafka_topic.h"

#include <inttypes.h>

enum { SENT_SIZE = 60 * 1024, MESSAGES_AT_ONCE = 4096 };
/* What the partitions hold while they wait for each other or for the reader. */
enum {
    USUAL_HELD_SIZE = 32 * 1024 * 1024,
    HELD_PART_OF_MEMORY = 4,
    LEAST_SHARE = 32 * 1024,
    LARGEST_SHARE = 8 * 1024 * 1024
};
#define FETCH_WAIT (50 * MILLISECOND)
#define READER_WAIT (10 * MILLISECOND)
#define SURVEY_INTERVAL (10 * SECOND)
#define RETRY_PAUSE (250 * MILLISECOND)
#define COMMIT_INTERVAL SECOND
/* For a partition that keeps the others waiting, and for a cluster that is down. */
#define PATIENCE (10 * SECOND)

static void add_number(struct letters *letters, const char *name, int64_t number) {
    envelope_add_label(&letters->envelope, name, slice_of(""));
    integer_print(&letters->envelope, number);
}

void topic_hold(struct topic *topic, const struct kafka_message *message) {
    struct letters *letters = &topic->letters;
    timestamp time = message->time != TIME_NONE ? message->time : wall_clock();
    letters_begin(letters, ENVELOPE_PLAIN, time);
    envelope_add_label(&letters->envelope, TOPIC_COLUMN,
                       slice_of(kafka_consumer_topic(topic->consumer)));
    if (topic->labels_key)
        envelope_add_label(&letters->envelope, "_key", message->key);
    if (topic->labels_partition)
        add_number(letters, "_partition", message->place.partition);
    if (topic->labels_offset)
        add_number(letters, "_offset", message->place.offset);
    letters_add(letters, message->payload);
    partitions_hold(&topic->partitions, message->place.partition, message->place.offset, time,
                    buffer_slice(&letters->lines));
    letters->lines.size = 0;
}

/* Sends the lines that have been merged, if any, with the place that they lead to. */
static void send_merged(struct topic *topic) {
    topic->place.size = 0;
    partitions_print_place(&topic->partitions, &topic->place);
    relay_send_up_to(topic->relay, &topic->letters.lines, buffer_slice(&topic->place));
}

static void begin_partition(struct topic *topic, int32_t index) {
    struct partition *partition = partitions_at(&topic->partitions, index);
    partition->is_assigned = partition->is_awaited = true;
    ARRAY_RESIZE(&topic->fetchings, topic->partitions.all.count);
    topic->fetchings.items[index] =
        (struct fetching){.reached = -1,
                          .untallied = -1,
                          .skips_below = topic->is_resumed ? 0 : partition->next,
                          .heard_at = steady_clock()};
}

/* Only what the reader has taken is committed, and only for the partitions that are ours. */
static void commit(struct topic *topic, bool waits) {
    struct buffer reached = {0};
    struct kafka_places places = {0};
    struct kafka_place place;
    relay_place(topic->relay, &reached);
    for (struct slice rest = buffer_slice(&reached);
         place_take(&rest, &place.partition, &place.offset);)
        if (partitions_at(&topic->partitions, place.partition)->is_assigned)
            *ARRAY_PUSH(&places) = place;
    if (waits || !slice_equal(buffer_slice(&reached), buffer_slice(&topic->committed)))
        kafka_consumer_commit(topic->consumer, &places, waits);
    topic->commit_at = steady_clock() + COMMIT_INTERVAL;
    buffer_free(&topic->committed);
    topic->committed = reached;
    ARRAY_FREE(&places);
}

static void on_assigned(void *context, struct kafka_places *places) {
    struct topic *topic = context;
    ARRAY_EACH (place, places) {
        begin_partition(topic, place->partition);
        int64_t next = partitions_at(&topic->partitions, place->partition)->next;
        place->offset = topic->is_resumed && next >= 0 ? next
                        : topic->plan.tails && !topic->has_assignment && !topic->is_resumed
                            ? KAFKA_END
                            : KAFKA_COMMITTED;
    }
    /* Another member goes on in the rest, so our places there are no longer good. */
    ARRAY_EACH (partition, &topic->partitions.all)
        partition->next = partition->is_assigned ? partition->next : -1;
    topic->has_assignment = true;
    topic->is_resumed = topic->is_rebalancing = false;
    send_merged(topic);
}

static void on_revoked(void *context, struct kafka_places *places) {
    struct topic *topic = context;
    if (topic->publishing.producer)
        topic_lose_ownership(topic);
    else
        relay_drain(topic->relay, PATIENCE / 2);
    if (!topic->publishing.producer && !kafka_consumer_has_doubts(topic->consumer))
        commit(topic, true);
    ARRAY_EACH (place, places) {
        struct partition *partition = partitions_at(&topic->partitions, place->partition);
        partition_drop_held(partition);
        partition->is_assigned = partition->is_awaited = false;
    }
    topic->is_rebalancing = true;
}

/* A partition that was added since the start, or since the place was told, is read from its top. */
static bool assign_new_partitions(struct topic *topic, struct kafka_places *places,
                                  struct error *error) {
    if (!topic->has_assignment && !topic->is_resumed && !topic_find_start(topic, places, error))
        return false;
    ARRAY_EACH (place, places) {
        struct partition *partition = partitions_at(&topic->partitions, place->partition);
        if (partition->is_assigned)
            continue;
        begin_partition(topic, place->partition);
        place->offset = partition->next = partition->next >= 0 ? partition->next : place->offset;
        kafka_consumer_start(topic->consumer, *place);
    }
    topic->has_assignment = true;
    send_merged(topic);
    return true;
}

static bool survey(struct topic *topic) {
    struct kafka_places places = {0};
    struct error error;
    bool is_up = kafka_consumer_survey(topic->consumer, &places, &error) &&
                 (topic->is_member || assign_new_partitions(topic, &places, &error));
    if (is_up)
        relay_report_up(topic->relay);
    else
        relay_report_down(topic->relay, error.message);
    ARRAY_EACH (fetching, &topic->fetchings)
        fetching->heard_at = is_up ? fetching->heard_at : steady_clock() + PATIENCE;
    topic->survey_at = is_up ? steady_clock() + SURVEY_INTERVAL : 0;
    ARRAY_FREE(&places);
    return is_up;
}

static void take_fault(struct topic *topic, struct slice fault) {
    if (slice_equal(fault, buffer_slice(&topic->last_fault)))
        return;
    topic->last_fault.size = 0;
    buffer_add(&topic->last_fault, fault);
    /* A member that is refused would otherwise wait for ever for its partitions. */
    (topic->has_assignment || topic->plan.follows ? relay_remark : relay_fail)(
        topic->relay, buffer_string(&topic->last_fault));
}

/* The library goes on from the oldest message in silence. A gap alone may be from compaction. */
static void tell_of_deleted(struct topic *topic, int32_t index, int64_t wanted) {
    int64_t beginning = kafka_consumer_known_extent(topic->consumer, index).beginning;
    struct error text;
    if (wanted < 0 || beginning <= wanted)
        return;
    error_set(&text,
              "the broker deleted offsets %" PRId64 " to %" PRId64
              " of partition %d before they were read",
              wanted, beginning - 1, index);
    relay_remark(topic->relay, text.message);
}

static void take_news(struct topic *topic, enum kafka_news news,
                      const struct kafka_message *message) {
    struct partition *partition = partitions_at(&topic->partitions, message->place.partition);
    if (!partition->is_assigned || topic->fetchings.items[message->place.partition].has_ended)
        return;
    struct fetching *fetching = &topic->fetchings.items[message->place.partition];
    int64_t wanted = fetching->reached >= 0 ? fetching->reached : partition->next;
    if (message->place.offset > wanted)
        tell_of_deleted(topic, message->place.partition, wanted);
    if (news == KAFKA_MESSAGE) {
        if (topic->plan.takes_tallies)
            topic_enter_tally(topic, message);
        else if (message->place.offset >= fetching->skips_below)
            topic_hold(topic, message);
        fetching->untallied = fetching->untallied < 0 ? message->place.offset : fetching->untallied;
        fetching->reached = message->place.offset + 1;
        fetching->is_given_up = false;
        return;
    }
    /* An open transaction keeps the end that can be read short of the one that is known. */
    fetching->reached =
        MAX(message->place.offset,
            kafka_consumer_known_extent(topic->consumer, message->place.partition).end);
    fetching->skips_below = 0;
    if (partition->next < 0 && partition_held_size(partition) == 0) {
        partition->next = message->place.offset;
        send_merged(topic);
    }
}

/* A pause throws away what is fetched and not yet taken, so it waits for the end of a run of one
 * partition's messages, where there is the memory for that. */
static void pace(struct topic *topic, int32_t index) {
    struct fetching *fetching = &topic->fetchings.items[index];
    size_t limit = fetching->is_paused        ? topic->usual_share / 2
                   : index == topic->arriving ? topic->largest_share
                                              : topic->usual_share;
    bool is_paused = partition_held_size(&topic->partitions.all.items[index]) > limit;
    if (is_paused != fetching->is_paused)
        kafka_consumer_pause(topic->consumer, index, fetching->is_paused = is_paused);
}

static void note_arriving(struct topic *topic, int32_t index) {
    int32_t former = topic->arriving;
    topic->arriving = index;
    if (former != index && former >= 0 && partitions_at(&topic->partitions, former)->is_assigned)
        pace(topic, former);
}

static void rouse(struct topic *topic) {
    struct kafka_places places = {0};
    for (size_t i = 0; i < topic->fetchings.count; i++)
        if (topic->partitions.all.items[i].is_awaited && !topic->fetchings.items[i].is_paused)
            *ARRAY_PUSH(&places) = (struct kafka_place){(int32_t)i, KAFKA_END};
    kafka_consumer_rouse(topic->consumer, &places);
    ARRAY_FREE(&places);
}

/* It goes on while the reader is behind, since a group drops a member that stays away for five
 * minutes. Pausing partitions holds the broker back instead. */
static void fetch(struct topic *topic) {
    struct kafka_message message;
    bool may_wait = !topic->waits_for_reader && !kafka_consumer_may_be_resting(topic->consumer);
    int count = 0;
    for (; count < MESSAGES_AT_ONCE; count++) {
        enum kafka_news news =
            kafka_consumer_next(topic->consumer, count == 0 && may_wait ? FETCH_WAIT : 0, &message);
        note_arriving(topic, news == KAFKA_MESSAGE ? message.place.partition : -1);
        if (news == KAFKA_NOTHING)
            break;
        if (news == KAFKA_FAULT)
            take_fault(topic, message.payload);
        else
            take_news(topic, news, &message);
    }
    if (count == 0 && kafka_consumer_may_be_resting(topic->consumer))
        rouse(topic);
    else if (count == 0 && topic->waits_for_reader && !relay_has_room(topic->relay))
        relay_poll(topic->relay, &(struct pollfd){0}, 1, READER_WAIT);
}

static void give_up_on(struct topic *topic, int32_t index) {
    struct error text;
    error_set(&text, "partition %d does not answer%s", index,
              topic->plan.follows ? ", so the others go on without it" : "");
    (topic->plan.follows ? relay_remark : relay_fail)(topic->relay, text.message);
    topic->fetchings.items[index].is_given_up = true;
}

/* Decides whether the others wait for it, and keeps it from running too far ahead of them. */
static void review_partition(struct topic *topic, int32_t index, bool is_starved) {
    struct partition *partition = &topic->partitions.all.items[index];
    struct fetching *fetching = &topic->fetchings.items[index];
    size_t held = partition_held_size(partition);
    bool is_level = fetching->has_ended ||
                    (fetching->reached >= 0 &&
                     fetching->reached >= kafka_consumer_known_extent(topic->consumer, index).end);
    fetching->has_ended = is_level && !topic->plan.follows;
    if (is_level || held > 0 || !is_starved)
        fetching->heard_at = steady_clock();
    else if (steady_clock() - fetching->heard_at > PATIENCE && !fetching->is_given_up)
        give_up_on(topic, index);
    partition->is_awaited = !is_level && !fetching->is_given_up;
    pace(topic, index);
}

static size_t share_of(uint64_t room, size_t partitions) {
    return (size_t)CLAMP(room / MAX(partitions, 1), LEAST_SHARE, LARGEST_SHARE);
}

static void review(struct topic *topic, bool is_starved) {
    size_t busy = 0;
    ARRAY_EACH (partition, &topic->partitions.all)
        busy += partition->is_awaited || partition_held_size(partition) > 0;
    uint64_t most = topic->plan.memory ? topic->plan.memory / HELD_PART_OF_MEMORY : UINT64_MAX;
    topic->usual_share = share_of(MIN(most, USUAL_HELD_SIZE), busy);
    topic->largest_share = share_of(most, busy);
    for (size_t i = 0; i < topic->fetchings.count; i++)
        if (topic->partitions.all.items[i].is_assigned)
            review_partition(topic, (int32_t)i, is_starved);
}

/* Returns whether every partition has been read to its end. */
static bool pass_on(struct topic *topic) {
    bool has_ended = topic->has_assignment && !topic->is_rebalancing && !topic->plan.follows;
    bool has_merged = false;
    review(topic, !topic->waits_for_reader);
    while (!(topic->waits_for_reader = !relay_has_room(topic->relay)) &&
           !relay_is_over(topic->relay) &&
           partitions_merge(&topic->partitions, SENT_SIZE, &topic->letters.lines)) {
        send_merged(topic);
        has_merged = true;
    }
    if (has_merged) /* waiting for the reader is no partition's fault */
        review(topic, false);
    ARRAY_EACH (partition, &topic->partitions.all)
        has_ended &= !partition->is_awaited && partition_held_size(partition) == 0;
    return has_ended;
}

static void take_resumed_place(struct topic *topic) {
    struct kafka_place place;
    relay_place(topic->relay, &topic->place);
    for (struct slice rest = buffer_slice(&topic->place);
         place_take(&rest, &place.partition, &place.offset);) {
        partitions_at(&topic->partitions, place.partition)->next = place.offset;
        topic->is_resumed = true;
    }
}

static void topic_run(struct relay *relay, void *state) {
    struct topic *topic = state;
    topic->relay = relay;
    take_resumed_place(topic);
    if (topic->is_member)
        kafka_consumer_join(topic->consumer);
    for (bool has_ended = false; !has_ended && !relay_is_over(relay);) {
        bool is_due =
            steady_clock() >= topic->survey_at || kafka_consumer_has_doubts(topic->consumer);
        if (is_due && !survey(topic))
            relay_sleep(relay, RETRY_PAUSE); /* the library backs off for itself */
        fetch(topic);
        has_ended = pass_on(topic);
        if (topic->publishing.producer)
            topic_publish(topic);
        else if (topic->is_member && steady_clock() >= topic->commit_at)
            commit(topic, false);
    }
    ledger_finish(&topic->ledger);
    /* Leaving a group may block, which the reader must not. The last commit is made on the way. */
    relay_end(relay);
    while (topic->publishing.producer && relay_poll(relay, &(struct pollfd){0}, 1, FETCH_WAIT))
        topic_publish(topic);
    if (topic->is_member)
        relay_drain(relay, TIME_NEVER);
    kafka_consumer_free(topic->consumer);
    topic->consumer = NULL;
}

static void topic_free(void *state) {
    struct topic *topic = state;
    kafka_consumer_free(topic->consumer);
    if (topic->publishing.producer)
        kafka_producer_free(topic->publishing.producer);
    ARRAY_FREE(&topic->publishing.head.ranges);
    ledger_free(&topic->ledger);
    partitions_free(&topic->partitions);
    letters_free(&topic->letters);
    ARRAY_FREE(&topic->fetchings);
    buffer_free(&topic->place);
    buffer_free(&topic->committed);
    buffer_free(&topic->last_fault);
    free(topic);
}

static bool names_column(const struct feed_settings *settings, const char *name) {
    return words_find(settings->key, name) || words_find(settings->types, name) ||
           words_find(settings->keep, name) || words_find(settings->rename, name);
}

static bool kafka_open(struct source *source, const char *rest, struct error *error) {
    const struct feed_settings *settings = source->plan.settings;
    struct topic *topic = NEW(struct topic);
    *topic = (struct topic){
        .plan = source->plan,
        .arriving = -1,
        .usual_share = LARGEST_SHARE,
        .partitions.settings = settings,
        .letters = letters_for(settings),
        .labels_key = names_column(settings, "_key"),
        .labels_partition = names_column(settings, "_partition"),
        .labels_offset = names_column(settings, "_offset"),
        .is_member = kafka_group(&settings->connection) && !source->plan.leaves_no_trace,
    };
    struct kafka_member member = {topic, on_assigned, on_revoked};
    topic->consumer = kafka_consumer_new(source->address, &settings->connection,
                                         topic->is_member ? &member : NULL, error);
    if (!topic->consumer || (topic->is_member && settings->publish.text &&
                             !topic_prepare_to_publish(topic, source->address, error))) {
        topic_free(topic);
        return false;
    }
    source->is_endless = source->follows;
    source->looks_back = true;
    return relay_open(
        source, (struct relay_work){topic_run, topic_free, source->follows ? TIME_NEVER : PATIENCE},
        topic, error);
}

const struct source_kind source_kafka = {
    .scheme = "kafka://",
    .keys = "group properties client_id user password ca cert cert_key",
    .is_pushed = true,
    .open = kafka_open,
    .tell = relay_tell,
    .resume = relay_resume,
    RELAY_MEMBERS,
};
