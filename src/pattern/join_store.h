/* One side of a join: its rows from when they come until nothing can match them. Each has a serial.
 */
#pragma once

#include "feedtop/data/matching.h"

enum { SEGMENT_ROWS = 4096, NO_ROW = 0 };
/* A row that is further ahead than this of those that follow it has a wrong time. */
#define MOST_SLACK DAY

struct stored_row {
    timestamp time;
    timestamp turn; /* its time, but never falling from one row to the next */
    uint64_t hash;
    uint64_t earlier; /* in the same bucket */
    uint64_t partner; /* a left row's best match so far */
    bool is_decided;
};

/* Rows are let go a segment at a time. */
struct segment {
    struct batch batch;
    struct stored_row rows[SEGMENT_ROWS];
    uint64_t memory; /* once it is full */
};

struct join_store {
    const struct schema *schema; /* NULL until it has begun */
    uint32_t schema_version;
    struct column_list by;
    ARRAY(struct segment *) segments;
    struct segment *spare;
    uint64_t first, next, hashed, end; /* rows from `next` on have not had their turn */
    ARRAY(uint64_t) buckets;           /* the latest row of each; one that is gone ends a chain */
    timestamp clock;
    timestamp slack; /* the most that a row's time is ahead of its turn */
    uint64_t memory;
};

void store_open(struct join_store *store);
/* Gives the rows that are there any columns that are new. */
void store_adapt(struct join_store *store);
void store_add(struct join_store *store, const struct batch *batch, bool in_order);
/* The next row to take its turn, with its hash. There is one. */
struct stored_row *store_next(struct join_store *store);
/* That row has had its turn, and can be found from now on. */
void store_admit(struct join_store *store);
/* Lets go of the full segments whose turns were all before `time`. */
void store_forget(struct join_store *store, timestamp time);
void store_close(struct join_store *store);

static inline struct segment *store_segment(const struct join_store *store, uint64_t serial) {
    return store->segments.items[(serial - store->first) / SEGMENT_ROWS];
}

static inline struct stored_row *store_row(const struct join_store *store, uint64_t serial) {
    return &store_segment(store, serial)->rows[serial % SEGMENT_ROWS];
}

static inline uint64_t *store_bucket(const struct join_store *store, uint64_t hash) {
    return &store->buckets.items[hash & (store->buckets.count - 1)];
}

static inline timestamp store_next_turn(const struct join_store *store) {
    return store->next < store->end ? store_row(store, store->next)->turn : TIME_NEVER;
}
