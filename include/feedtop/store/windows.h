/* Stored windows, in tiers: as they closed, and merged into ever longer spans. */
#pragma once

#include "feedtop/profile/profile.h"
#include "feedtop/store/feeds.h"

/* The spans of the two tiers that are not rolled up. */
#define SPAN_OPEN (-SECOND)
#define SPAN_CLOSED ((timestamp)0)

struct stored_window {
    struct slice key;
    struct window window;
    uint64_t as_of; /* the number of the edition's last row when it was written */
};

/* It replaces an earlier version of itself, unless that has more rows. `figures` are by column. */
void store_write_window(struct store *store, struct edition *edition, timestamp span,
                        const struct stored_window *stored, const struct schema *schema,
                        const struct figures *figures);
/* Those that are written next are as of that row. */
void store_clear_open_windows(struct store *store, int64_t edition, uint64_t as_of);

/* One tier's windows that start in a period. */
struct window_range {
    int64_t edition;
    timestamp span;
    struct period starts;
};

struct window_reader {
    const struct schema *schema;
    const struct shape *shape;
    /* It owns the summary, which has counts and moments. */
    void (*take)(void *context, struct stored_window *stored);
    void *context;
    timestamp deadline; /* on the steady clock */
};

/* In order of their starts. Returns the start at which it stopped for the deadline, or else the
 * range's end. */
timestamp store_read_windows(struct store *store, struct window_range range,
                             struct window_reader reader);
/* Windows that start before this are there only rolled up. */
timestamp store_closed_from(struct store *store, const struct edition *edition);
/* TIME_NEVER if there is none. */
timestamp store_first_start(struct store *store, struct window_range range);

struct window_ranges {
    struct window_range *items;
    size_t count, capacity;
};

struct history_wish {
    timestamp until; /* no window that starts from here on is wanted */
    timestamp now, focus;
    int64_t reach; /* about how many windows of each tier are wanted before those two */
};

/* Adds ranges that cover the edition's history once, oldest first: finely near the present and the
 * focus, and coarsely elsewhere. */
void store_plan_history(struct store *store, const struct edition *edition,
                        struct history_wish wish, struct window_ranges *ranges);

/* One device's windows, which do not overlap, oldest first. */
struct window_list {
    struct window *items;
    size_t count, capacity;
};

/* Takes the summary. Overlapping windows are merged, but those that slide have the same rows, so
 * only the first counts. */
void window_list_add(struct window_list *list, struct window window, bool slides);
void window_list_free(struct window_list *list);
