/* What the parts of the Kafka source share. All of it belongs to the source's thread. */
#pragma once

#include "feedtop/net/kafka.h"
#include "letters.h"
#include "partitions.h"
#include "relay.h"

/* How the fetching of one partition stands. */
struct fetching {
    int64_t reached;     /* the offset after its last message, or its end once that was met */
    int64_t skips_below; /* since those were handed out under an earlier assignment */
    timestamp heard_at;  /* on the steady clock, when it last kept nobody waiting */
    bool is_paused, has_ended, is_given_up;
};

struct topic {
    struct source_plan plan;
    struct relay *relay;
    struct kafka_consumer *consumer;
    struct partitions partitions;
    ARRAY(struct fetching) fetchings; /* by partition */
    struct letters letters;
    bool labels_key, labels_partition, labels_offset;

    bool is_member, has_assignment, is_rebalancing, is_resumed;
    timestamp survey_at, commit_at;
    struct buffer place, committed, last_fault;
};

void topic_hold(struct topic *topic, const struct kafka_message *message);
/* Finds where each of `places` begins, by --tail and --since. */
bool topic_find_start(struct topic *topic, struct kafka_places *places, struct error *error);
