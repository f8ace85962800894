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

/* A view that is not ready only learns. */
static inline void exam_take(struct hearing *hearing, enum aspect aspect, const struct sight *sight,
                             double chance, bool is_ready) {
    struct band *band = band_of(hearing->novelty, aspect);
    bool is_straying = hearing->novelty->straying & ONLY(aspect);
    band->age++;
    if (is_ready && hearing->may_find)
        tail_expect(&hearing->tails[aspect], chance);
    if (!is_ready && !is_straying) {
        band->records[SIDE_HIGH] = MAX(band->records[SIDE_HIGH], sight->ends[SIDE_HIGH]);
        band->records[SIDE_LOW] = MIN(band->records[SIDE_LOW], sight->ends[SIDE_LOW]);
    } else if (is_straying || band_is_passed(band, SIDE_HIGH, sight->ends[SIDE_HIGH]) ||
               band_is_passed(band, SIDE_LOW, sight->ends[SIDE_LOW])) {
        exam_stray(hearing, aspect, sight, chance);
    }
}
