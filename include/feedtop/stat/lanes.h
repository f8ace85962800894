/* Statistics over a block of rows, on four columns at a time. */
#pragma once

#include "feedtop/stat/moments.h"

enum { LANE_COUNT = 4, BLOCK_ROWS = 512 };

typedef double lanes __attribute__((vector_size(LANE_COUNT * sizeof(double)), aligned(32)));

/* Rows of doubles, `stride` apart. LANE_COUNT of them are readable at `values` in every row. */
struct lane_block {
    const double *times, *values;
    size_t stride, rows;
};

/* NaN is no value. `flagged` counts the cells that have exactly the bits of `flag`. */
void lanes_measure(struct lane_block block, double flag, struct moments moments[LANE_COUNT],
                   double flagged[LANE_COUNT]);
/* Sorts each column of at most BLOCK_ROWS rows by itself. NaN comes last, as infinity. */
void lanes_sort(struct lane_block block, lanes sorted[BLOCK_ROWS]);
