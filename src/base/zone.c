/* The C library knows the zones, but only one at a time and through a global. So it is asked once.
 */
#include "feedtop/base/zone.h"

#include "feedtop/base/time_format.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

enum { FIRST_YEAR = 1902, LAST_YEAR = 2100, PROBE_SECONDS = 6 * 86400 };

struct change {
    timestamp from, offset;
};

struct zone {
    const char *name;
    size_t count;
    struct change changes[];
};

static long library_offset(time_t at) {
    struct tm fields;
    return localtime_r(&at, &fields) ? fields.tm_gmtoff : 0;
}

static time_t first_second_changed(time_t before, time_t after) {
    long offset = library_offset(before);
    while (after - before > 1) {
        time_t middle = before + (after - before) / 2;
        *(library_offset(middle) == offset ? &before : &after) = middle;
    }
    return after;
}

static struct zone *zone_new(const char *name, const struct change *changes, size_t count,
                             struct arena *arena) {
    struct zone *zone = arena_allocate(arena, sizeof *zone + count * sizeof *changes);
    zone->name = slice_copy(arena, slice_of(name)).data;
    zone->count = count;
    memcpy(zone->changes, changes, count * sizeof *changes);
    return zone;
}

static const struct zone *probe_library(const char *name, struct arena *arena) {
    ARRAY(struct change) changes = {0};
    time_t at = days_from_civil(FIRST_YEAR, 1, 1) * 86400;
    *ARRAY_PUSH(&changes) = (struct change){TIME_NONE, library_offset(at) * SECOND};
    for (; at < days_from_civil(LAST_YEAR, 1, 1) * 86400; at += PROBE_SECONDS) {
        timestamp offset = library_offset(at + PROBE_SECONDS) * SECOND;
        if (offset != ARRAY_LAST(&changes).offset)
            *ARRAY_PUSH(&changes) =
                (struct change){first_second_changed(at, at + PROBE_SECONDS) * SECOND, offset};
    }
    const struct zone *zone = zone_new(name, changes.items, changes.count, arena);
    ARRAY_FREE(&changes);
    return zone;
}

const struct zone *zone_fixed(timestamp offset, struct arena *arena) {
    char name[32] = "UTC";
    int minutes = (int)(llabs(offset) / MINUTE);
    if (offset != 0)
        snprintf(name, sizeof name, "%c%02d:%02d", offset < 0 ? '-' : '+', minutes / 60,
                 minutes % 60);
    return zone_new(name, &(struct change){TIME_NONE, offset}, 1, arena);
}

const struct zone *zone_load(const char *name, struct arena *arena) {
    const char *folder = getenv("TZDIR");
    const char *path = arena_printf(arena, ":%s/%s", folder ? folder : "/usr/share/zoneinfo", name);
    struct stat status;
    if (strcmp(name, "UTC") == 0 || strchr(name, '.') || stat(path + 1, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        struct slice rest = slice_of(name);
        timestamp offset;
        return time_take_offset(&rest, &offset) && rest.size == 0 ? zone_fixed(offset, arena)
                                                                  : NULL;
    }
    const char *users = getenv("TZ");
    users = users ? slice_copy(arena, slice_of(users)).data : NULL;
    setenv("TZ", path, 1);
    tzset();
    const struct zone *zone = probe_library(name, arena);
    if (users)
        setenv("TZ", users, 1);
    else
        unsetenv("TZ");
    tzset();
    return zone;
}

const char *zone_name(const struct zone *zone) {
    return zone ? zone->name : "UTC";
}

timestamp zone_offset(const struct zone *zone, timestamp utc) {
    if (!zone)
        return 0;
    size_t low = 0, high = zone->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(zone->changes[middle].from <= utc ? &low : &high) = middle;
    }
    return zone->changes[low].offset;
}

timestamp zone_to_utc(const struct zone *zone, timestamp local, timestamp *repeat) {
    timestamp before = zone_offset(zone, local - DAY), after = zone_offset(zone, local + DAY);
    bool fits_before = before == after || zone_offset(zone, local - before) == before;
    bool fits_after = before == after || zone_offset(zone, local - after) == after;
    if (repeat)
        *repeat = fits_before && fits_after ? before - after : 0;
    return local - (fits_after && !fits_before ? after : before);
}
