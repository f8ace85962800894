/*
 * Counts the ones in a sliding window, in memory that grows with the logarithm of their number.
 * Datar, Gionis, Indyk and Motwani, "Maintaining Stream Statistics over Sliding Windows" (2002).
 * Ones are kept in buckets whose sizes are powers of two. Only the oldest is in doubt, so with up
 * to r buckets of each size the count is off by at most 1 / (2r - 2) of itself.
 */
#pragma once

#include "feedtop/base/memory.h"

struct dgim_bucket {
    int64_t newest; /* the position of its last one */
    uint64_t size;
};

/* Zeroed is empty. */
struct dgim {
    ARRAY(struct dgim_bucket) buckets; /* oldest first */
    uint64_t total;
};

/* Positions, which are row numbers or times, never fall. */
void dgim_add_one(struct dgim *dgim, int64_t position, size_t buckets_per_size);
/* Drops what lies at `position` or before it. */
void dgim_expire(struct dgim *dgim, int64_t position);
double dgim_estimate(const struct dgim *dgim);
