/* feedtop check: all that was given or inferred, as a config that gives the same results. */
#include "check.h"

#include "feedtop/alert/alerts.h"
#include "feedtop/data/lineage.h"

#include <unistd.h>

void check_add_scalar(struct buffer *out, const char *text) {
    struct slice slice = slice_of(text);
    bool is_plain = (is_letter(text[0]) || is_one_of(text[0], "_/")) &&
                    !slice_among(slice, "true false yes no on off null y n");
    for (size_t i = 0; i < slice.size; i++)
        is_plain &= is_letter(text[i]) || is_digit(text[i]) || is_one_of(text[i], "_-./");
    double number;
    if (is_plain || number_parse(slice, &number))
        buffer_add_string(out, text);
    else
        print_quoted(out, slice);
}

void check_add_entry(struct buffer *out, const char *key, const char *value) {
    if (!value)
        return;
    buffer_printf(out, "    %s: ", key);
    check_add_scalar(out, value);
    buffer_add_char(out, '\n');
}

void check_add_list(struct buffer *out, const char *key, struct words list) {
    if (!list.given || list.count <= 1) {
        check_add_entry(out, key,
                        !list.given  ? NULL
                        : list.count ? word_shown(list.items[0])
                                     : "none");
        return;
    }
    buffer_printf(out, "    %s: ", key);
    ARRAY_EACH (word, &list) {
        buffer_add_string(out, word == list.items ? "[" : ", ");
        check_add_scalar(out, word_shown(*word));
    }
    buffer_add_string(out, "]\n");
}

void check_add_pairs(struct buffer *out, const char *key, struct words pairs) {
    if (pairs.count > 0)
        buffer_printf(out, "    %s:\n", key);
    ARRAY_EACH (pair, &pairs) {
        buffer_add_string(out, "      ");
        check_add_scalar(out, pair->text);
        buffer_add_string(out, ": ");
        check_add_scalar(out, word_shown(word_value(*pair)));
        buffer_add_char(out, '\n');
    }
}

/* A name from the feed must not read the environment when the config is loaded. */
static const char *as_literal(const char *name, struct arena *arena) {
    struct buffer literal = {0};
    for (; *name; name++)
        buffer_printf(&literal, "%s%c",
                      name[0] == '$' && name[1] == '{' && strchr(name, '}') ? "$" : "", *name);
    return buffer_finish(&literal, arena);
}

static struct words names_of(const struct schema *schema, const struct column_list *columns,
                             struct arena *arena) {
    struct word *names = ARENA_NEW(arena, struct word, columns->count);
    for (size_t i = 0; i < columns->count; i++)
        names[i].text = as_literal(schema->columns.items[columns->items[i]].name, arena);
    return (struct words){names, columns->count, true};
}

const char *check_absolute_path(const char *path, struct arena *arena) {
    char *folder = getcwd(NULL, 0);
    path = folder && path[0] != '/' ? arena_printf(arena, "%s/%s", folder, path) : path;
    free(folder);
    return path;
}

static void add_layout(struct buffer *out, const struct reader *reader, struct arena *arena) {
    const struct dialect *first = reader->dialects.items;
    ARRAY_EACH (dialect, &reader->dialects)
        if (!dialect->kind || dialect->kind != first->kind ||
            dialect->delimiter != first->delimiter || dialect->decimal != first->decimal ||
            dialect->header_line != first->header_line)
            return; /* each source is then left to inference */
    check_add_entry(out, "format", dialect_format_name(first));
    check_add_entry(out, "delimiter",
                    first->delimiter ? arena_printf(arena, "%c", first->delimiter) : NULL);
    check_add_entry(out, "decimal",
                    !reader_mixes_decimals(reader) ? arena_printf(arena, "%c", first->decimal)
                                                   : NULL);
    check_add_entry(out, "pattern", reader->settings->pattern.text);
    if (first->delimiter || first->header_line != HEADER_NONE)
        check_add_entry(out, "header",
                        first->header_line == HEADER_NONE
                            ? "none"
                            : arena_printf(arena, "%d", first->header_line));
}

