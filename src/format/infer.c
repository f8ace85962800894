/* Inference, step by step: layout, time, key, decimal mark, types, looks, window. */
#include "feedtop/base/heap.h"
#include "feedtop/base/utf8.h"
#include "feedtop/data/exposition.h"
#include "feedtop/stat/pace.h"
#include "keys.h"
#include "times.h"
#include "types.h"

enum { DEFAULT_WINDOW_ROWS = 100, WITNESSES_PER_COLUMN = 200 };

struct window_spec window_of_pace(timestamp span) {
    if (span == MONTH)
        return (struct window_spec){WINDOW_MONTHS, 1};
    return (struct window_spec){WINDOW_TIME, span ? span : 10 * SECOND};
}

/* One stray byte is damage, and is read as U+FFFD. Many, and no real UTF-8, are another encoding.
 */
static bool check_encoding(const struct specimen *specimen, struct error *error) {
    size_t line = 0, valid = 0, invalid = 0, first_invalid = 0;
    for (struct slice rest = slice_first(specimen->head, (size_t)256 * 1024); rest.size > 0;) {
        struct slice text = slice_cut(&rest, '\n');
        if (envelope_take(&text).kind) /* one sender's fault must not stop the others */
            continue;
        uint8_t bits = 0;
        for (size_t i = 0; i < text.size; i++)
            bits |= (uint8_t)text.data[i];
        line++;
        if (bits & 0x80)
            ++*(utf8_is_valid(text) ? &valid : &invalid);
        if (invalid == 1 && first_invalid == 0)
            first_invalid = line;
    }
    if (invalid < 3 || invalid < valid || invalid < line / 100)
        return true;
    return error_set(error,
                     "%s:%zu: this is not UTF-8; name the file's encoding, as in --encoding cp1252",
                     specimen->name, first_invalid);
}

void reader_add_input(struct reader *reader, const char *name) {
    ARRAY_PUSH(&reader->dialects)->name = name;
}

bool reader_describe_input(struct reader *reader, uint32_t input, struct slice head,
                           struct error *error) {
    bool is_described = dialect_describe(&reader->dialects.items[input], &reader->schema, head,
                                         reader->settings, error);
    ARRAY_RESIZE(&reader->tallies, reader->schema.columns.count);
    return is_described;
}

/* The sample's rows by time: within each stretch, or all together where it is the whole input. */
static uint32_t *order_by_time(struct reader *reader, const struct sample *sample) {
    const struct sample_row *rows = sample->rows.items;
    uint32_t *order = NEW_ARRAY(uint32_t, sample->rows.count);
    timestamp newest = TIME_NONE;
    for (uint32_t row = 0; row < sample->rows.count; row++) {
        order[row] = row;
        /* The repeated autumn hour runs backwards here, but not once it has been read in context.
         */
        reader->looks_unordered |=
            rows[row].time != TIME_NONE && rows[row].time < newest - (reader->zone ? HOUR : 0);
        newest = MAX(newest, rows[row].time);
    }
    struct heap heap = {0};
    for (uint32_t row = 0; row < sample->rows.count && reader->looks_unordered; row++)
        heap_push(&heap, rows[row].time, row);
    for (uint32_t i = 0; heap.entries.count > 0; i++)
        order[i] = (uint32_t)heap_pop(&heap).value;
    ARRAY_FREE(&heap.entries);
    return order;
}

static timestamp sampled_pace(const struct sample *sample, const uint32_t *time_order,
                              bool is_one_stretch) {
    struct pace pace = {0};
    for (size_t i = 0; i < sample->rows.count; i++) {
        const struct sample_row *row = &sample->rows.items[time_order[i]];
        if (row->time != TIME_NONE && (is_one_stretch || row->stretch == 0))
            pace_observe(&pace, row->device, row->time);
    }
    timestamp span = pace_window(&pace);
    pace_free(&pace);
    return span;
}

