/* Rows that are split in bulk against the same rows split one by one. */
#include "../../../src/format/grid.h"
#include "../../../src/format/named.h"
#include "support.h"

#define ANY(random, choices) (choices)[random_below(random, COUNT_OF(choices))]

enum { WIDEST = 8, CASES = 4000 };

/* Returns how many were taken in bulk. */
static size_t assert_bulk_is_alike(struct splitter *splitter, struct buffer *text, size_t room) {
    struct slice cells[GRID_LINES * WIDEST], records[GRID_LINES], alone[WIDEST];
    struct slice rest = buffer_slice(text), slow_rest = rest;
    size_t width = splitter->dialect->column_of_field.count;
    memset(text->data + text->size, "\n,\" "[room % 4], READ_PADDING);
    size_t rows =
        splitter_next_many(splitter, &rest, (struct row_block){cells, records, width, room});
    assert_in_range(rows, 0, room);
    for (size_t row = 0; row < rows; row++) {
        assert_ptr_equal(records[row].data, slow_rest.data);
        assert_int_equal(splitter_next(splitter, &slow_rest, alone), RECORD_ROW);
        for (size_t field = 0; field < width; field++) {
            assert_true(slice_equal(cells[row * width + field], alone[field]));
            assert_int_equal(!cells[row * width + field].data, !alone[field].data);
        }
        if (slice_starts_with(slow_rest, "\r\n") && records[row].data[0] == '{')
            slice_take(&slow_rest, "\r\n");
    }
    assert_ptr_equal(rest.data, slow_rest.data);
    return rows;
}

static void add_csv_line(struct random *random, size_t width, size_t style, struct buffer *text) {
    static const char *const usual[][3] = {
        {"12.5", "", "a cell of text that is longer than a whole block of the scan, and then some"},
        {"\"12.5\"", "\"\"", "\"a,b;c\""},
        {" 1", "x ", "\"y\""}};
    static const char *const odd[] = {"\"", "a\"b", "\"a\"\"b\"",  "\"a\nb\"", " \"a\" ",
                                      "\t", "a\r",  "#",           "# x",      ",",
                                      "\n", "c0",   "\xEF\xBB\xBF"};
    for (size_t field = 0; field < width; field++) {
        buffer_add_string(text, random_below(random, 300) ? ANY(random, usual[style % 3])
                                                          : ANY(random, odd));
        buffer_add_string(text, field + 1 < width ? "," : style % 2 ? "\r\n" : "\n");
    }
}

static void add_json_line(struct random *random, size_t width, size_t style, struct buffer *text) {
    static const char *const usual[] = {"1",    "-2.5e3", "true",       "false",
                                        "null", "\"\"",   "\"a, }: b\""};
    static const char *const odd[] = {"",        "1 ",       "1}",         "1\"",    "\"",
                                      "\"a\\\"", "\"a\\n\"", "\"a\"b\"",   "\"\t\"", "[1]",
                                      "{}",      "nul",      "1,\"c0\":2", "1\n",    "\"a\" \"b\""};
    bool is_nested = style % 3 == 0;
    buffer_add_string(text, is_nested ? "{\"a rather long name\":{" : "{");
    for (size_t field = 0; field < width; field++)
        buffer_printf(text, "%s\"c%zu\":%s%s", field ? "," : "",
                      random_below(random, 900) ? field : field ^ 1, style % 5 ? "" : " ",
                      random_below(random, 300) ? ANY(random, usual) : ANY(random, odd));
    buffer_printf(text, "%s}%s", is_nested ? "}" : "", style % 2 ? "\r\n" : "\n");
}

static void check_format(const struct format_kind *kind, __typeof__(add_csv_line) *add_line) {
    struct random random = {1};
    size_t taken = 0, offered = 0;
    for (size_t style = 0; style < CASES; style++) {
        struct arena arena = {0};
        struct schema schema = {0};
        struct dialect dialect = {.kind = kind, .delimiter = ','};
        struct splitter splitter = {&dialect, &schema, &arena, .is_last = true};
        struct buffer text = {0};
        size_t width = 1 + random_below(&random, WIDEST - 1), lines = 1 + random_below(&random, 40);
        for (size_t field = 0; field < width + (kind->is_open && style % 7 == 0); field++)
            dialect_add_field(
                &dialect, &schema,
                slice_of(arena_printf(&arena, "%sc%zu",
                                      kind->is_open && style % 3 == 0 ? "a rather long name." : "",
                                      field)),
                false);
        for (size_t line = 0; line < lines; line++)
            add_line(&random, width, style, &text);
        size_t room = 1 + random_below(&random, GRID_LINES);
        taken += assert_bulk_is_alike(&splitter, &text, room);
        offered += MIN(room, lines);
        splitter_free(&splitter);
        dialect_free(&dialect);
        schema_free(&schema);
        arena_free(&arena);
        buffer_free(&text);
    }
    assert_in_range(taken, offered / 3, offered * 19 / 20);
}

TEST(csv_is_split_alike) {
    check_format(&format_csv, add_csv_line);
}

TEST(json_is_split_alike) {
    check_format(&format_json, add_json_line);
}

RUN_TESTS(T(csv_is_split_alike), T(json_is_split_alike))
