/* A column over time, in buckets of a round length that grows as the rows come to span more. */
#pragma once

#include "feedtop/base/memory.h"
#include "feedtop/base/timestamp.h"

struct bucket {
    double sum, min, max;
    double deviations; /* summed, of each value from its own device's mean so far */
    uint32_t values, rows;
};

/* Zeroed is empty. */
struct strip {
    ARRAY(struct bucket) buckets;
    timestamp step;
    int64_t first; /* the first bucket starts this many steps after the epoch */
};

/* The round length after `step`, of which it is a part. */
timestamp strip_next_step(timestamp step);
/* Makes it cover these two times in steps of `step`, which is its own or a later one. */
void strip_cover(struct strip *strip, timestamp step, timestamp earliest, timestamp latest);
void bucket_merge(struct bucket *into, struct bucket other);

static inline double bucket_mean(struct bucket bucket) {
    return bucket.values ? bucket.sum / bucket.values : __builtin_nan("");
}
