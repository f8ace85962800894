#include "feedtop/pipeline/window_rows.h"

#define PART_END '\x1E'

/* A number has these, then `invalid`, its NUMBER_FIGURES and `trend`. Text has `distinct` and
 * `top`. */
enum { COUNT, MISSING, SHARED_FIGURES };

static uint32_t add_column(struct schema *schema, const char *stem, const char *ending,
                           struct column column) {
    struct buffer name = {0};
    buffer_printf(&name, "%s%s%s", stem, *ending ? "." : "", ending);
    while (schema_find(schema, buffer_slice(&name)) != NO_ID)
        buffer_add_string(&name, "_2");
    uint32_t index = schema_add(schema, buffer_slice(&name));
    column.name = schema->columns.items[index].name;
    schema->columns.items[index] = column;
    buffer_free(&name);
    return index;
}

static uint32_t add_figures(struct schema *schema, const struct column *described) {
    if (schema->columns.count + NUMBER_FIGURES + SHARED_FIGURES + 2 > COLUMN_LIMIT)
        return NO_ID;
    struct column number = {.type = COLUMN_NUMBER, .is_optional = described->is_optional},
                  tally = number, text = number;
    tally.look = LOOK_CONSTANT; /* so that the screen leads with the measurements */
    text.type = COLUMN_TEXT;
    text.look = LOOK_CATEGORY;
    text.holds_numbers = described->holds_numbers;
    uint32_t first = add_column(schema, described->name, "count", tally);
    add_column(schema, described->name, "missing", tally);
    add_column(schema, described->name, column_is_text(described) ? "distinct" : "invalid", tally);
    for (size_t i = 0; !column_is_text(described) && i < NUMBER_FIGURES; i++)
        add_column(schema, described->name, number_figure_names[i], number);
    add_column(schema, described->name, column_is_text(described) ? "top" : "trend", text);
    return first;
}

void window_rows_adapt(struct window_rows *rows) {
    const struct schema *input = rows->input;
    struct schema *schema = &rows->schema;
    if (schema->columns.count > 0 && rows->input_version == input->version)
        return;
    if (schema->columns.count == 0) {
        ARRAY_EACH (column, &input->key)
            *ARRAY_PUSH(&schema->key) = add_column(schema, input->columns.items[*column].name, "",
                                                   input->columns.items[*column]);
        rows->rows_column = add_column(schema, "rows", "", (struct column){.type = COLUMN_NUMBER});
        add_column(
            schema, "end", "",
            (struct column){.type = input->time_basis == TIME_ABSENT ? COLUMN_UNTYPED : COLUMN_TIME,
                            .look = LOOK_ID});
    }
    schema->time_basis = input->time_basis == TIME_ABSENT ? TIME_ABSENT : TIME_FROM_ROWS;
    schema->is_open = input->is_open;
    for (uint32_t index = 0; index < input->columns.count; index++) {
        const struct column *column = &input->columns.items[index];
        if (index == rows->firsts.count)
            *ARRAY_PUSH(&rows->firsts) = NO_ID;
        /* A column with no value yet will bring its figures later. */
        schema->is_open |= column->role == ROLE_VALUE && column->type == COLUMN_UNTYPED;
        if (rows->firsts.items[index] == NO_ID && column->role == ROLE_VALUE &&
            column->type != COLUMN_UNTYPED)
            rows->firsts.items[index] = add_figures(schema, column);
    }
    rows->input_version = input->version;
    schema->version++;
}

void window_rows_meet_devices(struct window_rows *rows, const struct batch *batch) {
    for (size_t row = 0; rows->input->key.count > 1 && row < batch->rows; row++) {
        uint32_t device = batch->standings[row].device;
        ARRAY_RESIZE(&rows->key_parts, MAX(rows->key_parts.count, (size_t)device + 1));
        if (rows->key_parts.items[device])
            continue;
        struct buffer parts = {0};
        ARRAY_EACH (column, &rows->input->key)
            buffer_printf(&parts, "%.*s%c",
                          SLICE_ARGS(batch->columns.items[*column].texts[row].slice), PART_END);
        rows->key_parts.items[device] = parts.data;
    }
}

