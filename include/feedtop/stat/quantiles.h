/*
 * Quantiles in bounded memory. Up to 512 values are kept, and answers are exact. Beyond that every
 * answer is one of the values, within QUANTILE_RANK_ERROR of the rank asked for.
 */
#pragma once

#include "feedtop/base/codec.h"

#define QUANTILE_RANK_ERROR 0.004

/* Zeroed is empty. */
struct quantiles {
    double *values; /* all of them in order, while they are few; marks take over after that */
    struct quantile_mark *marks;
    size_t mark_count;
    uint64_t count;
};

/* Values in rising order, `stride` apart. */
struct sorted_values {
    const double *values;
    size_t stride, count;
};

/* Interpolates between neighbours, as pandas does. NaN for no values. */
double sorted_values_quantile(struct sorted_values sorted, double share);

/* At most 512 at a time. */
void quantiles_add(struct quantiles *quantiles, struct sorted_values sorted);
void quantiles_merge(struct quantiles *into, const struct quantiles *other);
double quantiles_at(const struct quantiles *quantiles, double share);
void quantiles_transfer(struct quantiles *quantiles, struct codec *codec);
/* Whether one that was loaded from elsewhere can safely be merged into another. */
bool quantiles_are_sound(const struct quantiles *quantiles);
void quantiles_free(struct quantiles *quantiles);
