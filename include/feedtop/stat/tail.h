/*
 * How often, and how far, a kind of signal breaks its records, pooled over many series.
 *
 * Past a high level any tail is close to a generalised Pareto one. Its scale and its index come
 * from two moments of the logarithms of the excesses: Dekkers, Einmahl and de Haan, "A Moment
 * Estimator for the Index of an Extreme-Value Distribution" (1989). They tell how much larger a
 * ratio is that is k times rarer, and so what bar keeps many series as quiet as one. Constant time
 * and memory.
 */
#pragma once

/* Zeroed expects a fairly long tail. */
struct tail {
    double expected; /* the records that were due, were all values alike and independent */
    double count;
    double sum, squares; /* of the logarithms of their ratios */
};

/* A review had this chance of a record. */
static inline void tail_expect(struct tail *tail, double chance) {
    tail->expected += chance;
}

void tail_add(struct tail *tail, double ratio);
/* How far past 1 the ratio is that comes about once among `due` expected records. */
double tail_excess(const struct tail *tail, double due);
