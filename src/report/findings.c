#include "findings.h"

const double reported_quantiles[QUANTILE_COUNT] = {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99};

/* A gap is long from this many times the median. */
enum { LONG_GAP_FACTOR = 3 };
/* A device is silent once it has missed this many rows, if it had sent as many. */
enum { SILENT_ROWS = 6 };

static void find_cadence(struct findings *findings, const struct deep *deep) {
    double total = 0, passed = 0;
    ARRAY_EACH (bin, &deep->gap_bins)
        total += bin->count;
    ARRAY_EACH (bin, &deep->gap_bins) {
        double mean = bin->count > 0 ? bin->origin + bin->sum_from_origin / bin->count : 0;
        passed += bin->count;
        if (findings->cadence == 0 && 2 * passed >= total)
            findings->cadence = llround(mean);
        if (findings->cadence > 0 && mean >= 0.999 * LONG_GAP_FACTOR * (double)findings->cadence)
            findings->long_gaps += (uint64_t)bin->count;
    }
    findings->long_gap = LONG_GAP_FACTOR * findings->cadence;
}

struct histogram histogram_of(struct sorted_values sample, double low, double high, size_t bins) {
    struct histogram histogram = {low, high, .count = bins};
    for (size_t i = 0; i < sample.count; i++) {
        double value = sample.values[i],
               place = high > low ? (value - low) / (high - low) * (double)bins + 1e-9 : 0;
        *(value < low    ? &histogram.below
          : value > high ? &histogram.above
                         : &histogram.shares[MIN((size_t)fmax(place, 0), bins - 1)]) +=
            1 / (double)sample.count;
    }
    return histogram;
}

/* A few wild values would squeeze the rest into one bar. And bars of unequal numbers of steps would
 * look like a comb. */
static struct histogram find_histogram(const struct column_findings *column) {
    const double *quantiles = column->quantiles, *values = column->sample.values;
    double reach = 5 * (quantiles[4] - quantiles[2]), step = INFINITY;
    size_t first = 0, last = column->sample.count - 1;
    while (reach > 0 && first < last && values[first] < fmin(quantiles[2] - reach, quantiles[1]))
        first++;
    while (reach > 0 && last > first && values[last] > fmax(quantiles[4] + reach, quantiles[5]))
        last--;
    for (size_t i = first; i < last; i++)
        step = values[i + 1] > values[i] ? fmin(step, values[i + 1] - values[i]) : step;
    if (!isfinite(step) || !isfinite(values[last] - values[first]))
        return histogram_of(column->sample, values[first], values[first], 1);
    step = fmax(step, (values[last] - values[first]) * 1e-15); /* or they could not be counted */
    double steps = round((values[last] - values[first]) / step) + 1,
           most = fmin(MOST_BINS, 2 * sqrt((double)column->sample.count) + 3);
    double per_bin = ceil(steps / floor(most)), bins = ceil(steps / per_bin);
    return histogram_of(column->sample, values[first] - step / 2,
                        values[first] + (bins * per_bin - 0.5) * step, (size_t)bins);
}

