#include "feedtop/base/utf8.h"
#include "feedtop/learn/learn.h"
#include "support.h"

#include <stdio.h>

static const char *const names[] = {"alerts",   "mean",      "windows",   "watermarks",
                                    "joins",    "reference", "sequences", "trends",
                                    "distinct", "dgim",      "moments",   "trending"};

static struct classroom *open_lesson(const char *name, uint64_t seed) {
    struct error error;
    struct classroom *classroom = classroom_new((struct classroom_plan){name, seed}, &error);
    assert_non_null(classroom);
    return classroom;
}

static void press(struct classroom *classroom, uint32_t key) {
    classroom_press(classroom, (struct keystroke){key});
}

static const char *page_of(const struct classroom *classroom, bool is_ascii, struct buffer *text) {
    struct canvas canvas = {.is_ascii = is_ascii};
    canvas_reset(&canvas, 80, 24);
    classroom_draw(classroom, &canvas);
    text->size = 0;
    canvas_print(&canvas, text);
    canvas_free(&canvas);
    return buffer_string(text);
}

/* A cut text ends in an ellipsis, and a character that ASCII lacks is a question mark. */
static void assert_whole(const struct classroom *classroom) {
    struct buffer unicode = {0}, ascii = {0};
    page_of(classroom, true, &ascii);
    if (strstr(page_of(classroom, false, &unicode), "…") ||
        slice_count(buffer_slice(&unicode), '?') != slice_count(buffer_slice(&ascii), '?')) {
        fputs(buffer_string(&unicode), stderr);
        fail();
    }
    buffer_free(&unicode);
    buffer_free(&ascii);
}

static void assert_whole_at_each_step(struct classroom *classroom) {
    for (size_t step = 0, length = classroom_length(classroom); step <= length;
         step += 1 + step / 120 * 300) {
        classroom_go_to(classroom, step);
        assert_whole(classroom);
    }
    classroom_go_to(classroom, SIZE_MAX);
    assert_whole(classroom);
}

TEST(every_page_fits_80_by_24_and_has_its_ascii_form) {
    TABLE_EACH (name, names) {
        for (uint64_t seed = 0; seed < 3; seed++) {
            struct classroom *classroom = open_lesson(*name, seed);
            for (int key = 0; seed > 0 && key < 4 * 6; key++)
                press(classroom, key % 6 == 5 ? INPUT_TAB : seed == 1 ? INPUT_UP : INPUT_DOWN);
            assert_whole_at_each_step(classroom);
            classroom_go_to(classroom, 12);
            for (const char *key = "slg?xe\x1b\x1b"; *key; key++) {
                press(classroom, (uint32_t)*key);
                assert_whole(classroom);
            }
            classroom_free(classroom);
        }
    }
}

TEST(a_step_back_and_a_reset_give_the_page_as_it_was) {
    struct buffer before = {0}, after = {0};
    TABLE_EACH (name, names) {
        struct classroom *classroom = open_lesson(*name, 1);
        classroom_go_to(classroom, 11);
        page_of(classroom, false, &before);
        press(classroom, INPUT_RIGHT);
        assert_string_not_equal(page_of(classroom, false, &after), buffer_string(&before));
        press(classroom, INPUT_LEFT);
        assert_string_equal(page_of(classroom, false, &after), buffer_string(&before));
        classroom_go_to(classroom, 3);
        for (const char *key = "sglr"; *key; key++)
            press(classroom, (uint32_t)*key);
        classroom_go_to(classroom, 11);
        assert_string_equal(page_of(classroom, false, &after), buffer_string(&before));
        classroom_free(classroom);
    }
    buffer_free(&before);
    buffer_free(&after);
}

TEST(it_plays_at_its_speed_and_stops_at_the_end) {
    struct classroom *classroom = open_lesson("mean", 0);
    struct buffer text = {0};
    timestamp now = HOUR;
    assert_true(classroom_play(classroom, now) == TIME_NEVER);
    press(classroom, ' ');
    while (now < HOUR + 2 * SECOND)
        now = classroom_play(classroom, now);
    assert_non_null(strstr(page_of(classroom, false, &text), "2/s  step 4 of 30"));
    press(classroom, '+');
    while (now != TIME_NEVER)
        now = classroom_play(classroom, now);
    assert_non_null(strstr(page_of(classroom, false, &text), "5/s  step 30 of 30"));
    buffer_free(&text);
    classroom_free(classroom);
}

/* The sanitizers judge most of this. */
TEST(any_keys_on_any_size_leave_a_page) {
    static const uint32_t keys[] = {INPUT_RIGHT, INPUT_RIGHT, INPUT_RIGHT, INPUT_RIGHT, INPUT_LEFT,
                                    INPUT_UP,    INPUT_DOWN,  INPUT_TAB,   's',         'l',
                                    'g',         'c',         'e',         'e'};
    static const char *const typed[] = {"1e300",
                                        "-1e300",
                                        "0",
                                        "missing",
                                        "-200",
                                        "x 5 -3h",
                                        "limit 日本語のなまえ 1e-300 +300d",
                                        "click x",
                                        "\x1b",
                                        "7 -360d",
                                        "x"};
    struct random random = {1};
    struct canvas canvas = {0};
    struct buffer text = {0};
    for (size_t round = 0; round < 3 * COUNT_OF(names); round++) {
        struct classroom *classroom = open_lesson(names[round % COUNT_OF(names)], round);
        for (int turn = 0; turn < 120; turn++) {
            uint32_t key = keys[random_below(&random, COUNT_OF(keys))];
            press(classroom, key);
            for (struct slice rest =
                     slice_of(key == 'e' ? typed[random_below(&random, COUNT_OF(typed))] : "");
                 rest.size > 0;)
                press(classroom, utf8_take(&rest));
            press(classroom, INPUT_ENTER);
            canvas_reset(&canvas, 1 + (int)random_below(&random, 130),
                         1 + (int)random_below(&random, 40));
            classroom_draw(classroom, &canvas);
        }
        assert_non_null(strstr(page_of(classroom, false, &text), names[round % COUNT_OF(names)]));
        classroom_free(classroom);
    }
    buffer_free(&text);
    canvas_free(&canvas);
}

RUN_TESTS(T(every_page_fits_80_by_24_and_has_its_ascii_form),
          T(a_step_back_and_a_reset_give_the_page_as_it_was),
          T(it_plays_at_its_speed_and_stops_at_the_end), T(any_keys_on_any_size_leave_a_page))
