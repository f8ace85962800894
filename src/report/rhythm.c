/* Autocorrelation and seasonality. */
#include "findings.h"

/* A period needs a peak this high, and this far above the trough before it. */
#define LEAST_PEAK 0.3
#define LEAST_RISE 0.2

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

/* Over the pairs of buckets that both have a value. */
static void find_lags(struct column_findings *column, const struct strip *strip,
                      struct arena *arena) {
    size_t count = strip->buckets.count, present = 0;
    double *centred = NEW_ARRAY(double, 2 * count), *has_value = centred + count,
           mean = moments_mean(&column->figures.moments);
    for (size_t i = 0; i < count; i++) {
        has_value[i] = strip->buckets.items[i].values > 0;
        centred[i] = has_value[i] > 0 ? bucket_mean(strip->buckets.items[i]) - mean : 0;
        present += has_value[i] > 0;
    }
    column->lag_step = strip->step;
    column->lags.count = present >= 20 ? MIN(count / 3, (size_t)MOST_LAGS) + 1 : 0;
    column->lags.items = ARENA_NEW(arena, double, column->lags.count);
    double variance = 0;
    for (size_t lag = 0; lag < column->lags.count; lag++) {
        double products = 0, pairs = 0;
#pragma omp simd reduction(+ : products, pairs)
        for (size_t i = lag; i < count; i++) {
            products += centred[i] * centred[i - lag];
            pairs += has_value[i] * has_value[i - lag];
        }
        variance = lag == 0 ? products / pairs : variance;
        column->lags.items[lag] =
            pairs >= 10 && variance > 0 ? CLAMP(products / pairs / variance, -1, 1) : NAN;
    }
    free(centred);
}

/* The top of the first hill that stands out from what chance would give. */
static timestamp find_period(const struct column_findings *column, size_t buckets) {
    const double *lags = column->lags.items;
    double lowest = 1, chance = 4 / sqrt((double)buckets);
    size_t peak = 0;
    for (size_t lag = 1; lag < column->lags.count; lag++) {
        if (peak > 0 && lags[lag] < lags[peak] - LEAST_RISE / 2)
            return (timestamp)peak * column->lag_step;
        lowest = fmin(lowest, lags[lag]);
        if (lags[lag] >= fmax(LEAST_PEAK, chance) &&
            lags[lag] - lowest >= fmax(LEAST_RISE, chance) && (peak == 0 || lags[lag] > lags[peak]))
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
    find_lags(column, &deep->strip, &findings->arena);
    column->period = find_period(column, deep->strip.buckets.count);
    if (span >= 3 * DAY && findings->cadence <= 6 * HOUR)
        column->daily = find_cycle(deep->hours, COUNT_OF(deep->hours), &column->figures.moments);
    if (span >= 3 * WEEK && findings->cadence <= DAY)
        column->weekly =
            find_cycle(deep->weekdays, COUNT_OF(deep->weekdays), &column->figures.moments);
}
