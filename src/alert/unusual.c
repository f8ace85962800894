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

/* The row at hand. */
struct cursor {
    const struct batch *batch;
    size_t row;
    uint32_t device;
};

static void choose_columns(struct unusual *unusual, const struct schema *schema) {
    unusual->watched.count = 0;
    unusual->schema_version = schema->version;
    ARRAY_RESIZE(&unusual->columns, schema->columns.count);
    for (uint32_t index = 0; index < schema->columns.count; index++)
        if (unusual_watches_column(&schema->columns.items[index]))
            *ARRAY_PUSH(&unusual->watched) = index;
}

static void count_series(struct checker *checker, size_t series) {
    struct unusual *unusual = checker->state;
    unusual->totals.series = series;
    unusual->totals.crowd =
        pow((double)series, strictness[checker->settings->sensitivity].crowding);
}

static struct jury jury_for(const struct checker *checker, uint32_t column, uint32_t device) {
    const struct unusual *unusual = checker->state;
    return (struct jury){&unusual->columns.items[column].peers, unusual->totals.crowd,
                         strictness[checker->settings->sensitivity].margin,
                         rhythm_is_irregular(&unusual->rhythms.items[device])};
}

static struct lesson lesson_for(const struct checker *checker, uint32_t device, bool is_step) {
    const struct rhythm *rhythm = &((const struct unusual *)checker->state)->rhythms.items[device];
    return (struct lesson){.is_step = is_step,
                           .has_time_of_day = checker->scope.schema->time_basis != TIME_ABSENT,
                           .local_time = zone_to_local(checker->scope.zone, rhythm->last_row),
                           .steps_a_day = rhythm_steps_a_day(rhythm)};
}

