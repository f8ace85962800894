/* Statistics over a block of rows, on several columns at a time. */
#pragma once

#include "feedtop/base/kernel.h"
#include "feedtop/stat/moments.h"
#include "feedtop/stat/quantiles.h"

#include <stdalign.h>

enum { LANE_COUNT = 8, BLOCK_ROWS = 512 };

/* Rows of doubles, `stride` apart. LANE_COUNT of them are readable at `values` in every row. */
struct lane_block {
    const double *times, *values;
    size_t stride, rows, columns;
};

/* NaN is no value. `flagged` counts the cells that have exactly the bits of `flag`. */
KERNEL_DECLARE(void, lanes_measure,
               (struct lane_block block, double flag, struct moments moments[LANE_COUNT],
                double flagged[LANE_COUNT]));

struct sorted_lanes {
    alignas(64) double values[LANE_COUNT * BLOCK_ROWS];
    size_t together; /* how many columns are interleaved */
};

/* Sorts each column of at most BLOCK_ROWS rows by itself. NaN comes last, as infinity. */
KERNEL_DECLARE(void, lanes_sort, (struct lane_block block, struct sorted_lanes *sorted));

/* The lowest `count` of one column. */
static inline struct sorted_values sorted_lane(const struct sorted_lanes *sorted, size_t lane,
                                               size_t count) {
    if (count == 0)
        return (struct sorted_values){0};
    size_t within = lane & (sorted->together - 1);
    return (struct sorted_values){&sorted->values[(lane - within) * BLOCK_ROWS + within],
                                  sorted->together, count};
}
