#include "support.h"

void assert_close_at(double actual, double expected, double tolerance, const char *file, int line) {
    bool is_close = isnan(expected) ? isnan(actual)
                                    : fabs(actual - expected) <=
                                          tolerance * (expected != 0 ? fabs(expected) : 1);
    if (!is_close) {
        print_error("%.17g is not %.17g\n", actual, expected);
        _fail(file, line);
    }
}

void test_feed_read(struct test_feed *feed, const char *text) {
    struct error error = {0};
    feed->settings.name = "test";
    buffer_add_string(&feed->text, text);
    memset(feed->text.data + feed->text.size, 0, READ_PADDING);
    struct specimen specimen = {
        .name = "test", .head = buffer_slice(&feed->text), .is_whole = true, .is_recorded = true};
    reader_infer(&feed->reader, &feed->settings, &specimen, 1, false, &error);
    assert_string_equal(error.message, "");
    struct parser *parser = parser_new();
    reader_parse(feed->reader, parser,
                 (struct passage){.text = specimen.head, .start.line = 1, .is_last = true},
                 &feed->parsed);
    assert_int_equal(feed->parsed.stop, PARSE_DONE);
    parser_free(parser);
}

void test_feed_free(struct test_feed *feed) {
    parsed_free(&feed->parsed);
    reader_free(feed->reader);
    buffer_free(&feed->text);
}
