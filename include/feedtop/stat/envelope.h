/*
 * The range in which a signal has stayed.
 *
 * A new record is surprising whatever the distribution: among n like values the last is the highest
 * with chance 1/n (Chandler, "The Distribution and Frequency of Record Values", 1952). So each side
 * keeps a record, which slowly fades towards the centre. Constant time and memory.
 */
#pragma once

#include "feedtop/base/memory.h"

#include <math.h>

enum side { SIDE_HIGH, SIDE_LOW, SIDES };

/* An excursion is learned only when it ends, or a slow one would push the record ahead of it. */
struct edge {
    double record;    /* negated on the low side, so that outward is always up */
    float peak;       /* the distance from the centre of the excursion under way, or 0 */
    float once;       /* that of the last gross one */
    uint16_t lessons; /* since the excursion began */
    uint16_t idle;    /* since it last grew or, if it is gross, was last beyond the record */
    bool is_gross;    /* set by the caller: it is no part of what is usual, unless it recurs */
};

struct envelope {
    double centre;
    float deviation; /* the mean distance from it */
    struct edge edges[SIDES];
};

static inline double outward(enum side side, double value) {
    return side == SIDE_HIGH ? value : -value;
}

static inline double envelope_record(const struct envelope *envelope, enum side side) {
    return outward(side, envelope->edges[side].record);
}

/* How far from the centre the record lies. */
static inline double envelope_extent(const struct envelope *envelope, enum side side) {
    return envelope->edges[side].record - outward(side, envelope->centre);
}

static inline void envelope_begin(struct envelope *envelope, double value) {
    *envelope = (struct envelope){.centre = value, .edges = {{value}, {-value}}};
}

/* Moves the centre and the deviation by `weight`. The value stands for others within `scatter`. */
static inline void envelope_follow(struct envelope *envelope, double value, double scatter,
                                   double weight) {
    if (envelope->edges[SIDE_HIGH].is_gross || envelope->edges[SIDE_LOW].is_gross)
        return;
    envelope->centre += weight * (value - envelope->centre);
    double distance = MAX(fabs(value - envelope->centre), scatter);
    envelope->deviation += (float)(weight * (distance - envelope->deviation));
}

/* Whether a lesson that went as far as `value` is for envelope_stray, or else for envelope_fade. */
static inline bool envelope_is_straying(const struct envelope *envelope, enum side side,
                                        double value) {
    return envelope->edges[side].lessons > 0 || outward(side, value) > envelope->edges[side].record;
}

/* At 288 lessons a day, a record halves in 11 weeks and the memory of an accident in 3. */
static inline void envelope_fade(struct envelope *envelope, enum side side) {
    const double share = 1.0 / 32768;
    envelope->edges[side].record -= share * envelope_extent(envelope, side);
    envelope->edges[side].once *= (float)(1 - 4 * share);
}

/* In lessons: an excursion ends when it has been idle for so long, or has lasted so long. */
struct patience {
    uint16_t idle, usual, gross;
};

enum excursion {
    EXCURSION_GOES_ON,
    EXCURSION_PASSED,
    EXCURSION_TAKEN_IN, /* it has ended without coming back */
};

enum excursion envelope_stray(struct envelope *envelope, enum side side, double value,
                              struct patience patience);
