/*
 * A *ratio* is a distance from a view's centre over its *reach*: the distance of its record, or a
 * few deviations if that is more.
 */
#include "exam.h"

/* For a finding, which makes 4 sd of normal noise; and for the peers, who need more examples. */
#define LEAST_DEVIATIONS 5
#define TAIL_DEVIATIONS 3.5
/* The bar allows a lone series about one chance finding in this many steps, before the margin. */
#define QUIET_STEPS 288
/* Trouble comes in bursts, so after an incident the bar is higher for a while. */
#define WARINESS 0.5
#define WARY_LESSONS 144
#define GROSS_RATIO 3
#define GROSS_CAP 2
/* Less than this is a record that has faded a little, and come again. */
#define LEAST_EXAMPLE 1.01

static const struct trait {
    uint16_t span;
    bool is_difference; /* what it has done on one side it may as well do on the other */
    bool only_rises;
} traits[ASPECTS] = {
    [ASPECT_VALUE] = {1},
    [ASPECT_HOUR] = {1, .is_difference = true},
    [ASPECT_HOUR_SHORT] = {SHORT_SPAN, .is_difference = true},
    [ASPECT_HOUR_MEDIUM] = {MEDIUM_SPAN, .is_difference = true},
    [ASPECT_JUMP] = {1, .is_difference = true},
    [ASPECT_SHORT] = {SHORT_SPAN},
    [ASPECT_MEDIUM] = {MEDIUM_SPAN},
    [ASPECT_LONG] = {LONG_SPAN},
    [ASPECT_DRIFT] = {LONG_SPAN, .is_difference = true},
    [ASPECT_NOISE] = {LONG_SPAN, .only_rises = true},
    [ASPECT_CALM] = {LONG_SPAN, .only_rises = true},
};

static double reach_with(struct novelty *novelty, enum aspect aspect, enum side side,
                         double deviations) {
    const struct envelope *envelope = envelope_of(novelty, aspect);
    double reach = MAX(envelope_extent(envelope, side), deviations * envelope->deviation);
    if (traits[aspect].is_difference)
        reach = MAX(reach, envelope_extent(envelope, !side));
    /* A coarse sensor's next reading is no news, however steady it has been. */
    double least = novelty->resolution * (traits[aspect].span == 1 ? 2.0 : 0.5);
    return MAX(reach, aspect == ASPECT_CALM ? envelope->centre / 4 : least);
}

double exam_reach(struct novelty *novelty, enum aspect aspect, enum side side) {
    return reach_with(novelty, aspect, side, LEAST_DEVIATIONS);
}

static double distance_of(const struct exam *exam, enum side side) {
    return outward(side, exam->sight.ends[side] - exam->envelope->centre);
}

bool exam_is_past_bar(const struct hearing *hearing, const struct exam *exam, enum side side) {
    struct novelty *novelty = hearing->novelty;
    const struct jury *jury = hearing->jury;
    double recency = MAX(1 - (double)novelty->incident.since / WARY_LESSONS, 0),
           distance =
               distance_of(exam, side) / (novelty->incident.last ? 1 + WARINESS * recency : 1);
    if (distance <= jury->margin * exam_reach(novelty, exam->aspect, side))
        return false;
    double excess = tail_excess(&exam->tails[side], jury->crowd * QUIET_STEPS * exam->chance);
    return distance >
           (jury->margin + excess) * reach_with(novelty, exam->aspect, side, TAIL_DEVIATIONS);
}

/* A view whose record is already far outside its noise has wild values as a habit. */
static double gross_ratio(const struct envelope *envelope, double reach) {
    return GROSS_RATIO * MIN(reach / (LEAST_DEVIATIONS * envelope->deviation), GROSS_CAP);
}

static void judge(struct hearing *hearing, const struct exam *exam, enum side side) {
    double reach = exam_reach(hearing->novelty, exam->aspect, side),
           ratio = distance_of(exam, side) / reach;
    if (ratio <= 1)
        return;
    hearing->outside |= ONLY(exam->aspect);
    if (!hearing->may_find || !exam_is_past_bar(hearing, exam, side))
        return;
    hearing->found |= ONLY(exam->aspect);
    hearing->seen[exam->aspect] = exam->sight.ends[side];
    exam->envelope->edges[side].is_gross |= ratio > gross_ratio(exam->envelope, reach);
}

/* A slow mean needs time to show all of a change. */
static struct patience patience_for(const struct hearing *hearing, uint16_t span) {
    return (struct patience){(uint16_t)MAX(span / 2, MEDIUM_SPAN), (uint16_t)MAX(span, MEDIUM_SPAN),
                             hearing->gross_patience};
}

void exam_stray(struct hearing *hearing, const struct exam *exam, enum side side) {
    const struct trait *trait = &traits[exam->aspect];
    double value = exam->sight.ends[side];
    if (!exam->is_ready || (trait->only_rises && side == SIDE_LOW)) {
        envelope_stray(exam->envelope, side, value, (struct patience){0});
        return;
    }
    judge(hearing, exam, side);
    struct edge before = exam->envelope->edges[side];
    double ratio = before.peak / reach_with(hearing->novelty, exam->aspect, side, TAIL_DEVIATIONS);
    enum excursion fate =
        envelope_stray(exam->envelope, side, value, patience_for(hearing, trait->span));
    if (fate == EXCURSION_TAKEN_IN) {
        hearing->taken_in |= ONLY(exam->aspect);
        hearing->lost |= before.is_gross ? ONLY(exam->aspect) : 0;
    }
    /* Incidents are left out, or a fault on many devices would hide the next. */
    if (fate != EXCURSION_GOES_ON && ratio > LEAST_EXAMPLE && !before.is_gross &&
        hearing->may_find && !novelty_is_in_incident(hearing->novelty))
        tail_add(&exam->tails[side], ratio);
}
