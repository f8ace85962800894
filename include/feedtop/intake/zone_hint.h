/* Notices live times that run a steady number of quarter-hours off the wall clock. */
#pragma once

#include "feedtop/base/timestamp.h"

/* Zeroed is ready. */
struct zone_hint {
    int64_t quarters;
    timestamp since;
    unsigned rows;
    bool is_given;
};

/*
 * `local` is a row's time as it was written, and `time` the instant that it was taken for. Returns
 * true once, with the offset that would put it right.
 */
static inline bool zone_hint_observe(struct zone_hint *hint, timestamp local, timestamp time,
                                     timestamp arrival, timestamp *offset) {
    const timestamp quarter = 15 * MINUTE, slack = MINUTE / 2;
    int64_t quarters = floor_divide(time - arrival + quarter / 2, quarter);
    *offset = local - time + quarters * quarter;
    bool fits = quarters != 0 && llabs(time - arrival - quarters * quarter) <= slack &&
                llabs(*offset) <= 14 * HOUR;
    if (!fits || quarters != hint->quarters)
        *hint = (struct zone_hint){fits ? quarters : 0, arrival, 0, hint->is_given};
    if (!fits || hint->is_given || ++hint->rows < 3 || arrival - hint->since < SECOND)
        return false;
    return hint->is_given = true;
}
