/* The tables, shapes and models in what feedtop check prints, and an alert's inspect. */
#include "check.h"
#include "feedtop/database/database.h"

#include <stdio.h>

static const char *database_address(struct word address, bool keeps_secrets, struct arena *arena) {
    struct slice path = slice_of(word_shown(address));
    if (slice_take(&path, "sqlite:") && !is_one_of(address.text[strlen("sqlite:")], "/:"))
        return arena_printf(
            arena, "sqlite:%s",
            check_absolute_path(
                arena_printf(arena, "%s%s", address.value ? address.value : "", path.data), arena));
    const char *shown = keeps_secrets ? word_shown(address) : database_shown(address, arena);
    if (strcmp(shown, word_shown(address)) != 0)
        fputs("feedtop: a password is written out in the config; it is printed as ${PGPASSWORD}, "
              "to be set in the environment\n",
              stderr);
    return shown;
}

static void add_table(struct buffer *out, const struct table_settings *table, bool keeps_secrets,
                      struct arena *arena) {
    const struct feed_settings *feed = &table->feed;
    const struct {
        const char *key, *value;
    } entries[] = {
        {"source",
         table->query.text ? database_address(feed->sources.items[0], keeps_secrets, arena) : NULL},
        {"from", feed->from.text},
        {"query", word_shown(table->query)},
        {"refresh", table->refresh
                        ? arena_printf(arena, "%s", duration_exact_label(table->refresh).text)
                        : NULL},
        {"format", feed->format.text},
        {"pattern", feed->pattern.text},
        {"delimiter", feed->delimiter ? arena_printf(arena, "%c", feed->delimiter) : NULL},
        {"decimal", feed->decimal ? arena_printf(arena, "%c", feed->decimal) : NULL},
        {"encoding", feed->encoding.text},
        {"header", feed->header == HEADER_NONE ? "none"
                   : feed->header              ? arena_printf(arena, "%d", feed->header)
                                               : NULL},
        {"time_format", feed->time_format.text},
        {"zone", feed->zone ? zone_name(feed->zone) : NULL},
        {"where", word_shown(feed->where)},
        {"valid_from", table->valid_from.text},
        {"valid_to", table->valid_to.text},
        {"default", word_shown(table->fallback)},
    };
    buffer_add_string(out, "  ");
    check_add_scalar(out, feed->name);
    buffer_add_string(out, ":\n");
    if (!table->query.text && !feed->from.text)
        check_add_sources(out, feed, keeps_secrets, arena);
    TABLE_EACH (entry, entries)
        check_add_entry(out, entry->key, entry->value);
    check_add_list(out, "key", feed->key);
    check_add_list(out, "columns", feed->columns);
    check_add_list(out, "missing", feed->missing);
    check_add_pairs(out, "types", feed->types);
    check_add_pairs(out, "rename", feed->rename);
    check_add_pairs(out, "explode", feed->explode);
    check_add_pairs(out, "derive", feed->derive);
    check_add_list(out, "keep", feed->keep);
}

static void add_files(struct buffer *out, const char *section, struct words files,
                      struct arena *arena) {
    if (files.count > 0)
        buffer_printf(out, "\n%s:\n", section);
    ARRAY_EACH (file, &files) {
        buffer_add_string(out, "  ");
        check_add_scalar(out, file->text);
        buffer_add_string(out, ": ");
        check_add_scalar(out, check_absolute_source(word_value(*file), arena));
        buffer_add_char(out, '\n');
    }
}

void check_add_references(struct buffer *out, struct settings *settings, bool keeps_secrets) {
    buffer_add_string(out, settings->tables.count > 0 ? "\ntables:\n" : "");
    ARRAY_EACH (table, &settings->tables)
        add_table(out, table, keeps_secrets, &settings->arena);
    add_files(out, "shapes", settings->shapes, &settings->arena);
    add_files(out, "models", settings->models, &settings->arena);
}

void check_add_inspection(struct buffer *out, const struct inspection_settings *inspect,
                          bool keeps_secrets, struct arena *arena) {
    const char *report = word_shown(inspect->report);
    struct word entries[2];
    size_t count = 0;
    if (inspect->last)
        entries[count++] = (struct word){
            "last", arena_printf(arena, "%s", duration_exact_label(inspect->last).text)};
    if (report)
        entries[count++] = (struct word){
            "report",
            inspect->report.text[0] == '/'
                ? report
                : check_absolute_path(arena_printf(arena, "%s%s", inspect->folder, report), arena)};
    if (!inspect->last && inspect->query.text) {
        entries[count++] =
            (struct word){"source", database_address(inspect->source, keeps_secrets, arena)};
        entries[count++] = (struct word){"query", word_shown(inspect->query)};
    }
    check_add_pairs(out, "inspect", (struct words){entries, count});
}
