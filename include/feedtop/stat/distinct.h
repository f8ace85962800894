/* Estimates how many distinct hashes it has seen, with a standard error of 2.3%. Zeroed is empty.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DISTINCT_INDEX_BITS = 11, DISTINCT_REGISTERS = 1 << DISTINCT_INDEX_BITS };

struct distinct {
    uint8_t registers[DISTINCT_REGISTERS];
};

/* Returns whether that changed the estimate. */
bool distinct_add(struct distinct *distinct, uint64_t hash);
void distinct_merge(struct distinct *into, const struct distinct *other);
double distinct_estimate(const struct distinct *distinct);