static void add_types(struct buffer *out, const struct schema *schema, struct words given) {
    const char *heading = "    types:\n";
    struct arena arena = {0};
    ARRAY_EACH (column, &schema->columns) {
        if (column->role != ROLE_VALUE || column->type == COLUMN_UNTYPED ||
            (column->is_typed_by_format && !words_find(given, column->name)))
            continue;
        /* Declaring it would change what `rate` makes of a drop, or make an id a measurement. */
        bool only_looks_it = (column->look == LOOK_COUNTER && !column->is_counter) ||
                             (column->look == LOOK_ID && column->type == COLUMN_NUMBER);
        buffer_printf(out, "%s      %s", only_looks_it ? "" : heading, only_looks_it ? "# " : "");
        check_add_scalar(out, as_literal(column->name, &arena));
        buffer_printf(out, ": %s\n", column_type_name(column));
        heading = only_looks_it ? heading : "";
    }
    arena_free(&arena);
}

/* With no rows, only what was given is known. */
static void add_reading(struct buffer *out, const struct feed_settings *feed,
                        const struct reader *reader, struct arena *arena) {
    bool has_rows = reader && reader->sampled_rows > 0;
    check_add_entry(out, "encoding", feed->encoding.text);
    if (reader)
        add_layout(out, reader, arena);
    check_add_list(out, "columns", feed->columns);
    check_add_list(out, "missing", feed->missing);
    check_add_list(out, "time",
                   has_rows ? names_of(&reader->schema, &reader->schema.time, arena) : feed->time);
    check_add_entry(out, "time_format", has_rows ? reader->time_format : feed->time_format.text);
}

static void add_steps(struct buffer *out, const struct feed_settings *feed,
                      const struct reader *reader, const struct schema *schema,
                      struct arena *arena) {
    check_add_pairs(out, "rename", feed->rename);
    check_add_pairs(out, "explode", feed->explode);
    check_add_list(out, "enrich", feed->enrich);
    check_add_list(out, "key",
                   reader && reader->sampled_rows > 0 ? names_of(schema, &schema->key, arena)
                                                      : feed->key);
    if (reader && reader->key_candidates.count > 0 && schema->key.count == 0) {
        buffer_add_string(out, "    # The key could be one of these:\n#");
        check_add_list(out, "key", names_of(&reader->schema, &reader->key_candidates, arena));
    }
    check_add_pairs(out, "pivot", feed->pivot);
    check_add_entry(out, "dedupe", feed->dedupe ? duration_exact_label(feed->dedupe).text : NULL);
    check_add_entry(out, "where", word_shown(feed->where));
    check_add_pairs(out, "derive", feed->derive);
    check_add_list(out, "keep", feed->keep);
}

static void add_pattern(struct buffer *out, const struct feed_settings *feed) {
    check_add_entry(out, "from", feed->from.text);
    (feed->join.count > 0 && feed->join.items[0].value ? check_add_pairs
                                                       : check_add_list)(out, "join", feed->join);
    if (feed->by.count > 0)
        (feed->by.items[0].value ? check_add_pairs : check_add_list)(out, "by", feed->by);
    check_add_entry(out, "sequence", feed->sequence.text);
    check_add_pairs(out, "steps", feed->steps);
    check_add_entry(out, "within",
                    feed->within.given ? duration_exact_label(feed->within.length).text : NULL);
    check_add_entry(out, "when", word_shown(feed->when));
    check_add_entry(out, "match", feed->join.given ? match_names[feed->match] : NULL);
    check_add_entry(out, "result", feed->join.given ? result_names[feed->result] : NULL);
}

static void add_feed(struct buffer *out, const struct feed_settings *feed,
                     const struct engine *engine, bool keeps_secrets, struct arena *arena) {
    const struct reader *reader = engine_reader(engine, feed);
    struct scope scope = engine_scope(engine, feed);
    buffer_add_string(out, "  ");
    check_add_scalar(out, feed->name);
    buffer_add_string(out, ":\n");
    add_pattern(out, feed);
    if (feed_has_source(feed)) {
        check_add_sources(out, feed, keeps_secrets, arena);
        add_reading(out, feed, reader, arena);
    }
    check_add_entry(out, "zone",
                    reader && reader->zone ? zone_name(reader->zone)
                    : feed->zone           ? zone_name(feed->zone)
                                           : NULL);
    add_steps(out, feed, reader, scope.schema, arena);
    struct window_spec window = reader && reader->sampled_rows > 0 ? reader->window : feed->window;
    if (window.kind)
        buffer_printf(out, "    window: %s\n", window_spec_label(window).text);
    if (feed->align.given) {
        buffer_add_string(out, "    align: ");
        timestamp_print(out, moment_instant(feed->align, scope.zone));
        buffer_add_char(out, '\n');
    }
    check_add_entry(out, "lateness",
                    feed->lateness ? duration_exact_label(feed->lateness).text : NULL);
    check_add_list(out, "watches", feed->watches);
    check_add_list(out, "trending", feed->trending);
    check_add_list(out, "show", feed->show);
    check_add_entry(out, "sort", feed->sort.text);
    check_add_list(out, "sinks", feed->sinks);
    if (feed->publish.text)
        buffer_printf(out, "    publish: \"%s\"\n", word_shown(feed->publish));
    if (reader)
        add_types(out, &reader->schema, feed->types);
}