static struct series find_series(const struct strip *strip, struct arena *arena) {
    size_t count = MIN(strip->buckets.count, (size_t)CHART_POINTS);
    struct series series = {ARENA_NEW(arena, struct point, count), count};
    for (size_t i = 0; i < count; i++) {
        struct bucket all = {0};
        for (size_t at = i * strip->buckets.count / count;
             at < (i + 1) * strip->buckets.count / count; at++)
            bucket_merge(&all, strip->buckets.items[at]);
        series.points[i] = (struct point){all.min, bucket_mean(all), all.max,
                                          all.rows ? 1 - (double)all.values / all.rows : 0};
    }
    return series;
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void find_numbers(struct findings *findings, struct column_findings *column,
                         struct deep_column *deep) {
    ARRAY_SORT(&deep->sample, compare_numbers);
    column->sample = (struct sorted_values){deep->sample.items, 1, deep->sample.count};
    column->is_distinct_exact =
        !deep->distinct.estimator || deep->sample.count == column->figures.count;
    column->distinct = deep->distinct.estimator
                           ? MIN((uint64_t)deep->distinct.estimate, column->figures.count)
                           : deep->distinct.exact.distinct;
    if (deep->sample.count == column->figures.count) {
        column->distinct = 1;
        for (size_t i = 1; i < deep->sample.count; i++)
            column->distinct += deep->sample.items[i] != deep->sample.items[i - 1];
    }
    summary_quantiles(&findings->deep->summary,
                      findings->deep->shape.slot_of_column.items[column->index], reported_quantiles,
                      QUANTILE_COUNT, column->quantiles);
    for (size_t i = 0; i < QUANTILE_COUNT && deep->sample.count == column->figures.count; i++)
        column->quantiles[i] = sorted_values_quantile(column->sample, reported_quantiles[i]);
    column->kurtosis = tails_kurtosis(&deep->tails);
    column->code = outposts_code(&deep->outposts, &column->code_count);
    column->histogram = find_histogram(column);
    findings_find_rhythm(findings, column, deep);
}

static void find_column(struct findings *findings, struct deep *deep, uint32_t index,
                        const struct figures *figures) {
    struct deep_column *own = &deep->columns.items[index];
    struct column_findings *column = &findings->columns.items[findings->columns.count++];
    *column = (struct column_findings){&deep->schema->columns.items[index],
                                       index,
                                       *figures,
                                       own->zeros,
                                       own->negatives,
                                       figures->distinct,
                                       own->runs,
                                       own->longest_run,
                                       own->longest_run_start,
                                       .is_distinct_exact = figures->distinct <= ITEMS_EXACT,
                                       .has_fractions = own->has_fractions,
                                       .kurtosis = NAN,
                                       .code = NAN,
                                       .autocorrelation = NAN,
                                       .daily.explained = NAN,
                                       .weekly.explained = NAN};
    TABLE_EACH (quantile, column->quantiles)
        *quantile = NAN;
    /* A bucket shorter than the cadence would often be empty by chance. */
    timestamp step = deep->step;
    while (strip_next_step(step) <= findings->cadence * 11 / 10)
        step = strip_next_step(step);
    strip_cover(&own->strip, step, deep->period.start, deep->period.end);
    column->series = find_series(&own->strip, &findings->arena);
    if (own->sample.count > 0)
        find_numbers(findings, column, own);
}

static int compare_devices(const void *a, const void *b) {
    const struct device_findings *x = a, *y = b;
    if (x->is_silent != y->is_silent)
        return x->is_silent ? -1 : 1;
    return round(100 * x->missing) != round(100 * y->missing)
               ? COMPARE(y->missing, x->missing)
               : slice_compare_natural(x->key, y->key);
}

/* An irregular device has to be quiet for twice as long as it ever was. */
static bool is_silent(const struct deep *deep, const struct deep_device *device) {
    timestamp quiet = deep->period.end - device->last_time;
    return device->rows >= SILENT_ROWS && device->longest_gap > 0 &&
           quiet > 2 * device->longest_gap &&
           quiet / SILENT_ROWS >
               (device->last_time - device->first_time) / (timestamp)(device->rows - 1);
}

/* A device is not missing what it seldom sends. */
static double missing_of_device(const struct deep *deep, uint32_t id) {
    double values = 0, cells = 0, rows = (double)deep->devices.items[id].rows;
    bool has_value = false;
    for (size_t i = 0; i < deep->columns.count; i++) {
        const struct deep_column *column = &deep->columns.items[i];
        if (id >= column->devices.count)
            continue;
        struct device_column own = column->devices.items[id];
        has_value |= own.spread.count > 0;
        if (column_is_usual(&deep->schema->columns.items[i], own.spread.count,
                            rows - (double)own.run)) {
            values += own.spread.count;
            cells += rows;
        }
    }
    return cells > 0 ? 1 - values / cells : !has_value;
}

static void find_devices(struct findings *findings, const struct deep *deep) {
    findings->devices.items =
        ARENA_NEW(&findings->arena, struct device_findings, deep->devices.count);
    for (uint32_t id = 0; id < deep->devices.count; id++) {
        const struct deep_device *device = &deep->devices.items[id];
        findings->device_count += device->rows > 0;
        if (device->rows == 0 || !findings->keys)
            continue;
        findings->devices.items[findings->devices.count++] =
            (struct device_findings){names_get(findings->keys, id),
                                     id,
                                     device->rows,
                                     missing_of_device(deep, id),
                                     device->last_time,
                                     findings->is_timed && is_silent(deep, device)};
        findings->silent_count += ARRAY_LAST(&findings->devices).is_silent;
    }
    ARRAY_SORT(&findings->devices, compare_devices);
    findings->devices.count = MIN(findings->devices.count, (size_t)MOST_DEVICES_LISTED);
}

void findings_make(struct findings *findings, struct deep *deep) {
    const struct schema *schema = deep->schema;
    struct figures *figures = ARENA_NEW(&findings->arena, struct figures, schema->columns.count);
    findings->deep = deep;
    findings->is_timed = schema->time_basis != TIME_ABSENT;
    findings->columns.items =
        ARENA_NEW(&findings->arena, struct column_findings, schema->columns.count);
    if (deep->rows == 0)
        return;
    ARRAY_RESIZE(&deep->columns, schema->columns.count);
    summary_figures(&deep->summary, &deep->shape, schema, figures);
    find_cadence(findings, deep);
    find_devices(findings, deep);
    for (uint32_t index = 0; index < schema->columns.count; index++)
        if (is_in_window(&schema->columns.items[index], &figures[index]))
            find_column(findings, deep, index, &figures[index]);
    findings_warn(findings);
}

double findings_correlation(const struct deep *deep, size_t a, size_t b) {
    if (a == b)
        return 1;
    struct pair pair = deep->pairs.items[pair_index(MAX(a, b), MIN(a, b))];
    double xx = pair.count * pair.xx - pair.x * pair.x, yy = pair.count * pair.yy - pair.y * pair.y;
    bool both_vary = xx > 1e-12 * pair.count * pair.xx && yy > 1e-12 * pair.count * pair.yy;
    return pair.count >= 3 && both_vary
               ? CLAMP((pair.count * pair.xy - pair.x * pair.y) / sqrt(xx) / sqrt(yy), -1, 1)
               : NAN;
}

void findings_free(struct findings *findings) {
    ARRAY_FREE(&findings->warnings);
    arena_free(&findings->arena);
}
