/* The exact count of each item, which is what the sketches do without. */
#pragma once

#include "feedtop/base/names.h"

/* Zeroed is empty. */
struct item_counts {
    struct names names;
    ARRAY(double) counts; /* by id */
};

static inline uint32_t item_counts_add(struct item_counts *counts, struct text item) {
    uint32_t id = names_add(&counts->names, item);
    ARRAY_RESIZE(&counts->counts, counts->names.by_id.count);
    counts->counts.items[id]++;
    return id;
}

/* The id of the highest score that comes after `previous`, which is NO_ID at first and at the end.
 */
static inline uint32_t next_highest(const double *scores, size_t count, uint32_t previous) {
    uint32_t best = NO_ID;
    for (uint32_t id = 0; id < count; id++)
        if ((previous == NO_ID || scores[id] < scores[previous] ||
             (scores[id] == scores[previous] && id > previous)) &&
            (best == NO_ID || scores[id] > scores[best]))
            best = id;
    return best;
}

static inline void item_counts_free(struct item_counts *counts) {
    names_free(&counts->names);
    ARRAY_FREE(&counts->counts);
}
