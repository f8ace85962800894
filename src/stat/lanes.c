/*
 * Nothing here branches on a value, so noisy data costs no more than smooth data. The sort is
 * Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2M): more comparisons than quicksort,
 * but a fixed sequence of them that serves every lane at once.
 */
#include "feedtop/stat/lanes.h"

#include "feedtop/base/memory.h"
#include "feedtop/base/wide.h"

#include <math.h>

typedef int64_t mask __attribute__((vector_size(sizeof(lanes))));
typedef double loose_lanes
    __attribute__((vector_size(sizeof(lanes)), aligned(sizeof(double)), may_alias));

/* Macros, because how a function takes a wide vector depends on the instruction set. */
#define ALL(value) ((lanes){value, value, value, value})
#define ROW(block, row) (*(const loose_lanes *)((block).values + (row) * (block).stride))
#define WHERE(condition, yes, no)                                                                  \
    ((lanes)(((mask)(condition) & (mask)(yes)) | (~(mask)(condition) & (mask)(no))))
#define ONLY(condition, value) ((lanes)((mask)(condition) & (mask)(value)))
#define PRESENT(value) ((mask)((value) >= ALL(-INFINITY)))

VECTOR_CLONES void lanes_measure(struct lane_block block, double flag,
                                 struct moments moments[LANE_COUNT], double flagged[LANE_COUNT]) {
    lanes min = ALL(INFINITY), max = ALL(-INFINITY), last = {0}, last_time = ALL(-INFINITY);
    mask counted = {0}, flags = {0};
    for (size_t row = 0; row < block.rows; row++) {
        lanes value = ROW(block, row), time = ALL(block.times[row * block.stride]);
        mask present = PRESENT(value), is_last = present & (time >= last_time);
        counted -= present;
        flags -= (mask)value == (mask)ALL(flag);
        min = WHERE(value < min, value, min);
        max = WHERE(value > max, value, max);
        last = WHERE(is_last, value, last);
        last_time = WHERE(is_last, time, last_time);
    }

    lanes count = __builtin_convertvector(counted, lanes), sum = {0}, time_sum = {0};
    for (size_t row = 0; row < block.rows; row++) {
        lanes value = ROW(block, row);
        sum += ONLY(PRESENT(value), value - last);
        time_sum += ONLY(PRESENT(value), block.times[row * block.stride] - last_time);
    }

    lanes mean = sum / count, mean_time = time_sum / count;
    lanes squares = {0}, cubes = {0}, time_squares = {0}, cross = {0};
    for (size_t row = 0; row < block.rows; row++) {
        lanes value = ROW(block, row);
        lanes away = ONLY(PRESENT(value), value - last - mean);
        lanes time_away =
            ONLY(PRESENT(value), block.times[row * block.stride] - last_time - mean_time);
        squares += away * away;
        cubes += away * away * away;
        time_squares += time_away * time_away;
        cross += away * time_away;
    }

    for (int i = 0; i < LANE_COUNT; i++) {
        flagged[i] = (double)flags[i];
        moments[i] = counted[i] == 0 ? (struct moments){0}
                                     : (struct moments){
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

typedef void exchanger(lanes *low, lanes *high);

__attribute__((always_inline)) static inline void
sort_with(exchanger *exchange, struct lane_block block, lanes sorted[BLOCK_ROWS]) {
    size_t rows = block.rows, top = 1;
    for (size_t row = 0; row < rows; row++)
        sorted[row] = WHERE(PRESENT(ROW(block, row)), ROW(block, row), ALL(INFINITY));
    while (2 * top < rows)
        top *= 2;
    for (size_t bit = top; bit > 0; bit /= 2) {
        for (size_t span = top, distance = bit, back = bit;; span /= 2) {
            /* Visits each row whose `bit` is clear in the first round, and set in the others. */
            for (size_t set = bit; set + distance < rows + back; set = (set + 1) | bit)
                exchange(&sorted[set - back], &sorted[set - back + distance]);
            if (span == bit)
                break;
            distance = span - bit;
            back = 0;
        }
    }
}

static inline void exchange_anywhere(lanes *low, lanes *high) {
    mask swapped = ((mask)*low ^ (mask)*high) & (*high < *low);
    *low = (lanes)((mask)*low ^ swapped);
    *high = (lanes)((mask)*high ^ swapped);
}

#if defined(__x86_64__) && !defined(FEEDTOP_PORTABLE)
#include <immintrin.h>

/* Compilers do not find the vector minimum and maximum by themselves. */
__attribute__((target("avx2"))) static inline void exchange_avx(lanes *low, lanes *high) {
    lanes a = *low, b = *high;
    *low = _mm256_min_pd(b, a);
    *high = _mm256_max_pd(a, b);
}

__attribute__((target("avx2"))) static void sort_avx(struct lane_block block,
                                                     lanes sorted[BLOCK_ROWS]) {
    sort_with(exchange_avx, block, sorted);
}

void lanes_sort(struct lane_block block, lanes sorted[BLOCK_ROWS]) {
    if (__builtin_cpu_supports("avx2"))
        sort_avx(block, sorted);
    else
        sort_with(exchange_anywhere, block, sorted);
}
#else
void lanes_sort(struct lane_block block, lanes sorted[BLOCK_ROWS]) {
    sort_with(exchange_anywhere, block, sorted);
}
#endif
