/* The deep profile of some rows, taken in one pass and in bounded memory. */
#pragma once

#include "feedtop/base/random.h"
#include "feedtop/base/zone.h"
#include "feedtop/data/window_spec.h"
#include "feedtop/profile/summary.h"
#include "feedtop/stat/outposts.h"
#include "feedtop/stat/reducer.h"
#include "strip.h"

enum { SAMPLE_SIZE = 20000, MOST_CORRELATED = 40, GAP_BINS_PER_DOUBLING = 16, LONGEST_GAPS = 5 };

struct device_column {
    struct spread spread; /* of a text column, only the count */
    double last, squared_steps, steps;
    uint64_t run; /* of rows with no value, up to now */
    timestamp run_start;
};

struct deep_column {
    ARRAY(struct device_column) devices;
    uint64_t zeros, negatives, runs, longest_run;
    timestamp longest_run_start;
    struct tails tails;
    struct lasting_distinct distinct;
    struct outposts outposts;
    struct strip strip;
    struct level hours[24], weekdays[7];
    ARRAY(double) sample; /* each value is as likely to be in it as any other */
    bool has_fractions;
    uint32_t correlated; /* its place among those that are, plus one */
};

/* Over the rows in which both columns have a value, each taken from its own first value. */
struct pair {
    double count, x, y, xx, yy, xy;
};

struct gap {
    uint32_t device;
    timestamp start, length;
};

struct deep_device {
    uint64_t rows;
    timestamp first_time, last_time, longest_gap;
};

/* Zeroed but for its first two fields, it is empty. */
struct deep {
    const struct schema *schema;
    const struct zone *zone;

    uint64_t rows, duplicates;
    struct period period; /* from the first row to the last */
    struct shape shape;
    struct summary summary;
    ARRAY(struct deep_column) columns;
    ARRAY(struct deep_device) devices;
    struct column_list correlated;
    ARRAY(struct pair) pairs; /* for each correlated column, with each one before it */
    ARRAY(double) centres;

    ARRAY(struct level) gap_bins; /* by the logarithm of the gap */
    struct gap longest_gaps[LONGEST_GAPS];
    struct multiset instant; /* the rows that have the latest time */
    timestamp instant_time, step;
    struct random random;
};

/* The rows have their standings. */
void deep_add(struct deep *deep, const struct batch *batch);
void deep_correlate(struct deep *deep, const struct batch *batch);
void deep_free(struct deep *deep);

static inline size_t pair_index(size_t later, size_t earlier) {
    return later * (later - 1) / 2 + earlier;
}
