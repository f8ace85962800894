/* Text with its hash, so that it is hashed once, by the thread that parsed it. */
#pragma once

#include "feedtop/base/slice.h"

struct text {
    struct slice slice; /* `data` is NULL for a missing value */
    uint64_t hash;
};

struct text text_of(struct slice slice);
/* Fills in the hashes of those that are not missing. */
void texts_hash(struct text *texts, size_t count);

static inline uint64_t hash_combine(uint64_t a, uint64_t b) {
    uint64_t mixed = (a ^ (a >> 29)) * 0x9E3779B97F4A7C15U + b;
    return mixed ^ (mixed >> 32);
}
