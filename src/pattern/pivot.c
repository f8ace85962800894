/*
 * A column for each metric. Rows of equal key and time are merged into one, which waits in a queue.
 * It leaves, with all before it, once its device has gone on to another time, or the feed has moved
 * on.
 */
#include "feedtop/base/number.h"
#include "step.h"

#define PATIENCE (2 * SECOND)
enum { MOST_WAITING_CELLS = 16 * 1024 * 1024 };

struct pivot {
    struct names keys, metrics;
    ARRAY(size_t) open_rows; /* by key: its last row in the step's own batch, plus one */
    struct column_list metric_columns;
    ARRAY(timestamp) opened; /* by row: the newest time of any row by then */
    struct {
        size_t given, complete; /* rows */
        timestamp newest;
    } queue;
};

static bool pivot_check(const struct step *step, struct scope scope, struct error *error) {
    struct word names[] = {step->entry, word_value(step->entry)};
    TABLE_EACH (name, names) {
        uint32_t column;
        if (!step_require(scope, *name, &column, error))
            return false;
        enum column_role role =
            column == NO_ID ? ROLE_VALUE : scope.schema->columns.items[column].role;
        if (role != ROLE_VALUE)
            return error_at(error, name->place,
                            "\"%s\" is part of the %s, so it cannot be pivoted%s", name->text,
                            role == ROLE_KEY ? "key" : "time",
                            role == ROLE_KEY ? "; name a key without it" : "");
    }
    return scope.schema->time_basis != TIME_ABSENT || scope.is_lenient ||
           error_at(error, step->entry.place, "pivot needs a time column; name one with --time");
}

/* The column of the words that came among the values, or NO_ID. */
static uint32_t words_column(const struct step *step) {
    struct buffer name = {0};
    buffer_printf(&name, "%s" WORDS_ENDING, step->entry.value);
    uint32_t column = schema_find(step->input.schema, buffer_slice(&name));
    buffer_free(&name);
    return column != NO_ID && column_is_text(&step->input.schema->columns.items[column]) ? column
                                                                                         : NO_ID;
}

static bool pivot_adjust(const struct step *step, struct column *column) {
    uint32_t words = words_column(step);
    return (words == NO_ID ||
            strcmp(column->name, step->input.schema->columns.items[words].name) != 0) &&
           strcmp(column->name, step->entry.text) != 0 &&
           strcmp(column->name, step->entry.value) != 0;
}

static void pivot_adapt(struct step *step) {
    step->schema.is_open = true;
}

static uint32_t column_for(struct step *step, struct slice metric, struct column described) {
    struct pivot *pivot = step->state;
    uint32_t id = names_add(&pivot->metrics, text_of(metric));
    if (id < pivot->metric_columns.count)
        return pivot->metric_columns.items[id];
    struct buffer name = {0};
    buffer_add(&name, metric);
    for (int repeat = 2; schema_find(&step->schema, buffer_slice(&name)) != NO_ID; repeat++) {
        name.size = metric.size;
        buffer_printf(&name, "_%d", repeat);
    }
    uint32_t column = *ARRAY_PUSH(&pivot->metric_columns) =
        schema_add(&step->schema, buffer_slice(&name));
    buffer_free(&name);
    if (column == NO_ID) {
        step->fault = "pivot would make more than 4,096 columns";
        return NO_ID;
    }
    *ARRAY_PUSH(&step->origins) = NO_ID;
    described.name = step->schema.columns.items[column].name;
    described.is_optional = true;
    step->schema.columns.items[column] = described;
    batch_reserve(&step->own, &step->schema, 0);
    return column;
}

/* Where the values are mostly text, a metric whose first value is a number is a column of numbers.
 */
