#include "feedtop/stat/moments.h"

#include "feedtop/base/memory.h"

#include <math.h>

void moments_merge(struct moments *into, const struct moments *later) {
    if (later->count == 0)
        return;
    if (into->count == 0) {
        *into = *later;
        return;
    }
    double a = into->count, b = later->count, n = a + b, weight = a * b / n;
    double shift = later->origin - into->origin;
    double apart = shift + later->sum_from_origin / b - into->sum_from_origin / a;
    double time_apart = later->mean_time - into->mean_time;

    into->cubes +=
        later->cubes +
        apart * (apart * apart * weight * (a - b) + 3 * (a * later->squares - b * into->squares)) /
            n;
    into->squares += later->squares + apart * apart * weight;
    into->cross += later->cross + apart * time_apart * weight;
    into->time_squares += later->time_squares + time_apart * time_apart * weight;
    into->mean_time += time_apart * b / n;
    into->sum_from_origin += later->sum_from_origin + shift * b;
    into->count = n;
    into->min = MIN(into->min, later->min);
    into->max = MAX(into->max, later->max);
    if (later->last_time >= into->last_time) {
        into->last = later->last;
        into->last_time = later->last_time;
    }
}

double moments_sum(const struct moments *moments) {
    return moments->origin * moments->count + moments->sum_from_origin;
}

double moments_mean(const struct moments *moments) {
    return moments->count > 0 ? moments->origin + moments->sum_from_origin / moments->count : NAN;
}

/* The squares of values such as 1e-300 or 1e300 are beyond a double. */
static bool has_lost_squares(const struct moments *moments) {
    return isinf(moments->squares) || (moments->squares == 0 && moments->max > moments->min);
}

double moments_sd(const struct moments *moments) {
    return moments->count > 1 && !has_lost_squares(moments)
               ? sqrt(moments->squares / (moments->count - 1))
               : NAN;
}

double moments_skew(const struct moments *moments) {
    double n = moments->count;
    if (n < 3 || has_lost_squares(moments))
        return NAN;
    if (moments->squares == 0)
        return 0;
    return n * sqrt(n - 1) / (n - 2) * moments->cubes / (moments->squares * sqrt(moments->squares));
}

double moments_slope(const struct moments *moments) {
    return moments->time_squares > 0 ? moments->cross / moments->time_squares : NAN;
}

/* Student's t at 1%, two-sided: a table, then a fit that is within 0.5% of it. */
static double critical_t(double freedom) {
    static const double few[] = {63.657, 9.925, 5.841, 4.604, 4.032};
    return freedom <= 5 ? few[(int)freedom - 1] : 2.576 + (4.92 + 11.3 / freedom) / freedom;
}

enum trend moments_trend(const struct moments *moments) {
    if (moments->count < 3 || !(moments->time_squares > 0))
        return TREND_UNKNOWN;
    double explained = moments->cross * moments_slope(moments) / moments->squares;
    double freedom = moments->count - 2, t = critical_t(freedom);
    if (!(explained >= 0.1) || explained * freedom < t * t * (1 - explained))
        return TREND_FLAT;
    return moments->cross > 0 ? TREND_RISING : TREND_FALLING;
}

const char *trend_name(enum trend trend) {
    static const char *const names[] = {NULL, "flat", "rising", "falling"};
    return names[trend];
}
