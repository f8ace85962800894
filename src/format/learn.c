/* What the reader takes in after inference: new columns, first values, and disproofs of its
 * guesses. */
#include "parser.h"
#include "types.h"

static void learn_day_order(struct reader *reader, const struct parser *parser,
                            struct lesson *lesson) {
    struct joined_time joined = {0};
    struct written_time written;
    struct slice text = parser_time_text(parser, 0, &joined);
    bool is_read = text.size > 0 && read_time(text, reader->time_format, reader->now, &written);
    bool is_rival_read =
        text.size > 0 && read_time(text, reader->rival_time_format, reader->now, &written);
    if (is_read == is_rival_read)
        return;
    if (is_rival_read) {
        reader->time_format = reader->rival_time_format;
        lesson->changes_past = true;
    }
    reader->rival_time_format = NULL;
}

static bool learn_values(struct reader *reader, struct dialect *dialect, const struct slice *cells,
                         struct lesson *lesson, struct error *error) {
    size_t fields = dialect->column_of_field.count;
    for (size_t field = 0; field < fields + dialect->labels.count; field++) {
        uint32_t index = field < fields ? dialect->column_of_field.items[field]
                                        : dialect->labels.items[field - fields];
        const struct column *column = &reader->schema.columns.items[index];
        tally_cell(reader, index, cells[field]);
        if (column->type == COLUMN_UNTYPED ||
            (column->is_typed_by_format && !reader->tallies.items[index].is_declared)) {
            decide_type(reader, index);
            lesson->changes_past |= column->type != COLUMN_UNTYPED && !column->is_optional;
        }
        tally_decimal(reader, dialect, index, cells[field]);
    }
    char decimal = dialect->decimal;
    bool is_decided = decide_decimal(dialect, error);
    lesson->changes_past |= dialect->decimal != decimal;
    return is_decided;
}

bool reader_learn(struct reader *reader, struct parser *parser, struct passage passage,
                  struct lesson *lesson, struct error *error) {
    struct dialect *dialect = &reader->dialects.items[passage.start.input];
    *lesson = (struct lesson){0};
    if (!dialect->kind) {
        bool is_described = reader_describe_input(reader, passage.start.input, passage.text, error);
        dialect->preamble_lines += passage.start.line - 1;
        lesson->consumed = dialect->kind ? 0 : passage.text.size;
        return is_described;
    }
    struct arena arena = {0};
    parser_begin(parser, reader, passage, &arena);
    struct slice text = passage.text;
    bool is_learned = true;
    enum record_status status = splitter_next(&parser->splitter, &text, parser->cells);
    if (status == RECORD_NEW_NAMES) {
        splitter_learn(&parser->splitter, dialect, &reader->schema, &text);
        ARRAY_RESIZE(&reader->tallies, reader->schema.columns.count);
        lesson->consumed = passage.text.size - text.size;

        if (lesson->consumed == 0)
            status = splitter_next(&parser->splitter, &text, parser->cells);
    }
    lesson->has_studied_row = status == RECORD_ROW;
    if (status == RECORD_ROW) {
        if (reader->rival_time_format)
            learn_day_order(reader, parser, lesson);
        is_learned = learn_values(reader, dialect, parser->cells, lesson, error);
    }
    arena_free(&arena);
    return is_learned;
}

bool reader_audit(struct reader *reader, const struct fit *fits, size_t count) {
    bool has_changed = false;
    for (uint32_t index = 0; index < count; index++) {
        const struct column *column = &reader->schema.columns.items[index];
        struct tally *tally = &reader->tallies.items[index];
        bool is_number = column->type == COLUMN_NUMBER;
        if (tally->is_declared || column->is_code || tally_has_one_gap_word(tally) ||
            fits[index].disagree == 0 || fits[index].disagree < fits[index].agree + is_number)
            continue;
        enum column_type before = column->type;
        tally->kinds[is_number ? CELL_TEXT : CELL_INTEGER] +=
            fits[index].disagree + tally_values(tally);
        decide_type(reader, index);
        tally->is_declared = true; /* the whole file has spoken, so this is the last word */
        has_changed |= column->type != before;
    }
    return has_changed;
}

bool reader_refuse_day_order(const struct reader *reader, struct error *error) {
    bool is_day_first = strstr(reader->time_format, "%d") < strstr(reader->time_format, "%m");
    return error_set(error,
                     "%s: no date shows whether the day or the month comes first; pass "
                     "--time-format '%s' for the day, or '%s' for the month",
                     reader->dialects.items[0].name,
                     is_day_first ? reader->time_format : reader->rival_time_format,
                     is_day_first ? reader->rival_time_format : reader->time_format);
}

void reader_rewind(struct reader *reader) {
    ARRAY_EACH (dialect, &reader->dialects) {
        if (dialect->first_fields.count == 0)
            continue;
        dialect->column_of_field.count = dialect->field_of_column.count = 0;
        ARRAY_EACH (column, &dialect->first_fields)
            dialect_add_field(dialect, &reader->schema, names_get(&reader->schema.names, *column),
                              false);
    }
}
