#include "lanes.h"

#include "../../src/format/csv_record.h"
#include "../../src/format/json_record.h"
#include "feedtop/base/time_stencil.h"
#include "fixture.h"

enum { LINES_TRIED = 4, CELLS_TRIED = 64 };

static struct slice by_lane[COLUMN_LIMIT], by_library[COLUMN_LIMIT];

static void require_same_cells(size_t count) {
    for (size_t i = 0; i < count; i++)
        REQUIRE(slice_equal(by_lane[i], by_library[i]));
}

static void compare_csv(struct splitter *splitter, struct slice text, char delimiter) {
    struct slice lane_rest = text;
    struct cell_list lane = {by_lane, COLUMN_LIMIT}, library = {by_library, COLUMN_LIMIT};
    if (!csv_lane_split(&lane_rest, delimiter, &lane))
        return;
    REQUIRE(csv_library_split(splitter, &text, delimiter, &library) == RECORD_ROW);
    /* libcsv gives a blank line no cell. */
    REQUIRE(lane_rest.size == text.size && lane.count == MAX(library.count, 1));
    require_same_cells(MIN(library.count, COLUMN_LIMIT));
}

/*
 * The two differ on purpose over these. The lane passes on whatever starts like a number as it is
 * written, where json-c refuses the object or rewrites the number. And of a name that comes twice,
 * json-c forgets the first one's nested fields.
 */
#define PLAIN_NUMBER "(?:0|-?[1-9]\\d{0,17}|-?(?:0|[1-9]\\d*)(?:\\.\\d+|(?:\\.\\d+)?[eE][-+]?\\d+))"
#define ODD_NUMBER "\"\\s*:\\s*+(?=[-\\d])(?!" PLAIN_NUMBER "[,} \\t\\r\\n])"
#define REPEATED_NAME "(\"[^\"]*\")\\s*:(?s).*\\1\\s*:"

/* The regex is over UTF-8, so it is given a copy in ASCII. */
static bool is_odd(struct slice object, struct arena *arena) {
    static struct regex *odd;
    struct regex_match match = {0};
    char *ascii = (char *)slice_copy(arena, object).data;
    for (size_t i = 0; i < object.size; i++)
        ascii[i] = (char)(ascii[i] & 0x80 ? '?' : ascii[i]);
    odd = odd ? odd
              : regex_new(slice_of(ODD_NUMBER "|" REPEATED_NAME), (struct place){0},
                          &(struct error){0});
    bool is_found = regex_find(odd, slice_of(ascii), 0, &match);
    regex_match_free(&match);
    return is_found;
}

static void compare_json(struct arena *arena, struct slice text) {
    struct schema schema = {0};
    struct dialect dialect = {.kind = &format_json};
    struct splitter splitter = {&dialect, &schema, arena, .is_last = true};
    struct slice lane_rest = text;
    named_learn(&splitter, &dialect, &schema, &lane_rest);
    struct named_record lane = named_begin(&splitter, by_lane),
                        library = named_begin(&splitter, by_library);
    if (json_lane_split(&lane, &lane_rest) &&
        !is_odd(slice_between(text.data, lane_rest.data), arena)) {
        REQUIRE(json_library_split(&library, &text) == RECORD_ROW);
        REQUIRE(text.size == lane_rest.size && !library.has_new_names);
        require_same_cells(lane.width);
    }
    splitter_free(&splitter);
    dialect_free(&dialect);
    schema_free(&schema);
}

static void compare_numbers(const struct slice *cells, size_t count) {
    double many[CELLS_TRIED];
    number_parse_many(cells, 1, count, '.', many);
    for (size_t i = 0; i < count; i++) {
        char *string = slice_duplicate(cells[i]), *end;
        double expected = strtod(string, &end), one;
        /* strtod also takes words, hexadecimal and leading space. */
        bool is_number = cells[i].size > 0 && *end == '\0' && isfinite(expected) &&
                         strspn(string, "0123456789+-.eE") == cells[i].size;
        REQUIRE(number_parse_padded(cells[i], '.', &one) == is_number);
        REQUIRE(is_number ? bits_of_double(one) == bits_of_double(expected) &&
                                bits_of_double(many[i]) == bits_of_double(expected)
                          : isnan(many[i]));
        free(string);
    }
}

/* Each time that is read gives the stencil for the cells after it. */
static void compare_times(const struct slice *cells, size_t count, const char *format) {
    struct time_stencil stencil = {0};
    for (size_t i = 0; i < count; i++) {
        struct written_time expected;
        timestamp time;
        bool is_time = time_parse(cells[i], format, wall_clock(), &expected);
        if (time_stencil_read(&stencil, &cells[i], 1, 1, &time) > 0)
            REQUIRE(is_time && time == expected.time &&
                    stencil.midnight.has_offset == expected.has_offset);
        if (is_time)
            time_stencil_cut(&stencil, cells[i], format);
    }
}

void require_lanes_to_agree(struct slice text, const char *time_format) {
    struct arena arena = {0};
    struct splitter splitter = {.arena = &arena, .is_last = true};
    struct slice cells[CELLS_TRIED] = {0};
    size_t count = 0;
    for (int tried = 0; text.size > 0 && tried < LINES_TRIED; tried++) {
        for (const char *delimiter = ",;\t"; *delimiter; delimiter++)
            compare_csv(&splitter, text, *delimiter);
        if (text.data[0] == '{')
            compare_json(&arena, text);
        for (struct slice line = slice_cut(&text, '\n'); line.size > 0 && count < CELLS_TRIED;)
            cells[count++] = slice_trim(slice_cut(&line, ','));
    }
    compare_numbers(cells, count);
    compare_times(cells, count, time_format ? time_format : "iso");
    splitter_free(&splitter);
    arena_free(&arena);
}
