/* Prometheus' samples, as they were regrouped: a row for each set of labels. */
#include "feedtop/data/exposition.h"
#include "named.h"

#define LABELS_COLUMN "_labels"
#define TIME_COLUMN "_time"

static enum certainty prometheus_recognise(struct slice head,
                                           const struct feed_settings *settings) {
    for (int line = 0; line < 10 && head.size > 0; line++) {
        struct slice text = slice_cut(&head, '\n'), name, value;
        bool is_opened = slice_take(&text, "{");
        while (exposition_take_label(&text, &name, &value))
            continue;
        if (is_opened && slice_take(&text, "} ") && memchr(text.data, '=', text.size))
            return SURELY;
    }
    return NOT_THIS;
}

static bool prometheus_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                                const struct feed_settings *settings, struct error *error) {
    dialect->decimal = '.';
    dialect->is_decimal_proven = true;
    return true;
}

/* The format knows each column's type, so none is left to inference. */
static void put(struct named_record *record, struct slice name, struct slice value,
                struct column declared) {
    struct schema *schema = record->splitter->learning.schema;
    size_t known = record->splitter->schema->columns.count;
    named_put(record, name, value);
    if (record->splitter->schema->columns.count == known)
        return;
    declared.name = ARRAY_LAST(&schema->columns).name;
    declared.is_optional = declared.is_typed_by_format = true;
    ARRAY_LAST(&schema->columns) = declared;
}

/* An exporter's account of itself comes after what it is there to export. */
static struct column metric_column(struct slice name, bool is_counter) {
    static const char *const own[] = {"go_", "process_", "promhttp_", "python_", "node_scrape_"};
    struct column column = {.type = COLUMN_NUMBER,
                            .look = is_counter ? LOOK_COUNTER : LOOK_MEASUREMENT,
                            .is_counter = is_counter};
    TABLE_EACH (prefix, own)
        if (slice_starts_with(name, *prefix))
            column.rank = RANK_LAST;
    if (slice_ends_with(name, "_info") || slice_ends_with(name, "_created"))
        column.rank = RANK_LAST;
    if (slice_among(name, "node_load1 node_memory_MemAvailable_bytes node_filesystem_avail_bytes "
                          "node_network_receive_bytes_total node_network_transmit_bytes_total"))
        column.rank = RANK_EARLY;
    if (slice_among(name, "node_cpu_seconds_total windows_cpu_time_total"))
        column.rank = RANK_FIRST;
    return column;
}

/* The value with its escapes undone. */
static struct slice unescape(struct slice value, struct arena *arena) {
    if (!memchr(value.data, '\\', value.size))
        return value;
    char *plain = arena_allocate(arena, value.size), *end = plain;
    for (size_t i = 0; i < value.size; i++) {
        bool is_escape = value.data[i] == '\\' && is_one_of(value.data[i + 1], "n\\\"");
        i += is_escape;
        *end++ = (char)(is_escape && value.data[i] == 'n' ? '\n' : value.data[i]);
    }
    return slice_between(plain, end);
}

/* The key has no quotes, but for those that keep one set of labels from looking like another. */
static void put_labels(struct named_record *record, struct slice *line) {
    struct arena *arena = record->splitter->arena;
    struct buffer key = {arena_allocate(arena, line->size + 1), 0, line->size + 1};
    for (struct slice name, value; exposition_take_label(line, &name, &value);) {
        const char *quote = memchr(value.data, ',', value.size) ? "\"" : "";
        const struct slice parts[] = {slice_of(key.size ? "," : ""),
                                      name,
                                      slice_of("="),
                                      slice_of(quote),
                                      value,
                                      slice_of(quote)};
        TABLE_EACH (part, parts)
            buffer_add(&key, *part);
        put(record, name, unescape(value, arena),
            (struct column){.type = COLUMN_TEXT, .look = LOOK_CONSTANT, .rank = RANK_LAST});
    }
    put(record, slice_of(LABELS_COLUMN),
        key.size > 0 ? buffer_slice(&key) : slice_copy(arena, slice_of("(no labels)")),
        (struct column){.type = COLUMN_TEXT});
}

static enum record_status prometheus_split(struct splitter *splitter, struct slice *text,
                                           struct slice *cells) {
    static const char *const cause = "this is not a Prometheus sample";
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, line = slice_cut(text, '\n');
    if (!slice_take(&line, "{"))
        return line.size > 0 ? splitter_reject(splitter, cause) : RECORD_SKIPPED;
    put_labels(&record, &line);
    if (!slice_take(&line, "} "))
        return splitter_reject(splitter, cause);
    if (slice_take(&line, "@"))
        put(&record, slice_of(TIME_COLUMN), slice_cut(&line, ' '),
            (struct column){.type = COLUMN_TIME});
    while (line.size > 0) {
        struct slice value = slice_cut(&line, ' '), name = slice_cut(&value, '=');
        bool is_counter = slice_ends_with(name, "+");
        if (value.size == 0)
            return splitter_reject(splitter, cause);
        name.size -= is_counter;
        put(&record, name, value,
            splitter->learning.schema ? metric_column(name, is_counter) : (struct column){0});
    }
    return named_end(&record, start, text);
}

const struct format_kind format_prometheus = {
    .name = EXPOSITION_FORMAT,
    .is_open = true,
    .carries_time_over = true,
    .time_format = "epoch",
    .time_column = TIME_COLUMN,
    .key_column = LABELS_COLUMN,
    .recognise = prometheus_recognise,
    .describe = prometheus_describe,
    .split = prometheus_split,
    .learn = named_learn,
};
