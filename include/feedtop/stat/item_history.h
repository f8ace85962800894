/* Counts of items over time: finely for the last while, and coarsely for all time. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/timestamp.h"

enum { HISTORY_BUCKETS = 120 };

struct bucket_counts {
    float counts[HISTORY_BUCKETS]; /* the newest first */
};

/* Its newest bucket starts `newest` steps after the epoch. */
struct history_tier {
    timestamp step;
    int64_t newest;
    ARRAY(struct bucket_counts) items; /* all together, and then by id */
};

/* Zeroed is empty. */
struct item_history {
    struct history_tier fine, coarse;
    timestamp first_time, fine_end; /* the newest fine bucket ends then */
};

/* `step` is that of the fine buckets. A time in the past counts as the present. */
void item_history_add(struct item_history *history, uint32_t id, timestamp now, timestamp step);
void item_history_forget(struct item_history *history, uint32_t id);
/* The finer one, if that reaches back to `time`. */
const struct history_tier *item_history_tier(const struct item_history *history, timestamp time);
/* The count in the bucket that holds `time`, of one item or of all if NO_ID. */
double history_tier_count(const struct history_tier *tier, uint32_t id, timestamp time);
void item_history_transfer(struct item_history *history, struct codec *codec);
void item_history_free(struct item_history *history);
