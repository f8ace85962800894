/* Cells to typed columns, one column of a block at a time. */
#include "parser.h"
#include "types.h"
#include "vocabulary.h"

/* With fewer values than this behind it, a column of text may yet turn out to be numbers. */
enum { CONVINCING_VALUES = 100 };

struct conversion {
    struct parser *parser;
    const struct column *column;
    const struct tally *tally;
    const struct slice *cells;
    size_t stride;
    struct fit *fit;
};

static inline struct slice cell_at(const struct conversion *conversion, size_t row) {
    return conversion->cells[row * conversion->stride];
}

static bool read_missing(const struct conversion *conversion, struct slice cell, double *value) {
    size_t mark;
    if (cell.size > 0 && find_missing_mark(&conversion->parser->reader->schema, cell, &mark)) {
        *value = value_marked_missing(mark);
        return true;
    }
    *value = NAN;
    return cell_is_missing(cell);
}

static double read_unusual_number(const struct conversion *conversion, struct slice cell,
                                  char decimal_mark) {
    struct slice unit, own_unit = slice_of(conversion->column->unit);
    double value;
    if (!cell_number(cell, decimal_mark, &value, &unit))
        return INVALID_VALUE;
    double ratio = unit.size > 0 && own_unit.size > 0 ? unit_ratio(unit, own_unit) : 1;
    return ratio != 0 ? value * ratio : INVALID_VALUE;
}

static void mark_missing_numbers(const struct parser *parser, double *values) {
    const struct words *marks = &parser->reader->schema.missing_marks;
    for (size_t mark = 0; mark < marks->count; mark++) {
        double marked;
        if (!number_parse(slice_of(marks->items[mark].text), &marked))
            continue;
        for (size_t row = 0; row < parser->rows; row++)
            values[row] = values[row] == marked ? value_marked_missing(mark) : values[row];
    }
}

static void convert_numbers(const struct conversion *conversion, double *values) {
    struct parser *parser = conversion->parser;
    char mark = (char)(conversion->tally->keeps_point && !parser->reader->settings->decimal
                           ? '.'
                           : parser->dialect->decimal);
    struct unparsed left =
        number_parse_many(conversion->cells, conversion->stride, parser->rows, mark, values);
    conversion->fit->agree += parser->rows - left.empty - left.unread;
    for (size_t row = 0; row < parser->rows && left.unread > 0; row++) {
        struct slice cell = cell_at(conversion, row);
        if (!isnan(values[row]) || cell.size == 0 || read_missing(conversion, cell, &values[row]))
            continue;
        values[row] = read_unusual_number(conversion, cell, mark);
        if (conversion->tally->mixture == MIXED_NUMBERS && isnan(values[row]) &&
            !cell_is_gap_word(cell) && cell_classify(cell, NULL) >= CELL_BOOL)
            values[row] = NAN;
        ++*(isnan(values[row]) ? &conversion->fit->disagree : &conversion->fit->agree);
        bool doubts_mark = !parser->dialect->is_decimal_proven &&
                           memchr(cell.data, mark == '.' ? ',' : '.', cell.size) &&
                           cell_classify(cell, NULL) != CELL_TEXT;
        if (doubts_mark)
            parser_stop_for_lesson(parser, row);
    }
    mark_missing_numbers(parser, values);
}

static void convert_bools(const struct conversion *conversion, double *values) {
    static const double truths[] = {0, 1};
    const uint64_t lower = 0x2020202020U, yes = word_at("\0\0\0\0true"),
                   no = word_at("\0\0\0false");
    const struct slice *cell = conversion->cells;
    for (size_t row = 0, rows = conversion->parser->rows, stride = conversion->stride; row < rows;
         row++, cell += stride) {
        uint64_t word =
            cell->size - 4 <= 1 ? (word_at(cell->data) | lower) << (64 - 8 * cell->size) : 0;
        values[row] = truths[word == yes];
        if (MIN(word ^ yes, word ^ no) != 0 && !read_missing(conversion, *cell, &values[row]) &&
            !cell_bool(*cell, true, &values[row]))
            values[row] = INVALID_VALUE;
    }
}

