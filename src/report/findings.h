/* What a deep profile comes to, as plain data for the writers. Whatever is undefined is NaN. */
#pragma once

#include "deep.h"
#include "feedtop/view/view.h"

enum {
    QUANTILE_COUNT = 7,
    MOST_BINS = 40,
    CHART_POINTS = 360,
    MOST_LAGS = 400,
    MOST_DEVICES_LISTED = 1000
};
extern const double reported_quantiles[QUANTILE_COUNT];

/* Shares of the sample. Those beyond the ends are counted apart. */
struct histogram {
    double low, high, below, above;
    double shares[MOST_BINS];
    size_t count;
};

/* The means at each hour of the day, or day of the week, and the share of the variance that they
 * explain. */
struct cycle {
    double means[24], explained;
    size_t count;
};

struct column_findings {
    const struct column *column;
    uint32_t index;
    struct figures figures;
    uint64_t zeros, negatives, distinct, runs, longest_run;
    timestamp longest_run_start;
    bool is_distinct_exact, has_fractions;

    double kurtosis, quantiles[QUANTILE_COUNT];
    double code; /* that is likely to mean "missing" */
    uint64_t code_count;
    struct sorted_values sample;
    struct histogram histogram;
    struct series series;

    double autocorrelation;     /* from one of a device's rows to its next */
    VIEW_LIST(double) lags;     /* the autocorrelation of the series, from a lag of 0 */
    timestamp lag_step, period; /* at which it repeats, or 0 */
    struct cycle daily, weekly;
};

struct warning {
    const char *kind, *column, *text; /* `column` is NULL for one about the rows */
};

struct device_findings {
    struct slice key;
    uint32_t id;
    uint64_t rows;
    double missing;
    timestamp last_time;
    bool is_silent; /* it stopped long before the end */
};

struct findings {
    const char *feed, *title; /* the title says which rows, or is NULL for all */
    const struct deep *deep;
    const struct names *keys; /* NULL unless there are several devices */
    bool is_timed;
    size_t device_count, silent_count;
    timestamp cadence, long_gap; /* the median gap; and what counts as long */
    uint64_t long_gaps;
    VIEW_LIST(struct column_findings) columns;
    VIEW_LIST(struct device_findings) devices; /* the silent first, and then the least complete */
    ARRAY(struct warning) warnings;
    struct arena arena;
};

/* How one column differs between two sets of rows. */
struct drift {
    const struct column_findings *sides[2]; /* one may be NULL */
    double distance; /* Kolmogorov and Smirnov's for numbers; half the difference of the shares for
                        text */
    double shift;    /* of the mean, in pooled standard deviations */
    double missing_change;
    const char *verdict; /* "none", "some" or "strong" */
};

struct drifts {
    struct drift *items; /* the greatest first */
    size_t count, capacity;
};

/* The first four fields are set. It coarsens the deep profile's strips, and sorts its samples. */
void findings_make(struct findings *findings, struct deep *deep);
void findings_find_rhythm(struct findings *findings, struct column_findings *column,
                          struct deep_column *deep);
void findings_warn(struct findings *findings);
/* By their places among the correlated columns. */
double findings_correlation(const struct deep *deep, size_t a, size_t b);
void findings_free(struct findings *findings);

struct histogram histogram_of(struct sorted_values sample, double low, double high, size_t bins);
struct drifts drifts_between(const struct findings *a, const struct findings *b);

static inline double missing_share(const struct figures *figures) {
    return 1 -
           (double)figures->count / (double)(figures->count + figures->missing + figures->invalid);
}
