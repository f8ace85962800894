#include "feedtop/config/config.h"

#include "feedtop/data/lineage.h"
#include "yaml_tree.h"

#include <errno.h>
#include <stdio.h>

static bool expect_map(const struct node *node, const char *example, struct error *error) {
    return node->kind == NODE_MAP ||
           error_at(error, node->place, "expected keys under \"%s\", as in %s",
                    node->key ? node->key : "the top", example);
}

static bool read_feeds(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    struct settings *settings = field;
    if (!expect_map(node, "feeds: {pumps: {source: pumps.csv}}", error))
        return false;
    for (const struct node *entry = node->first_child; entry; entry = entry->next) {
        struct feed_settings *feed = ARRAY_PUSH(&settings->feeds);
        *feed = (struct feed_settings){.name = entry->key, .place = entry->key_place};
        if (!expect_map(entry, "source: pumps.csv", error) ||
            !options_apply(entry, &feed_options, feed, arena, error))
            return false;
        feed->reads_in_turn = feed->sources.count > 1;
    }
    return true;
}

/* A table is read as a feed is, so it shares those keys. */
struct option_table config_table_options(struct arena *arena) {
    static const char shared[] =
        "source from format pattern delimiter decimal encoding header columns types missing "
        "time_format zone rename explode key where derive keep "
        "user password ca cert cert_key headers properties";
    struct option *options =
        ARENA_NEW(arena, struct option, feed_options.count + table_options.count);
    size_t count = table_options.count;
    memcpy(options, table_options.options, count * sizeof *options);
    for (size_t i = 0; i < feed_options.count; i++)
        if (slice_among(slice_of(feed_options.options[i].name), shared))
            options[count++] = feed_options.options[i];
    return (struct option_table){options, count};
}

/* Its rows have no time of their own, and it has no key unless it names one. */
static void complete_table(struct table_settings *table, struct arena *arena) {
    struct feed_settings *feed = &table->feed;
    const struct word *bounds[] = {&table->valid_from, &table->valid_to};
    struct word *types = ARENA_NEW(arena, struct word, feed->types.count + COUNT_OF(bounds));
    feed->key.given = true;
    if (feed->from.text)
        return;
    feed->time.given = true;
    for (size_t i = 0; i < feed->types.count; i++)
        types[i] = feed->types.items[i];
    feed->types.items = types;
    TABLE_EACH (bound, bounds) {
        struct word name = (*bound)->text ? feed_source_column(feed, **bound) : **bound;
        if (name.text && !words_find(feed->types, name.text) && !feed_makes_column(feed, name.text))
            types[feed->types.count++] = (struct word){name.text, "time", (*bound)->place};
    }
}

static bool read_tables(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    struct settings *settings = field;
    struct option_table options = config_table_options(arena);
    if (node->kind == NODE_SCALAR && !*node->text)
        return true;
    if (!expect_map(node, "tables: {sites: {source: sites.csv, key: device}}", error))
        return false;
    for (const struct node *entry = node->first_child; entry; entry = entry->next) {
        struct table_settings *table = ARRAY_PUSH(&settings->tables);
        table->feed = (struct feed_settings){
            .name = entry->key, .place = entry->key_place, .is_hidden = true, .is_table = true};
        if (!expect_map(entry, "source: sites.csv", error) ||
            !options_apply(entry, &options, table, arena, error))
            return false;
        complete_table(table, arena);
    }
    return true;
}

static bool read_alerts(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    struct settings *settings = field;
    if (node->kind == NODE_SCALAR && !*node->text)
        return true;
    if (!expect_map(node, "alerts: {hot: {when: temp > 80}}", error))
        return false;
    for (const struct node *entry = node->first_child; entry; entry = entry->next) {
        struct alert_settings *alert = ARRAY_PUSH(&settings->alerts);
        *alert = (struct alert_settings){.name = entry->key, .place = entry->key_place};
        alert->is_off =
            entry->kind == NODE_SCALAR && slice_among(slice_of(entry->text), "off false no");
        if (!alert->is_off && (!expect_map(entry, "when: temp > 80", error) ||
                               !options_apply(entry, &alert_options, alert, arena, error)))
            return false;
    }
    return true;
}

static bool read_sinks(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    struct settings *settings = field;
    if (node->kind == NODE_SCALAR && !*node->text)
        return true;
    if (!expect_map(node, "sinks: {log: {file: alerts.csv}}", error))
        return false;
    for (const struct node *entry = node->first_child; entry; entry = entry->next) {
        *ARRAY_PUSH(&settings->sinks) = (struct sink_entry){entry, ""};
        if (!expect_map(entry, "file: alerts.csv", error))
            return false;
    }
    return true;
}

