/* Widgets and whole screens, compared as text. */
#include "feedtop/base/file.h"
#include "feedtop/config/config.h"
#include "feedtop/engine/engine.h"
#include "feedtop/sim/sim.h"
#include "feedtop/ui/ui.h"
#include "feedtop/ui/widgets.h"
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void assert_canvas(struct canvas *canvas, const char *expected) {
    struct buffer text = {0};
    canvas_print(canvas, &text);
    assert_string_equal(buffer_string(&text), expected);
    buffer_free(&text);
    canvas_free(canvas);
}

TEST(a_sparkline_tells_a_gap_from_a_missing_value) {
    struct canvas canvas = {0};
    struct point points[] = {{0, 0, 0, 0}, {NAN, NAN, NAN, 0}, {NAN, NAN, NAN, 1}, {7, 7, 7, 0}};
    canvas_reset(&canvas, 5, 1);
    sparkline_draw(&(struct pen){&canvas, 0, 0, 5}, 5, (struct series){points, 4}, STYLE_PLAIN);
    assert_canvas(&canvas, " ▁ ·▇\n");
}

TEST(text_stays_text_and_columns_stay_aligned) {
    const char *const names[] = {"a\x1b[2J\r", "日本語のなまえ",
                                 (const char[]){'x', '\xE2', '\x80', '\xAE', 'y', 0},
                                 "e\xCC\x81\xFF"};
    struct canvas canvas = {0};
    canvas_reset(&canvas, 12, 4);
    for (int y = 0; y < 4; y++) {
        struct pen pen = {&canvas, 0, y, 12};
        pen_left(&pen, 10, 0, STYLE_PLAIN, names[y]);
        pen_text(&pen, STYLE_PLAIN, "|");
    }
    assert_canvas(&canvas, "a\\x1b[2J\\r|\n日本語の… |\nx\\u202ey  |\ne\xCC\x81\uFFFD        |\n");
}

TEST(a_chart_has_a_scale_a_line_and_a_band) {
    struct canvas canvas = {.is_ascii = true};
    struct point points[] = {{0, 0, 0, 0}, {0, 1, 8, 0}, {NAN, NAN, NAN, 1}, {8, 8, 8, 0}};
    canvas_reset(&canvas, 12, 3);
    chart_draw(&canvas, (struct area){0, 0, 12, 3}, &(struct chart){{points, 4}});
    assert_canvas(&canvas, "      8+ : '\n       | :\n      0+_-x\n");
}

TEST(a_limit_does_not_hide_the_end_of_the_scale) {
    struct canvas canvas = {.is_ascii = true};
    struct point points[] = {{60, 60, 60, 0}, {900, 900, 900, 0}};
    struct chart chart = {{points, 2}, .limits = {&(struct limit){.value = 80}, 1}};
    canvas_reset(&canvas, 12, 3);
    chart_draw(&canvas, (struct area){0, 0, 12, 3}, &chart);
    assert_canvas(&canvas, "    900+ *\n     80\\ *\n     60+_*..\n");
}

TEST(a_paragraph_breaks_between_words_by_their_width) {
    struct canvas canvas = {0};
    const char *text = "one two 日本語の abcdefghijk";
    canvas_reset(&canvas, 8, paragraph_height(text, 8));
    paragraph_draw(&canvas, (struct area){0, 0, 8, canvas.height}, STYLE_PLAIN, text);
    assert_canvas(&canvas, "one two\n日本語の\nabcdefgh\nijk\n");
}

struct session {
    struct settings settings;
    struct engine *engine;
    struct ui ui;
    struct canvas canvas;
    struct view *view;
    struct view_request requested;
};

static void settle(struct session *session) {
    for (int round = 0;
         ui_prepare_request(&session->ui, &session->canvas, session->view, &session->requested);
         round++) {
        assert_in_range(round, 0, 4);
        session->requested = session->ui.request;
        view_free(session->view);
        session->view = engine_view_now(session->engine, &session->requested);
    }
    ui_draw(&session->ui, &session->canvas, session->view);
}

/* The boats are made up, and cross the date line. */
static const char boats_config[] = "feeds:\n  boats: {source: 'exec:cat tests/screen/boats.csv'}\n"
                                   "  slow: {from: boats, where: knots < 9}\n"
                                   "alerts:\n  speeding: {feed: boats, when: knots > 10}\n";

