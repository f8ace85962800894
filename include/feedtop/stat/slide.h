/*
 * A sliding window over a reducer, at a constant cost for each value. It is a queue made of two
 * stacks: each entry of the front holds the merge of itself and all after it in the front, and the
 * back has one running state. When the front runs out, the back becomes it. Tangwongsan, Hirzel and
 * Schneider, "Low-Latency Sliding-Window Aggregation in Worst-Case Constant Time" (2017),
 * section 3.
 */
#pragma once

#include "feedtop/base/timestamp.h"
#include "feedtop/stat/reducer.h"

/* Zeroed is empty. */
struct slide {
    char *ring;
    uint32_t capacity, first, count, front_count;
};

struct slide_entry {
    timestamp time;
    double state[]; /* for a bag, just the value */
};

#define SLIDE_INLINE __attribute__((always_inline)) static inline

SLIDE_INLINE size_t slide_stride(const struct reducer *reducer) {
    return sizeof(struct slide_entry) + (reducer->merge ? reducer->size : sizeof(double));
}

SLIDE_INLINE struct slide_entry *slide_at(const struct slide *slide, const struct reducer *reducer,
                                          uint32_t index) {
    index += slide->first;
    return (struct slide_entry *)(slide->ring +
                                  (index < slide->capacity ? index : index - slide->capacity) *
                                      slide_stride(reducer));
}

void slide_grow(struct slide *slide, size_t stride);
void slide_transfer(struct slide *slide, size_t stride, struct codec *codec);

/* Makes `one` the state of a single value. NaN takes a place, but is no value. */
SLIDE_INLINE void reducer_lift(const struct reducer *reducer, void *one, double value,
                               double seconds) {
    if (isnan(value))
        memset(one, 0, reducer->size);
    else
        reducer->add(one, value, seconds);
}

/* `back` is the running state, or the bag. */
SLIDE_INLINE void slide_push(struct slide *slide, const struct reducer *reducer, void *back,
                             timestamp time, double value, double seconds) {
    if (slide->count == slide->capacity)
        slide_grow(slide, slide_stride(reducer));
    struct slide_entry *entry = slide_at(slide, reducer, slide->count++);
    entry->time = time;
    if (reducer->merge) {
        double one[LARGEST_MERGED_STATE];
        reducer_lift(reducer, one, value, seconds);
        reducer->merge(back, one);
        reducer_lift(reducer, entry->state, value, seconds);
    } else if (!isnan(entry->state[0] = value)) {
        reducer->add(back, value, seconds);
    }
}

SLIDE_INLINE void slide_pop(struct slide *slide, const struct reducer *reducer, void *back) {
    if (!reducer->merge) {
        double value = slide_at(slide, reducer, 0)->state[0];
        if (!isnan(value))
            reducer->remove(back, value); // NOLINT(*CallAndMessage): a reducer merges or removes
    } else if (slide->front_count-- == 0) {
        for (uint32_t i = slide->count - 1; i > 1; i--)
            reducer->merge(slide_at(slide, reducer, i - 1)->state,
                           slide_at(slide, reducer, i)->state);
        memset(back, 0, reducer->size);
        slide->front_count = slide->count - 1;
    }
    slide->first = slide->first + 1 == slide->capacity ? 0 : slide->first + 1;
    slide->count--;
}

/* The state of all that is in the window: `back` itself, or `room` once that is filled in. */
SLIDE_INLINE void *slide_read(const struct slide *slide, const struct reducer *reducer, void *back,
                              void *room) {
    if (!reducer->merge || slide->front_count == 0)
        return back;
    memcpy(room, slide_at(slide, reducer, 0)->state, reducer->size);
    reducer->merge(room, back);
    return room;
}
