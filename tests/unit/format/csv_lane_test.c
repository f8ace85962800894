/* The lane against libcsv: whatever line it takes, it must cut the same way. */
#include "../../../src/format/csv_record.h"
#include "support.h"

enum { ROOM = 256 };

static void add_random_line(struct random *random, char delimiter, struct buffer *line) {
    static const char *const pieces[] = {
        "a",     "12.5",         "",   " ",
        "\t",    "\r",           "\"", "\"\"",
        "\"x\"", "\"1,5;2\t|\"", "é",  "a long run of text that crosses the end of a block"};
    for (uint32_t cells = 1 + random_below(random, 12); cells > 0; cells--) {
        for (uint32_t count = 1 + (random_below(random, 5) == 0 ? random_below(random, 3) : 0);
             count > 0; count--)
            buffer_add_string(line, pieces[random_below(random, COUNT_OF(pieces))]);
        buffer_add_char(line, (char)(cells > 1 ? delimiter : '\n'));
    }
    buffer_add_string(line, "next,\"line\n");
    memset(line->data + line->size, '"', READ_PADDING);
}

TEST(the_lane_equals_libcsv) {
    struct random random = {1};
    struct arena arena = {0};
    struct splitter splitter = {.arena = &arena, .is_last = true};
    struct buffer line = {0};
    size_t taken = 0, cases = 100000;
    for (size_t i = 0; i < cases; i++) {
        char delimiter = ",;\t|"[i % 4];
        struct slice by_lane[ROOM], by_library[ROOM];
        line.size = 0;
        add_random_line(&random, delimiter, &line);
        struct slice lane_rest = buffer_slice(&line), library_rest = lane_rest;
        struct cell_list lane = {by_lane, ROOM}, library = {by_library, ROOM};
        if (!csv_lane_split(&lane_rest, delimiter, &lane))
            continue;
        taken++;
        assert_int_equal(csv_library_split(&splitter, &library_rest, delimiter, &library),
                         RECORD_ROW);
        assert_int_equal(lane_rest.size, library_rest.size);
        assert_int_equal(lane.count, MAX(library.count, 1)); /* libcsv gives a blank line no cell */
        for (size_t cell = 0; cell < library.count; cell++)
            assert_true(slice_equal(by_lane[cell], by_library[cell]));
        arena_reset(&arena);
    }
    assert_in_range(taken, cases / 5, cases * 4 / 5);
    splitter_free(&splitter);
    arena_free(&arena);
    buffer_free(&line);
}

RUN_TESTS(T(the_lane_equals_libcsv))
