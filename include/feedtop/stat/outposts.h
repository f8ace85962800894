/* Spots a missing-value code such as -200: a value that keeps coming, far beyond all the others. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* One end of the values. The low end is kept negated, so that both are maxima. */
struct outpost {
    double furthest, next;
    uint64_t count, next_count;
};

/* Zeroed has seen nothing. */
struct outposts {
    struct outpost low, high;
    uint64_t count;
};

static inline void outpost_observe(struct outpost *end, double value) {
    if (value < end->next && end->next_count > 0)
        return;
    if (end->count == 0 || value > end->furthest)
        *end = (struct outpost){value, end->furthest, 1, end->count};
    else if (value == end->furthest)
        end->count++;
    else
        *end = (struct outpost){end->furthest, value, end->count,
                                value == end->next ? end->next_count + 1 : 1};
}

static inline void outposts_observe(struct outposts *outposts, double value) {
    if (isnan(value))
        return;
    outposts->count++;
    outpost_observe(&outposts->low, -value);
    outpost_observe(&outposts->high, value);
}

/* The likely code and how often it came, or NaN. */
double outposts_code(const struct outposts *outposts, uint64_t *count);