static void convert_other_times(const struct conversion *conversion, double *values) {
    const struct reader *reader = conversion->parser->reader;
    for (size_t row = 0; row < conversion->parser->rows; row++) {
        struct slice cell = cell_at(conversion, row);
        struct written_time written;
        if (read_missing(conversion, cell, &values[row]))
            continue;
        if (read_time(cell, reader->time_format ? reader->time_format : "epoch",
                      conversion->parser->now, &written))
            values[row] = seconds_of(
                written.has_offset ? written.time : zone_to_utc(reader->zone, written.time, NULL));
        else
            values[row] = INVALID_VALUE;
    }
}

static void convert_texts(const struct conversion *conversion, struct text *texts) {
    const struct schema *schema = &conversion->parser->reader->schema;
    bool is_key = conversion->column->role == ROLE_KEY; /* a device may well be called NA */
    bool is_doubtful = !is_key && !conversion->tally->is_declared &&
                       tally_values(conversion->tally) < CONVINCING_VALUES;
    bool may_be_marked = !is_key && schema->missing_marks.count > 0,
         is_mixed = conversion->tally->mixture == MIXED_WORDS;
    for (size_t row = 0, rows = conversion->parser->rows; row < rows; row++) {
        struct slice cell = cell_at(conversion, row);
        size_t mark;
        if (cell.size == 0 || (!is_key && cell_is_missing(cell)) ||
            (may_be_marked && find_missing_mark(schema, cell, &mark)) ||
            (is_mixed && (cell_classify(cell, NULL) < CELL_BOOL || cell_is_gap_word(cell)))) {
            texts[row] = (struct text){0};
            continue;
        }
        texts[row].slice = cell.data[0] == '=' ? cell_unprotect(cell) : cell;
        if (is_doubtful)
            ++*(cell_classify(cell, NULL) < CELL_BOOL ? &conversion->fit->disagree
                                                      : &conversion->fit->agree);
    }
    texts_hash(texts, conversion->parser->rows);
}

static void await_first_value(const struct conversion *conversion) {
    double ignored;
    for (size_t row = 0; row < conversion->parser->rows; row++)
        if (cell_at(conversion, row).size > 0 &&
            !read_missing(conversion, cell_at(conversion, row), &ignored))
            parser_stop_for_lesson(conversion->parser, row);
}

static void mark_absent(const struct conversion *conversion, struct vector values, size_t first) {
    for (size_t row = 0, rows = conversion->parser->rows; row < rows; row++)
        if (!cell_at(conversion, row).data)
            vector_set_absent(values, first + row);
}

void convert_column(struct parser *parser, uint32_t column) {
    const struct reader *reader = parser->reader;
    struct batch *batch = &parser->parsed->batch;
    const struct tally *tally = &reader->tallies.items[column];
    uint32_t field =
        dialect_cell(parser->dialect, tally->mixture == MIXED_WORDS ? tally->mixed_column : column);
    struct slice constant = column == reader->source_column
                                ? slice_copy(&batch->arena, slice_of(parser->dialect->name))
                                : (struct slice){0};
    struct conversion conversion = {
        .parser = parser,
        .column = &reader->schema.columns.items[column],
        .tally = tally,
        .cells = field == NO_ID ? &constant : &parser->cells[field],
        .stride = field == NO_ID ? 0 : parser->width,
        .fit = &parser->parsed->fits.items[column],
    };
    struct vector *vector = &batch->columns.items[column];
    switch (conversion.column->type) {
    case COLUMN_UNTYPED:
        await_first_value(&conversion);
        break;
    case COLUMN_NUMBER:
        convert_numbers(&conversion, vector->numbers + batch->rows);
        break;
    case COLUMN_BOOL:
        convert_bools(&conversion, vector->numbers + batch->rows);
        break;
    case COLUMN_TIME:
        convert_other_times(&conversion, vector->numbers + batch->rows);
        break;
    case COLUMN_TEXT:
        convert_texts(&conversion, vector->texts + batch->rows);
        break;
    }
    if (conversion.column->type != COLUMN_UNTYPED && (field == NO_ID || reader->schema.is_open))
        mark_absent(&conversion, batch_values(batch, &reader->schema, column), batch->rows);
}
