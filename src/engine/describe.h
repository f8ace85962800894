/* What was inferred, in words. */
#pragma once

#include "feed.h"

const char *describe_format(const struct dialect *dialect, struct arena *arena);
const char *describe_time(const struct reader *reader, struct arena *arena);
const char *describe_key(const struct reader *reader, const struct member *member,
                         struct arena *arena);