static void set_text(struct batch *batch, struct vector vector, size_t row, struct slice text) {
    if (text.size > 0)
        vector.texts[row] = text_of(slice_copy(&batch->arena, text));
}

static void set_figures(struct batch *batch, size_t row, const struct vector *vectors,
                        const struct figures *figures, bool is_text) {
    vectors[COUNT].numbers[row] = (double)figures->count;
    vectors[MISSING].numbers[row] = (double)figures->missing;
    vectors += SHARED_FIGURES;
    vectors[0].numbers[row] = !is_text             ? (double)figures->invalid
                              : figures->has_items ? (double)figures->distinct
                                                   : NAN;
    if (is_text) {
        set_text(batch, vectors[1], row,
                 figures->top_count > 0 ? figures->top[0].text : (struct slice){0});
        return;
    }
    double values[NUMBER_FIGURES];
    number_figures_of(figures, values);
    for (size_t i = 0; i < NUMBER_FIGURES; i++)
        vectors[1 + i].numbers[row] = isfinite(values[i]) ? values[i] : NAN;
    const char *trend = trend_name(moments_trend(&figures->moments));
    set_text(batch, vectors[1 + NUMBER_FIGURES], row, slice_of(trend ? trend : ""));
}

void window_rows_add(struct window_rows *rows, uint32_t device, struct slice key,
                     const struct window *window, const struct shape *shape) {
    const struct schema *input = rows->input;
    struct batch *batch = &rows->batch;
    window_rows_adapt(rows);
    size_t row = batch_add_row(batch, &rows->schema, window->period.start);
    struct slice parts = input->key.count > 1 ? slice_of(rows->key_parts.items[device]) : key;
    ARRAY_EACH (column, &rows->schema.key)
        set_text(batch, batch->columns.items[*column], row,
                 input->key.count > 1 ? slice_cut(&parts, PART_END) : key);
    batch_make_keys(batch, &rows->schema, row);
    batch->columns.items[rows->rows_column].numbers[row] = (double)window->summary.rows;
    if (input->time_basis != TIME_ABSENT)
        batch->columns.items[rows->rows_column + 1].numbers[row] = seconds_of(window->period.end);

    ARRAY_RESIZE(&rows->figures, input->columns.count);
    summary_figures(&window->summary, shape, input, rows->figures.items);
    for (uint32_t index = 0; index < input->columns.count; index++) {
        const struct column *column = &input->columns.items[index];
        if (rows->firsts.items[index] != NO_ID && is_in_window(column, &rows->figures.items[index]))
            set_figures(batch, row, &batch->columns.items[rows->firsts.items[index]],
                        &rows->figures.items[index], column_is_text(column));
    }
}

void window_rows_forget(struct window_rows *rows, uint32_t device) {
    if (device >= rows->key_parts.count)
        return;
    free(rows->key_parts.items[device]);
    rows->key_parts.items[device] = NULL;
}

void window_rows_transfer(struct window_rows *rows, struct codec *codec) {
    schema_transfer(&rows->schema, codec);
    CODEC_ARRAY(codec, &rows->firsts);
    CODEC_VALUE(codec, rows->input_version);
    CODEC_VALUE(codec, rows->rows_column);
    CODEC_COUNT(codec, &rows->key_parts);
    ARRAY_EACH (parts, &rows->key_parts)
        codec_string(codec, parts);
}

void window_rows_free(struct window_rows *rows) {
    ARRAY_EACH (parts, &rows->key_parts)
        free(*parts);
    ARRAY_FREE(&rows->key_parts);
    ARRAY_FREE(&rows->firsts);
    ARRAY_FREE(&rows->figures);
    schema_free(&rows->schema);
    batch_free(&rows->batch);
}
