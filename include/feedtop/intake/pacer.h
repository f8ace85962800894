/* Lets recorded rows through at the pace of a replay. Time is an argument. */
#pragma once

#include "feedtop/data/batch.h"

/* Zeroed means no replay. */
struct replay {
    double speed; /* a multiple of real time, or rows a second */
    bool counts_rows;
    timestamp head_start; /* this much of the feed goes by at once */
};

option_reader option_read_replay;

/* Zeroed but for `replay` and `is_held`, it is at the start. */
struct pacer {
    struct replay replay;
    bool is_held;
    uint64_t steps; /* single rows asked for while it is held */

    bool has_begun;
    double reached; /* the time in µs, or the row, up to which rows may go */
    timestamp wall;
    uint64_t passed, passed_before_restart;
};

/* How many rows from `first` on may go now. With none, `wait` is how long until one may. */
size_t pacer_admit(struct pacer *pacer, const struct batch *batch, size_t first, timestamp wall,
                   timestamp *wait);
/* The rows will come again from the top, and those that were already seen go by at once. */
void pacer_restart(struct pacer *pacer);
struct label replay_label(struct replay replay);
