/* Splits a passage into blocks of records that fit the cache, and reads their times. */
#include "feedtop/base/time_stencil.h"
#include "feedtop/base/utf8.h"
#include "messages.h"
#include "parser.h"

enum { QUOTED_TIME_SIZE = 40, STENCILS_A_BLOCK = 3 };

struct parser *parser_new(void) {
    return NEW(struct parser);
}

void parser_free(struct parser *parser) {
    splitter_free(&parser->splitter);
    free(parser);
}

void parser_begin(struct parser *parser, const struct reader *reader, struct passage passage,
                  struct arena *arena) {
    parser->reader = reader;
    parser->dialect = parser->splitter.dialect = &reader->dialects.items[passage.start.input];
    parser->passage = passage;
    parser->now = MAX(reader->now, passage.arrival);
    parser->width = MAX(dialect_width(parser->dialect), 1);
    parser->lesson = NULL;
    parser->counted_to = passage.text.data;
    parser->counted_line = passage.start.line;
    parser->splitter.schema = &reader->schema;
    parser->splitter.arena = arena;
    parser->splitter.is_last = passage.is_last;
}

bool parser_stop_for_lesson(struct parser *parser, size_t row) {
    if (parser->passage.is_rehearsed && parser->records[row].data == parser->passage.text.data)
        return false;
    parser->lesson = parser->records[row].data;
    parser->rows = row;
    return true;
}

/* `kept` rows of the block come before it. */
static void reject(struct parser *parser, struct slice record, size_t kept, const char *cause) {
    parser->counted_line += slice_count(slice_between(parser->counted_to, record.data), '\n');
    parser->counted_to = record.data;
    *ARRAY_PUSH(&parser->parsed->batch.rejects) =
        (struct reject){parser->counted_line, cause, record, parser->parsed->batch.rows + kept};
}

static inline struct slice time_cell(const struct parser *parser, size_t row, uint32_t column) {
    uint32_t field = dialect_cell(parser->dialect, column);
    return field == NO_ID ? (struct slice){0} : parser->cells[row * parser->width + field];
}

struct slice parser_time_text(const struct parser *parser, size_t row, struct joined_time *joined) {
    const struct column_list *columns = &parser->reader->schema.time;
    if (columns->count == 1)
        return time_cell(parser, row, columns->items[0]);
    joined->size = 0;
    ARRAY_EACH (column, columns)
        joined_time_add(joined, time_cell(parser, row, *column));
    return (struct slice){joined->text, joined->size};
}

static timestamp to_utc(struct parser *parser, struct written_time written, size_t row) {
    parser->parsed->has_local_times = !written.has_offset;
    if (written.has_offset || !parser->reader->zone)
        return written.time;
    timestamp later_by, time = zone_to_utc(parser->reader->zone, written.time, &later_by);
    if (later_by > 0)
        *ARRAY_PUSH(&parser->parsed->repeated_times) =
            (struct repeated_time){parser->parsed->batch.rows + row, later_by};
    return time;
}

/* While the day order is open, a date that reads only one way is a lesson. */
static bool settles_day_order(struct parser *parser, struct slice text, bool is_read,
                              struct written_time written) {
    struct written_time rival;
    bool is_rival_read = read_time(text, parser->reader->rival_time_format, parser->now, &rival);
    parser->parsed->day_order_mattered |= is_read && is_rival_read && rival.time != written.time;
    return is_read != is_rival_read;
}

static void reject_time(struct parser *parser, size_t row, size_t kept, struct slice text) {
    struct arena *arena = &parser->parsed->batch.arena;
    uint32_t first = parser->reader->schema.time.items[0];
    reject(parser, parser->records[row], kept,
           dialect_field(parser->dialect, first) == NO_ID
               ? arena_printf(arena, "there is no column \"%s\", which is the feed's time",
                              parser->reader->schema.columns.items[first].name)
           : text.size == 0 ? "the time is missing"
                            : arena_printf(arena, "cannot read the time \"%.*s\"",
                                           SLICE_ARGS(utf8_first(text, QUOTED_TIME_SIZE))));
}

