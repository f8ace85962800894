/*
 * Each line is "ROLE: TEXT": an expression, a template, a sequence, or a step under its own name.
 * Whatever passes the checks is run on the fixture's rows, once as one batch and once in pieces
 * with a save and a load between them. Both must print the same.
 */
#include "feedtop/base/random.h"
#include "feedtop/data/lineage.h"
#include "feedtop/pattern/steps.h"
#include "feedtop/pipeline/pipeline.h"
#include "feedtop/reference/references.h"
#include "feedtop/sim/sim.h"
#include "fixture.h"

enum { ROWS = 36, MOST_LINES = 16, LARGEST_PIECE = 20 };

static struct fixture_feed pumps, limits;
static struct references references;

static void add_reference(enum reference_kind kind, const char *name, const char *file) {
    struct reference *reference = ARRAY_PUSH(&references.all);
    struct error error;
    *reference = (struct reference){kind, name};
    REQUIRE(kind == REFERENCE_MODEL
                ? (reference->model = model_load(simulation_file(file), name, &error)) != NULL
                : fence_read_geojson(&reference->fence, simulation_file(file), name, &error));
}

static void prepare(void) {
    static const struct word key = {"device"};
    static struct table_settings table;
    pumps.settings = (struct feed_settings){"pumps", .key = {&key, 1, true}};
    fixture_add_rows(&pumps.text, ROWS, 2 * SECOND);
    fixture_feed_read(&pumps);
    /* The fuzzed feed is made from this one, which gives the rows their devices and clocks. */
    struct settings none = {0};
    struct pipeline *parent = pipeline_new(
        (struct pipeline_plan){&none, &pumps.settings, &pumps.reader->schema, .memory = 1U << 30});
    pipeline_apply(parent, &pumps.parsed.batch, true);
    pipeline_free(parent);

    table.feed = limits.settings = (struct feed_settings){
        "limits", .is_table = true, .key = {&key, 1, true}, .time.given = true};
    buffer_add(&limits.text, simulation_file("demo:limits.csv"));
    fixture_feed_read(&limits);
    *ARRAY_PUSH(&references.all) = (struct reference){REFERENCE_TABLE, "limits", {&table}};
    table_add(&references.all.items[0].table, &limits.parsed.batch, &limits.reader->schema);
    table_settle(&references.all.items[0].table);
    add_reference(REFERENCE_SHAPE, "depot", "demo:depot.geojson");
    add_reference(REFERENCE_SHAPE, "route", "demo:route.geojson");
    add_reference(REFERENCE_MODEL, "failure", "demo:failure.pmml");
}

static void add_entry(struct words *map, const char *name, struct word value, struct arena *arena) {
    struct word *entries =
        map->items ? (struct word *)map->items : ARENA_NEW(arena, struct word, MOST_LINES);
    if (!words_find(*map, name))
        entries[map->count++] = (struct word){name, value.text, value.place, value.place};
    *map = (struct words){entries, map->count, true};
}

static void read_lines(struct slice text, struct feed_settings *feed, struct alert_settings *rule,
                       struct arena *arena) {
    const struct {
        const char *name;
        struct word *word;
    } roles[] = {{"where", &feed->where},
                 {"sequence", &feed->sequence},
                 {"when", &rule->when},
                 {"clear", &rule->clear},
                 {"message", &rule->message}};
    for (int number = 1; number <= MOST_LINES && text.size > 0; number++) {
        struct slice line = slice_cut(&text, '\n');
        const char *role = slice_copy(arena, slice_cut(&line, ':')).data;
        struct word word = {slice_copy(arena, slice_trim(line)).data,
                            .place = {"input", number, 1}};
        bool is_taken = false;
        TABLE_EACH (known, roles) {
            *known->word = strcmp(role, known->name) == 0 ? word : *known->word;
            is_taken |= strcmp(role, known->name) == 0;
        }
        if (strcmp(role, "derive") == 0)
            add_entry(&feed->derive, arena_printf(arena, "d%zu", feed->derive.count + 1), word,
                      arena);
        else if (strcmp(role, "explode") == 0)
            add_entry(&feed->explode, "item", word, arena);
        else if (!is_taken && feed->sequence.text)
            add_entry(&feed->steps, role, word, arena);
    }
}