static uint32_t find_target(struct step *step, const struct batch *batch, size_t row,
                            uint32_t metric, uint32_t value) {
    const struct schema *input = step->input.schema;
    if (metric == NO_ID || value == NO_ID)
        return NO_ID;
    struct column described = input->columns.items[value];
    bool is_invalid =
        column_is_numeric(&described) &&
        bits_of_double(batch->columns.items[value].numbers[row]) == bits_of_double(INVALID_VALUE);
    if (!is_invalid && !batch_has_value(batch, input, value, row))
        return NO_ID;
    const struct pivot *pivot = step->state;
    if (is_invalid && described.is_optional && column_is_text(&input->columns.items[metric]) &&
        names_find(&pivot->metrics, batch->columns.items[metric].texts[row]) == NO_ID)
        return NO_ID; /* it does not tell whether the metric is of numbers or of words */
    double number;
    if (column_is_text(&described) &&
        number_parse(batch->columns.items[value].texts[row].slice, &number))
        described = (struct column){.type = COLUMN_NUMBER};
    struct buffer name = {0};
    bool is_named =
        column_is_text(&input->columns.items[metric]) && batch_has_value(batch, input, metric, row);
    if (!is_named)
        batch_print_cell(batch, input, metric, row, &name);
    uint32_t target = column_for(step,
                                 is_named    ? batch->columns.items[metric].texts[row].slice
                                 : name.size ? buffer_slice(&name)
                                             : slice_of(EMPTY_KEY),
                                 described);
    buffer_free(&name);
    return target;
}

static void copy_cell(struct step *step, size_t merged, uint32_t column, const struct batch *batch,
                      size_t row, uint32_t origin) {
    struct vector to = step->own.columns.items[column], from = batch->columns.items[origin];
    bool is_from_number = column_is_numeric(&step->input.schema->columns.items[origin]);
    if (column_is_text(&step->schema.columns.items[column]) && is_from_number)
        to.texts[merged] =
            isnan(from.numbers[row])
                ? (struct text){0}
                : text_of(slice_of(arena_printf(&step->own.arena, "%.15g", from.numbers[row])));
    else if (column_is_text(&step->schema.columns.items[column]))
        to.texts[merged] = batch_own_text(&step->own, from.texts[row]);
    else if (is_from_number)
        to.numbers[merged] = from.numbers[row];
    else if (!number_parse(from.texts[row].slice, &to.numbers[merged]))
        to.numbers[merged] = INVALID_VALUE;
}

static size_t *open_row_of(struct pivot *pivot, const struct schema *schema,
                           const struct batch *batch, size_t row) {
    uint32_t id = schema->key.count > 0 ? names_add(&pivot->keys, batch->keys[row]) : 0;
    if (id == pivot->open_rows.count)
        ARRAY_RESIZE(&pivot->open_rows, (size_t)id + 1);
    return &pivot->open_rows.items[id];
}

/* A metric that comes twice at one time starts another row, so that neither value is lost. */
static size_t row_for(struct step *step, const struct batch *batch, size_t row, uint32_t target) {
    struct pivot *pivot = step->state;
    struct batch *own = &step->own;
    size_t *open = open_row_of(pivot, &step->schema, batch, row);
    timestamp time = batch->times[row];
    bool is_same_time = *open > pivot->queue.complete && own->times[*open - 1] == time;
    if (is_same_time &&
        (target == NO_ID || !batch_has_value(own, &step->schema, target, *open - 1)))
        return *open - 1;
    if (!is_same_time)
        pivot->queue.complete = MAX(pivot->queue.complete, *open);
    pivot->queue.newest = pivot->opened.count > 0 ? MAX(pivot->queue.newest, time) : time;
    *ARRAY_PUSH(&pivot->opened) = pivot->queue.newest;
    *open = batch_add_row(own, &step->schema, time) + 1;
    own->standings[*open - 1] = batch->standings[row];
    if (step->schema.key.count > 0)
        own->keys[*open - 1] = batch_own_text(own, batch->keys[row]);
    while (pivot->queue.newest - pivot->opened.items[pivot->queue.complete] > PATIENCE ||
           (own->rows - pivot->queue.complete) * step->schema.columns.count > MOST_WAITING_CELLS)
        pivot->queue.complete++;
    return *open - 1;
}

