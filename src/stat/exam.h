/* Judges what one view of a series shows in one review, and learns from it. */
#pragma once

#include "views.h"

struct exam {
    enum aspect aspect;
    enum side side;
    double value;
    double chance; /* of a record, were all reviews alike */
};

/* What the exams of one review share, and come to. */
struct hearing {
    struct novelty *novelty;
    const struct jury *jury;
    struct tail *tails; /* by aspect */
    bool may_find;
    uint16_t gross_patience;
    /* Sets of aspects. */
    unsigned outside;        /* with a ratio over 1 */
    unsigned found;          /* past the bar */
    unsigned taken_in, lost; /* whose record has moved out to them; from a gross excursion */
    double seen[ASPECTS];    /* for those in `found` */
};

/* The distance from a view's centre that has a ratio of 1. */
double exam_reach(struct novelty *novelty, enum aspect aspect, enum side side);
bool exam_is_past_bar(const struct hearing *hearing, struct exam exam);
/* What came at the same time yesterday is a routine, such as the start of a shift. */
bool exam_is_as_yesterday(struct novelty *novelty, struct exam exam);
/* For a view that is beyond a record, or was not long ago. */
void exam_stray(struct hearing *hearing, enum aspect aspect, const struct sight *sight,
                double chance);

/* For the peers, a record counts past this many deviations. Nearer ones are learned at once. */
#define TAIL_DEVIATIONS 3.5

static inline bool is_far_out(const struct band *band, enum side side, double value) {
    return outward(side, value - band->centre) >
           MAX(band_extent(band, side), TAIL_DEVIATIONS * band->deviation);
}

/* A view that is not ready only learns. */
static inline void exam_take(struct hearing *hearing, enum aspect aspect, const struct sight *sight,
                             double chance, bool is_ready) {
    struct band *band = band_of(hearing->novelty, aspect);
    double high = sight->ends[SIDE_HIGH], low = sight->ends[SIDE_LOW];
    band->age++;
    if (is_ready && hearing->may_find)
        tail_expect(&hearing->tails[aspect], chance);
    if (hearing->novelty->straying & ONLY(aspect) ||
        (is_ready && (is_far_out(band, SIDE_HIGH, high) || is_far_out(band, SIDE_LOW, low)))) {
        exam_stray(hearing, aspect, sight, chance);
        return;
    }
    band->records[SIDE_HIGH] = MAX(band->records[SIDE_HIGH], high);
    band->records[SIDE_LOW] = MIN(band->records[SIDE_LOW], low);
}
