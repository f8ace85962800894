#include "feedtop/data/lineage.h"

#define WINDOWS_ENDING ".windows"

static struct feed_settings *find(const struct settings *settings, struct slice name) {
    ARRAY_EACH (feed, &settings->feeds)
        if (slice_is(name, feed->name))
            return feed;
    return NULL;
}

struct feed_settings *feed_named(const struct settings *settings, struct word name,
                                 struct error *error) {
    struct feed_settings *found = find(settings, slice_of(name.text));
    if (found)
        return found;
    struct hint hint = {.wrong = name.text};
    ARRAY_EACH (feed, &settings->feeds)
        hint_offer(&hint, feed->name);
    error_at(error, name.place, "no feed \"%s\"", name.text);
    error_add_hint(error, &hint);
    return NULL;
}

struct feed_settings *feed_parent(const struct settings *settings, const struct feed_settings *feed,
                                  bool *takes_windows) {
    if (!feed->from.text)
        return NULL;
    struct slice name = slice_of(feed->from.text);
    bool has_ending = !find(settings, name) && slice_ends_with(name, WINDOWS_ENDING);
    if (takes_windows)
        *takes_windows = has_ending;
    return find(settings, slice_first(name, name.size - (has_ending ? strlen(WINDOWS_ENDING) : 0)));
}

static const char *key_for_sources(const struct feed_settings *feed) {
    const struct {
        const char *name;
        bool is_given;
    } keys[] = {
        {"source", feed->sources.given}, {"format", feed->format.text},
        {"pattern", feed->pattern.text}, {"encoding", feed->encoding.text},
        {"delimiter", feed->delimiter},  {"decimal", feed->decimal},
        {"header", feed->header},        {"columns", feed->columns.given},
        {"types", feed->types.given},    {"missing", feed->missing.given},
        {"time", feed->time.given},      {"time_format", feed->time_format.text},
        {"lateness", feed->lateness},
    };
    TABLE_EACH (key, keys)
        if (key->is_given)
            return key->name;
    return NULL;
}

bool lineage_check(const struct settings *settings, struct error *error) {
    ARRAY_EACH (feed, &settings->feeds) {
        if (!feed->from.text)
            continue;
        if (!feed_parent(settings, feed, NULL))
            return feed_named(settings, feed->from, error);
        if (key_for_sources(feed))
            return error_at(
                error, feed->place,
                "feed \"%s\" is made from \"%s\", so it takes no %s; set that where the source is",
                feed->name, feed->from.text, key_for_sources(feed));
        const struct feed_settings *ancestor = feed;
        for (int depth = 0; ancestor && depth <= NESTING_LIMIT; depth++)
            ancestor = feed_parent(settings, ancestor, NULL);
        if (ancestor)
            return error_at(
                error, feed->from.place,
                "these feeds are made from each other in a circle, or in a chain of more than %d",
                NESTING_LIMIT);
    }
    return true;
}

bool feed_makes_column(const struct feed_settings *feed, const char *name) {
    return words_find(feed->explode, name) || words_find(feed->derive, name);
}

bool feed_makes_its_key(const struct feed_settings *feed) {
    bool makes_part = feed->from.text && feed->key.given;
    ARRAY_EACH (name, &feed->key)
        makes_part |= feed_makes_column(feed, name->text);
    return makes_part;
}

struct word feed_source_column(const struct feed_settings *feed, struct word name) {
    ARRAY_EACH (entry, &feed->rename)
        if (strcmp(entry->value, name.text) == 0)
            return *entry;
    return name;
}
