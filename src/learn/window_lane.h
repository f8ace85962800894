/* One kind of window over a lesson's events, with those that have closed. */
#pragma once

#include "feedtop/profile/profile.h"
#include "lesson.h"

struct seen_window {
    struct period period;
    uint64_t first_row, rows, rows_at_first; /* when it first closed */
    double sum;
    uint32_t revision;
    bool is_open;
};

struct seen_windows {
    struct seen_window *items;
    size_t count, capacity;
};

struct window_lane {
    struct profile *profile;
    const struct schema *schema;
    struct seen_windows closed; /* oldest first */
    bool has_news;
    struct seen_window news; /* the last that the latest rows closed or revised */
};

void window_lane_begin(struct window_lane *lane, const struct schema *schema,
                       struct window_spec spec);
void window_lane_add(struct window_lane *lane, const struct batch *batch);
/* The closed ones, and then those that are open. */
struct seen_windows window_lane_list(const struct window_lane *lane);
void window_lane_free(struct window_lane *lane);
