/* A priority queue of values by time. Equal times leave in order of value. Zeroed is empty. */
#pragma once

#include "feedtop/base/timestamp.h"

struct heap_entry {
    timestamp time;
    uint64_t value;
};

struct heap {
    ARRAY(struct heap_entry) entries;
};

void heap_push(struct heap *heap, timestamp time, uint64_t value);
struct heap_entry heap_pop(struct heap *heap);
/* A pop and a push in one step. */
void heap_replace_first(struct heap *heap, struct heap_entry entry);

static inline timestamp heap_first_time(const struct heap *heap) {
    return heap->entries.count ? heap->entries.items[0].time : TIME_NEVER;
}
