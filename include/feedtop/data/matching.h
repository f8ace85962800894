/*
 * Whether two rows have the same key, in a look-up or a join. Two texts match if they are the same
 * bytes, and a text matches a number if it reads as that number.
 */
#pragma once

#include "feedtop/data/batch.h"

enum { MOST_KEY_PARTS = 8 };

/* Only the vector that is in use is set in each part. A part with neither is missing. */
struct match_key {
    struct vector parts[MOST_KEY_PARTS];
    size_t count;
    bool lacks_hashes;
};

/* A column that is NO_ID, or has no type yet, is missing. */
struct match_key match_key_of(const struct batch *batch, const struct schema *schema,
                              const struct column_list *columns);
/* Keys that match have the same hash. It is 0 where a part is missing, which matches nothing. */
void match_key_hash(const struct match_key *key, size_t first, size_t count, uint64_t *hashes);
bool cells_match_by_number(struct vector a, size_t a_row, struct vector b, size_t b_row);

/* No part of either is missing. */
static inline bool cells_match(struct vector a, size_t a_row, struct vector b, size_t b_row) {
    if (a.texts && b.texts)
        return slice_equal(a.texts[a_row].slice, b.texts[b_row].slice);
    return a.numbers && b.numbers ? a.numbers[a_row] == b.numbers[b_row]
                                  : cells_match_by_number(a, a_row, b, b_row);
}
