/*
 * The `missing` watch: a column that the device usually reports is missing six times in a row.
 * Columns that go on the same row make one alert. Only gaps are counted, so a full column is free.
 */
#include "checker.h"

/* By sensitivity: normal, low, high. */
static const uint32_t run_limits[] = {6, 20, 3};

enum { LEAST_VALUES = 3, NAMES_SHOWN = 6 };
/* Its share of the device's rows, outages aside, must be at least this. */
#define USUAL_SHARE 0.8

struct gaps {
    uint64_t last_row; /* the device's row that last lacked it, from 1 */
    uint64_t run;
    uint64_t stray, in_outages; /* the rows of earlier runs, short and long */
    uint32_t alert;             /* the first column of the alert that it is in, plus one */
    bool was_reported, wants_alert;
};

struct watched_column {
    ARRAY(struct gaps) by_device;
    size_t firing;
    bool has_had_type;
};

struct missing {
    ARRAY(uint64_t) rows; /* by device */
    ARRAY(struct watched_column) columns;
    ARRAY(bool) has_gap; /* by row of the batch */
    size_t firing;
    struct column_list suspects, changed; /* for the batch and the row at hand */
};

/* Marks the rows that lack the column, and returns whether any does. */
static bool mark_gaps(const struct batch *batch, const struct column *column,
                      const struct vector *vector, bool *has_gap) {
    bool has_any = false;
    if (column_is_text(column)) {
        for (size_t row = 0, rows = batch->rows; row < rows; row++) {
            has_gap[row] |= !vector->texts[row].slice.data;
            has_any |= !vector->texts[row].slice.data;
        }
        return has_any;
    }
    const double *numbers = vector->numbers;
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        has_gap[row] |= isnan(numbers[row]) != 0;
        has_any |= isnan(numbers[row]) != 0;
    }
    return has_any;
}

static struct gaps *gaps_of(struct missing *missing, uint32_t column, uint32_t device) {
    struct watched_column *watched = &missing->columns.items[column];
    if (device >= watched->by_device.count)
        ARRAY_RESIZE(&watched->by_device, (size_t)device + 1);
    return &watched->by_device.items[device];
}

static void find_suspects(struct missing *missing, const struct schema *schema,
                          const struct batch *batch) {
    missing->suspects.count = missing->has_gap.count = 0;
    ARRAY_RESIZE(&missing->has_gap, batch->rows);
    ARRAY_RESIZE(&missing->columns, schema->columns.count);
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        const struct column *column = &schema->columns.items[index];
        struct watched_column *watched = &missing->columns.items[index];
        if (column->role != ROLE_VALUE || column->type == COLUMN_UNTYPED)
            continue;
        for (uint32_t device = 0; device < missing->rows.count && !watched->has_had_type; device++)
            *gaps_of(missing, index, device) = (struct gaps){
                .last_row = missing->rows.items[device], .run = missing->rows.items[device]};
        watched->has_had_type = true;
        if (mark_gaps(batch, column, &batch->columns.items[index], missing->has_gap.items) ||
            watched->firing > 0)
            *ARRAY_PUSH(&missing->suspects) = index;
    }
}

/* Returns whether this gap makes an outage of a column that is usually there. */
static bool count_gap(struct gaps *gaps, uint64_t device_row, uint32_t limit) {
    if (gaps->last_row + 1 != device_row) {
        bool was_outage = gaps->run >= limit && (gaps->was_reported || gaps->run == gaps->last_row);
        *(was_outage ? &gaps->in_outages : &gaps->stray) += gaps->run;
        gaps->run = 0;
        gaps->was_reported = false;
    }
    gaps->last_row = device_row;
    if (++gaps->run != limit)
        return false;
    uint64_t values = device_row - limit - gaps->stray - gaps->in_outages;
    gaps->was_reported =
        values >= LEAST_VALUES && (double)values >= USUAL_SHARE * (double)(values + gaps->stray);
    return gaps->was_reported;
}

static void raise_for_changed(struct checker *checker, const struct batch *batch, size_t row,
                              uint32_t part, bool is_firing) {
    const struct column_list *changed = &((struct missing *)checker->state)->changed;
    struct buffer message = {0};
    schema_print_names(checker->scope.schema,
                       &(struct column_list){changed->items, MIN(changed->count, NAMES_SHOWN), 0},
                       ", ", &message);
    if (changed->count > NAMES_SHOWN)
        buffer_printf(&message, " and %zu more", changed->count - NAMES_SHOWN);
    if (is_firing)
        buffer_printf(&message, " missing in %u rows in a row",
                      run_limits[checker->settings->sensitivity]);
    else
        buffer_add_string(&message, " reported again");
    checker_raise(checker,
                  (struct alert_event){
                      .device = batch->standings[row].device,
                      .is_firing = is_firing,
                      .time = batch_rule_time(batch, row),
                      .message = buffer_finish(&message, &checker->arena),
                      .part = part,
                      .row = row,
                      .batch = batch,
                      .cells_row = row,
                      .columns = memcpy(ARENA_NEW(&checker->arena, uint32_t, changed->count),
                                        changed->items, changed->count * sizeof(uint32_t)),
                      .column_count = changed->count,
                  });
}

