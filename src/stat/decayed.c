#include "feedtop/stat/decayed.h"

#include <math.h>

static double count_at(struct decayed_count count, timestamp now, timestamp half_life) {
    return count.count * exp2((double)MIN(count.at - now, 0) / (double)half_life);
}

static void drop_faint(struct decayed_counts *counts, timestamp now, timestamp half_life) {
    double total = 0;
    ARRAY_EACH (count, &counts->counts)
        total += count_at(*count, now, half_life);
    for (uint32_t id = 0; id < counts->counts.count; id++) {
        if (count_at(counts->counts.items[id], now, half_life) <= 2 * total / DECAYED_ITEMS) {
            names_remove(&counts->names, id);
            counts->counts.items[id].count = 0;
        }
    }
}

void decayed_counts_add(struct decayed_counts *counts, struct text item, timestamp now,
                        timestamp half_life) {
    if (names_count(&counts->names) == DECAYED_ITEMS && names_find(&counts->names, item) == NO_ID)
        drop_faint(counts, now, half_life);
    uint32_t id = names_add(&counts->names, item);
    if (id == counts->counts.count)
        ARRAY_RESIZE(&counts->counts, (size_t)id + 1);
    counts->counts.items[id] =
        (struct decayed_count){count_at(counts->counts.items[id], now, half_life) + 1, now};
}

double decayed_counts_get(const struct decayed_counts *counts, struct text item, timestamp now,
                          timestamp half_life) {
    uint32_t id = names_find(&counts->names, item);
    return id == NO_ID ? 0 : count_at(counts->counts.items[id], now, half_life);
}

void decayed_counts_transfer(struct decayed_counts *counts, struct codec *codec) {
    names_transfer(&counts->names, codec);
    CODEC_ARRAY(codec, &counts->counts);
}

void decayed_counts_free(struct decayed_counts *counts) {
    names_free(&counts->names);
    ARRAY_FREE(&counts->counts);
}
