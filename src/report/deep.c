#include "deep.h"

enum { MOST_BUCKETS = 16384, MOST_ROWS_COMPARED = 1 << 20 };

/* Where each row falls, which is the same for all the columns. */
struct placing {
    uint32_t bucket;
    uint8_t hour, weekday;
};

static void note_gap(struct deep *deep, struct gap gap) {
    size_t bin = (size_t)(GAP_BINS_PER_DOUBLING * log2f((float)gap.length)), place = LONGEST_GAPS;
    struct level one = {1, (double)gap.length, 0};
    struct deep_device *device = &deep->devices.items[gap.device];
    device->longest_gap = MAX(device->longest_gap, gap.length);
    if (bin >= deep->gap_bins.count)
        ARRAY_RESIZE(&deep->gap_bins, bin + 1);
    level_merge(&deep->gap_bins.items[bin], &one);
    for (; place > 0 && gap.length > deep->longest_gaps[place - 1].length; place--)
        if (place < LONGEST_GAPS)
            deep->longest_gaps[place] = deep->longest_gaps[place - 1];
    if (place < LONGEST_GAPS)
        deep->longest_gaps[place] = gap;
}

static void add_times(struct deep *deep, const struct batch *batch) {
    ARRAY_RESIZE(&deep->devices, MAX(deep->devices.count, batch->devices));
    for (size_t row = 0; row < batch->rows; row++, deep->rows++) {
        struct deep_device *device = &deep->devices.items[batch->standings[row].device];
        timestamp time = batch->times[row];
        deep->period =
            deep->rows ? (struct period){MIN(deep->period.start, time), MAX(deep->period.end, time)}
                       : (struct period){time, time};
        if (device->rows > 0 && time > device->last_time)
            note_gap(deep, (struct gap){batch->standings[row].device, device->last_time,
                                        time - device->last_time});
        device->first_time = device->rows ? MIN(device->first_time, time) : time;
        device->last_time = device->rows++ ? MAX(device->last_time, time) : time;
    }
}

/* Rows come in time order, so a row's twin is among those of its own instant. */
static void count_duplicates(struct deep *deep, const struct batch *batch) {
    bool is_timed = deep->schema->time_basis == TIME_FROM_ROWS;
    uint32_t source = schema_find(deep->schema, slice_of(SOURCE_COLUMN));
    for (size_t row = 0; row < batch->rows; row++) {
        timestamp time = is_timed ? batch->times[row] : 0;
        if (time != deep->instant_time || deep->instant.distinct == MOST_ROWS_COMPARED)
            multiset_free(&deep->instant);
        deep->instant_time = time;
        bool is_alone = is_timed && deep->instant.distinct == 0 && row + 1 < batch->rows &&
                        batch->times[row + 1] != time;
        deep->duplicates +=
            !is_alone &&
            multiset_add(&deep->instant, batch_hash_row(batch, deep->schema, row, source)) > 1;
    }
}

static struct placing *place_rows(struct deep *deep, const struct batch *batch) {
    timestamp most = (timestamp)MIN(8 * deep->rows + 64, MOST_BUCKETS);
    while (deep->step == 0 || (deep->period.end - deep->period.start) / deep->step >= most)
        deep->step = strip_next_step(deep->step);
    timestamp start = round_down(deep->period.start, deep->step);
    struct placing *placings = NEW_ARRAY(struct placing, batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        timestamp local = zone_to_local(deep->zone, batch->times[row]);
        placings[row] = (struct placing){(uint32_t)((batch->times[row] - start) / deep->step),
                                         (uint8_t)((local - round_down(local, DAY)) / HOUR),
                                         (uint8_t)weekday_of(local)};
    }
    return placings;
}

static void note_missing(struct deep_column *column, struct device_column *device, timestamp time) {
    if (device->run++ == 0) {
        column->runs++;
        device->run_start = time;
    }
    if (device->run > column->longest_run) {
        column->longest_run = device->run;
        column->longest_run_start = device->run_start;
    }
}

static void add_texts(struct deep_column *column, const struct batch *batch,
                      const struct text *texts, const struct placing *placings) {
    for (size_t row = 0; row < batch->rows; row++) {
        struct device_column *device = &column->devices.items[batch->standings[row].device];
        bool has_value = texts[row].slice.data;
        bucket_merge(&column->strip.buckets.items[placings[row].bucket],
                     (struct bucket){.values = has_value, .rows = 1});
        device->spread.count += has_value;
        if (has_value)
            device->run = 0;
        else
            note_missing(column, device, batch->times[row]);
    }
}

