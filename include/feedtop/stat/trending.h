/* Which items are commoner of late than usual, by exponentially decayed counts. */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/base/timestamp.h"
#include "feedtop/stat/item_history.h"

struct trending_count {
    double quick, slow;
};

/* Zeroed is empty. */
struct trending {
    size_t most_items; /* 0 for 1,024 */
    bool keeps_history;
    timestamp decayed_at;
    struct names names;
    ARRAY(struct trending_count) counts; /* by the name's id */
    struct trending_count total;
    struct item_history history;
};

struct trend_item {
    struct slice text;
    uint32_t id;
    double share, usual_share;
    double lift;     /* share over usual share, damped where counts are small */
    double surprise; /* the same gap in standard deviations */
};

/* "Of late" has this half-life, and "usual" one TRENDING_MEMORY times as long. */
enum { TRENDING_MEMORY = 30 };

void trending_add(struct trending *trending, struct text item, timestamp now, timestamp half_life);
/* NaN for an item that is not tracked. */
double trending_lift(const struct trending *trending, struct text item);
/* Fills `top` with up to `most` items: those clearly rising, then the commonest. Returns how many.
 */
size_t trending_top(const struct trending *trending, struct trend_item *top, size_t most);
/* The counts as they were at an earlier time, worked out from the history. Free only `counts`. */
struct trending trending_as_of(const struct trending *trending, timestamp time,
                               timestamp half_life);
void trending_transfer(struct trending *trending, struct codec *codec);
void trending_free(struct trending *trending);

static inline bool trend_item_is_rising(const struct trend_item *item) {
    return item->surprise >= 3 && item->lift >= 1.5;
}

static inline bool trend_item_is_falling(const struct trend_item *item) {
    return item->surprise <= -3 && item->lift <= 1 / 1.5;
}
