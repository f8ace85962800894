/* librdkafka, which is loaded on first use, and what its consumers and producers share. */
#pragma once

#include "feedtop/net/kafka.h"

#include <librdkafka/rdkafka.h>

/* clang-format off */
#define KAFKA_FUNCTIONS(X) \
    X(conf_new) X(conf_set) X(conf_destroy) X(conf_set_opaque) X(conf_set_log_cb) X(conf_set_error_cb) \
    X(conf_set_rebalance_cb) X(conf_set_dr_msg_cb) X(new) X(destroy) X(poll) X(err2str) X(last_error) \
    X(error_destroy) X(topic_new) X(topic_destroy) X(metadata) X(metadata_destroy) \
    X(topic_partition_list_new) X(topic_partition_list_add) X(topic_partition_list_destroy) \
    X(offsets_for_times) X(get_watermark_offsets) X(queue_new) X(queue_get_consumer) \
    X(queue_destroy) X(consume_start_queue) X(consume_stop) X(consume_queue) \
    X(message_timestamp) X(message_destroy) X(pause_partitions) X(resume_partitions) \
    X(subscribe) X(assign) X(incremental_assign) X(incremental_unassign) X(rebalance_protocol) \
    X(commit) X(consumer_close) X(produce) X(flush) X(purge)
/* clang-format on */

struct kafka_functions {
#define DECLARE(name) __typeof__(rd_kafka_##name) *name; // NOLINT(bugprone-macro-parentheses)
    KAFKA_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Set once, by kafka_check. */
extern struct kafka_functions rdkafka;

/* It is the first member of its owner, and so the opaque pointer in callbacks is to both. */
struct kafka_client {
    rd_kafka_t *handle;
    rd_kafka_topic_t *topic;
    const char *topic_name;
    struct buffer complaint; /* why a connection failed; whoever acts on it empties it */
    bool is_cut_off;         /* from every broker */
    struct arena arena;
};

struct kafka_property {
    const char *name, *value; /* one with no value is left out */
};

struct kafka_role {
    rd_kafka_type_t type;
    /* The user's properties win over the first, and not over the second. Each ends with no name. */
    const struct kafka_property *defaults, *musts;
    void (*prepare)(rd_kafka_conf_t *conf);
};

bool kafka_client_open(struct kafka_client *client, struct word address,
                       const struct connection_settings *settings, struct kafka_role role,
                       struct error *error);
/* Gives the complaint if there is one, since it says more than the code. Returns false. */
bool kafka_client_blame(struct kafka_client *client, rd_kafka_resp_err_t code, struct error *error);
void kafka_client_close(struct kafka_client *client);
