/* A sparse index of a file's stretches and the times in each, for reading its raw rows again. */
#pragma once

#include "feedtop/data/batch.h"

/* It runs up to the next one of its input, or else to the end of the part at rest. */
struct stretch {
    struct position start;
    timestamp earliest, latest;
};

/* Zeroed is empty. Neighbours are joined as it fills, so its size is bounded. */
struct time_index {
    ARRAY(struct stretch) stretches;
    uint64_t offered;
    int thinnings;
};

/* The batch has rows, in any order. */
struct stretch stretch_of(const struct batch *batch);
/* Stretches come in the order in which they lie. */
void time_index_add(struct time_index *index, struct stretch stretch);
void time_index_free(struct time_index *index);