static void begin(struct session *session, const char *config, int width, int height,
                  bool is_ascii) {
    struct error error;
    *session = (struct session){.canvas.is_ascii = is_ascii};
    assert_true(config_load_text(&session->settings,
                                 config ? slice_of(config) : simulation_file("demo:fleet.yaml"),
                                 "config", &error));
    session->engine = engine_new((struct engine_plan){&session->settings, .is_shown = true,
                                                      .checks_alerts = true, .memory = 1U << 30},
                                 &error);
    assert_true(engine_run(session->engine, &error));
    canvas_reset(&session->canvas, width, height);
    settle(session);
}

static void press(struct session *session, struct keystroke keystroke) {
    ui_press(&session->ui, &session->canvas, session->view, keystroke);
    settle(session);
}

static void end(struct session *session) {
    view_free(session->view);
    canvas_free(&session->canvas);
    engine_free(session->engine);
    settings_free(&session->settings);
}

/* These pin the layout. Their figures are checked against Python in tests/e2e. */
static void compare_with_file(const struct canvas *canvas, const char *name) {
    char path[200];
    struct buffer actual = {0}, expected = {0};
    snprintf(path, sizeof path, "tests/screen/expected/%s-%dx%d.txt", name, canvas->width,
             canvas->height);
    canvas_print(canvas, &actual);
    bool updates = getenv("UPDATE_SCREENS");
    int file = open(path, updates ? O_RDWR | O_CREAT | O_TRUNC : O_RDONLY, 0666);
    assert_true((!updates || file_write_all(file, buffer_slice(&actual))) &&
                file_read_at(file, 0, 1 << 16, &expected));
    close(file);
    assert_string_equal(buffer_string(&actual), buffer_string(&expected));
    buffer_free(&actual);
    buffer_free(&expected);
}

TEST(every_screen_is_as_it_was_reviewed) {
    static const struct {
        const char *name, *keys, *config;
    } stops[] = {
        {"overview", ""},
        {"sorted", ">>>>l/p-1\nj"},
        {"past", "[[/temp.max > 66\n"},
        {"wide", "w"},
        {"device", "\n"},
        {"cursor", "j\n++hhhj"},
        {"alerts", "3ajm"},
        {"incident", "3\n"},
        {"heatmap", "4"},
        {"bands", "4wvv\t\t"},
        {"trending", "5"},
        {"rows", "6/fault\nkk"},
        {"feeds", "8"},
        {"compare", "cGc"},
        {"help", "?"},
        {"command", ":alert me"},
        {"map", "7", boats_config},
        {"all-feeds", "ww", boats_config},
    };
    for (int is_small = 0; is_small <= 1; is_small++) {
        TABLE_EACH (stop, stops) {
            struct session session;
            begin(&session, stop->config, is_small ? 80 : 120, is_small ? 24 : 40, is_small);
            for (const char *key = stop->keys; *key; key++)
                press(&session, (struct keystroke){(uint32_t)*key});
            compare_with_file(&session.canvas, stop->name);
            end(&session);
        }
    }
}

static uint32_t random_key(struct random *random) {
    static const char characters[] =
        "12345678jkhlGgJK/:\n\n\n\t\x1b\x1b\x1b<>rtTamcwvnf .+-[]{}?\x7f";
    uint32_t special = INPUT_UP + (uint32_t)random_below(random, INPUT_CLICK - INPUT_UP + 8);
    return random_below(random, 5)
               ? (uint32_t)characters[random_below(random, sizeof characters - 1)]
               : MIN(special, (uint32_t)INPUT_CLICK);
}

TEST(any_keys_at_any_size_keep_the_cursor_in_view) {
    struct random random = {1};
    for (int round = 0; round < 2; round++) {
        struct session session;
        begin(&session, round ? boats_config : NULL, 80, 24, false);
        for (int i = 0; i < 3000; i++) {
            if (i % 20 == 0)
                canvas_reset(&session.canvas, 1 + (int)random_below(&random, 150),
                             1 + (int)random_below(&random, 70));
            press(&session, (struct keystroke){random_key(&random), (int)random_below(&random, 80),
                                               (int)random_below(&random, 24)});
            if (session.view->devices.count > 0)
                assert_in_range(session.view->cursor, session.view->first_device,
                                session.view->first_device + session.view->devices.count - 1);
        }
        end(&session);
    }
}

RUN_TESTS(T(a_sparkline_tells_a_gap_from_a_missing_value),
          T(text_stays_text_and_columns_stay_aligned), T(a_chart_has_a_scale_a_line_and_a_band),
          T(a_limit_does_not_hide_the_end_of_the_scale),
          T(a_paragraph_breaks_between_words_by_their_width), T(every_screen_is_as_it_was_reviewed),
          T(any_keys_at_any_size_keep_the_cursor_in_view))
