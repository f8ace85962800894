/*
 * The values of a series since its last review, and the range in which they need no closer look. It
 * is all that most values touch, so it is small: floats, as offsets from the middle of that range.
 */
#pragma once

#include "feedtop/base/memory.h"

#include <math.h>

/* Callers keep values within this, so that their sums fit a float. */
#define LARGEST_VALUE 1e30

/* Zeroed expects no value. */
struct gathering {
    float origin, radius;
    float least, most, sum, last;
    float travel; /* the sum of the distances from one value to the next */
    uint32_t count;
};

static inline float gathering_offset(const struct gathering *gathering, double value) {
    return (float)(value - gathering->origin);
}

/* False for NaN. */
static inline bool gathering_expects(const struct gathering *gathering, float offset) {
    return fabsf(offset) < gathering->radius;
}

static inline void gathering_add(struct gathering *gathering, float offset) {
    gathering->travel += fabsf(offset - gathering->last);
    gathering->least = MIN(gathering->least, offset);
    gathering->most = MAX(gathering->most, offset);
    gathering->sum += offset;
    gathering->last = offset;
    gathering->count++;
}

/* Empties it. It then expects what is between `low` and `high`, or as much as a float can say. */
static inline void gathering_restart(struct gathering *gathering, double low, double high,
                                     double last) {
    float origin = (float)((low + high) / 2);
    *gathering = (struct gathering){.origin = origin,
                                    .radius = (float)MIN(high - origin, origin - low),
                                    .least = INFINITY,
                                    .most = -INFINITY,
                                    .last = (float)(last - origin)};
}