static void note_finding(struct unusual *unusual, uint32_t column, const struct series *series,
                         struct finding finding) {
    if (!series->alert)
        *ARRAY_PUSH(&unusual->findings) = (struct column_finding){column, finding};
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
static __attribute__((noinline)) void look_closer(struct checker *checker, uint32_t column,
                                                  uint32_t device, double value) {
    struct unusual *unusual = checker->state;
    struct unusual_column *watched = &unusual->columns.items[column];
    if (device >= watched->series.count)
        ARRAY_RESIZE(&watched->series, (size_t)device + 1);
    struct series *series = &watched->series.items[device];
    struct gathering *gathering = &watched->gatherings.items[device];
    bool may_be_code = value_looks_like_code(value);
    if (may_be_code && is_known_code(watched, series, value))
        return;
    value = CLAMP(value, -LARGEST_VALUE, LARGEST_VALUE);
    if (!novelty_has_begun(&series->novelty)) {
        novelty_begin(&series->novelty, gathering, value);
        count_series(checker, unusual->totals.series + 1);
    }
    struct jury jury = jury_for(checker, column, device);
    struct finding finding;
    if (novelty_test(&series->novelty, gathering, value, &jury, &finding))
        note_finding(
            unusual, column, series,
            novelty_at_hour(&series->novelty, finding, lesson_for(checker, device, false)));
    if (!may_be_code)
        gathering_add(gathering, value);
}

static void teach_series(struct checker *checker, struct cursor at, uint32_t column,
                         struct lesson lesson) {
    struct unusual *unusual = checker->state;
    struct unusual_column *watched = &unusual->columns.items[column];
    struct series *series = &watched->series.items[at.device];
    struct jury jury = jury_for(checker, column, at.device);
    struct finding finding;
    bool had_views = series->novelty.views;
    enum turn turn = novelty_learn(&series->novelty, &watched->gatherings.items[at.device], lesson,
                                   &jury, &finding);
    unusual->totals.with_views += !had_views && series->novelty.views;
    series->has_new_normal |= turn == TURN_NEW_NORMAL;
    if (turn == TURN_BEGAN)
        note_finding(unusual, column, series, finding);
    else if (turn != TURN_NONE)
        unusual_try_to_resolve(checker, at.batch, at.row, series->alert);
}

static __attribute__((noinline)) void teach_device(struct checker *checker, struct cursor at) {
    struct unusual *unusual = checker->state;
    struct lesson lesson =
        lesson_for(checker, at.device, rhythm_take_lesson(&unusual->rhythms.items[at.device]));
    ARRAY_EACH (column, &unusual->watched)
        if (unusual->columns.items[*column].gatherings.items[at.device].count > 0)
            teach_series(checker, at, *column, lesson);
}

static inline void observe_row(struct checker *checker, struct cursor at, bool has_time) {
    struct unusual *unusual = checker->state;
    struct rhythm *rhythm = &unusual->rhythms.items[at.device];
    timestamp time =
        has_time ? batch_rule_time(at.batch, at.row) : (timestamp)rhythm->rows * ROW_SPAN;
    if (rhythm->rows == 0)
        rhythm_begin(rhythm, time);
    bool is_lesson_due = rhythm_count(rhythm, time);
    for (size_t i = 0, count = unusual->watched.count; i < count; i++) {
        uint32_t column = unusual->watched.items[i];
        struct gathering *gathering = &unusual->columns.items[column].gatherings.items[at.device];
        double value = at.batch->columns.items[column].numbers[at.row];
        if (gathering_expects(gathering, value))
            gathering_add(gathering, value);
        else if (!isnan(value))
            look_closer(checker, column, at.device, value);
    }
    if (is_lesson_due)
        teach_device(checker, at);
    if (unusual->findings.count > 0)
        unusual_fire(checker, at.batch, at.row);
    unusual->findings.count = 0;
}

static void make_room(struct unusual *unusual, size_t devices) {
    if (devices > unusual->rhythms.count)
        ARRAY_RESIZE(&unusual->rhythms, devices);
    ARRAY_EACH (column, &unusual->watched)
        if (devices > unusual->columns.items[*column].gatherings.count)
            ARRAY_RESIZE(&unusual->columns.items[*column].gatherings, devices);
}

static void unusual_observe(struct checker *checker, const struct batch *batch) {
    struct unusual *unusual = checker->state;
    const struct schema *schema = checker->scope.schema;
    if (unusual->totals.is_shed)
        return;
    if (unusual->watched.count == 0 || unusual->schema_version != schema->version)
        choose_columns(unusual, schema);
    make_room(unusual, batch->devices);
    for (size_t row = 0; row < batch->rows; row++)
        if (!batch->standings[row].is_late)
            observe_row(checker, (struct cursor){batch, row, batch->standings[row].device},
                        schema->time_basis != TIME_ABSENT);
}

static void unusual_forget(struct checker *checker, uint32_t device) {
    struct unusual *unusual = checker->state;
    if (device < unusual->rhythms.count)
        unusual->rhythms.items[device] = (struct rhythm){0};
    for (uint32_t column = 0; column < unusual->columns.count; column++) {
        struct series *series = unusual_series(unusual, column, device);
        if (!series)
            continue;
        count_series(checker, unusual->totals.series - 1);
        unusual->totals.with_views -= series->novelty.views != NULL;
        novelty_free(&series->novelty);
        *series = (struct series){0};
        unusual->columns.items[column].gatherings.items[device] = (struct gathering){0};
    }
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
    CODEC_ARRAY(codec, &unusual->rhythms);
    CODEC_COUNT(codec, &unusual->columns);
    ARRAY_EACH (watched, &unusual->columns) {
        CODEC_ARRAY(codec, &watched->gatherings);
        CODEC_VALUE(codec, watched->peers);
        CODEC_VALUE(codec, watched->code);
        CODEC_COUNT(codec, &watched->series);
        ARRAY_EACH (series, &watched->series)
            transfer_series(series, codec);
    }
}

static void unusual_free(struct checker *checker) {
    struct unusual *unusual = checker->state;
    ARRAY_EACH (watched, &unusual->columns) {
        ARRAY_EACH (series, &watched->series)
            novelty_free(&series->novelty);
        ARRAY_FREE(&watched->series);
        ARRAY_FREE(&watched->gatherings);
    }
    ARRAY_FREE(&unusual->columns);
    ARRAY_FREE(&unusual->rhythms);
    ARRAY_FREE(&unusual->watched);
    ARRAY_FREE(&unusual->findings);
}

static size_t unusual_sheddable_bytes(const struct checker *checker) {
    const struct unusual *unusual = checker->state;
    return unusual->rhythms.count * unusual->watched.count *
               (sizeof(struct gathering) + sizeof(struct series)) +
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