static timestamp arrival_of(const struct parser *parser, size_t row) {
    timestamp time = message_time(parser->dialect, &parser->cells[row * parser->width]);
    return time != TIME_NONE ? time : parser->passage.arrival;
}

struct time_lanes {
    uint32_t field; /* NO_ID if the times are not for a lane */
    bool is_epoch;
    int stencils_left;
    struct time_stencil stencil;
};

/* Reads the times from `row` on for as long as a lane takes them, and returns how many. */
static size_t read_plain_times(struct parser *parser, struct time_lanes *lanes, size_t row,
                               timestamp *times) {
    const struct slice *cells = &parser->cells[row * parser->width + lanes->field];
    size_t count = 0, left = parser->rows - row, stride = parser->width;
    if (lanes->is_epoch) {
        while (count < left &&
               number_parse_microseconds(cells[count * stride], parser->dialect->decimal,
                                         &times[row + count]))
            count++;
        return count;
    }
    count = time_stencil_read(&lanes->stencil, cells, stride, left, &times[row]);
    if (count == 0 && lanes->stencils_left-- > 0) {
        time_stencil_cut(&lanes->stencil, *cells, parser->reader->time_format);
        count = time_stencil_read(&lanes->stencil, cells, stride, left, &times[row]);
    }
    for (size_t i = parser->reader->zone ? 0 : count - 1; i < count; i++)
        times[row + i] = to_utc(
            parser, (struct written_time){times[row + i], lanes->stencil.midnight.has_offset},
            row + i);
    return count;
}

/* Takes the rows whose time cannot be read out of the block. */
static void convert_times(struct parser *parser, timestamp *times) {
    const struct reader *reader = parser->reader;
    bool is_iso = strcmp(reader->time_format, "iso") == 0,
         is_epoch = strcmp(reader->time_format, "epoch") == 0;
    /* Patterns are slow enough for it to pay that neighbours often have the same time. */
    bool remembers = !is_iso && !is_epoch && reader->schema.time.count == 1;
    struct joined_time joined;
    memset(joined.text, 0, sizeof joined.text);
    struct slice previous = {0};
    struct written_time written = {0};
    struct time_lanes lanes = {reader->schema.time.count == 1 && !reader->rival_time_format
                                   ? dialect_cell(parser->dialect, reader->schema.time.items[0])
                                   : NO_ID,
                               is_epoch, STENCILS_A_BLOCK};
    size_t kept = 0;
    for (size_t row = 0; row < parser->rows; row++) {
        if (lanes.field != NO_ID && kept == row) {
            kept = row += read_plain_times(parser, &lanes, row, times);
            if (row == parser->rows)
                break;
        }
        struct slice text = parser_time_text(parser, row, &joined);
        double epoch;
        bool is_read = remembers && previous.size > 0 && slice_equal(text, previous);
        if (is_epoch)
            is_read = written.has_offset =
                number_parse_microseconds(text, parser->dialect->decimal, &written.time);
        if (!is_read && is_epoch && number_parse_padded(text, parser->dialect->decimal, &epoch))
            is_read = written.has_offset = time_of_epoch(epoch, &written.time);
        is_read = is_read || (is_iso && time_parse_iso(text, &written)) ||
                  (text.size > 0 && read_time(text, reader->time_format, parser->now, &written));
        previous = is_read ? text : (struct slice){0};
        if (reader->rival_time_format && text.size > 0 &&
            settles_day_order(parser, text, is_read, written) &&
            parser_stop_for_lesson(parser, row))
            break;
        bool carries_over = text.size == 0 && parser->dialect->kind->carries_time_over;
        if (text.size == 0 && parser->dialect->envelopes) {
            written = (struct written_time){.time = arrival_of(parser, row), .has_offset = true};
            is_read = true;
            carries_over = false;
        }
        if (!is_read && !carries_over) {
            reject_time(parser, row, kept, text);
            continue;
        }
        times[kept] = carries_over ? TIME_NONE : to_utc(parser, written, kept);
        parser->parsed->has_untimed_rows |= carries_over;
        if (kept < row) {
            memcpy(&parser->cells[kept * parser->width], &parser->cells[row * parser->width],
                   parser->width * sizeof *parser->cells);
            parser->records[kept] = parser->records[row];
        }
        kept++;
    }
    parser->rows = kept;
}

