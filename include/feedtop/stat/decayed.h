/*
 * Exponentially decayed counts of items, as in Leskovec, Rajaraman and Ullman, "Mining of Massive
 * Datasets", 4.7. They are exact up to DECAYED_ITEMS items. Then each item with less than
 * 2 / DECAYED_ITEMS of the total is dropped, which is at least half of them.
 */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/base/timestamp.h"

enum { DECAYED_ITEMS = 4096 };

struct decayed_count {
    double count;
    timestamp at;
};

/* Zeroed is empty. */
struct decayed_counts {
    struct names names;
    ARRAY(struct decayed_count) counts;
};

void decayed_counts_add(struct decayed_counts *counts, struct text item, timestamp now,
                        timestamp half_life);
double decayed_counts_get(const struct decayed_counts *counts, struct text item, timestamp now,
                          timestamp half_life);
void decayed_counts_transfer(struct decayed_counts *counts, struct codec *codec);
void decayed_counts_free(struct decayed_counts *counts);
