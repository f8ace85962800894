/*
 * The first byte chooses the settings, and the rest is a feed. It is inferred and read twice: in
 * one passage, and a line at a time with no bulk lane and other padding. Both must give the same
 * rows.
 */
#include "../../src/format/kind.h"
#include "feedtop/base/time_format.h"
#include "fixture.h"
#include "lanes.h"

#include <inttypes.h>

struct setting {
    struct feed_settings feed;
    bool is_stream, is_sampled, is_in_rome, starts_with_time_format;
};

/* The seeds start with 0, which is the first of these. */
static const struct setting settings[] = {
    {.is_stream = false},
    {.is_stream = true},
    {.is_sampled = true},
    {.is_in_rome = true},
    {.starts_with_time_format = true},
    {{.decimal = ',', .delimiter = ';'}},
    {{.header = HEADER_NONE}},
    {{.header = 2}},
    {.feed.format = {"csv"}},
    {.feed.format = {"columns"}},
    {.feed.format = {"json"}},
    {.feed.format = {"logfmt"}},
    {.feed.format = {"access"}},
    {.feed.format = {"syslog"}},
    {.feed.format = {"lines"}},
    {.feed = {.format = {"regex"}, .pattern = {"^(?<time>[^,]*),(?<device>\\w+)?(?<rest>.*)"}}},
};

struct reading {
    struct reader *reader;
    struct parser *parser;
    struct parsed parsed;
    struct position place;
    struct buffer rows, rejects;
    struct error error;
};

/* Cells that have no value are left out, since a column may come at any row. */
static void print_parsed(struct reading *reading) {
    const struct batch *batch = &reading->parsed.batch;
    const struct schema *schema = &reading->reader->schema;
    for (size_t row = 0; row < batch->rows; row++) {
        buffer_printf(&reading->rows, "%" PRId64, batch->times[row]);
        for (uint32_t column = 0; column < schema->columns.count; column++) {
            if (!batch_has_value(batch, schema, column, row))
                continue;
            buffer_printf(&reading->rows, " %s=", schema->columns.items[column].name);
            batch_print_cell(batch, schema, column, row, &reading->rows);
        }
        buffer_add_char(&reading->rows, '\n');
    }
    ARRAY_EACH (reject, &batch->rejects)
        buffer_printf(&reading->rejects, "%" PRIu64 ": %s\n", reject->line, reject->cause);
}

static void skip(struct passage *passage, size_t size) {
    passage->start.line += slice_count(slice_first(passage->text, size), '\n');
    passage->start.offset += size;
    passage->text = slice_from(passage->text, size);
}

/* Stops before a record that runs on past the passage. */
static bool read_passage(struct reading *reading, struct slice text, bool is_last, char padding) {
    struct slice copy = padded_copy(text, padding);
    struct passage passage = {copy, reading->place, .is_last = is_last};
    bool is_fine = true;
    for (struct lesson lesson; is_fine; passage.is_rehearsed = lesson.has_studied_row) {
        reader_parse(reading->reader, reading->parser, passage, &reading->parsed);
        print_parsed(reading);
        skip(&passage, reading->parsed.consumed);
        if (reading->parsed.stop != PARSE_LESSON)
            break;
        is_fine = reader_learn(reading->reader, reading->parser, passage, &lesson, &reading->error);
        skip(&passage, lesson.consumed);
    }
    REQUIRE(!is_fine || !is_last || passage.text.size == 0);
    reading->place = passage.start;
    free((char *)copy.data);
    return is_fine;
}

static bool read_by_lines(struct reading *reading, struct slice text) {
    struct dialect *dialect = reading->reader->dialects.items;
    const struct format_kind *kind = dialect->kind;
    struct format_kind without_bulk = *kind;
    without_bulk.split_many = NULL;
    dialect->kind = &without_bulk;
    bool is_fine = true;
    for (struct slice rest = text; is_fine && rest.size > 0;) {
        slice_cut(&rest, '\n');
        is_fine = read_passage(reading, slice_between(text.data + reading->place.offset, rest.data),
                               rest.size == 0, '"');
    }
    dialect->kind = kind;
    return is_fine;
}

static bool infer(struct reading *reading, const struct setting *setting, struct slice text) {
    struct slice head = setting->is_stream || setting->is_sampled
                            ? slice_whole_lines(slice_first(text, text.size / 2))
                            : text,
                 rest = slice_from(text, head.size);
    struct specimen specimen = {"feed",
                                slice_copy(&reading->parsed.batch.arena, head),
                                &rest,
                                setting->is_sampled,
                                .is_whole = !setting->is_sampled,
                                .is_recorded = !setting->is_stream,
                                .is_stream = setting->is_stream};
    enum inference inference =
        reader_infer(&reading->reader, &setting->feed, &specimen, 1, false, &reading->error);
    if (inference == INFERENCE_FAILED)
        require_message(&reading->error);
    return inference == INFERENCE_DONE && reading->reader->dialects.items[0].kind;
}

static void read_twice(const struct setting *setting, struct slice text) {
    struct reading both[] = {{.parser = parser_new(), .place.line = 1},
                             {.parser = parser_new(), .place.line = 1}};
    if (infer(&both[0], setting, text)) {
        REQUIRE(infer(&both[1], setting, text) && reader_same(both[0].reader, both[1].reader));
        REQUIRE(read_passage(&both[0], text, true, '\0') == read_by_lines(&both[1], text));
        require_same_lines(buffer_slice(&both[0].rows), buffer_slice(&both[1].rows));
        require_same_lines(buffer_slice(&both[0].rejects), buffer_slice(&both[1].rejects));
        require_lanes_to_agree(text, both[0].reader->time_format);
    }
    TABLE_EACH (reading, both) {
        parsed_free(&reading->parsed);
        parser_free(reading->parser);
        reader_free(reading->reader);
        buffer_free(&reading->rows);
        buffer_free(&reading->rejects);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct arena zones;
    static const struct zone *rome;
    struct setting setting = settings[size > 0 ? data[0] % COUNT_OF(settings) : 0];
    struct buffer lines = {0};
    struct arena arena = {0};
    /* As the chunker leaves them: with no NUL, and ended. */
    for (size_t i = 1; i < size; i++)
        buffer_add_bytes(&lines, &data[i], data[i] != '\0');
    buffer_add_string(&lines, slice_ends_with(buffer_slice(&lines), "\n") ? "" : "\n");
    struct slice whole = padded_copy(buffer_slice(&lines), '\0'), text = whole;
    rome = rome ? rome : zone_load("Europe/Rome", &zones);
    setting.feed.name = "feed";
    setting.feed.zone = setting.is_in_rome ? rome : NULL;
    if (setting.starts_with_time_format)
        setting.feed.time_format.text = slice_copy(&arena, slice_cut(&text, '\n')).data;
    if (!setting.starts_with_time_format || !time_format_fault(setting.feed.time_format.text))
        read_twice(&setting, text);
    free((char *)whole.data);
    buffer_free(&lines);
    arena_free(&arena);
    return 0;
}
