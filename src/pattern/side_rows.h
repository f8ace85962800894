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

struct side_rows {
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

void side_open(struct side_rows *side);
/* Gives the rows that are there any columns that are new. */
void side_adapt(struct side_rows *side);
void side_add(struct side_rows *side, const struct batch *batch, bool in_order);
/* The next row to take its turn, with its hash. There is one. */
struct stored_row *side_next(struct side_rows *side);
/* That row has had its turn, and can be found from now on. */
void side_admit(struct side_rows *side);
/* Lets go of the full segments whose turns were all before `time`. */
void side_forget(struct side_rows *side, timestamp time);
/* Loads into one that has just been opened, and has its schema. */
void side_transfer(struct side_rows *side, struct codec *codec);
void side_close(struct side_rows *side);

static inline struct segment *side_segment(const struct side_rows *side, uint64_t serial) {
    return side->segments.items[(serial - side->first) / SEGMENT_ROWS];
}

static inline struct stored_row *side_row(const struct side_rows *side, uint64_t serial) {
    return &side_segment(side, serial)->rows[serial % SEGMENT_ROWS];
}

static inline uint64_t *side_bucket(const struct side_rows *side, uint64_t hash) {
    return &side->buckets.items[hash & (side->buckets.count - 1)];
}

static inline timestamp side_next_turn(const struct side_rows *side) {
    return side->next < side->end ? side_row(side, side->next)->turn : TIME_NEVER;
}
