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

struct envelope {
    double centre, records[SIDES];
    float deviation; /* the mean distance from the centre */
    uint32_t age;    /* in lessons */
};

static inline double outward(enum side side, double value) {
    return side == SIDE_HIGH ? value : -value;
}

/* How far from the centre the record lies. */
static inline double envelope_extent(const struct envelope *envelope, enum side side) {
    return outward(side, envelope->records[side] - envelope->centre);
}

static inline bool envelope_is_passed(const struct envelope *envelope, enum side side, double value) {
    return outward(side, value) > outward(side, envelope->records[side]);
}

static inline void envelope_begin(struct envelope *envelope, double value) {
    *envelope = (struct envelope){value, {value, value}};
}

static inline void envelope_widen(struct envelope *envelope, enum side side, double value) {
    if (envelope_is_passed(envelope, side, value))
        envelope->records[side] = value;
}

/*
 * Moves the centre and the deviation by `weight`. The value stands for others within `scatter`.
 * At 288 lessons a day, a record's extent halves in 11 weeks.
 */
static inline void envelope_follow(struct envelope *envelope, double value, double scatter,
                                   double weight) {
    const double fading = 1.0 / 32768;
    double centre = envelope->centre + weight * (value - envelope->centre),
           distance = MAX(fabs(value - centre), scatter);
    envelope->centre = centre;
    envelope->records[SIDE_HIGH] += fading * (centre - envelope->records[SIDE_HIGH]);
    envelope->records[SIDE_LOW] += fading * (centre - envelope->records[SIDE_LOW]);
    envelope->deviation += (float)(weight * (distance - envelope->deviation));
}

/*
 * A spell beyond one record. It is learned only when it ends, or a slow one would push the record
 * ahead of it. Zeroed, none is under way.
 */
struct excursion {
    float peak;        /* its distance from the centre */
    float once;        /* that of the last gross one, */
    uint32_t once_age; /* and the envelope's age at the time */
    uint16_t lessons;  /* since it began */
    uint8_t idle;      /* since it last grew or, if it is gross, was last beyond the record */
    bool is_gross;     /* set by the caller: it is no part of what is usual, unless it recurs */
};

/* In lessons: an excursion ends when it has been idle for so long, or has lasted so long. */
struct patience {
    uint16_t idle, usual, gross;
};

enum fate {
    FATE_GOES_ON,
    FATE_PASSED,
    FATE_TAKEN_IN, /* it has ended without coming back */
};

/* For each lesson from the first whose `value` passes the record, until it ends. */
enum fate excursion_follow(struct excursion *excursion, struct envelope *envelope, enum side side,
                           double value, struct patience patience);
