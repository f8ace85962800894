/* Judges what one view of a series shows in one lesson, and learns from it. */
#pragma once

#include "views.h"

struct exam {
    enum aspect aspect;
    struct envelope *envelope;
    struct tail *tails; /* by side */
    struct sight sight;
    double chance; /* of a record, were all lessons alike */
    bool is_ready; /* if not, it only learns */
};

/* What the exams of one lesson share, and come to. */
struct hearing {
    struct novelty *novelty;
    const struct jury *jury;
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
bool exam_is_past_bar(const struct hearing *hearing, const struct exam *exam, enum side side);
void exam_stray(struct hearing *hearing, const struct exam *exam, enum side side);

static inline void exam_side(struct hearing *hearing, const struct exam *exam, enum side side) {
    if (envelope_is_straying(exam->envelope, side, exam->sight.ends[side]))
        exam_stray(hearing, exam, side);
    else
        envelope_fade(exam->envelope, side);
    if (exam->is_ready && hearing->may_find)
        tail_expect(&exam->tails[side], exam->chance);
}

static inline void exam_take(struct hearing *hearing, const struct exam *exam) {
    exam_side(hearing, exam, SIDE_HIGH);
    exam_side(hearing, exam, SIDE_LOW);
}
