/*
 * A config is loaded and checked, and then run on the fixture's rows. Every address and path in it
 * is replaced first and its sinks are dropped, so nothing that it names is ever opened or started.
 */
#include "feedtop/config/config.h"
#include "feedtop/data/lineage.h"
#include "feedtop/sink/post.h"
#include "fixture.h"

enum { ROWS = 24 };

extern char **environ; // NOLINT(readability-redundant-declaration): not every libc declares it

static struct word rows_file;

/* Real variables stay out of the findings. */
static bool load(struct settings *settings, struct slice yaml, struct error *error) {
    static char variable[] = "VAR=pump-07";
    char **real = environ;
    environ = (char *[]){variable, NULL};
    bool is_loaded = config_load_as_file(settings, yaml, "folder/config.yaml", error);
    environ = real;
    return is_loaded;
}

/* A sink connects only once it has a message. */
static bool check_sinks(const struct settings *settings, struct error *error) {
    struct post *post = post_new(settings, NULL, error);
    if (post)
        post_free(post);
    return post;
}

static void confine_feed(struct feed_settings *feed) {
    if (feed_has_source(feed))
        feed->sources = (struct words){&rows_file, 1, true};
    feed->has_replaced_source = true;
    feed->connection = (struct connection_settings){0};
    feed->sinks = (struct words){0};
}

static void confine_paths(struct words *map, const char *built_in) {
    ARRAY_EACH (entry, map)
        ((struct word *)entry)->value = built_in;
}

static void confine(struct settings *settings) {
    ARRAY_EACH (feed, &settings->feeds)
        confine_feed(feed);
    ARRAY_EACH (table, &settings->tables) {
        confine_feed(&table->feed);
        table->query = (struct word){0};
    }
    ARRAY_EACH (alert, &settings->alerts) {
        alert->notify = (struct words){0};
        alert->inspect.report = alert->inspect.source = alert->inspect.query = (struct word){0};
    }
    confine_paths(&settings->shapes, "demo:depot.geojson");
    confine_paths(&settings->models, "demo:failure.pmml");
    settings->sinks.count = 0;
}

static bool run(struct settings *settings, bool is_shown, struct error *error) {
    struct output output = fixture_output(&output_json);
    confine(settings);
    struct engine *engine =
        engine_new((struct engine_plan){settings, is_shown ? NULL : &output, .is_shown = is_shown,
                                        .checks_alerts = true, .memory = 1U << 28},
                   error);
    bool has_run = engine && engine_run(engine, error);
    if (has_run && is_shown)
        fixture_press_keys(engine, "f");
    if (engine)
        engine_free(engine);
    return has_run;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct settings settings = {0};
    struct error error = {0};
    if (!rows_file.text) {
        struct buffer csv = {0};
        fixture_add_rows(&csv, ROWS, 2 * SECOND);
        rows_file.text = fixture_file("pumps.csv", buffer_slice(&csv));
        buffer_free(&csv);
    }
    if (!load(&settings, (struct slice){(const char *)data, size}, &error) ||
        !lineage_check(&settings, &error) || !check_sinks(&settings, &error) ||
        (settings.feeds.count > 0 && !run(&settings, size % 4 == 0, &error)))
        require_message(&error);
    settings_free(&settings);
    return 0;
}
