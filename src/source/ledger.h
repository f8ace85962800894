/*
 * How the workers of a consumer group count each message once. A worker publishes a *tally* of a
 * range of offsets in each partition, commits those offsets, and then publishes a *receipt*. If it
 * dies on the way, the next worker publishes a tally that overlaps. So a reader takes a tally only
 * once its commit is proven: by its receipt, or by a tally that begins where it ends.
 */
#pragma once

#include "feedtop/base/buffer.h"

struct offset_range {
    int32_t partition;
    int64_t first, end;
};

struct offset_ranges {
    struct offset_range *items;
    size_t count, capacity;
};

struct tally_head {
    uint64_t owner; /* one worker, under one assignment */
    uint64_t serial;
    struct offset_ranges ranges;
};

/* A tally goes in several messages, and a receipt is one with none of it. */
size_t tally_piece_count(struct slice tally);
void tally_print_piece(const struct tally_head *head, struct slice tally, size_t index,
                       struct buffer *out);
void tally_print_receipt(const struct tally_head *head, struct buffer *out);

/* Zeroed but for its first two fields, it has seen nothing. */
struct ledger {
    /* `former` is an owner from which this one has taken a partition, or 0. */
    void (*take)(void *context, uint64_t owner, uint64_t former, struct slice tally);
    void *context;
    ARRAY(struct ledger_entry) unproven;
    ARRAY(struct ledger_partition) partitions; /* of each feed */
};

/* `feed` is the message's key. Fails for a message that is no piece or receipt. */
bool ledger_enter(struct ledger *ledger, struct slice feed, struct slice message);
/* At the end of the topic, a tally that nothing contradicts is as good as any. */
void ledger_finish(struct ledger *ledger);
void ledger_free(struct ledger *ledger);
