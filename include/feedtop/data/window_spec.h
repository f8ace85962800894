/* How a feed is cut into windows. */
#pragma once

#include "feedtop/base/zone.h"

enum window_kind {
    WINDOW_UNSET,
    WINDOW_TIME,
    WINDOW_MONTHS,
    WINDOW_ROWS,
    WINDOW_SESSION,
    WINDOW_ALL
};

/* A sliding window is merged from panes, as long as the greatest common divisor of size and step.
 */
enum { SLIDING_PANE_LIMIT = 10000 };

struct window_spec {
    enum window_kind kind;
    int64_t size; /* a duration, or a number of months or rows; a session's gap */
    int64_t step; /* of a sliding window, in the same unit, or 0 */
};

/* [start, end) */
struct period {
    timestamp start, end;
};

struct window_grid {
    struct window_spec spec;
    const struct zone *zone;
    timestamp align; /* some window's start, or TIME_NONE */
};

bool window_spec_parse(struct slice text, struct window_spec *spec);
struct label window_spec_label(struct window_spec spec);
/* A window's usual length, or 0 where time does not cut it. */
timestamp window_spec_span(struct window_spec spec);
struct window_spec window_spec_pane(struct window_spec spec);
/* The sliding window that starts last of those that start by `time`. */
struct period window_grid_sliding(const struct window_grid *grid, timestamp time);
/* The window that holds `time`. The grid must tumble by time or by months. */
struct period window_grid_period(const struct window_grid *grid, timestamp time);

static inline bool window_spec_same(struct window_spec a, struct window_spec b) {
    return a.kind == b.kind && a.size == b.size && a.step == b.step;
}
