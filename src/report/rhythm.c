/* Autocorrelation and seasonality. */
#include "findings.h"

/* A period needs a peak this high, and this far above the trough before it. */
#define LEAST_PEAK 0.3
#define LEAST_RISE 0.2
/* The second hill has to rise by this share of the first. */
#define LEAST_ECHO 0.6
/* So many standard errors are beyond chance. */
#define CHANCE_ERRORS 3.5

/* From the mean squared step, within each device, so that devices at different levels add nothing.
 */
static double from_row_to_row(const struct deep_column *deep) {
    double squared_steps = 0, expected = 0;
    ARRAY_EACH (device, &deep->devices) {
        squared_steps += device->squared_steps;
        expected += device->steps > 0 ? 2 * device->steps * spread_variance(&device->spread) : 0;
    }
    return expected > 0 && deep->outposts.count >= 10 ? CLAMP(1 - squared_steps / expected, -1, 1)
                                                      : NAN;
}

/* A column over time, round its mean. */
struct signal {
    double *centred, *has_value; /* both are 0 where a step has no value */
    size_t count, present;
    timestamp step;
};

/*
 * A step takes in a row of each device, and each device counts from its own mean. Otherwise the
 * turns that they take would look like a period.
 */
static struct signal signal_of(const struct findings *findings, const struct strip *strip) {
    bool has_many = findings->device_count > 1;
    size_t group =
        has_many ? (size_t)MAX(lround((double)findings->cadence / (double)strip->step), 1) : 1;
    struct signal signal = {.count = strip->buckets.count / group,
                            .step = (timestamp)group * strip->step};
    signal.centred = NEW_ARRAY(double, 2 * signal.count + 1);
    signal.has_value = signal.centred + signal.count;
    struct level level = {0};
    for (size_t i = 0; i < signal.count; i++) {
        struct bucket all = {0};
        for (size_t at = i * group; at < (i + 1) * group; at++)
            bucket_merge(&all, strip->buckets.items[at]);
        if (all.values == 0)
            continue;
        signal.has_value[i] = 1;
        signal.centred[i] = (has_many ? all.deviations : all.sum) / all.values;
        level_merge(&level, &(struct level){1, signal.centred[i], 0});
        signal.present++;
    }
    for (size_t i = 0; i < signal.count; i++)
        if (signal.has_value[i] > 0)
            signal.centred[i] -= level.origin + level.sum_from_origin / level.count;
    return signal;
}

/* Over the pairs of steps that both have a value. */
static double covariance_at(const struct signal *signal, size_t lag) {
    double products = 0, pairs = 0;
#pragma omp simd reduction(+ : products, pairs)
    for (size_t i = lag; i < signal->count; i++) {
        products += signal->centred[i] * signal->centred[i - lag];
        pairs += signal->has_value[i] * signal->has_value[i - lag];
    }
    return pairs >= 10 ? products / pairs : NAN;
}

static void find_lags(struct column_findings *column, const struct signal *signal,
                      struct arena *arena) {
    double variance = covariance_at(signal, 0);
    column->lag_step = signal->step;
    column->lags.count = signal->present >= 20 ? MIN(signal->count / 3, (size_t)MOST_LAGS) + 1 : 0;
    column->lags.items = ARENA_NEW(arena, double, column->lags.count);
    for (size_t lag = 0; lag < column->lags.count; lag++) {
        double correlation = covariance_at(signal, lag) / variance;
        column->lags.items[lag] = isfinite(correlation) ? CLAMP(correlation, -1, 1) : NAN;
    }
}

/* A wandering value has hills by chance, but they do not come again. */
static bool comes_again(const struct signal *signal, size_t trough, size_t peak) {
    double first = covariance_at(signal, peak) - covariance_at(signal, trough),
           second = covariance_at(signal, 2 * peak) - covariance_at(signal, peak + trough);
    return second >= LEAST_ECHO * first;
}

/* By Bartlett's formula: the longer a value remembers, the higher the hills that chance gives. */
static double error_beyond(const double *lags, size_t trough, size_t count) {
    double squares = 0;
    for (size_t lag = 1; lag < trough && lags[lag] > 0; lag++)
        squares += lags[lag] * lags[lag];
    return sqrt((1 + 2 * squares) / (double)count);
}

/* The top of the first hill that stands out from what chance would give. */
static timestamp find_period(const struct column_findings *column, const struct signal *signal) {
    const double *lags = column->lags.items;
    size_t trough = 0, peak = 0;
    for (size_t lag = 1; lag < column->lags.count; lag++) {
        if (peak > 0 && lags[lag] < lags[peak] - LEAST_RISE / 2)
            return comes_again(signal, trough, peak) ? (timestamp)peak * signal->step : 0;
        trough = peak == 0 && lags[lag] < lags[trough] ? lag : trough;
        double chance = CHANCE_ERRORS * error_beyond(lags, trough, signal->present);
        if (lags[lag] >= fmax(LEAST_PEAK, chance) &&
            lags[lag] - lags[trough] >= fmax(LEAST_RISE, chance) &&
            (peak == 0 || lags[lag] > lags[peak]))
            peak = lag;
    }
    return 0;
}

static struct cycle find_cycle(const struct level *levels, size_t count,
                               const struct moments *all) {
    struct cycle cycle = {.count = count};
    double between = 0, used = 0;
    for (size_t i = 0; i < count; i++) {
        cycle.means[i] = levels[i].count > 0
                             ? levels[i].origin + levels[i].sum_from_origin / levels[i].count
                             : NAN;
        between +=
            levels[i].count > 0 ? levels[i].count * pow(cycle.means[i] - moments_mean(all), 2) : 0;
        used += levels[i].count > 0;
    }
    /* Adjusted, since even noise is partly explained by so many means. */
    cycle.explained =
        used > 1 && all->count > 2 * used && all->squares > 0
            ? fmax(1 - (1 - between / all->squares) * (all->count - 1) / (all->count - used), 0)
            : NAN;
    cycle.count = isnan(cycle.explained) ? 0 : count;
    return cycle;
}

void findings_find_rhythm(struct findings *findings, struct column_findings *column,
                          struct deep_column *deep) {
    timestamp span =
        findings->is_timed ? findings->deep->period.end - findings->deep->period.start : 0;
    column->autocorrelation = from_row_to_row(deep);
    struct signal signal = signal_of(findings, &deep->strip);
    find_lags(column, &signal, &findings->arena);
    column->period = find_period(column, &signal);
    free(signal.centred);
    if (span >= 3 * DAY && findings->cadence <= 6 * HOUR)
        column->daily = find_cycle(deep->hours, COUNT_OF(deep->hours), &column->figures.moments);
    if (span >= 3 * WEEK && findings->cadence <= DAY)
        column->weekly =
            find_cycle(deep->weekdays, COUNT_OF(deep->weekdays), &column->figures.moments);
}
