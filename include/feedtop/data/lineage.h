/* How feeds are made from one another, and a feed's columns from those of its source. */
#pragma once

#include "feedtop/data/settings.h"

/* Fails with an error that offers the names there are. */
struct feed_settings *feed_named(const struct settings *settings, struct word name,
                                 struct error *error);
/* Each feed and table is made in one way, with the keys of that way, of feeds that make no circle.
 */
bool lineage_check(const struct settings *settings, struct error *error);
/* NULL for a feed with no `from`. `takes_windows` may be NULL. */
struct feed_settings *feed_parent(const struct settings *settings, const struct feed_settings *feed,
                                  bool *takes_windows);

enum join_side { SIDE_LEFT, SIDE_RIGHT, SIDE_COUNT };

/* One of the feeds of a join. */
struct feed_settings *feed_joined(const struct settings *settings, const struct feed_settings *join,
                                  enum join_side side);
/* Whether `feed` is `ancestor`, or is made from it by any number of steps. */
bool feed_descends_from(const struct settings *settings, const struct feed_settings *feed,
                        const struct feed_settings *ancestor);

static inline bool feed_has_source(const struct feed_settings *feed) {
    return !feed->from.text && !feed->join.given;
}

struct word_list {
    struct word *items;
    size_t count, capacity;
};

/* Adds the expressions of the feed and of its rules. */
void feed_list_expressions(const struct settings *settings, const struct feed_settings *feed,
                           struct word_list *list);
/* Whether a column's name is written anywhere that it could be meant. It errs towards yes. */
bool settings_mention(const struct settings *settings, const char *column);

/* Whether the key is set by a step, and not as the source is read. */
bool feed_makes_its_key(const struct feed_settings *feed);
/* Whether `explode` or `derive` makes that column. */
bool feed_makes_column(const struct feed_settings *feed, const char *name);
/* The name that a column had before `rename`. */
struct word feed_source_column(const struct feed_settings *feed, struct word name);