static bool check(struct pipeline *pipeline, const struct settings *settings, struct error *error) {
    if (!pipeline_check(pipeline, false, error))
        return false;
    struct scope scope = pipeline_scope(pipeline);
    scope.is_lenient = false;
    ARRAY_EACH (rule, &settings->alerts)
        if (!alerts_check_rule(rule, scope, error))
            return false;
    return true;
}

static struct pipeline *apply_in_pieces(struct pipeline *pipeline, struct printer *printer,
                                        struct random *cuts) {
    struct batch piece = {0};
    for (struct rows rows = {&pumps.parsed.batch, 0, 0}; rows.end < ROWS; rows.first = rows.end) {
        rows.end = cuts ? MIN(rows.end + 1 + random_below(cuts, LARGEST_PIECE), ROWS) : ROWS;
        batch_borrow(&piece, rows);
        printer->schema = pipeline_scope(pipeline).schema;
        pipeline_apply(pipeline, &piece, true);
        if (cuts) {
            struct pipeline *reloaded = pipeline_freeze(pipeline);
            pipeline_free(pipeline);
            pipeline = reloaded;
        }
    }
    printer->schema = pipeline_scope(pipeline).schema;
    pipeline_finish(pipeline);
    ARRAY_FREE(&piece.columns);
    return pipeline;
}

/* With no `cuts`, as one batch. */
static bool run(const struct settings *settings, struct random *cuts, struct buffer *printed,
                struct error *error) {
    struct output output = {.style = &output_json, .emitted = EMIT_ROWS | EMIT_ALERTS};
    struct printer printer = {.output = &output, .feed = "fuzzed", .spool.is_held = true};
    struct window_spec minute = {WINDOW_TIME, MINUTE};
    struct pipeline *pipeline = pipeline_new((struct pipeline_plan){
        settings, &ARRAY_LAST(&settings->feeds), &pumps.reader->schema, NULL, minute, minute,
        &printer, .checks_alerts = true, .memory = 1U << 30, .references = &references});
    bool is_fit = check(pipeline, settings, error);
    if (is_fit)
        pipeline = apply_in_pieces(pipeline, &printer, cuts);
    buffer_add(printed, buffer_slice(&printer.spool.pending));
    pipeline_free(pipeline);
    printer_free(&printer);
    return is_fit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct settings settings = {0};
    struct feed_settings feed = {"fuzzed", .from = {"pumps"}, .watches.given = true};
    struct alert_settings rule = {"rule", .feed = {"fuzzed"}};
    struct buffer whole = {0}, in_pieces = {0};
    struct error error = {0};
    if (!pumps.reader)
        prepare();
    read_lines((struct slice){(const char *)data, size}, &feed, &rule, &settings.arena);
    if (feed.sequence.text && size % 4 > 0)
        feed.within = (struct tolerance){true, 10 * SECOND};
    *ARRAY_PUSH(&settings.feeds) = pumps.settings;
    *ARRAY_PUSH(&settings.feeds) = feed;
    if (rule.when.text)
        *ARRAY_PUSH(&settings.alerts) = rule;
    if (lineage_check(&settings, &error) && steps_check_settings(&settings, &feed, &error) &&
        alerts_check_settings(&settings, &error) && run(&settings, NULL, &whole, &error))
        REQUIRE(run(&settings, &(struct random){size}, &in_pieces, &error));
    else
        require_message(&error);
    require_same_lines(buffer_slice(&whole), buffer_slice(&in_pieces));
    buffer_free(&whole);
    buffer_free(&in_pieces);
    settings_free(&settings);
    return 0;
}