/* Two passes over the batch, so that the powers are of distances from its mean. */
static void add_tails(struct deep_column *column, const double *values, size_t rows) {
    struct level level = {0};
    for (size_t row = 0; row < rows; row++)
        if (!isnan(values[row]))
            level_merge(&level, &(struct level){1, values[row], 0});
    struct tails own = {.moments = {level.count, level.origin, level.sum_from_origin}};
    for (size_t row = 0; row < rows; row++) {
        double distance = isnan(values[row])
                              ? 0
                              : values[row] - level.origin - level.sum_from_origin / level.count,
               square = distance * distance;
        own.moments.squares += square;
        own.moments.cubes += square * distance;
        own.fourths += square * square;
    }
    tails_reducer.merge(&column->tails, &own);
}

static void add_to_sample(struct deep *deep, struct deep_column *column, double value) {
    uint64_t seen = column->outposts.count,
             place = seen <= SAMPLE_SIZE ? seen - 1
                                         : wide_product(random_bits(&deep->random), seen).high;
    if (place == column->sample.count && seen <= SAMPLE_SIZE)
        ARRAY_RESIZE(&column->sample, seen);
    if (place < SAMPLE_SIZE)
        column->sample.items[place] = value;
}

static void add_numbers(struct deep *deep, struct deep_column *column, const struct batch *batch,
                        const double *values, const struct placing *placings) {
    add_tails(column, values, batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        struct device_column *device = &column->devices.items[batch->standings[row].device];
        struct bucket *bucket = &column->strip.buckets.items[placings[row].bucket];
        double value = values[row];
        if (isnan(value)) {
            bucket->rows++;
            note_missing(column, device, batch->times[row]);
            continue;
        }
        bool follows_a_value = device->run == 0 && device->spread.count > 0;
        device->steps += follows_a_value;
        device->squared_steps +=
            follows_a_value ? (value - device->last) * (value - device->last) : 0;
        device->last = value;
        device->run = 0;
        spread_merge(&device->spread, &(struct spread){1, value, 0, 0});
        double deviation =
            value - device->spread.origin - device->spread.sum_from_origin / device->spread.count;
        bucket_merge(bucket, (struct bucket){value, value, value, deviation, 1, 1});
        level_merge(&column->hours[placings[row].hour], &(struct level){1, value, 0});
        level_merge(&column->weekdays[placings[row].weekday], &(struct level){1, value, 0});
        column->zeros += value == 0;
        column->negatives += value < 0;
        column->has_fractions = column->has_fractions || value != floor(value);
        outposts_observe(&column->outposts, value);
        lasting_distinct_reducer.add(&column->distinct, value, 0);
        add_to_sample(deep, column, value);
    }
}

static void add_to_summary(struct deep *deep, const struct batch *batch) {
    struct slot_vectors vectors = {0};
    shape_update(&deep->shape, deep->schema);
    slot_vectors_bind(&vectors, &deep->shape, batch);
    for (size_t row = 0; row < batch->rows; row++)
        summary_add_row(&deep->summary, &vectors, row, batch->times[row]);
    ARRAY_FREE(&vectors.numbers);
    ARRAY_FREE(&vectors.texts);
}

void deep_add(struct deep *deep, const struct batch *batch) {
    if (batch->rows == 0)
        return;
    add_times(deep, batch);
    count_duplicates(deep, batch);
    add_to_summary(deep, batch);
    struct placing *placings = place_rows(deep, batch);
    ARRAY_RESIZE(&deep->columns, deep->schema->columns.count);
    for (uint32_t index = 0; index < deep->columns.count; index++) {
        const struct column *described = &deep->schema->columns.items[index];
        struct deep_column *column = &deep->columns.items[index];
        if (described->role != ROLE_VALUE || described->type == COLUMN_UNTYPED)
            continue;
        ARRAY_RESIZE(&column->devices, deep->devices.count);
        strip_cover(&column->strip, deep->step, deep->period.start, deep->period.end);
        if (column_is_text(described))
            add_texts(column, batch, batch->columns.items[index].texts, placings);
        else
            add_numbers(deep, column, batch, batch->columns.items[index].numbers, placings);
    }
    free(placings);
    deep_correlate(deep, batch);
}

void deep_free(struct deep *deep) {
    ARRAY_EACH (column, &deep->columns) {
        ARRAY_FREE(&column->devices);
        ARRAY_FREE(&column->strip.buckets);
        ARRAY_FREE(&column->sample);
        lasting_distinct_reducer.free(&column->distinct);
    }
    ARRAY_FREE(&deep->columns);
    ARRAY_FREE(&deep->devices);
    ARRAY_FREE(&deep->correlated);
    ARRAY_FREE(&deep->pairs);
    ARRAY_FREE(&deep->centres);
    ARRAY_FREE(&deep->gap_bins);
    shape_free(&deep->shape);
    summary_free(&deep->summary);
    multiset_free(&deep->instant);
    *deep = (struct deep){deep->schema, deep->zone};
}
