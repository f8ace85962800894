#include "feedtop/format/timekeeper.h"

#include "messages.h"
#include "parser.h"

struct timekeeper {
    struct feed_settings settings;
    struct reader *reader;
    struct parser *parser;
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
        timekeeper->reader->schema.time_basis == TIME_FROM_ROWS)
        return timekeeper;
    timekeeper_free(timekeeper);
    return NULL;
}

static timestamp time_of_row(const struct reader *reader, const struct parser *parser) {
    struct joined_time joined;
    struct written_time written;
    struct slice text = parser_time_text(parser, 0, &joined);
    if (text.size == 0)
        return message_time(parser->dialect, parser->cells);
    if (!(strcmp(reader->time_format, "iso") == 0 && time_parse_iso(text, &written)) &&
        !read_time(text, reader->time_format, reader->now, &written))
        return TIME_NONE;
    return written.has_offset ? written.time : zone_to_utc(reader->zone, written.time, NULL);
}

timestamp timekeeper_read(struct timekeeper *timekeeper, struct slice lines) {
    struct reader *reader = timekeeper->reader;
    struct parser *parser = timekeeper->parser;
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
    arena_free(&timekeeper->arena);
    free(timekeeper);
}
