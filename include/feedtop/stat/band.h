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

struct band {
    double centre, records[SIDES];
    float deviation; /* the mean distance from the centre */
    uint32_t age;    /* in reviews */
};

static inline double outward(enum side side, double value) {
    return side == SIDE_HIGH ? value : -value;
}

/* How far from the centre the record lies. */
static inline double band_extent(const struct band *band, enum side side) {
    return outward(side, band->records[side] - band->centre);
}

static inline bool band_is_passed(const struct band *band, enum side side, double value) {
    return outward(side, value) > outward(side, band->records[side]);
}

static inline void band_begin(struct band *band, double value) {
    *band = (struct band){value, {value, value}};
}

static inline void band_widen(struct band *band, enum side side, double value) {
    if (band_is_passed(band, side, value))
        band->records[side] = value;
}

/*
 * Moves the centre and the deviation by `weight`. The value stands for others within `scatter`.
 * At 288 reviews a day, a record's extent halves in 11 weeks.
 */
static inline void band_follow(struct band *band, double value, double scatter, double weight) {
    const double fading = 1.0 / 32768;
    double centre = band->centre + weight * (value - band->centre),
           distance = MAX(fabs(value - centre), scatter);
    band->centre = centre;
    band->records[SIDE_HIGH] += fading * (centre - band->records[SIDE_HIGH]);
    band->records[SIDE_LOW] += fading * (centre - band->records[SIDE_LOW]);
    band->deviation += (float)(weight * (distance - band->deviation));
}

/*
 * A spell beyond one record. It is learned only when it ends, or a slow one would push the record
 * ahead of it. Zeroed, none is under way.
 */
struct excursion {
    float peak;        /* its distance from the centre */
    float once;        /* that of the last gross one, */
    uint32_t once_age; /* and the band's age when it began */
    uint16_t reviews;  /* since it began */
    uint8_t idle;      /* since it last grew or, if it is gross, was last beyond the record */
    bool is_gross;     /* set by the caller: it is no part of what is usual, unless it recurs */
};

/* In reviews: an excursion ends when it has been idle for so long, or has lasted so long. */
struct patience {
    uint16_t idle, usual, gross;
};

enum fate {
    FATE_GOES_ON,
    FATE_PASSED,
    FATE_TAKEN_IN, /* it has ended without coming back */
};

/* Whether this one repeats the last gross one, about `period` reviews after it. */
bool excursion_is_due(const struct excursion *excursion, uint32_t age, uint32_t period,
                      double distance);
/* For each review from the first whose `value` passes the record, until it ends. */
enum fate excursion_follow(struct excursion *excursion, struct band *band, enum side side,
                           double value, struct patience patience);
