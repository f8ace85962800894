#include "feedtop/config/config.h"

#include "yaml_tree.h"

#include <errno.h>
#include <stdio.h>

enum { CONFIG_LIMIT = 1024 * 1024 };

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

bool config_load_text(struct settings *settings, struct slice yaml, const char *origin,
                      struct error *error) {
    static const struct option sections[] = {{.name = "feeds", .read = read_feeds},
                                             {.name = "alerts", .read = read_alerts},
                                             {.name = "sinks", .read = read_sinks}};
    const struct node *root = yaml_read(yaml, origin, &settings->secrets, &settings->arena, error);
    return root && expect_map(root, "feeds: {pumps: {source: pumps.csv}}", error) &&
           options_apply(root, &(struct option_table){sections, COUNT_OF(sections)}, settings,
                         &settings->arena, error);
}

static void resolve_sources(struct words *sources, struct slice folder, struct arena *arena) {
    struct word *resolved = ARENA_NEW(arena, struct word, sources->count);
    for (size_t i = 0; i < sources->count; i++) {
        const char *address = sources->items[i].text;
        size_t scheme = strspn(address, "abcdefghijklmnopqrstuvwxyz");
        resolved[i] = sources->items[i];
        if (scheme > 0 && address[scheme] == ':') {
            resolved[i].value = slice_copy(arena, folder).data;
        } else if (address[0] != '/' && address[0] != '~' && strcmp(address, "-") != 0) {
            resolved[i].text = arena_printf(arena, "%.*s%s", SLICE_ARGS(folder), address);
            if (resolved[i].written)
                resolved[i].written =
                    arena_printf(arena, "%.*s%s", SLICE_ARGS(folder), resolved[i].written);
        }
    }
    sources->items = resolved;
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
                         : config_load_text(settings, buffer_slice(&text), path, error);
    fclose(file);
    buffer_free(&text);
    const char *slash = strrchr(path, '/');
    struct slice folder = slice_between(
        path, slash && !slice_starts_with(slice_of(path), "/dev/") ? slash + 1 : path);
    ARRAY_EACH (feed, &settings->feeds)
        resolve_sources(&feed->sources, folder, &settings->arena);
    ARRAY_EACH (sink, &settings->sinks)
        sink->folder = slice_copy(&settings->arena, folder).data;
    return is_loaded;
}
