/* A time zone as a table of offsets, which any thread may read. NULL stands for UTC. */
#pragma once

#include "feedtop/base/timestamp.h"

struct zone;

/*
 * `name` is an IANA name, or a fixed offset such as +02:00. Returns NULL if it is neither. This
 * sets TZ for a moment, so call it before any thread starts.
 */
const struct zone *zone_load(const char *name, struct arena *arena);
const struct zone *zone_fixed(timestamp offset, struct arena *arena);
const char *zone_name(const struct zone *zone);
timestamp zone_offset(const struct zone *zone, timestamp utc);

/*
 * The instant at which clocks showed `local`. Where they showed it twice, this is the first, and
 * `repeat` (optional) is how much later the second came. A skipped time reads as if they had not
 * changed.
 */
timestamp zone_to_utc(const struct zone *zone, timestamp local, timestamp *repeat);

static inline timestamp zone_to_local(const struct zone *zone, timestamp utc) {
    return utc + zone_offset(zone, utc);
}