/* An alert ends with the first of its columns to return, and goes on as a new one for any others.
 */
static void end_alert(struct checker *checker, const struct batch *batch, size_t row,
                      uint32_t alert) {
    struct missing *missing = checker->state;
    missing->changed.count = 0;
    ARRAY_EACH (column, &missing->suspects) {
        struct gaps *gaps = gaps_of(missing, *column, batch->standings[row].device);
        if (gaps->alert != alert)
            continue;
        gaps->alert = 0;
        missing->columns.items[*column].firing--;
        missing->firing--;
        if (batch_has_value(batch, checker->scope.schema, *column, row))
            *ARRAY_PUSH(&missing->changed) = *column;
        else
            gaps->wants_alert = true;
    }
    raise_for_changed(checker, batch, row, alert, false);
}

static void begin_alert(struct checker *checker, const struct batch *batch, size_t row) {
    struct missing *missing = checker->state;
    missing->changed.count = 0;
    ARRAY_EACH (column, &missing->suspects) {
        struct gaps *gaps = gaps_of(missing, *column, batch->standings[row].device);
        if (!gaps->wants_alert)
            continue;
        *ARRAY_PUSH(&missing->changed) = *column;
        gaps->wants_alert = false;
        gaps->alert = missing->changed.items[0] + 1;
        missing->columns.items[*column].firing++;
        missing->firing++;
    }
    if (missing->changed.count > 0)
        raise_for_changed(checker, batch, row, missing->changed.items[0] + 1, true);
}

static void check_row(struct checker *checker, const struct batch *batch, size_t row) {
    struct missing *missing = checker->state;
    uint32_t device = batch->standings[row].device;
    bool has_changed = false;
    ARRAY_EACH (column, &missing->suspects) {
        if (!batch_has_value(batch, checker->scope.schema, *column, row)) {
            struct gaps *gaps = gaps_of(missing, *column, device);
            gaps->wants_alert |= count_gap(gaps, missing->rows.items[device],
                                           run_limits[checker->settings->sensitivity]);
            has_changed |= gaps->wants_alert;
        } else if (missing->columns.items[*column].firing > 0 &&
                   gaps_of(missing, *column, device)->alert) {
            end_alert(checker, batch, row, gaps_of(missing, *column, device)->alert);
            has_changed = true;
        }
    }
    if (has_changed)
        begin_alert(checker, batch, row);
}

static void missing_observe(struct checker *checker, const struct batch *batch) {
    struct missing *missing = checker->state;
    find_suspects(missing, checker->scope.schema, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        struct standing standing = batch->standings[row];
        if (standing.device >= missing->rows.count)
            ARRAY_RESIZE(&missing->rows, (size_t)standing.device + 1);
        if (standing.is_late)
            continue;
        missing->rows.items[standing.device]++;
        if (missing->has_gap.items[row] || missing->firing > 0)
            check_row(checker, batch, row);
    }
}

static void missing_forget(struct checker *checker, uint32_t device) {
    struct missing *missing = checker->state;
    if (device < missing->rows.count)
        missing->rows.items[device] = 0;
    ARRAY_EACH (watched, &missing->columns) {
        if (device < watched->by_device.count) {
            watched->firing -= watched->by_device.items[device].alert > 0;
            missing->firing -= watched->by_device.items[device].alert > 0;
            watched->by_device.items[device] = (struct gaps){0};
        }
    }
}

static void missing_transfer(struct checker *checker, struct codec *codec) {
    struct missing *missing = checker->state;
    CODEC_ARRAY(codec, &missing->rows);
    CODEC_VALUE(codec, missing->firing);
    CODEC_COUNT(codec, &missing->columns);
    ARRAY_EACH (watched, &missing->columns) {
        CODEC_ARRAY(codec, &watched->by_device);
        CODEC_VALUE(codec, watched->firing);
        CODEC_VALUE(codec, watched->has_had_type);
    }
}

static void missing_free(struct checker *checker) {
    struct missing *missing = checker->state;
    ARRAY_EACH (watched, &missing->columns)
        ARRAY_FREE(&watched->by_device);
    ARRAY_FREE(&missing->columns);
    ARRAY_FREE(&missing->rows);
    ARRAY_FREE(&missing->has_gap);
    ARRAY_FREE(&missing->suspects);
    ARRAY_FREE(&missing->changed);
}

const struct checker_kind watch_missing = {
    .name = "missing",
    .state_size = sizeof(struct missing),
    .observe = missing_observe,
    .forget = missing_forget,
    .transfer = missing_transfer,
    .free = missing_free,
};
