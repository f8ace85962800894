/* What the parts of the Kafka source share. All of it belongs to the source's thread. */
#pragma once

#include "feedtop/net/kafka.h"
#include "ledger.h"
#include "letters.h"
#include "partitions.h"
#include "relay.h"

/* How the fetching of one partition stands. */
struct fetching {
    int64_t reached;     /* the offset after its last message, or its end once that was met */
    int64_t skips_below; /* since those were handed out under an earlier assignment */
    int64_t
        untallied; /* its first offset that no tally has, or less than 0 before its first message */
    timestamp heard_at; /* on the steady clock, when it last kept nobody waiting */
    bool is_paused, has_ended, is_given_up;
};

/* A worker of a group commits only what it has published. */
struct publishing {
    struct kafka_producer *producer; /* or NULL */
    uint32_t assignment;
    struct tally_head head;
    bool is_sent;
    timestamp retry_at;
};

struct topic {
    struct source_plan plan;
    struct relay *relay;
    struct kafka_consumer *consumer;
    struct partitions partitions;
    ARRAY(struct fetching) fetchings; /* by partition */
    int32_t arriving; /* the partition of the last message while more are coming, or -1 */
    size_t usual_share, largest_share; /* of memory, for each partition */
    struct letters letters;
    bool labels_key, labels_partition, labels_offset;

    bool is_member, has_assignment, is_rebalancing, is_resumed, waits_for_reader;
    timestamp survey_at, commit_at;
    struct buffer place, committed, last_fault;
    struct publishing publishing;
    struct ledger ledger; /* for one that takes tallies */
};

bool topic_prepare_to_publish(struct topic *topic, struct word address, struct error *error);
/* Its partitions have been taken away, and whatever it has not published will be read again. */
void topic_lose_ownership(struct topic *topic);
/* Publishes the tally that waits, if one does. */
void topic_publish(struct topic *topic);
void topic_enter_tally(struct topic *topic, const struct kafka_message *message);

void topic_hold(struct topic *topic, const struct kafka_message *message);
/* Finds where each of `places` begins, by --tail and --since. */
bool topic_find_start(struct topic *topic, struct kafka_places *places, struct error *error);
