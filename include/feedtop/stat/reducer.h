/*
 * What a window function keeps of some values. A zeroed state has seen none. Most states merge, so
 * a window never has to take a value back out of a sum. The rest are bags, which hold the values.
 */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/stat/moments.h"
#include "feedtop/stat/multiset.h"
#include "feedtop/stat/quantiles.h"
#include "feedtop/stat/ranks.h"

#include <math.h>

enum { LARGEST_MERGED_STATE = 16 }; /* in doubles */

struct reducer {
    size_t size;
    /* For a state that merges, this is only ever the first value. `seconds` count from any origin.
     */
    void (*add)(void *state, double value, double seconds);
    void (*merge)(void *into, const void *later);
    void (*fade)(void *state, double weight); /* optional: multiplies each value's weight */

    void (*steady)(
        void *state); /* optional: keeps it accurate where its first value never leaves */

    void (*remove)(void *bag, double value);
    void (*transfer)(void *bag, struct codec *codec);
    void (*free)(void *bag);
};

struct total {
    double sum;
};

/* Taken around one of the values, so that the mean of a constant is that constant. */
struct level {
    double count, origin, sum_from_origin;
};

struct extremes {
    double count, min, max;
};

/* The origin is one of the values, so it lies within sqrt(count) sds of their mean, and little
 * cancels. */
struct spread {
    double count, origin, sum_from_origin, squares_from_origin;
};

struct tails {
    struct moments moments;
    double fourths;
};

struct climb {
    double count, first, last, first_time, last_time;
    double before_drops; /* the sum of the values that were followed by a lower one */
};

struct roughness {
    struct spread spread;
    struct extremes extremes;
    double first, last, squared_steps;
};

/* These two are bags for a window that never lets go. They are exact at first, and then estimate.
 */
struct lasting_quantiles {
    struct ranks recent;
    struct quantiles folded;
    double answer;
    bool has_answer;
};

struct lasting_distinct {
    struct multiset exact;
    struct distinct *estimator;
    double estimate;
};

extern const struct reducer moments_reducer, tails_reducer, climb_reducer, roughness_reducer;
extern const struct reducer ranks_reducer, multiset_reducer, lasting_quantiles_reducer,
    lasting_distinct_reducer;

double lasting_quantiles_at(struct lasting_quantiles *quantiles, double share);
/* The sample's excess kurtosis, as pandas gives it. */
double tails_kurtosis(const struct tails *tails);

/* The commonest reducers are here in full, so that a loop over rows can be compiled for each. */

static inline void total_add(void *state, double value, double seconds) {
    ((struct total *)state)->sum = value;
}
static inline void total_merge(void *into, const void *later) {
    ((struct total *)into)->sum += ((const struct total *)later)->sum;
}
static inline void total_fade(void *state, double weight) {
    ((struct total *)state)->sum *= weight;
}

static inline void level_add(void *state, double value, double seconds) {
    *(struct level *)state = (struct level){1, value, 0};
}

static inline void level_merge(void *into, const void *later) {
    struct level *a = into, b = *(const struct level *)later;
    a->origin = a->count > 0 ? a->origin : b.origin;
    a->sum_from_origin += b.sum_from_origin + (b.origin - a->origin) * b.count;
    a->count += b.count;
}

/* The origin follows the mean, or a first value that was wild would blunt all that follow. */
static inline void move_origin(double *origin, double *mean_from_origin) {
    double moved = *origin + *mean_from_origin;
    *mean_from_origin -= moved - *origin;
    *origin = moved;
}

static inline void level_fade(void *state, double weight) {
    struct level *level = state;
    double mean_from_origin = level->count > 0 ? level->sum_from_origin / level->count : 0;
    move_origin(&level->origin, &mean_from_origin);
    level->count *= weight;
    level->sum_from_origin = mean_from_origin * level->count;
}

static inline void extremes_add(void *state, double value, double seconds) {
    *(struct extremes *)state = (struct extremes){1, value, value};
}

static inline void extremes_merge(void *into, const void *later) {
    struct extremes *a = into, b = *(const struct extremes *)later;
    if (a->count == 0) {
        *a = b;
    } else if (b.count > 0) {
        a->min = MIN(a->min, b.min);
        a->max = MAX(a->max, b.max);
    }
}

static inline void spread_add(void *state, double value, double seconds) {
    *(struct spread *)state = (struct spread){1, value, 0, 0};
}

static inline void spread_merge(void *into, const void *later) {
    struct spread *a = into, b = *(const struct spread *)later;
    a->origin = a->count > 0 ? a->origin : b.origin;
    double shift = b.count > 0 ? b.origin - a->origin : 0,
           shifted_sum = b.sum_from_origin + shift * b.count;
    a->squares_from_origin += b.squares_from_origin + shift * (b.sum_from_origin + shifted_sum);
    a->sum_from_origin += shifted_sum;
    a->count += b.count;
}

static inline void spread_steady(void *state) {
    struct spread *spread = state,
                  centred = {1,
                             spread->origin +
                                 (spread->count > 0 ? spread->sum_from_origin / spread->count : 0),
                             0, 0};
    spread_merge(&centred, spread);
    centred.count = spread->count;
    *spread = centred;
}

static inline void spread_fade(void *state, double weight) {
    struct spread *spread = state;
    *spread =
        (struct spread){spread->count * weight, spread->origin, spread->sum_from_origin * weight,
                        spread->squares_from_origin * weight};
}

static inline double spread_variance(const struct spread *spread) {
    double n = spread->count, scaled = n * spread->squares_from_origin -
                                       spread->sum_from_origin * spread->sum_from_origin;
    return n > 1 + 1e-9 ? MAX(scaled, 0) / (n * (n - 1)) : NAN;
}

#define TOTAL_REDUCER                                                                              \
    { sizeof(struct total), total_add, total_merge, total_fade }
#define LEVEL_REDUCER                                                                              \
    { sizeof(struct level), level_add, level_merge, level_fade }
#define EXTREMES_REDUCER                                                                           \
    { sizeof(struct extremes), extremes_add, extremes_merge }
#define SPREAD_REDUCER                                                                             \
    { sizeof(struct spread), spread_add, spread_merge, spread_fade, spread_steady }
