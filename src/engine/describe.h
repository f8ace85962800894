/* What was inferred, in words. */
#pragma once

#include "feed.h"

const char *describe_format(const struct dialect *dialect, struct arena *arena);
/* Of a feed that has no source. */
struct line_view describe_origin(const struct settings *settings, const struct feed_settings *feed,
                                 struct arena *arena);
const char *describe_time(const struct reader *reader, struct arena *arena);
const char *describe_key(const struct reader *reader, const struct member *member,
                         struct arena *arena);
/* Of a source that is down. */
const char *describe_trouble(const struct feed *feed, const struct source *source,
                             struct arena *arena);
