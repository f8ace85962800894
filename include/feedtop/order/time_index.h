/* A sparse index from time to the place in a file, for reading its raw rows again. */
#pragma once

#include "feedtop/data/batch.h"

struct time_mark {
    timestamp time;
    struct position position;
};

/* Zeroed is empty. Marks are thinned evenly as it fills, so its size is bounded. */
struct time_index {
    ARRAY(struct time_mark) marks;
    uint64_t offered;
    int thinnings;
};

/* Marks come in time order. */
void time_index_add(struct time_index *index, struct time_mark mark);
/* The last mark before `time`, or else the first. NULL if there is none. */
const struct time_mark *time_index_find(const struct time_index *index, timestamp time);
void time_index_free(struct time_index *index);
