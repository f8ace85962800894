/*
 * The `unusual` watch: a spike, a level shift, or a change in noise or in the daily shape. Each
 * number column of each device is a series of stat/novelty.h, and a column's series are peers.
 */
#include "unusual.h"

#include "feedtop/base/zone.h"

/* By sensitivity: normal, low, high. */
static const struct { double margin, crowding; } strictness[] = {{1.1, 1.25}, {2, 1.5}, {1, 1}};

/* With no time, a device's rows count as this far apart, which makes a step of ten. */
#define ROW_SPAN (STEP_SPAN / 10)

/* With this many series, a new device is watched only from its first step or this many rows. So
 * keys that come and go cost next to nothing. */
enum { MANY_SERIES = 8192, ROWS_ON_TRIAL = 32 };
enum { NEAR_ROWS = 2, FAR_ROWS = 4 };

static bool has_slot(const struct unusual *unusual, uint32_t index) {
    ARRAY_EACH (column, &unusual->columns)
        if (column->index == index)
            return true;
    return false;
}

static void choose_columns(struct unusual *unusual, const struct schema *schema) {
    unusual->schema_version = schema->version + 1;
    for (uint32_t index = 0; index < schema->columns.count; index++)
        if (!has_slot(unusual, index) && unusual_watches_column(&schema->columns.items[index]))
            ARRAY_PUSH(&unusual->columns)->index = index;
}

static void count_series(struct checker *checker, size_t series) {
    struct unusual *unusual = checker->state;
    unusual->totals.series = series;
    unusual->totals.crowd =
        pow((double)series, strictness[checker->settings->sensitivity].crowding);
}

static struct jury jury_for(const struct checker *checker, const struct rhythm *rhythm,
                            uint32_t slot) {
    const struct unusual *unusual = checker->state;
    return (struct jury){&unusual->columns.items[slot].peers, unusual->totals.crowd,
                         strictness[checker->settings->sensitivity].margin,
                         rhythm_is_irregular(rhythm)};
}

static struct review review_for(const struct checker *checker, const struct rhythm *rhythm,
                                bool is_step) {
    return (struct review){.is_step = is_step,
                           .has_time_of_day = checker->scope.schema->time_basis != TIME_ABSENT,
                           .local_time = zone_to_local(checker->scope.zone, rhythm->last_row),
                           .steps_a_day = rhythm_steps_a_day(rhythm)};
}

static void note_finding(struct unusual *unusual, const struct series *series,
                         struct slot_finding found) {
    if (!series->alert)
        *ARRAY_PUSH(&unusual->findings) = found;
}

/*
 * A value such as -999 that is out of range is never learned. It is worth an alert until it comes
 * again on one device, which shows that it stands for no value in this column.
 */
static bool is_known_code(struct unusual_column *watched, struct series *series, double value) {
    if ((float)value == series->suspected_code && novelty_is_ready(&series->novelty))
        watched->code = (float)value;
    series->suspected_code = (float)value;
    return (float)value == watched->code || !novelty_is_ready(&series->novelty);
}

/* Kept out of line, so that the loop over expected values stays tight. */
static __attribute__((noinline)) void
look_closer(struct checker *checker, struct unusual_device *device, uint32_t slot, double value) {
    struct unusual *unusual = checker->state;
    struct series *series = &device->series.items[slot];
    struct gathering *gathering = &device->gatherings.items[slot];
    bool may_be_code = value_looks_like_code(value);
    if (may_be_code && is_known_code(&unusual->columns.items[slot], series, value))
        return;
    value = CLAMP(value, -LARGEST_VALUE, LARGEST_VALUE);
    if (!novelty_has_begun(&series->novelty)) {
        novelty_begin(&series->novelty, gathering, value);
        count_series(checker, unusual->totals.series + 1);
    }
    struct jury jury = jury_for(checker, &device->rhythm, slot);
    struct finding finding;
    if (novelty_test(&series->novelty, value, &jury, &finding)) {
        finding =
            novelty_at_hour(&series->novelty, finding, review_for(checker, &device->rhythm, false));
        note_finding(unusual, series, (struct slot_finding){slot, finding});
    }
    if (!may_be_code)
        novelty_gather(&series->novelty, gathering, value);
}

