/* A sliding window keeps no rows itself. They go into panes, which are merged when it closes. */
#pragma once

#include "history.h"

/* The pane that holds `time`, which is made if need be. */
struct window *panes_at(struct history *panes, const struct window_grid *grid, timestamp time,
                        uint64_t row);
/* Gives a timed window the rows of the panes that lie within it. */
void panes_fill_timed(const struct history *panes, struct window *window);
/* Gives a counted window all the panes' rows, and then drops the first `step` of them. */
void panes_fill_counted(struct history *panes, struct window *window, uint64_t step);
/* Gives a copy of an open window a summary of its own, with the rows that the window has so far. */
void panes_fill_so_far(const struct history *panes, struct window *copy, bool is_timed);
/* Drops the panes that end by `needed_from`, and compacts those that end by `whole_from`. */
void panes_age(struct history *panes, timestamp needed_from, timestamp whole_from);
