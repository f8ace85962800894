/*
 * Nothing here branches on a value, so noisy data costs no more than smooth data. The sort is
 * Batcher's bitonic network ("Sorting networks and their applications", 1968): more comparisons
 * than quicksort, but a fixed sequence of them that serves every lane at once.
 */
#include "feedtop/base/vector.h"
#include "feedtop/stat/lanes.h"

#include <math.h>

/* So many rows stay in registers through three rounds of comparisons. */
enum { GROUP = 8 };

typedef doubles stored_doubles __attribute__((may_alias));

ALWAYS_INLINE doubles values_of(struct lane_block block, size_t row) {
    return (doubles)words_at(block.values + row * block.stride);
}

ALWAYS_INLINE doubles where_present(doubles value, doubles result) {
    return (doubles)((words)(value >= -INFINITY) & (words)result);
}

static void measure(struct lane_block block, double flag, struct moments *moments,
                    double *flagged) {
    doubles min = doubles_of(INFINITY), max = -min, last = {0}, last_time = max, count = {0};
    words flags = {0};
    for (size_t row = 0; row < block.rows; row++) {
        doubles value = values_of(block, row);
        count += where_present(value, doubles_of(1));
        flags -= (words)((words)value == bits_of_double(flag));
        min = doubles_min(value, min);
        max = doubles_max(value, max);
        /* NaN where there is no value, which then loses both comparisons. */
        doubles time = doubles_where((words)(value >= -INFINITY),
                                     doubles_of(block.times[row * block.stride]), value);
        last = doubles_where((words)(time >= last_time), value, last);
        last_time = doubles_max(time, last_time);
    }

    doubles sum = {0}, time_sum = {0};
    for (size_t row = 0; row < block.rows; row++) {
        doubles value = values_of(block, row);
        sum += where_present(value, value - last);
        time_sum += where_present(value, block.times[row * block.stride] - last_time);
    }

    doubles mean = sum / count, mean_time = time_sum / count;
    doubles squares = {0}, cubes = {0}, time_squares = {0}, cross = {0};
    for (size_t row = 0; row < block.rows; row++) {
        doubles value = values_of(block, row), away = where_present(value, value - last - mean);
        doubles time_away =
            where_present(value, block.times[row * block.stride] - last_time - mean_time);
        squares += away * away;
        cubes += away * away * away;
        time_squares += time_away * time_away;
        cross += away * time_away;
    }

    for (size_t i = 0; i < MIN(block.columns, (size_t)VECTOR_WORDS); i++) {
        flagged[i] = (double)flags[i];
        moments[i] = (struct moments){0};
        if (count[i] > 0)
            moments[i] = (struct moments){
                .count = count[i],
                .origin = last[i],
                .sum_from_origin = sum[i],
                .squares = squares[i],
                .cubes = cubes[i],
                .min = min[i],
                .max = max[i],
                .last = last[i],
                .last_time = last_time[i],
                .mean_time = last_time[i] + mean_time[i],
                .time_squares = time_squares[i],
                .cross = cross[i],
            };
    }
}

static struct lane_block columns_from(struct lane_block block, size_t first) {
    block.values += first;
    block.columns -= first;
    return block;
}

void KERNEL(lanes_measure)(struct lane_block block, double flag, struct moments moments[LANE_COUNT],
                           double flagged[LANE_COUNT]) {
    for (size_t first = 0; first < block.columns; first += VECTOR_WORDS)
        measure(columns_from(block, first), flag, &moments[first], &flagged[first]);
}

/* Orders each of `size` rows with the one whose index differs by the bits of `partner`. */
ALWAYS_INLINE void exchange_all(doubles *rows, size_t size, size_t partner) {
#pragma GCC unroll 8
    for (size_t low = 0; low < size; low++) {
        if (low < (low ^ partner)) {
            doubles a = rows[low], b = rows[low ^ partner];
            rows[low] = doubles_min(b, a);
            rows[low ^ partner] = doubles_max(a, b);
        }
    }
}

/* The rounds that merge two sorted halves start with one in which they face each other. */
ALWAYS_INLINE void merge_rounds(doubles *rows, size_t count, size_t size, bool is_first) {
    exchange_all(rows, count, is_first ? size - 1 : size / 2);
    if (size >= 8)
        exchange_all(rows, count, 2);
    if (size >= 4)
        exchange_all(rows, count, 1);
}

/* In each `span` of the rows, does those rounds on every set of `size` that lie evenly apart. */
ALWAYS_INLINE void merge_pass(stored_doubles *rows, size_t count, size_t span, size_t size,
                              bool is_first) {
    size_t step = span / size;
    for (size_t start = 0; start < count; start += span) {
        for (size_t i = 0; i < step; i++) {
            stored_doubles *lower = &rows[start + i],
                           *upper = is_first ? &rows[start + step - 1 - i] : lower;
            doubles held[GROUP];
#pragma GCC unroll 8
            for (size_t k = 0; k < size; k++)
                held[k] = (2 * k < size ? lower : upper)[k * step];
            merge_rounds(held, size, size, is_first);
#pragma GCC unroll 8
            for (size_t k = 0; k < size; k++)
                (2 * k < size ? lower : upper)[k * step] = held[k];
        }
    }
}

static void sort(struct lane_block block, stored_doubles *sorted) {
    size_t padded = GROUP, filled = 0;
    while (padded < block.rows)
        padded *= 2;
    for (; filled < block.rows; filled += GROUP) {
        doubles held[GROUP];
#pragma GCC unroll 8
        for (size_t k = 0; k < GROUP; k++)
            held[k] = filled + k < block.rows
                          ? doubles_min(values_of(block, filled + k), doubles_of(INFINITY))
                          : doubles_of(INFINITY);
        merge_rounds(held, GROUP, 2, true);
        merge_rounds(held, GROUP, 4, true);
        merge_rounds(held, GROUP, 8, true);
#pragma GCC unroll 8
        for (size_t k = 0; k < GROUP; k++)
            sorted[filled + k] = held[k];
    }
    for (; filled < padded; filled++)
        sorted[filled] = doubles_of(INFINITY);

    for (size_t span = 2 * (size_t)GROUP; span <= padded; span *= 2) {
        /* A last span whose upper half is padding is in order already. */
        size_t count = MIN(block.rows, (block.rows + span / 2 - 1) / span * span);
        size_t size = (size_t)2 << (__builtin_ctzll(span) - 1) % 3; /* leaves whole groups */
        if (size == 2)
            merge_pass(sorted, count, span, 2, true);
        else if (size == 4)
            merge_pass(sorted, count, span, 4, true);
        else
            merge_pass(sorted, count, span, GROUP, true);
        for (size_t part = span / size; part > 1; part /= GROUP)
            merge_pass(sorted, count, part, GROUP, false);
    }
}

void KERNEL(lanes_sort)(struct lane_block block, struct sorted_lanes *sorted) {
    sorted->together = VECTOR_WORDS;
    for (size_t first = 0; first < block.columns; first += VECTOR_WORDS)
        sort(columns_from(block, first), (stored_doubles *)&sorted->values[first * BLOCK_ROWS]);
}