/* How often a polled source is read, or 0. */
static timestamp poll_interval(const struct reader *reader) {
    const struct dialect *first = reader->dialects.items;
    if (!first->envelopes || reader->settings->poll)
        return first->envelopes ? reader->settings->poll : 0;
    return first->kind == &format_prometheus && first->labels.count == 0 ? EXPOSITION_POLL : 0;
}

static void infer_window(struct reader *reader, struct sample *sample, const uint32_t *time_order,
                         timestamp arrival_span) {
    enum time_basis basis = reader->schema.time_basis;
    for (size_t row = 0; row < sample->rows.count && basis == TIME_OF_ARRIVAL; row++)
        sample->rows.items[row].time =
            sample->rows.items[row].arrival != TIME_NONE
                ? sample->rows.items[row].arrival
                : arrival_span / (timestamp)sample->rows.count * (timestamp)row;
    timestamp span = poll_interval(reader) ? pace_window_holding(10 * poll_interval(reader))
                                           : sampled_pace(sample, time_order, sample->is_whole);
    reader->natural_window =
        basis == TIME_ABSENT ? (struct window_spec){WINDOW_ROWS, DEFAULT_WINDOW_ROWS}
                             : window_of_pace(span ? span : sampled_pace(sample, time_order, true));
    reader->window =
        reader->settings->window.kind ? reader->settings->window : reader->natural_window;
    reader->is_window_a_guess =
        !reader->settings->window.kind && basis == TIME_FROM_ROWS && !sample->is_whole;
}

static bool infer_types(struct reader *reader, const struct sample *sample, struct error *error) {
    uint32_t column;
    split_mixed_columns(reader, sample);
    ARRAY_EACH (declared, &reader->settings->types)
        if (!reader->schema.is_open && !schema_require(&reader->schema, *declared, &column, error))
            return false;
    for (column = 0; column < reader->schema.columns.count; column++) {
        decide_type(reader, column);
        const struct tally *tally = &reader->tallies.items[column];
        /* A column with few telling cells is searched in full, and any other is only dipped into.
         */
        bool is_telling =
            tally->kinds[CELL_POINT] + tally->kinds[CELL_COMMA] > sample->rows.count / 2;
        size_t step = is_telling ? sample->rows.count / WITNESSES_PER_COLUMN + 1 : 1;
        for (size_t row = 0;
             row < sample->rows.count && tally_numbers(tally) > tally->kinds[CELL_INTEGER];
             row += step)
            tally_decimal(reader, &reader->dialects.items[sample->rows.items[row].input], column,
                          sample_cell(sample, column, row));
    }
    ARRAY_EACH (dialect, &reader->dialects)
        if (dialect->kind && !decide_decimal(dialect, error))
            return false;
    doubt_column_decimals(reader);
    return true;
}

/* A whole reply from an API: one object, with the rows in a list inside it. */
static bool check_rows_are_unwrapped(const struct reader *reader, const struct sample *sample,
                                     struct error *error) {
    for (uint32_t column = 0;
         column < sample->columns.count && sample->is_final && sample->rows.count == 1 &&
         reader->schema.time_basis != TIME_FROM_ROWS && !reader->dialects.items[0].envelopes;
         column++) {
        struct slice cell = sample_cell(sample, column, 0);
        const char *name = reader->schema.columns.items[column].name;
        if (slice_take(&cell, "[") && slice_starts_with(slice_trim(cell), "{"))
            return error_set(
                error,
                "%s is one object with its rows inside \"%s\"; pass them on with jq -c '.%s[]'",
                reader->dialects.items[0].name, name, strchr(name, '\'') ? "NAME" : name);
    }
    return true;
}

