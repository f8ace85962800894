/* One Kafka topic, to read or to write. Each client belongs to one thread, and its calls may block.
 */
#pragma once

#include "feedtop/data/connection.h"
#include "feedtop/net/request.h"

/* kafka://brokers/topic. Loads the library. No error shows the address, which may hold a secret. */
bool kafka_check(struct word address, const struct connection_settings *settings,
                 struct error *error);
/* The consumer group that the settings name, or NULL. */
const char *kafka_group(const struct connection_settings *settings);

/* The ends of a partition, as offsets or as times to look up; and where its group left off. */
enum { KAFKA_END = -1, KAFKA_BEGINNING = -2, KAFKA_COMMITTED = -1000 };

struct kafka_place {
    int32_t partition;
    int64_t offset; /* of the next message */
};

struct kafka_places {
    struct kafka_place *items;
    size_t count, capacity;
};

struct kafka_message {
    struct kafka_place place;
    timestamp time; /* TIME_NONE if it has none */
    struct slice key, payload;
};

/* Both are called from within kafka_consumer_next, and `revoked` from kafka_consumer_free too. */
struct kafka_member {
    void *context;
    /* It may change the offsets, which are KAFKA_COMMITTED. */
    void (*assigned)(void *context, struct kafka_places *places);
    /* The last chance to commit them. */
    void (*revoked)(void *context, struct kafka_places *places);
};

/* With a member it is for the settings' group, and never commits by itself. NULL with an error. */
struct kafka_consumer *kafka_consumer_new(struct word address,
                                          const struct connection_settings *settings,
                                          const struct kafka_member *member, struct error *error);
const char *kafka_consumer_topic(const struct kafka_consumer *consumer);
/* Lists the topic's partitions. It is also the test of whether the cluster can be reached. */
bool kafka_consumer_survey(struct kafka_consumer *consumer, struct kafka_places *places,
                           struct error *error);
/* Sets each place to the first message at or after `time`, or to KAFKA_END if there is none. */
bool kafka_consumer_look_up(struct kafka_consumer *consumer, timestamp time,
                            struct kafka_places *places, struct error *error);
/* A member joins its group. Any other consumer starts and stops its partitions for itself. */
void kafka_consumer_join(struct kafka_consumer *consumer);
void kafka_consumer_start(struct kafka_consumer *consumer, struct kafka_place place);
void kafka_consumer_stop(struct kafka_consumer *consumer, int32_t partition);
void kafka_consumer_pause(struct kafka_consumer *consumer, int32_t partition, bool is_paused);

enum kafka_news {
    KAFKA_NOTHING,
    KAFKA_MESSAGE,
    KAFKA_AT_END, /* of the partition, for now; only the place is set */
    KAFKA_FAULT,  /* the payload says what */
};

/* The message is good until the next call. */
enum kafka_news kafka_consumer_next(struct kafka_consumer *consumer, timestamp patience,
                                    struct kafka_message *message);

struct kafka_extent {
    int64_t beginning, end;
};

/* The partition's offsets when it was last fetched from, or less than 0. */
struct kafka_extent kafka_consumer_known_extent(const struct kafka_consumer *consumer,
                                                int32_t partition);
/* After a full queue or a pause, the library fetches nothing for up to a second, unless it is
 * roused for the partitions that are wanted. Their offsets are KAFKA_END. */
bool kafka_consumer_may_be_resting(const struct kafka_consumer *consumer);
void kafka_consumer_rouse(struct kafka_consumer *consumer, const struct kafka_places *places);
/* Whether a connection has failed since the last survey. */
bool kafka_consumer_has_doubts(const struct kafka_consumer *consumer);
/* Only one that waits knows whether it has failed. */
bool kafka_consumer_commit(struct kafka_consumer *consumer, const struct kafka_places *places,
                           bool waits);
/* It leaves its group, which takes long if the cluster is down. */
void kafka_consumer_free(struct kafka_consumer *consumer);

struct kafka_producer *kafka_producer_new(struct word address,
                                          const struct connection_settings *settings,
                                          struct error *error);
/* Messages with one key go to one partition, as Java's client would choose it. */
void kafka_producer_add(struct kafka_producer *producer, struct slice key, struct slice payload);
/* Waits until all that were added are acknowledged. After a failure, some may have arrived. */
enum net_outcome kafka_producer_flush(struct kafka_producer *producer,
                                      const atomic_bool *is_cancelled, struct error *error);
/* How many messages have been acknowledged, ever. */
uint64_t kafka_producer_delivered(const struct kafka_producer *producer);
void kafka_producer_free(struct kafka_producer *producer);
