/* Which of a device's panes make up a span of time. */
#pragma once

#include "feedtop/query/query.h"

/*
 * It never has a row from after its end. A pane that lies across an end is cut there if it still
 * has its rows. Otherwise it is kept whole at the start, and left out at the end.
 */
struct recent {
    struct timeline timeline; /* up to its last pane */
    size_t first;
    struct summary head, tail; /* the parts of panes that were cut, or no rows */
    uint64_t rows;
    struct period span; /* that its figures cover, on the device's own clock as are the next two */
    timestamp now, last_row;
    timestamp skew;   /* how far that clock is ahead of the feed's, if by more than a pane */
    bool stops_short; /* a pane was left out, so `last_row` is unknown */
    bool is_part;     /* of what the window holds, even if that is all rows */
};

/* The last window's span. */
struct recent recent_of(const struct subject *subject, uint32_t device);
/* `period` is on the feed's clock. */
struct recent recent_within(const struct subject *subject, uint32_t device, struct period period);
const struct summary *recent_pane(const struct recent *recent, size_t index);
/* On the feed's clock. */
struct period recent_span(const struct recent *recent);
/* Whether old history made it cover some other span than the window's. */
bool recent_is_coarse(const struct subject *subject, const struct recent *recent);

/* The period of the pane that holds `time`, or an empty one at that time. */
struct period pane_period_at(const struct subject *subject, uint32_t device, timestamp time);
/* The same, but empty too if the rows before that time can be told from the rest. */
struct period undivided_at(const struct subject *subject, uint32_t device, timestamp time);

timestamp pane_length(const struct subject *subject);
/* Where time does not cut the windows, it is that of a few panes. */
timestamp window_length(const struct subject *subject);