static void teach_series(struct checker *checker, struct cursor at, uint32_t slot,
                         struct review review) {
    struct unusual *unusual = checker->state;
    struct series *series = &at.device->series.items[slot];
    struct jury jury = jury_for(checker, &at.device->rhythm, slot);
    struct finding finding;
    bool had_views = series->novelty.views;
    enum course course = novelty_learn(&series->novelty, &at.device->gatherings.items[slot], review,
                                       &jury, &finding);
    unusual->totals.with_views += !had_views && series->novelty.views;
    series->has_new_normal |= course == COURSE_NEW_NORMAL;
    if (course == COURSE_BEGAN)
        note_finding(unusual, series, (struct slot_finding){slot, finding});
    else if (course != COURSE_UNCHANGED)
        unusual_try_to_resolve(checker, at, series->alert);
}

static __attribute__((noinline)) void teach_device(struct checker *checker, struct cursor at) {
    struct rhythm *rhythm = &at.device->rhythm;
    struct review review = review_for(checker, rhythm, rhythm_take_review(rhythm));
    for (uint32_t slot = 0; slot < at.device->gatherings.count; slot++)
        if (at.device->gatherings.items[slot].count > 0)
            teach_series(checker, at, slot, review);
}

/* Gives the device a slot for each column, unless it is still on trial. */
static void admit(struct unusual *unusual, struct unusual_device *device) {
    size_t slots = unusual->columns.count;
    if (device->series.count == 0 && unusual->totals.series >= MANY_SERIES &&
        device->rhythm.rows <= ROWS_ON_TRIAL && device->rhythm.last_row < device->rhythm.step_due)
        return;
    unusual->totals.slots += slots - device->series.count;
    ARRAY_RESIZE(&device->gatherings, slots);
    ARRAY_RESIZE(&device->series, slots);
}

static inline void observe_row(struct checker *checker, struct cursor at, bool has_time) {
    struct unusual *unusual = checker->state;
    struct rhythm *rhythm = &at.device->rhythm;
    timestamp time =
        has_time ? batch_rule_time(at.batch, at.row) : (timestamp)rhythm->rows * ROW_SPAN;
    if (rhythm->rows == 0)
        rhythm_begin(rhythm, time);
    bool is_review_due = rhythm_count(rhythm, time);
    if (at.device->gatherings.count < unusual->columns.count)
        admit(unusual, at.device);
    struct gathering *gatherings = at.device->gatherings.items;
    const double *const *numbers = unusual->numbers.items;
    for (size_t slot = 0, slots = at.device->gatherings.count; slot < slots; slot++) {
        double value = numbers[slot][at.row];
        float offset = gathering_offset(&gatherings[slot], value);
        if (__builtin_expect(gathering_expects(&gatherings[slot], offset), true))
            gathering_add(&gatherings[slot], offset);
        else if (!isnan(value))
            look_closer(checker, at.device, (uint32_t)slot, value);
    }
    if (is_review_due)
        teach_device(checker, at);
    if (unusual->findings.count > 0) {
        unusual_fire(checker, at);
        unusual->findings.count = 0;
    }
}

/*
 * The state of a thousand devices does not stay in the nearest caches from one row to their next,
 * and waiting for it would take longer than the sums.
 */
static inline void prefetch_ahead(const struct unusual *unusual, const struct batch *batch,
                                  size_t row) {
    if (row + FAR_ROWS >= batch->rows)
        return;
    const struct unusual_device
        *far = &unusual->devices.items[batch->standings[row + FAR_ROWS].device],
        *near = &unusual->devices.items[batch->standings[row + NEAR_ROWS].device];
    memory_prefetch(far->gatherings.items, far->gatherings.count * sizeof(struct gathering));
    if (batch->times[row + FAR_ROWS] >= far->rhythm.step_due)
        memory_prefetch(far->series.items, far->series.count * sizeof(struct series));
    if (batch->times[row + NEAR_ROWS] >= near->rhythm.step_due)
        ARRAY_EACH (series, &near->series)
            novelty_prefetch(&series->novelty);
}

