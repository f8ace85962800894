/* The lane against json-c: whatever object it takes, it must give the same cells. */
#include "../../../src/format/json_record.h"
#include "support.h"

#define ANY(random, choices) (choices)[random_below(random, COUNT_OF(choices))]

static void add_object(struct random *random, int depth, struct buffer *out) {
    static const char *const spaces[] = {"", "", "", " ", "\n\t "};
    static const char *const names[] = {"a", "bb", "c\\\"d", "é", ""};
    static const char *const values[] = {
        "1",           "-2.50",       "1e9",     "12345678901234567",         "true",
        "false",       "null",        "\"\"",    "\"text, with } in it\"",    "\"a\\n\\\\\\\"\\/\"",
        "\"日本語\"",  "\"\\u00e9\"", "[1, {}]", "\"\\u0041\\u20AC\\u000a\"", "\"\\ud83d\\ude00\"",
        "\"\\u0000\"", "\"\\u12g4\"", "[]",      "[ \"a b/é\" ,\n-1.50, 0 ]", "[-0]",
        "[-0.0,7]",    "[01]",        "[1e2]",   "[12345678901234567890123]", "[1,]",
        "nul",         "\"open"};
    size_t first = random_below(random, COUNT_OF(names));
    buffer_add_char(out, '{');
    for (size_t i = 0, count = random_below(random, 4); i < count; i++) {
        buffer_printf(out, "%s%s\"%s\"", i ? "," : "", ANY(random, spaces),
                      names[(first + i) % COUNT_OF(names)]);
        buffer_printf(out, "%s: ", ANY(random, spaces));
        if (depth < 2 && random_below(random, 5) == 0)
            add_object(random, depth + 1, out);
        else
            buffer_add_string(out, ANY(random, values));
        buffer_add_string(out, ANY(random, spaces));
    }
    buffer_add_char(out, '}');
}

TEST(the_lane_equals_json_c) {
    struct random random = {1};
    struct arena arena = {0};
    struct schema schema = {0};
    struct dialect dialect = {.kind = &format_json};
    struct splitter splitter = {&dialect, &schema, &arena, .is_last = true};
    struct buffer text = {0};
    size_t taken = 0, cases = 40000;
    for (size_t i = 0; i < cases; i++) {
        struct slice by_lane[256], by_library[256];
        text.size = 0;
        add_object(&random, 0, &text);
        buffer_add_string(&text, "{\"next\n");
        memset(text.data + text.size, '}', READ_PADDING);
        struct slice lane_rest = buffer_slice(&text), library_rest = lane_rest;
        named_learn(&splitter, &dialect, &schema, &lane_rest);
        struct named_record lane = named_begin(&splitter, by_lane),
                            library = named_begin(&splitter, by_library);
        if (!json_lane_split(&lane, &lane_rest))
            continue;
        taken++;
        assert_int_equal(json_library_split(&library, &library_rest), RECORD_ROW);
        assert_int_equal(lane_rest.size, library_rest.size);
        assert_false(library.has_new_names);
        for (size_t field = 0; field < lane.width; field++)
            assert_true(slice_equal(by_lane[field], by_library[field]));
        arena_reset(&arena);
    }
    assert_in_range(taken, cases / 3, cases * 9 / 10);
    splitter_free(&splitter);
    dialect_free(&dialect);
    schema_free(&schema);
    arena_free(&arena);
    buffer_free(&text);
}

RUN_TESTS(T(the_lane_equals_json_c))
