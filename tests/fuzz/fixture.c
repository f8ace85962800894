#include "fixture.h"

#include "feedtop/base/random.h"
#include "feedtop/ui/ui.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

void require_same_lines(struct slice a, struct slice b) {
    while (a.size > 0 || b.size > 0) {
        struct slice one = slice_cut(&a, '\n'), other = slice_cut(&b, '\n');
        if (slice_equal(one, other))
            continue;
        fprintf(stderr, "these differ:\n%.*s\n%.*s\n", SLICE_ARGS(one), SLICE_ARGS(other));
        abort();
    }
}

void require_message(const struct error *error) {
    REQUIRE(error->status != EXIT_DONE && error->message[0] != '\0');
}

struct slice padded_copy(struct slice text, char padding) {
    char *copy =
        memset(NEW_ARRAY(char, text.size + READ_PADDING), padding, text.size + READ_PADDING);
    return (struct slice){text.size > 0 ? memcpy(copy, text.data, text.size) : copy, text.size};
}

void fixture_add_rows(struct buffer *csv, uint32_t count, timestamp gap) {
    static const char *const states[] = {"ok", "ok", "idle", "", "Hot #a #b", "é 12;3"};
    static const char *const flows[] = {"6", "5.5", "6.25", "0", "", "-1e308", "1e308", "1e-320"};
    struct random random = {1};
    buffer_add_string(csv, "time,device,temp,pressure,flow,status,lat,lon,on,empty\n");
    for (uint32_t row = 0; row < count; row++) {
        int64_t tick = row / 3 + (row > count / 2 ? 40 : 0) - (row == count - 5 ? 45 : 0);
        timestamp_print(csv, 1711846740 * SECOND + tick * gap); /* Europe's clocks soon change */
        buffer_printf(csv, ",pump-%02u,%.1f,%u,%s,%s,%.4f,%.4f,%s,\n", 7 + 5 * (row % 3),
                      70 + 12 * random_normal(&random), 100 + row,
                      flows[random_below(&random, COUNT_OF(flows))],
                      states[random_below(&random, COUNT_OF(states))], 53.4 + row * 1e-3,
                      -2.99 + row * 1e-3, row % 4 ? "true" : "false");
    }
}

void fixture_feed_read(struct fixture_feed *feed) {
    struct error error;
    struct specimen specimen = {.name = "fixture",
                                .head = {buffer_string(&feed->text), feed->text.size},
                                .is_whole = true,
                                .is_recorded = true};
    REQUIRE(reader_infer(&feed->reader, &feed->settings, &specimen, 1, false, &error) ==
            INFERENCE_DONE);
    struct parser *parser = parser_new();
    reader_parse(feed->reader, parser,
                 (struct passage){.text = specimen.head, .start.line = 1, .is_last = true},
                 &feed->parsed);
    REQUIRE(feed->parsed.stop == PARSE_DONE && feed->parsed.batch.rejects.count == 0);
    parser_free(parser);
}

static struct buffer folder;

static void remove_folder(void) {
    struct buffer pattern = {0};
    glob_t files = {0};
    buffer_printf(&pattern, "%s/*", folder.data);
    glob(buffer_string(&pattern), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    rmdir(folder.data);
    globfree(&files);
    buffer_free(&pattern);
}

const char *fixture_path(const char *name) {
    static struct arena paths;
    if (!folder.data) {
        buffer_printf(&folder, "%s/feedtop-fuzz-XXXXXX", scratch_folder());
        REQUIRE(mkdtemp((char *)buffer_string(&folder)));
        atexit(remove_folder);
    }
    return arena_printf(&paths, "%s/%s", folder.data, name);
}

const char *fixture_file(const char *name, struct slice text) {
    const char *path = fixture_path(name);
    REQUIRE(file_save(path, text, &(struct error){0}));
    return path;
}

struct output fixture_output(const struct output_style *style) {
    static int nowhere;
    nowhere = nowhere ? nowhere : open("/dev/null", O_WRONLY | O_CLOEXEC);
    return (struct output){style, EMIT_WINDOWS | EMIT_ALERTS | EMIT_ROWS | EMIT_SUMMARY, nowhere};
}

void fixture_press_keys(struct engine *engine, const char *keys) {
    struct ui *ui = NEW(struct ui);
    struct canvas canvas = {0};
    struct view *view = NULL;
    struct view_request requested = {0};
    do {
        canvas_reset(&canvas, 80, 24);
        if (ui_prepare_request(ui, &canvas, view, &requested)) {
            requested = ui->request;
            view_free(view);
            view = engine_view_now(engine, &requested);
        }
        ui_draw(ui, &canvas, view);
        if (*keys)
            ui_press(ui, &canvas, view, (struct keystroke){(uint8_t)*keys});
    } while (*keys++);
    view_free(view);
    canvas_free(&canvas);
    free(ui);
}