static void unusual_observe(struct checker *checker, const struct batch *batch) {
    struct unusual *unusual = checker->state;
    const struct schema *schema = checker->scope.schema;
    if (unusual->totals.is_shed)
        return;
    if (unusual->schema_version != schema->version + 1)
        choose_columns(unusual, schema);
    if (unusual->columns.count == 0)
        return;
    if (batch->devices > unusual->devices.count)
        ARRAY_RESIZE(&unusual->devices, batch->devices);
    unusual->numbers.count = 0;
    ARRAY_EACH (column, &unusual->columns)
        *ARRAY_PUSH(&unusual->numbers) = batch->columns.items[column->index].numbers;
    for (size_t row = 0; row < batch->rows; row++) {
        struct cursor at = {batch, row, &unusual->devices.items[batch->standings[row].device]};
        prefetch_ahead(unusual, batch, row);
        if (!batch->standings[row].is_late)
            observe_row(checker, at, schema->time_basis != TIME_ABSENT);
    }
}

static void unusual_forget(struct checker *checker, uint32_t id) {
    struct unusual *unusual = checker->state;
    if (id >= unusual->devices.count)
        return;
    struct unusual_device *device = &unusual->devices.items[id];
    ARRAY_EACH (series, &device->series) {
        count_series(checker, unusual->totals.series - novelty_has_begun(&series->novelty));
        unusual->totals.with_views -= series->novelty.views != NULL;
        novelty_free(&series->novelty);
    }
    unusual->totals.slots -= device->series.count;
    ARRAY_FREE(&device->gatherings);
    ARRAY_FREE(&device->series);
    device->rhythm = (struct rhythm){0};
}

static void transfer_series(struct series *series, struct codec *codec) {
    novelty_transfer(&series->novelty, codec);
    CODEC_VALUE(codec, series->alert_began);
    CODEC_VALUE(codec, series->alert);
    CODEC_VALUE(codec, series->suspected_code);
    CODEC_VALUE(codec, series->has_new_normal);
}

static void unusual_transfer(struct checker *checker, struct codec *codec) {
    struct unusual *unusual = checker->state;
    CODEC_VALUE(codec, unusual->totals);
    CODEC_ARRAY(codec, &unusual->columns);
    CODEC_COUNT(codec, &unusual->devices);
    ARRAY_EACH (device, &unusual->devices) {
        CODEC_VALUE(codec, device->rhythm);
        CODEC_ARRAY(codec, &device->gatherings);
        CODEC_COUNT(codec, &device->series);
        codec_overhead(codec,
                       (device->series.capacity - device->series.count) * sizeof(struct series));
        ARRAY_EACH (series, &device->series)
            transfer_series(series, codec);
    }
}

static void unusual_free(struct checker *checker) {
    struct unusual *unusual = checker->state;
    for (uint32_t id = 0; id < unusual->devices.count; id++)
        unusual_forget(checker, id);
    ARRAY_FREE(&unusual->devices);
    ARRAY_FREE(&unusual->columns);
    ARRAY_FREE(&unusual->numbers);
    ARRAY_FREE(&unusual->findings);
}

static size_t unusual_sheddable_bytes(const struct checker *checker) {
    const struct unusual *unusual = checker->state;
    return unusual->devices.count * sizeof(struct unusual_device) +
           unusual->totals.slots * (sizeof(struct gathering) + sizeof(struct series)) +
           unusual->totals.with_views * novelty_bytes_of_views();
}

static void unusual_shed(struct checker *checker, timestamp now) {
    unusual_abandon_alerts(checker, now);
    unusual_free(checker);
    *(struct unusual *)checker->state = (struct unusual){.totals.is_shed = true};
}

const struct checker_kind watch_unusual = {
    .name = "unusual",
    .state_size = sizeof(struct unusual),
    .observe = unusual_observe,
    .sheddable_bytes = unusual_sheddable_bytes,
    .shed = unusual_shed,
    .forget = unusual_forget,
    .transfer = unusual_transfer,
    .free = unusual_free,
};
