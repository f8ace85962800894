/* The mergeable figures of a series of timed values. Zeroed is empty. */
#pragma once

#include <stddef.h>

enum trend { TREND_UNKNOWN, TREND_FLAT, TREND_RISING, TREND_FALLING };

struct moments {
    double count;
    /* Sums are taken around one of the values: raw sums lose a 0.01 wobble on a 1e9 meter. */
    double origin, sum_from_origin;
    double squares, cubes; /* of the distances from the mean */
    double min, max;
    double last, last_time;
    double mean_time, time_squares, cross; /* in seconds, for the slope */
};

static inline struct moments moments_of_one(double value, double time) {
    return (struct moments){.count = 1,
                            .origin = value,
                            .min = value,
                            .max = value,
                            .last = value,
                            .last_time = time,
                            .mean_time = time};
}

/* `later` wins `last` at an equal time. After Pébay, Sandia report 2008-6212. */
void moments_merge(struct moments *into, const struct moments *later);

/* These are NaN where undefined. `sd` and `skew` are the sample forms that pandas gives. */
double moments_sum(const struct moments *moments);
double moments_mean(const struct moments *moments);
double moments_sd(const struct moments *moments);
double moments_skew(const struct moments *moments);
/* Least squares, per second. */
double moments_slope(const struct moments *moments);
/* Rising or falling where the slope is significant at 1% and explains a tenth of the variance. */
enum trend moments_trend(const struct moments *moments);
/* NULL for TREND_UNKNOWN. */
const char *trend_name(enum trend trend);