static const struct option sections[] = {
    {"feeds", OPTION_MAP, 0, read_feeds, NULL, "the feeds, by name"},
    {"tables", OPTION_MAP, 0, read_tables, NULL, "reference data to look rows up in, by name"},
    {"shapes", OPTION_MAP, offsetof(struct settings, shapes), option_read_pairs, NULL,
     "GeoJSON files, by name"},
    {"models", OPTION_MAP, offsetof(struct settings, models), option_read_pairs, NULL,
     "PMML files, by name"},
    {"alerts", OPTION_MAP, 0, read_alerts, NULL,
     "rules, by name; or a built-in watch's tuning, or off"},
    {"sinks", OPTION_MAP, 0, read_sinks, NULL, "where alerts and rows go, by name"},
};

const struct option_table config_sections = {sections, COUNT_OF(sections)};

bool config_load_text(struct settings *settings, struct slice yaml, const char *origin,
                      struct error *error) {
    const struct node *root = yaml_read(yaml, origin, &settings->secrets, &settings->arena, error);
    return root && expect_map(root, "feeds: {pumps: {source: pumps.csv}}", error) &&
           options_apply(root, &config_sections, settings, &settings->arena, error);
}

static bool has_scheme(const char *address) {
    size_t length = strspn(address, "abcdefghijklmnopqrstuvwxyz");
    return length > 0 && address[length] == ':';
}

/* An address with a scheme gets the folder as its value instead. */
static struct word resolve(struct word address, struct slice folder, struct arena *arena) {
    if (!address.text || is_one_of(address.text[0], "/~") || strcmp(address.text, "-") == 0)
        return address;
    if (has_scheme(address.text)) {
        address.value = slice_copy(arena, folder).data;
        return address;
    }
    address.text = arena_printf(arena, "%.*s%s", SLICE_ARGS(folder), address.text);
    if (address.written)
        address.written = arena_printf(arena, "%.*s%s", SLICE_ARGS(folder), address.written);
    return address;
}

/* The paths are the items of a list, or the values of a map. */
static void resolve_all(struct words *paths, struct slice folder, struct arena *arena) {
    struct word *all = ARENA_NEW(arena, struct word, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        struct word entry = paths->items[i],
                    path = resolve(entry.value ? word_value(entry) : entry, folder, arena);
        all[i] = entry.value ? (struct word){entry.text, path.text, entry.place, entry.value_place,
                                             path.written}
                             : path;
    }
    paths->items = all;
}

static void resolve_feed(struct feed_settings *feed, struct slice folder, struct arena *arena) {
    struct word *files[] = {&feed->connection.ca, &feed->connection.cert,
                            &feed->connection.cert_key};
    resolve_all(&feed->sources, folder, arena);
    TABLE_EACH (file, files)
        **file = resolve(**file, folder, arena);
}

static void resolve_paths(struct settings *settings, struct slice folder) {
    struct arena *arena = &settings->arena;
    ARRAY_EACH (feed, &settings->feeds)
        resolve_feed(feed, folder, arena);
    ARRAY_EACH (table, &settings->tables)
        resolve_feed(&table->feed, folder, arena);
    resolve_all(&settings->shapes, folder, arena);
    resolve_all(&settings->models, folder, arena);
    ARRAY_EACH (alert, &settings->alerts) {
        alert->inspect.source = resolve(alert->inspect.source, folder, arena);
        alert->inspect.folder = slice_copy(arena, folder).data;
    }
    ARRAY_EACH (sink, &settings->sinks)
        sink->folder = slice_copy(arena, folder).data;
}

bool config_load_as_file(struct settings *settings, struct slice yaml, const char *path,
                         struct error *error) {
    settings->config_text = slice_copy(&settings->arena, yaml);
    bool is_loaded = config_load_text(settings, yaml, path, error);
    const char *slash = strrchr(path, '/');
    struct slice folder = slice_between(path, slash ? slash + 1 : path);
    /* One that comes through a pipe has no folder of its own. */
    folder.size = slice_among(folder, "/dev/ /dev/fd/ /proc/self/fd/") ? 0 : folder.size;
    resolve_paths(settings, folder);
    return is_loaded;
}

bool config_load_file(struct settings *settings, const char *path, struct error *error) {
    struct place place = {.origin = path};
    FILE *file = fopen(path, "re");
    if (!file)
        return error_at(error, place, "%s", strerror(errno));
    struct buffer text = {0};
    text.size = fread(buffer_reserve(&text, CONFIG_LIMIT + 1), 1, CONFIG_LIMIT + 1, file);
    bool is_loaded = ferror(file) ? error_at(error, place, "%s", strerror(errno))
                     : text.size > CONFIG_LIMIT
                         ? error_at(error, place, "a config may be at most 1 MiB")
                         : config_load_as_file(settings, buffer_slice(&text), path, error);
    fclose(file);
    buffer_free(&text);
    return is_loaded;
}