/* Once most of the rows have left, the rest are moved to a fresh batch. */
static void drop_given_rows(struct step *step) {
    struct pivot *pivot = step->state;
    size_t given = pivot->queue.given;
    batch_reserve(&step->own, &step->schema, 0);
    if (given == 0 || 2 * given < step->own.rows)
        return;
    struct batch waiting = {0};
    names_free(&pivot->keys);
    pivot->open_rows.count = 0;
    for (size_t row = given; row < step->own.rows; row++)
        *open_row_of(pivot, &step->schema, &step->own, row) =
            batch_copy_row(&waiting, &step->own, &step->schema, row) + 1;
    batch_free(&step->own);
    step->own = waiting;
    batch_reserve(&step->own, &step->schema, 0);
    ARRAY_REMOVE(&pivot->opened, 0, given);
    pivot->queue.given = pivot->queue.complete = 0;
}

static struct batch *give_complete_rows(struct step *step) {
    struct pivot *pivot = step->state;
    batch_borrow(&step->view, (struct rows){&step->own, pivot->queue.given, pivot->queue.complete});
    pivot->queue.given = pivot->queue.complete;
    return &step->view;
}

static struct batch *pivot_apply(struct step *step, struct batch *batch) {
    const struct schema *input = step->input.schema;
    uint32_t metric = schema_find(input, slice_of(step->entry.text)),
             values = schema_find(input, slice_of(step->entry.value)), words = words_column(step);
    drop_given_rows(step);
    for (size_t row = 0; row < batch->rows && !step->fault; row++) {
        uint32_t value =
            words != NO_ID && batch_has_value(batch, input, words, row) ? words : values;
        uint32_t target = find_target(step, batch, row, metric, value);
        size_t merged = row_for(step, batch, row, target);
        if (target != NO_ID)
            copy_cell(step, merged, target, batch, row, value);
        /* Any other column has the first value that came. */
        for (uint32_t origin = 0; origin < step->places.count; origin++) {
            uint32_t column = step->places.items[origin];
            if (column != NO_ID && step->origins.items[column] == origin &&
                !batch_has_value(&step->own, &step->schema, column, merged) &&
                batch_has_value(batch, input, origin, row))
                copy_cell(step, merged, column, batch, row, origin);
        }
    }
    return give_complete_rows(step);
}

bool pivot_holds_rows(const struct step *step) {
    return ((const struct pivot *)step->state)->queue.given < step->own.rows;
}

struct batch *pivot_release_rows(struct step *step) {
    drop_given_rows(step);
    ((struct pivot *)step->state)->queue.complete = step->own.rows;
    return give_complete_rows(step);
}

static void pivot_transfer(struct step *step, struct codec *codec) {
    struct pivot *pivot = step->state;
    names_transfer(&pivot->keys, codec);
    names_transfer(&pivot->metrics, codec);
    CODEC_ARRAY(codec, &pivot->open_rows);
    CODEC_ARRAY(codec, &pivot->metric_columns);
    CODEC_ARRAY(codec, &pivot->opened);
    CODEC_VALUE(codec, pivot->queue);
    batch_transfer(&step->own, &step->schema, codec);
}

static void pivot_free(struct step *step) {
    struct pivot *pivot = step->state;
    names_free(&pivot->keys);
    names_free(&pivot->metrics);
    ARRAY_FREE(&pivot->open_rows);
    ARRAY_FREE(&pivot->metric_columns);
    ARRAY_FREE(&pivot->opened);
}

const struct step_kind step_pivot = {
    .state_size = sizeof(struct pivot),
    .check = pivot_check,
    .adjust = pivot_adjust,
    .adapt = pivot_adapt,
    .apply = pivot_apply,
    .transfer = pivot_transfer,
    .free = pivot_free,
};
