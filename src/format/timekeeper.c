#include "feedtop/format/timekeeper.h"

#include "messages.h"
#include "parser.h"

struct timekeeper {
    struct feed_settings settings;
    struct reader *reader;
    struct parser *parser;
    struct buffer member; /* how a JSON object names its time, with the colon; or empty */
    struct arena arena;
};

struct timekeeper *timekeeper_new(const struct feed_settings *settings, struct slice lines) {
    struct timekeeper *timekeeper = NEW(struct timekeeper);
    *timekeeper = (struct timekeeper){*settings, .parser = parser_new()};
    timekeeper->settings.key = (struct words){.given = true};
    struct specimen specimen = {"", slice_copy(&timekeeper->arena, lines), .is_whole = true,
                                .is_stream = true};
    struct error ignored;
    if (reader_infer(&timekeeper->reader, &timekeeper->settings, &specimen, 1, false, &ignored) ==
            INFERENCE_DONE &&
        timekeeper->reader->schema.time_basis == TIME_FROM_ROWS) {
        const struct schema *schema = &timekeeper->reader->schema;
        if (timekeeper->reader->dialects.items[0].kind == &format_json && schema->time.count == 1)
            buffer_printf(&timekeeper->member,
                          "\"%s\":", schema->columns.items[schema->time.items[0]].name);
        return timekeeper;
    }
    timekeeper_free(timekeeper);
    return NULL;
}

static timestamp read_text(const struct reader *reader, struct slice text) {
    struct written_time written;
    if (!time_parse_iso(text, &written) &&
        !read_time(text, reader->time_format, reader->now, &written))
        return TIME_NONE;
    return written.has_offset ? written.time : zone_to_utc(reader->zone, written.time, NULL);
}

static timestamp time_of_row(const struct reader *reader, const struct parser *parser) {
    struct joined_time joined;
    struct slice text = parser_time_text(parser, 0, &joined);
    return text.size > 0 ? read_text(reader, text) : message_time(parser->dialect, parser->cells);
}

/* Most JSON has its time as a plain member, which is found without reading the others. */
static timestamp glance(const struct timekeeper *timekeeper, struct slice lines) {
    struct slice member = buffer_slice(&timekeeper->member), rest = slice_cut(&lines, '\n');
    envelope_take(&rest);
    if (!slice_take(&rest, "{"))
        return TIME_NONE;
    const char *found = rest.data;
    if (!slice_equal(slice_first(rest, member.size), member))
        found = memmem(rest.data, rest.size, member.data, member.size);
    if (!found || memchr(rest.data, '{', (size_t)(found - rest.data)))
        return TIME_NONE;
    rest = slice_trim(slice_between(found + member.size, slice_end(rest)));
    struct slice text = slice_take(&rest, "\"") ? slice_cut(&rest, '"')
                                                : slice_first(rest, strcspn(rest.data, ",} \n"));
    return read_text(timekeeper->reader, text);
}

timestamp timekeeper_read(struct timekeeper *timekeeper, struct slice lines) {
    struct reader *reader = timekeeper->reader;
    struct parser *parser = timekeeper->parser;
    timestamp time = timekeeper->member.size > 0 ? glance(timekeeper, lines) : TIME_NONE;
    if (time != TIME_NONE)
        return time;
    arena_reset(&timekeeper->arena);
    parser_begin(parser, reader, (struct passage){.text = lines}, &timekeeper->arena);
    while (lines.size > 0) {
        enum record_status status = splitter_next(&parser->splitter, &lines, parser->cells);
        if (status == RECORD_ROW)
            return time_of_row(reader, parser);
        if (status == RECORD_NEW_NAMES)
            splitter_learn(&parser->splitter, reader->dialects.items, &reader->schema, &lines);
    }
    return TIME_NONE;
}

void timekeeper_free(struct timekeeper *timekeeper) {
    if (!timekeeper)
        return;
    reader_free(timekeeper->reader);
    parser_free(timekeeper->parser);
    buffer_free(&timekeeper->member);
    arena_free(&timekeeper->arena);
    free(timekeeper);
}
