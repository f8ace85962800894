#include "sample.h"

#include "messages.h"

enum { CELL_BUDGET = 2 * 1000 * 1000 };

static void put(struct sample *sample, uint32_t column, struct slice cell) {
    if (column >= sample->columns.count)
        ARRAY_RESIZE(&sample->columns, (size_t)column + 1);
    struct cell_column *cells = &sample->columns.items[column];
    if (cells->count + 1 == sample->rows.count && cells->count < cells->capacity)
        cells->count++;
    else
        ARRAY_RESIZE(cells, sample->rows.count);
    ARRAY_LAST(cells) = cell;
}

/* Returns whether the columns kept their places throughout. */
static bool add_stretch(struct sample *sample, struct reader *reader, struct splitter *splitter,
                        struct sample_row row, struct slice text) {
    struct dialect *dialect = &reader->dialects.items[row.input];
    struct slice *cells = memory_resize(NULL, COLUMN_LIMIT + LABEL_LIMIT + 1, sizeof *cells);
    struct slice source = slice_copy(&sample->arena, slice_of(dialect->name)); /* for its padding */
    bool kept_places = true;
    while (text.size > 0 && sample->rows.count * reader->schema.columns.count < CELL_BUDGET) {
        enum record_status status = splitter_next(splitter, &text, cells);
        if (status == RECORD_NEW_NAMES) {
            splitter_learn(splitter, dialect, &reader->schema, &text);
            kept_places &= dialect->kind->is_open;
        }
        if (status == RECORD_INCOMPLETE)
            break;
        sample->records += status == RECORD_ROW || status == RECORD_BROKEN;
        if (status != RECORD_ROW)
            continue;
        row.arrival = message_time(dialect, cells);
        *ARRAY_PUSH(&sample->rows) = row;
        for (size_t field = 0; field < dialect->column_of_field.count; field++)
            if (cells[field].size > 0)
                put(sample, dialect->column_of_field.items[field], cells[field]);
        ARRAY_EACH (column, &dialect->labels)
            put(sample, *column, cells[dialect_cell(dialect, *column)]);
        if (reader->source_column != NO_ID)
            put(sample, reader->source_column, source);
    }
    sample->is_whole &= text.size == 0;
    free(cells);
    return kept_places;
}

struct slice dialect_skip_preamble(const struct dialect *dialect, struct slice text,
                                   struct position start) {
    for (uint64_t line = start.line;
         start.file == 0 && line <= dialect->preamble_lines && text.size > 0; line++)
        slice_cut(&text, '\n');
    return text;
}

void sample_add(struct sample *sample, struct reader *reader, uint32_t input,
                const struct specimen *specimen) {
    struct dialect *dialect = &reader->dialects.items[input];
    struct splitter splitter = {.dialect = dialect,
                                .schema = &reader->schema,
                                .arena = &sample->arena,
                                .is_last = specimen->is_whole};
    struct sample_row row = {.input = input, .time = TIME_NONE};
    row.stretch = sample->rows.count ? ARRAY_LAST(&sample->rows).stretch + 1 : 0;
    bool kept_places =
        add_stretch(sample, reader, &splitter, row,
                    dialect_skip_preamble(dialect, specimen->head, (struct position){.line = 1}));
    /* After a new header, nobody knows which one a block from further on lies under. */
    for (size_t i = 0; i < specimen->block_count && kept_places; i++) {
        row.stretch++;
        kept_places = add_stretch(sample, reader, &splitter, row, specimen->blocks[i]);
    }
    splitter_free(&splitter);
}

void sample_free(struct sample *sample) {
    ARRAY_EACH (cells, &sample->columns)
        ARRAY_FREE(cells);
    ARRAY_FREE(&sample->columns);
    ARRAY_FREE(&sample->rows);
    arena_free(&sample->arena);
}
