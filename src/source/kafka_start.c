/* Where in a topic reading begins. */
#include "kafka_topic.h"

/* The last offsets may be markers of transactions, and the last rows may not be the newest. */
enum { LAST_MESSAGES = 16 };
#define LOOKING_PATIENCE (10 * SECOND)
/* A row's own time may be this much further ahead of its message's than the last rows' are. */
#define CLOCK_MARGIN (5 * MINUTE)

struct extent {
    struct kafka_places beginnings, ends;
};

static bool look_up_copy(struct topic *topic, timestamp time, const struct kafka_places *places,
                         struct kafka_places *found, struct error *error) {
    ARRAY_EACH (place, places)
        *ARRAY_PUSH(found) = *place;
    return kafka_consumer_look_up(topic->consumer, time, found, error);
}

static bool find_latest(struct topic *topic, const struct extent *extent,
                        struct latest_times *latest, struct error *error) {
    size_t unfinished = extent->ends.count;
    for (size_t i = 0; i < extent->ends.count; i++) {
        struct kafka_place place = extent->ends.items[i];
        place.offset = MAX(place.offset - LAST_MESSAGES, extent->beginnings.items[i].offset);
        kafka_consumer_start(topic->consumer, place);
    }
    timestamp deadline = steady_clock() + LOOKING_PATIENCE;
    while (unfinished > 0 && steady_clock() < deadline && !relay_is_over(topic->relay)) {
        struct kafka_message message;
        enum kafka_news news = kafka_consumer_next(topic->consumer, 50 * MILLISECOND, &message);
        if (news == KAFKA_MESSAGE)
            topic_hold(topic, &message);
        if (news == KAFKA_AT_END) {
            kafka_consumer_stop(topic->consumer, message.place.partition);
            unfinished--;
        }
    }
    *latest = partitions_latest(&topic->partitions);
    ARRAY_EACH (place, &extent->ends) {
        kafka_consumer_stop(topic->consumer, place->partition);
        partition_drop_held(partitions_at(&topic->partitions, place->partition));
    }
    return unfinished == 0 || error_set(error, "its last messages do not come");
}

/* The feed drops the rows that are too early, so this only has to miss none. */
static bool find_since(struct topic *topic, struct kafka_places *places, struct error *error) {
    struct moment since = topic->plan.since;
    struct extent extent = {0};
    struct kafka_places timed = {0};
    struct latest_times latest = {0};
    bool is_found = look_up_copy(topic, KAFKA_BEGINNING, places, &extent.beginnings, error) &&
                    look_up_copy(topic, KAFKA_END, places, &extent.ends, error) &&
                    look_up_copy(topic, 0, places, &timed, error) &&
                    find_latest(topic, &extent, &latest, error);
    timestamp time = moment_instant(since, topic->plan.settings->zone);
    if (is_found && since.is_span) {
        relay_set_newest(topic->relay, latest.newest);
        time = latest.newest - since.time;
    }
    is_found = is_found &&
               kafka_consumer_look_up(topic->consumer, MAX(time - latest.lead - CLOCK_MARGIN, 0),
                                      places, error);
    /* A broker that finds no message after 1970 cannot look times up. */
    for (size_t i = 0; is_found && i < timed.count; i++) {
        const struct kafka_places *instead =
            timed.items[i].offset < 0 ? &extent.beginnings : &extent.ends;
        if (places->items[i].offset < 0 && i < instead->count)
            places->items[i] = instead->items[i];
    }
    ARRAY_FREE(&extent.beginnings);
    ARRAY_FREE(&extent.ends);
    ARRAY_FREE(&timed);
    return is_found;
}

bool topic_find_start(struct topic *topic, struct kafka_places *places, struct error *error) {
    if (topic->plan.since.given)
        return find_since(topic, places, error);
    return kafka_consumer_look_up(topic->consumer, topic->plan.tails ? KAFKA_END : KAFKA_BEGINNING,
                                  places, error);
}
