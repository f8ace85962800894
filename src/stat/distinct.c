/*
 * HyperLogLog, with the estimator from Ertl, "New cardinality estimation algorithms for HyperLogLog
 * sketches" (2017), which needs no table of corrections for small counts.
 */
#include "feedtop/stat/distinct.h"

#include "feedtop/base/memory.h"

#include <math.h>

enum { HIGHEST_RANK = 64 - DISTINCT_INDEX_BITS + 1 };

bool distinct_add(struct distinct *distinct, uint64_t hash) {
    uint8_t *held = &distinct->registers[hash >> (64 - DISTINCT_INDEX_BITS)];
    uint8_t rank = (uint8_t)(__builtin_ctzll(hash | (uint64_t)1 << (HIGHEST_RANK - 1)) + 1);
    bool is_record = rank > *held;
    *held = (uint8_t)MAX(*held, rank);
    return is_record;
}

void distinct_merge(struct distinct *into, const struct distinct *other) {
    for (size_t i = 0; i < DISTINCT_REGISTERS; i++)
        into->registers[i] = (uint8_t)MAX(into->registers[i], other->registers[i]);
}

static double weight_of_empty(double share) {
    double sum = share;
    for (int doublings = 0; doublings < 40; doublings++) {
        share *= share;
        sum += ldexp(share, doublings);
    }
    return sum;
}

double distinct_estimate(const struct distinct *distinct) {
    uint32_t at_rank[UINT8_MAX + 1] = {0};
    TABLE_EACH (rank, distinct->registers)
        at_rank[*rank]++;
    double registers = DISTINCT_REGISTERS, sum = 0;
    for (int rank = HIGHEST_RANK; rank >= 1; rank--)
        sum = (sum + at_rank[rank]) / 2;
    sum += registers * weight_of_empty(at_rank[0] / registers);
    return registers * registers / (2 * M_LN2 * sum);
}
