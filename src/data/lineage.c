#include "feedtop/data/lineage.h"

#define WINDOWS_ENDING ".windows"

/* Feeds are found by name and compared in pairs, which is quick only for so many. */
enum { MOST_FEEDS = 1000, MOST_ANCESTORS = 256 };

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

static struct word joined_name(const struct feed_settings *join, enum join_side side) {
    struct word entry = join->join.items[side];
    return entry.value ? word_value(entry) : entry;
}

struct feed_settings *feed_joined(const struct settings *settings, const struct feed_settings *join,
                                  enum join_side side) {
    return join->join.count == SIDE_COUNT ? find(settings, slice_of(joined_name(join, side).text))
                                          : NULL;
}

/* What a feed is made from. Any of them may be NULL. */
struct origins {
    const struct feed_settings *feeds[1 + SIDE_COUNT];
};

static struct origins origins_of(const struct settings *settings,
                                 const struct feed_settings *feed) {
    return (struct origins){{feed_parent(settings, feed, NULL),
                             feed_joined(settings, feed, SIDE_LEFT),
                             feed_joined(settings, feed, SIDE_RIGHT)}};
}

/* Whether `ancestor` is among the feeds that this one is made from. `is_seen` is by feed. */
static bool reaches(const struct settings *settings, const struct feed_settings *feed,
                    const struct feed_settings *ancestor, bool *is_seen) {
    struct origins origins = origins_of(settings, feed);
    TABLE_EACH (input, origins.feeds) {
        if (!*input || is_seen[*input - settings->feeds.items])
            continue;
        is_seen[*input - settings->feeds.items] = true;
        if (*input == ancestor || reaches(settings, *input, ancestor, is_seen))
            return true;
    }
    return false;
}

static bool has_ancestor(const struct settings *settings, const struct feed_settings *feed,
                         const struct feed_settings *ancestor) {
    bool *is_seen = NEW_ARRAY(bool, settings->feeds.count);
    bool has_it = reaches(settings, feed, ancestor, is_seen);
    free(is_seen);
    return has_it;
}

bool feed_descends_from(const struct settings *settings, const struct feed_settings *feed,
                        const struct feed_settings *ancestor) {
    return feed == ancestor || has_ancestor(settings, feed, ancestor);
}

static bool check_keys(const struct feed_settings *feed, struct error *error) {
    enum { SOURCE = 1, FROM = 2, SEQUENCE = 4, JOIN = 8 };
    const struct {
        const char *name;
        bool is_given;
        unsigned ways;
    } keys[] = {
        {"source", feed->sources.given, SOURCE},
        {"format", feed->format.text, SOURCE},
        {"pattern", feed->pattern.text, SOURCE},
        {"encoding", feed->encoding.text, SOURCE},
        {"delimiter", feed->delimiter, SOURCE},
        {"decimal", feed->decimal, SOURCE},
        {"header", feed->header, SOURCE},
        {"columns", feed->columns.given, SOURCE},
        {"types", feed->types.given, SOURCE},
        {"missing", feed->missing.given, SOURCE},
        {"time", feed->time.given, SOURCE},
        {"time_format", feed->time_format.text, SOURCE},
        {"lateness", feed->lateness, SOURCE},
        {"from", feed->from.text, FROM | SEQUENCE},
        {"sequence", feed->sequence.text, SEQUENCE},
        {"steps", feed->steps.given, SEQUENCE},
        {"within", feed->within.given, SEQUENCE | JOIN},
        {"by", feed->by.given, JOIN},
        {"when", feed->when.text, JOIN},
        {"match", feed->match, JOIN},
        {"result", feed->result, JOIN},
    };
    unsigned way = feed->join.given      ? JOIN
                   : !feed->from.text    ? SOURCE
                   : feed->sequence.text ? SEQUENCE
                                         : FROM;
    TABLE_EACH (key, keys) {
        if (!key->is_given || key->ways & way)
            continue;
        if (key->ways == SOURCE)
            return error_at(
                error, feed->place,
                "feed \"%s\" is made from \"%s\", so it takes no %s; set that where the source is",
                feed->name, way == JOIN ? joined_name(feed, SIDE_LEFT).text : feed->from.text,
                key->name);
        return error_at(error, feed->place, "feed \"%s\" has %s, which %s", feed->name, key->name,
                        way == JOIN ? "does not go with join; put it in a feed made from this one"
                        : key->ways == JOIN ? "is only for a join; to choose rows, write where"
                        : key->ways & JOIN
                            ? "is only for a join or a sequence"
                            : "needs both from: FEED and a sequence such as small+ large");
    }
    return true;
}

