/*
 * One deadline for each id. Setting a later one is free: the earlier one stays queued, and whoever
 * takes it works out the true deadline and sets that. So a row costs a comparison, not a heap move.
 */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/heap.h"

/* Zeroed is empty. */
struct deadlines {
    struct heap queue;
    ARRAY(timestamp) queued; /* by id: its live entry in the queue, or TIME_NEVER */
};

void deadlines_set(struct deadlines *deadlines, uint32_t id, timestamp due);
/* After `queued` was changed in place. */
void deadlines_queue_again(struct deadlines *deadlines);
/* Takes the earliest deadline that is not after `now`. */
bool deadlines_take(struct deadlines *deadlines, timestamp now, uint32_t *id, timestamp *due);
void deadlines_transfer(struct deadlines *deadlines, struct codec *codec);
void deadlines_free(struct deadlines *deadlines);

static inline timestamp deadlines_next(const struct deadlines *deadlines) {
    return heap_first_time(&deadlines->queue);
}

static inline void deadlines_set_if_sooner(struct deadlines *deadlines, uint32_t id,
                                           timestamp due) {
    if (id >= deadlines->queued.count || due < deadlines->queued.items[id])
        deadlines_set(deadlines, id, due);
}
