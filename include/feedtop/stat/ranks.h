/* Numbers that come and go, and can be asked for by rank. Each step takes a logarithm of time. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/memory.h"

/* Zeroed is empty. */
struct ranks {
    ARRAY(struct rank_block) blocks;
    uint32_t count;
};

void ranks_add(struct ranks *ranks, double value);
/* The value must be there. */
void ranks_remove(struct ranks *ranks, double value);
/* From 0, which is the smallest. */
double ranks_at(const struct ranks *ranks, uint32_t rank);
/* Interpolates between neighbours, as pandas does. NaN for no values. */
double ranks_quantile(const struct ranks *ranks, double share);
/* The median of the distances from `median`. There must be a value. */
double ranks_median_distance(const struct ranks *ranks, double median);
void ranks_transfer(struct ranks *ranks, struct codec *codec);
void ranks_free(struct ranks *ranks);
