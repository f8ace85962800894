/* feedtop check --graph: the pipeline as a Mermaid flowchart. */
#include "check.h"
#include "feedtop/alert/alerts.h"
#include "feedtop/base/utf8.h"
#include "feedtop/data/lineage.h"
#include "feedtop/database/database.h"
#include "feedtop/pattern/steps.h"

/* Mermaid's own entity codes keep a label from being read as markup. */
static void add_text(struct buffer *out, const char *text) {
    struct buffer visible = {0};
    utf8_add_visible(&visible, slice_of(text));
    for (size_t i = 0; i < visible.size; i++) {
        if (is_one_of(visible.data[i], "\"#&<>`%$\\"))
            buffer_printf(out, "#%d;", visible.data[i]);
        else
            buffer_add_char(out, visible.data[i]);
    }
    buffer_free(&visible);
}

static void add_line(struct buffer *out, const char *name, const char *text) {
    if (!text)
        return;
    buffer_printf(out, "<br>%s ", name);
    add_text(out, text);
}

static void add_words(struct buffer *out, const char *name, struct words words) {
    struct buffer text = {0};
    ARRAY_EACH (word, &words)
        buffer_add_item(&text, ", ", word->text);
    add_line(out, name, words.count ? buffer_string(&text) : NULL);
    buffer_free(&text);
}

static void begin_node(struct buffer *out, const char *kind, size_t number, const char *bracket,
                       const char *name) {
    buffer_printf(out, "  %s%zu%s\"", kind, number, bracket);
    add_text(out, name);
}

static void link_sinks(struct buffer *out, const struct settings *settings, const char *kind,
                       size_t number, struct words names) {
    for (size_t i = 0; i < settings->sinks.count; i++)
        if (words_find(names, settings->sinks.items[i].node->key))
            buffer_printf(out, "  %s%zu --> sink%zu\n", kind, number, i);
}

static void add_feed(struct buffer *out, const struct settings *settings, size_t number,
                     size_t *sources) {
    const struct feed_settings *feed = &settings->feeds.items[number];
    begin_node(out, "feed", number, "[", feed->name);
    add_words(out, "by", feed->by);
    add_line(out, "when", word_shown(feed->when));
    add_line(out, "sequence", feed->sequence.text);
    add_line(out, "within",
             feed->within.given ? duration_exact_label(feed->within.length).text : NULL);
    add_line(out, "match", feed->match ? match_names[feed->match] : NULL);
    add_line(out, "result", feed->result ? result_names[feed->result] : NULL);
    add_words(out, "rename", feed->rename);
    add_words(out, "explode", feed->explode);
    add_words(out, "key", feed->key);
    add_words(out, "pivot", feed->pivot);
    add_line(out, "dedupe", feed->dedupe ? duration_exact_label(feed->dedupe).text : NULL);
    add_line(out, "where", word_shown(feed->where));
    add_words(out, "derive", feed->derive);
    add_words(out, "keep", feed->keep);
    add_line(out, "window", feed->window.kind ? window_spec_label(feed->window).text : NULL);
    buffer_add_string(out, "\"]\n");
    ARRAY_EACH (source, &feed->sources) {
        struct buffer shown = {0};
        address_print(&shown, *source);
        begin_node(out, "source", (*sources)++, "[(", buffer_string(&shown));
        buffer_free(&shown);
        buffer_printf(out, "\")] --> feed%zu\n", number);
    }
    bool takes_windows;
    const struct feed_settings *parent = feed_parent(settings, feed, &takes_windows);
    if (parent)
        buffer_printf(out, "  feed%td -->%s feed%zu\n", parent - settings->feeds.items,
                      takes_windows ? "|windows|" : "", number);
    for (enum join_side side = 0; feed->join.given && side < SIDE_COUNT; side++)
        buffer_printf(out, "    feed%td -->|%s| feed%zu\n",
                      feed_joined(settings, feed, side) - settings->feeds.items,
                      side == SIDE_LEFT ? "left" : "right", number);
    link_sinks(out, settings, "feed", number, feed->sinks);
}

static void add_table(struct buffer *out, const struct settings *settings, size_t number,
                      struct arena *arena) {
    const struct feed_settings *table = &settings->tables.items[number].feed,
                               *parent = feed_parent(settings, table, NULL);
    begin_node(out, "table", number, "[[", table->name);
    ARRAY_EACH (source, &table->sources)
        add_line(out, "source", database_shown(*source, arena));
    add_words(out, "key", table->key);
    buffer_add_string(out, "\"]]\n");
    if (parent)
        buffer_printf(out, "    feed%td --> table%zu\n", parent - settings->feeds.items, number);
    ARRAY_EACH (feed, &settings->feeds)
        if (feed_reads_table(settings, feed, table->name))
            buffer_printf(out, "    table%zu -.-> feed%td\n", number, feed - settings->feeds.items);
}

static void add_alert(struct buffer *out, const struct settings *settings, size_t number) {
    const struct alert_settings *alert = &settings->alerts.items[number];
    begin_node(out, "alert", number, "{{", alert->name);
    add_line(out, "when", alert->is_from_flag ? NULL : word_shown(alert->when));
    add_line(out, "for", alert->hold.kind ? window_spec_label(alert->hold).text : NULL);
    buffer_add_string(out, "\"}}\n");
    ARRAY_EACH (feed, &settings->feeds)
        if (alert_is_for_feed(alert, feed) &&
            (alert->feed.text || alert->when.text || feed_has_source(feed)))
            buffer_printf(out, "  feed%td --> alert%zu\n", feed - settings->feeds.items, number);
    link_sinks(out, settings, "alert", number, alert->notify);
}

void check_add_graph(struct buffer *out, const struct settings *settings) {
    size_t sources = 0;
    buffer_add_string(out, "flowchart LR\n");
    for (size_t i = 0; i < settings->sinks.count; i++) {
        begin_node(out, "sink", i, "([", settings->sinks.items[i].node->key);
        buffer_add_string(out, "\"])\n");
    }
    for (size_t i = 0; i < settings->feeds.count; i++)
        add_feed(out, settings, i, &sources);
    struct arena arena = {0};
    for (size_t i = 0; i < settings->tables.count; i++)
        add_table(out, settings, i, &arena);
    arena_free(&arena);
    for (size_t i = 0; i < settings->alerts.count; i++)
        if (!settings->alerts.items[i].is_off)
            add_alert(out, settings, i);
}