static void add_alert(struct buffer *out, const struct alert_settings *alert, const char *name,
                      const char *feed) {
    buffer_add_string(out, "  ");
    check_add_scalar(out, name);
    buffer_add_string(out, alert->is_off ? ": off\n" : ":\n");
    if (alert->is_off)
        return;
    check_add_entry(out, "feed", feed);
    check_add_entry(out, "when", word_shown(alert->when));
    check_add_entry(out, "for", alert->hold.kind ? window_spec_label(alert->hold).text : NULL);
    check_add_entry(out, "clear", word_shown(alert->clear));
    check_add_entry(out, "severity",
                    severity_names[alert->severity ? alert->severity : SEVERITY_WARNING]);
    check_add_entry(out, "message", word_shown(alert->message));
    check_add_list(out, "notify", alert->notify);
    check_add_entry(out, "sensitivity",
                    alert->sensitivity ? sensitivity_names[alert->sensitivity] : NULL);
    buffer_add_string(out, alert->each == EACH_YES  ? "    each: true\n"
                           : alert->each == EACH_NO ? "    each: false\n"
                                                    : "");
}

/* A config's rule has one feed, so a rule from a flag is written once for each feed that serves it.
 */
static void add_alerts(struct buffer *out, struct settings *settings, const struct engine *engine,
                       bool keeps_secrets) {
    buffer_add_string(out, settings->alerts.count ? "\nalerts:\n" : "");
    ARRAY_EACH (alert, &settings->alerts) {
        bool is_shared = alert->is_from_flag && settings->feeds.count > 1;
        if (!is_shared)
            add_alert(out, alert, alert->name, alert->feed.text);
        check_add_inspection(out, &alert->inspect, keeps_secrets, &settings->arena);
        for (size_t i = 0; is_shared && i < settings->feeds.count; i++) {
            struct error ignored;
            const char *feed = settings->feeds.items[i].name;
            struct scope scope = engine_scope(engine, &settings->feeds.items[i]);
            scope.is_lenient = false;
            if (!settings->feeds.items[i].is_hidden && alerts_check_rule(alert, scope, &ignored))
                add_alert(out, alert, arena_printf(&settings->arena, "%s: %s", feed, alert->name),
                          feed);
        }
    }
}

void check_add_config(struct buffer *out, struct settings *settings, const struct engine *engine,
                      bool keeps_secrets) {
    buffer_add_string(out, "feeds:\n");
    ARRAY_EACH (feed, &settings->feeds)
        add_feed(out, feed, engine, keeps_secrets, &settings->arena);
    check_add_references(out, settings, keeps_secrets);
    add_alerts(out, settings, engine, keeps_secrets);
    check_add_sinks(out, settings, keeps_secrets);
}

int command_check(struct invocation *invocation, struct error *error) {
    struct settings *settings = &invocation->settings;
    if (!invocation_settle(invocation, error))
        return -1;
    /* The sinks come first, since they can be tested while a source is down or silent. */
    if (invocation->options.tests_sinks && !check_test_sinks(settings, error))
        return -1;
    struct output silence = {.style = &output_json, .descriptor = STDOUT_FILENO};
    struct engine_plan plan = invocation_plan(invocation);
    plan.output = &silence;
    plan.only_infers = true;
    plan.checks_alerts = false;
    plan_show_progress(&plan);
    struct engine *engine = engine_new(plan, error);
    if (!engine)
        return -1;
    int status = engine_run(engine, error) ? invocation_status(invocation, engine) : -1;
    struct buffer config = {0};
    if (status >= 0 && invocation->options.wants_graph)
        check_add_graph(&config, settings);
    else if (status >= 0)
        check_add_config(&config, settings, engine, false);
    if (status >= 0 && print_text(buffer_slice(&config), error) < 0)
        status = -1;
    buffer_free(&config);
    engine_free(engine);
    return status;
}