static bool check_join(const struct settings *settings, const struct feed_settings *feed,
                       struct error *error) {
    if (feed->join.count != SIDE_COUNT)
        return error_at(error, feed->place,
                        "a join takes two feeds, as in join: [orders, payments]; for three, join "
                        "the result again");
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        if (!feed_named(settings, joined_name(feed, side), error))
            return false;
    if (strcmp(feed->join.items[SIDE_LEFT].text, feed->join.items[SIDE_RIGHT].text) == 0)
        return error_at(error, feed->join.items[0].place,
                        "to join a feed with itself, name its two sides: join: {a: %s, b: %s}",
                        feed->join.items[0].text, feed->join.items[0].text);
    return feed->within.given || error_at(error, feed->place,
                                          "join \"%s\" needs within, the most that two rows' times "
                                          "may differ, as in within: 5m",
                                          feed->name);
}

/* One that is reached in two ways counts twice, so a join of joins can double them at each level.
 */
static bool count_ancestors(const struct settings *settings, const struct feed_settings *feed,
                            size_t *count) {
    struct origins origins = origins_of(settings, feed);
    TABLE_EACH (input, origins.feeds)
        if (*input && (++*count > MOST_ANCESTORS || !count_ancestors(settings, *input, count)))
            return false;
    return true;
}

static bool check_feed(const struct settings *settings, const struct feed_settings *feed,
                       struct error *error) {
    if ((feed->join.given && !check_join(settings, feed, error)) || !check_keys(feed, error))
        return false;
    if (feed->from.text && !feed_parent(settings, feed, NULL))
        return feed_named(settings, feed->from, error);
    const struct feed_settings *ancestor = feed;
    for (int depth = 0; ancestor && depth <= NESTING_LIMIT; depth++)
        ancestor = feed_parent(settings, ancestor, NULL);
    if (ancestor || has_ancestor(settings, feed, feed))
        return error_at(
            error, feed->from.text ? feed->from.place : feed->place,
            "these feeds are made from each other in a circle, or in a chain of more than %d",
            NESTING_LIMIT);
    return count_ancestors(settings, feed, &(size_t){0}) ||
           error_at(error, feed->place, "feed \"%s\" is made by way of more than %d others",
                    feed->name, MOST_ANCESTORS);
}

bool lineage_check(const struct settings *settings, struct error *error) {
    if (settings->feeds.count + settings->tables.count > MOST_FEEDS)
        return error_at(error,
                        settings->tables.count > 0 ? ARRAY_LAST(&settings->tables).feed.place
                                                   : ARRAY_LAST(&settings->feeds).place,
                        "a config may have at most %d feeds and tables", MOST_FEEDS);
    ARRAY_EACH (feed, &settings->feeds)
        if (!check_feed(settings, feed, error))
            return false;
    ARRAY_EACH (table, &settings->tables)
        if (!check_feed(settings, &table->feed, error))
            return false;
    return true;
}

static void list_word(struct word_list *list, struct word word) {
    if (word.text)
        *ARRAY_PUSH(list) = word;
}

void feed_list_expressions(const struct settings *settings, const struct feed_settings *feed,
                           struct word_list *list) {
    const struct words *definitions[] = {&feed->steps, &feed->explode, &feed->derive};
    TABLE_EACH (entries, definitions)
        ARRAY_EACH (entry, *entries)
            list_word(list, word_value(*entry));
    list_word(list, feed->when);
    list_word(list, feed->where);
    ARRAY_EACH (alert, &settings->alerts) {
        if (feed->is_table || (alert->feed.text && strcmp(alert->feed.text, feed->name) != 0))
            continue;
        list_word(list, alert->when);
        list_word(list, alert->clear);
    }
}

static bool node_mentions(const struct node *node, const char *column) {
    bool does = node->text && strstr(node->text, column);
    for (const struct node *child = node->first_child; child && !does; child = child->next)
        does = node_mentions(child, column);
    return does;
}

bool settings_mention(const struct settings *settings, const char *column) {
    struct word_list list = {0};
    bool does = false;
    ARRAY_EACH (feed, &settings->feeds) {
        const struct words *names[] = {&feed->rename, &feed->key,  &feed->keep,
                                       &feed->by,     &feed->show, &feed->trending};
        feed_list_expressions(settings, feed, &list);
        TABLE_EACH (entries, names)
            ARRAY_EACH (entry, *entries)
                list_word(&list, *entry);
    }
    ARRAY_EACH (alert, &settings->alerts)
        list_word(&list, alert->message);
    ARRAY_EACH (word, &list)
        does |= strstr(word->text, column) || (word->value && strstr(word->value, column));
    ARRAY_EACH (sink, &settings->sinks)
        does |= node_mentions(sink->node, column);
    ARRAY_FREE(&list);
    return does;
}

bool feed_makes_column(const struct feed_settings *feed, const char *name) {
    return words_find(feed->explode, name) || words_find(feed->derive, name);
}

bool feed_makes_its_key(const struct feed_settings *feed) {
    bool makes_part = feed->key.given &&
                      (!feed_has_source(feed) || (feed->enrich.count > 0 && feed->key.count > 0));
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
