/* The reducers that merge. */
#include "feedtop/stat/reducer.h"

static void moments_add(void *state, double value, double seconds) {
    *(struct moments *)state = moments_of_one(value, seconds);
}

static void merge_moments(void *into, const void *later) {
    moments_merge(into, later);
}

static void moments_fade(void *state, double weight) {
    struct moments *moments = state;
    struct level level = {moments->count, moments->origin, moments->sum_from_origin};
    level_fade(&level, weight);
    moments->count = level.count;
    moments->origin = level.origin;
    moments->sum_from_origin = level.sum_from_origin;
    moments->squares *= weight;
    moments->cubes *= weight;
    moments->time_squares *= weight;
    moments->cross *= weight;
}

const struct reducer moments_reducer = {sizeof(struct moments), moments_add, merge_moments,
                                        moments_fade};

/* After Pébay, Sandia report 2008-6212. */
static void tails_merge(void *into, const void *later) {
    struct tails *own = into;
    const struct moments *x = &own->moments, *y = &((const struct tails *)later)->moments;
    own->fourths += ((const struct tails *)later)->fourths;
    if (x->count > 0 && y->count > 0) {
        double n = x->count + y->count, a = x->count / n, b = y->count / n;
        double apart = y->origin - x->origin + y->sum_from_origin / y->count -
                       x->sum_from_origin / x->count,
               square = apart * apart;
        own->fourths += square * square * n * a * b * (a * a - a * b + b * b) +
                        6 * square * (a * a * y->squares + b * b * x->squares) +
                        4 * apart * (a * y->cubes - b * x->cubes);
    }
    moments_merge(&own->moments, y);
}

static void tails_fade(void *state, double weight) {
    moments_fade(state, weight);
    ((struct tails *)state)->fourths *= weight;
}

double tails_kurtosis(const struct tails *tails) {
    double n = tails->moments.count, squares = tails->moments.squares;
    if (n < 4)
        return NAN;
    return squares == 0 ? 0
                        : (n - 1) / ((n - 2) * (n - 3)) *
                              (n * (n + 1) * tails->fourths / (squares * squares) - 3 * (n - 1));
}

static void tails_add(void *state, double value, double seconds) {
    *(struct tails *)state = (struct tails){moments_of_one(value, seconds), 0};
}

const struct reducer tails_reducer = {sizeof(struct tails), tails_add, tails_merge, tails_fade};

static void climb_add(void *state, double value, double seconds) {
    *(struct climb *)state = (struct climb){1, value, value, seconds, seconds, 0};
}

static void climb_merge(void *into, const void *later) {
    struct climb *a = into, b = *(const struct climb *)later;
    if (a->count == 0)
        *a = b;
    else if (b.count > 0)
        *a = (struct climb){a->count + b.count,
                            a->first,
                            b.last,
                            a->first_time,
                            b.last_time,
                            a->before_drops + b.before_drops + (b.first < a->last ? a->last : 0)};
}

const struct reducer climb_reducer = {sizeof(struct climb), climb_add, climb_merge};

static void roughness_add(void *state, double value, double seconds) {
    *(struct roughness *)state =
        (struct roughness){{1, value, 0, 0}, {1, value, value}, value, value, 0};
}

static void roughness_merge(void *into, const void *later) {
    struct roughness *a = into;
    const struct roughness *b = later;
    if (a->spread.count == 0) {
        *a = *b;
    } else if (b->spread.count > 0) {
        a->squared_steps += b->squared_steps + (b->first - a->last) * (b->first - a->last);
        a->last = b->last;
        spread_merge(&a->spread, &b->spread);
        extremes_merge(&a->extremes, &b->extremes);
    }
}

const struct reducer roughness_reducer = {sizeof(struct roughness), roughness_add, roughness_merge};
