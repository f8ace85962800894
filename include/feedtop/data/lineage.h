/* How feeds are made from one another, and a feed's columns from those of its source. */
#pragma once

#include "feedtop/data/settings.h"

/* Fails with an error that offers the names there are. */
struct feed_settings *feed_named(const struct settings *settings, struct word name,
                                 struct error *error);
/* Each `from` names a feed and makes no circle, and such a feed has no key that is for a source. */
bool lineage_check(const struct settings *settings, struct error *error);
/* NULL for a feed with a source. `takes_windows` may be NULL. */
struct feed_settings *feed_parent(const struct settings *settings, const struct feed_settings *feed,
                                  bool *takes_windows);

/* Whether the key is set by a step, and not as the source is read. */
bool feed_makes_its_key(const struct feed_settings *feed);
/* Whether `explode` or `derive` makes that column. */
bool feed_makes_column(const struct feed_settings *feed, const char *name);
/* The name that a column had before `rename`. */
struct word feed_source_column(const struct feed_settings *feed, struct word name);