static void convert_block(struct parser *parser) {
    const struct schema *schema = &parser->reader->schema;
    struct batch *batch = &parser->parsed->batch;
    size_t first = batch->rows;
    batch_reserve(batch, schema, parser->rows);
    if (schema->time_basis == TIME_FROM_ROWS)
        convert_times(parser, batch->times + first);
    for (size_t row = 0; row < parser->rows && schema->time_basis != TIME_FROM_ROWS; row++)
        batch->times[first + row] = arrival_of(parser, row);
    for (uint32_t column = 0; column < schema->columns.count; column++)
        if (schema->columns.items[column].role != ROLE_TIME)
            convert_column(parser, column);
    for (size_t row = 0; row < parser->rows && parser->passage.keeps_records; row++)
        *ARRAY_PUSH(&parser->parsed->records) = parser->records[row];
    batch->rows += parser->rows;
    batch_make_keys(batch, schema, first);
}

/* Splits rows until the block is full, or up to a record that is neither a row nor skipped. */
static enum record_status split_block(struct parser *parser, struct slice *text,
                                      struct slice *last) {
    size_t room = MIN(BLOCK_RECORDS, BLOCK_CELLS / parser->width);
    enum record_status status = RECORD_ROW;
    parser->rows =
        splitter_next_many(&parser->splitter, text,
                           (struct row_block){parser->cells, parser->records, parser->width, room});
    while (parser->rows < room && text->size > 0 && status <= RECORD_SKIPPED) {
        const char *start = text->data;
        status =
            splitter_next(&parser->splitter, text, &parser->cells[parser->rows * parser->width]);
        *last = slice_between(start, text->data);
        if (status == RECORD_ROW)
            parser->records[parser->rows++] = *last;
    }
    return status;
}

/* Forgets what was noted about the records from the lesson on, which will be parsed again. */
static void rewind_to_lesson(struct parser *parser) {
    struct parsed *parsed = parser->parsed;
    while (parsed->batch.rejects.count > 0 &&
           ARRAY_LAST(&parsed->batch.rejects).text.data >= parser->lesson)
        parsed->batch.rejects.count--;
    while (parsed->repeated_times.count > 0 &&
           ARRAY_LAST(&parsed->repeated_times).row >= parsed->batch.rows)
        parsed->repeated_times.count--;
    parsed->stop = PARSE_LESSON;
    parsed->consumed = (size_t)(parser->lesson - parser->passage.text.data);
}

void reader_parse(const struct reader *reader, struct parser *parser, struct passage passage,
                  struct parsed *parsed) {
    batch_clear(&parsed->batch);
    parsed->batch.start = passage.start;
    parsed->records.count = parsed->fits.count = parsed->repeated_times.count = 0;
    ARRAY_RESIZE(&parsed->fits, reader->schema.columns.count);
    parsed->day_order_mattered = parsed->has_untimed_rows = parsed->has_local_times = false;
    parser_begin(parser, reader, passage, &parsed->batch.arena);
    parser->parsed = parsed;

    struct slice text = dialect_skip_preamble(parser->dialect, passage.text, passage.start), last;
    enum record_status status = RECORD_ROW;
    if (!parser->dialect->kind && text.size > 0)
        parser->lesson = text.data;
    while (text.size > 0 && !parser->lesson && status != RECORD_INCOMPLETE) {
        status = split_block(parser, &text, &last);
        convert_block(parser);
        if (status == RECORD_BROKEN)
            reject(parser, last, 0, parser->splitter.cause);
        if (status == RECORD_NEW_NAMES && !parser->lesson)
            parser->lesson = text.data;
    }
    parsed->stop = status == RECORD_INCOMPLETE ? PARSE_INCOMPLETE : PARSE_DONE;
    parsed->consumed = passage.text.size - text.size;
    if (parser->lesson)
        rewind_to_lesson(parser);
}

void parsed_free(struct parsed *parsed) {
    batch_free(&parsed->batch);
    ARRAY_FREE(&parsed->records);
    ARRAY_FREE(&parsed->fits);
    ARRAY_FREE(&parsed->repeated_times);
}
