/*
 * Merges a topic's partitions by the time of their rows. A broker serves a backlog a megabyte of
 * one partition at a time, which would otherwise make the rows of the others late.
 */
#pragma once

#include "feedtop/base/heap.h"
#include "feedtop/data/settings.h"

struct held_message {
    int64_t offset;
    timestamp time; /* its own, until that of its row has been read */
    size_t size;
};

struct partition {
    bool is_assigned;
    bool is_awaited; /* it has more to come, so later rows of the others wait for it */
    int64_t next; /* the offset after what has been merged, or less than 0 if that is not known */

    struct buffer lines;
    ARRAY(struct held_message) held;
    size_t first, timed; /* how many of those have been merged, and have had their row read */
    size_t taken;        /* of the lines */
    timestamp last_time;
};

/* Zeroed but for `settings`, there are none. */
struct partitions {
    const struct feed_settings *settings;
    ARRAY(struct partition) all;
    struct timekeeper *timekeeper;
    uint64_t messages, studied_at;
    struct heap heap;
};

/* It is made if it is new. */
struct partition *partitions_at(struct partitions *partitions, int32_t index);
void partitions_hold(struct partitions *partitions, int32_t index, int64_t offset, timestamp time,
                     struct slice lines);
/* Adds whole messages, earliest first, until there are `most` bytes. Returns whether it took any.
 */
bool partitions_merge(struct partitions *partitions, size_t most, struct buffer *out);

struct latest_times {
    timestamp newest; /* of the rows, or TIME_NONE */
    timestamp lead;   /* the most that one is dated after its message, or 0 */
};

/* Of the rows that are held and not yet merged, leaving out those in the future. */
struct latest_times partitions_latest(struct partitions *partitions);
/* A place is each partition's next offset, as in "0:1234 1:99". */
void partitions_print_place(const struct partitions *partitions, struct buffer *out);
/* Takes one partition and its offset from the front of a place. */
bool place_take(struct slice *place, int32_t *partition, int64_t *offset);
void partitions_free(struct partitions *partitions);

static inline size_t partition_held_size(const struct partition *partition) {
    return partition->lines.size - partition->taken +
           (partition->held.count - partition->first) * sizeof(struct held_message);
}

void partition_drop_held(struct partition *partition);
