/*
 * The long gaps in something's reports, to tell when the next is to be expected: at the same time
 * of day or week as an earlier one, or at any time where they are frequent. Zeroed knows none.
 */
#pragma once

#include "feedtop/base/timestamp.h"

struct rest {
    timestamp start, length;
};

/* Enough for a night, a weekend and two that keep no schedule. */
enum { RESTS_KEPT = 4 };

struct rests {
    struct rest kept[RESTS_KEPT];
    bool has_recurred[RESTS_KEPT];
};

/* Whether `time` is a few days after a rest began, or weeks if it was longer than a day. The longer
 * it was the less exact that has to be, and `slack` is always allowed. */
bool rest_comes_round(struct rest rest, timestamp time, timestamp slack);
void rests_learn(struct rests *rests, struct rest rest, timestamp slack);
/* How long one that begins at `time` can be expected to last, or 0. */
timestamp rests_expect(const struct rests *rests, timestamp time, timestamp slack);