static bool infer_from_sample(struct reader *reader, struct sample *sample,
                              const struct specimen *specimens, struct error *error) {
    bool is_stream = true;
    for (size_t i = 0; i < reader->dialects.count; i++)
        is_stream &= specimens[i].is_stream;
    ARRAY_RESIZE(&reader->tallies, reader->schema.columns.count);
    tally_sample(reader, sample);
    if (!infer_time(reader, sample, is_stream, error) ||
        !check_rows_are_unwrapped(reader, sample, error))
        return false;
    const struct window_spec *window = &reader->settings->window;
    if (reader->schema.time_basis == TIME_ABSENT && window_spec_span(*window) > 0 &&
        sample->rows.count > 0)
        return error_at(error, (struct place){0},
                        "%s has no time column, so it cannot have a window of %s; name one with "
                        "--time, or pass --window '100 rows' or all",
                        specimens[0].name, window_spec_label(*window).text);
    uint32_t *time_order = order_by_time(reader, sample);
    bool is_inferred =
        infer_key(reader, sample, time_order, error) && infer_types(reader, sample, error);
    if (is_inferred) {
        decide_looks(reader, sample, time_order);
        infer_window(reader, sample, time_order, specimens[0].arrival_span);
    }
    free(time_order);
    return is_inferred;
}

enum inference reader_infer(struct reader **made, const struct feed_settings *settings,
                            const struct specimen *specimens, size_t count, bool names_sources,
                            struct error *error) {
    struct reader *reader = *made = NEW(struct reader);
    *reader =
        (struct reader){.settings = settings,
                        .source_column = NO_ID,
                        .now = wall_clock(),
                        .schema = {.missing_marks = settings->missing, .time_basis = TIME_ABSENT},
                        .window = {WINDOW_ALL, 0},
                        .natural_window = {WINDOW_ROWS, DEFAULT_WINDOW_ROWS}};
    ARRAY_RESIZE(&reader->dialects, count);
    struct sample sample = {.is_whole = true, .is_final = true, .prefers_arrival = true};
    bool is_fine = true;
    for (uint32_t input = 0; input < count && is_fine; input++) {
        reader->dialects.items[input].name = specimens[input].name;
        sample.prefers_arrival &= specimens[input].prefers_arrival;
        sample.is_whole &= specimens[input].is_whole;
        sample.is_final &= specimens[input].is_whole && specimens[input].is_recorded;
        is_fine = check_encoding(&specimens[input], error) &&
                  reader_describe_input(reader, input, specimens[input].head, error);
    }
    if (names_sources)
        reader->source_column = schema_add(&reader->schema, slice_of(SOURCE_COLUMN));
    for (uint32_t input = 0; input < count && is_fine; input++)
        if (reader->dialects.items[input].kind)
            sample_add(&sample, reader, input, &specimens[input]);
    reader_rewind(reader);
    bool has_names = reader->schema.columns.count > names_sources;
    reader->sampled_rows = sample.is_whole ? sample.records : SIZE_MAX;
    ARRAY_RESIZE(&reader->tallies, reader->schema.columns.count);
    if (is_fine && (sample.records > 0 || (has_names && sample.is_final)))
        is_fine = infer_from_sample(reader, &sample, specimens, error);
    enum inference outcome = !is_fine             ? INFERENCE_FAILED
                             : sample.records > 0 ? INFERENCE_DONE
                                                  : INFERENCE_NEEDS_ROWS;
    sample_free(&sample);
    return outcome;
}

static bool strings_same(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool reader_same(const struct reader *a, const struct reader *b) {
    for (size_t i = 0; i < a->dialects.count; i++) {
        const struct dialect *x = &a->dialects.items[i], *y = &b->dialects.items[i];
        if (x->kind != y->kind || x->delimiter != y->delimiter || x->decimal != y->decimal ||
            x->header_line != y->header_line || x->preamble_lines != y->preamble_lines)
            return false;
    }
    return schema_same(&a->schema, &b->schema) && strings_same(a->time_format, b->time_format) &&
           strings_same(a->rival_time_format, b->rival_time_format) &&
           window_spec_same(a->window, b->window);
}

void reader_free(struct reader *reader) {
    if (!reader)
        return;
    ARRAY_EACH (dialect, &reader->dialects)
        dialect_free(dialect);
    ARRAY_FREE(&reader->dialects);
    ARRAY_FREE(&reader->tallies);
    ARRAY_FREE(&reader->key_candidates);
    schema_free(&reader->schema);
    arena_free(&reader->arena);
    free(reader);
}
