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

static inline double reach_with(struct novelty *novelty, enum aspect aspect, enum side side,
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

static double distance_of(struct novelty *novelty, struct exam exam) {
    return outward(exam.side, exam.value - envelope_of(novelty, exam.aspect)->centre);
}

static double wariness(const struct incident *incident) {
    return 1 + (incident->last ? WARINESS * MAX(1 - (double)incident->since / WARY_LESSONS, 0) : 0);
}

bool exam_is_past_bar(const struct hearing *hearing, struct exam exam) {
    struct novelty *novelty = hearing->novelty;
    const struct jury *jury = hearing->jury;
    double distance = distance_of(novelty, exam) / wariness(&novelty->incident);
    if (distance <= jury->margin * exam_reach(novelty, exam.aspect, exam.side))
        return false;
    double excess = tail_excess(&hearing->tails[exam.aspect], jury->crowd * QUIET_STEPS * exam.chance);
    return distance > (jury->margin + excess) * reach_with(novelty, exam.aspect, exam.side, TAIL_DEVIATIONS);
}

/* A view whose record is already far outside its noise has wild values as a habit. */
static double gross_ratio(const struct envelope *envelope, double reach) {
    return GROSS_RATIO * MIN(reach / (LEAST_DEVIATIONS * envelope->deviation), GROSS_CAP);
}

/* Returns whether the value is gross. */
static bool judge(struct hearing *hearing, struct exam exam) {
    double reach = exam_reach(hearing->novelty, exam.aspect, exam.side),
           distance = distance_of(hearing->novelty, exam);
    if (distance <= reach)
        return false;
    hearing->outside |= ONLY(exam.aspect);
    if (!hearing->may_find || !exam_is_past_bar(hearing, exam))
        return false;
    hearing->found |= ONLY(exam.aspect);
    hearing->seen[exam.aspect] = exam.value;
    return distance > reach * gross_ratio(envelope_of(hearing->novelty, exam.aspect), reach);
}

/* A slow mean needs time to show all of a change. */
static struct patience patience_for(const struct hearing *hearing, uint16_t span) {
    return (struct patience){(uint16_t)MAX(span / 2, MEDIUM_SPAN), (uint16_t)MAX(span, MEDIUM_SPAN),
                             hearing->gross_patience};
}

/* Incidents are left out, or a fault on many devices would hide the next. */
static void tell_peers(const struct hearing *hearing, enum aspect aspect, double ratio) {
    if (ratio > LEAST_EXAMPLE && hearing->may_find && !novelty_is_in_incident(hearing->novelty))
        tail_add(&hearing->tails[aspect], ratio);
}

static void stray_on_side(struct hearing *hearing, struct exam exam, struct excursion *excursion) {
    struct envelope *envelope = envelope_of(hearing->novelty, exam.aspect);
    bool is_beyond = envelope_is_passed(envelope, exam.side, exam.value);
    if (!is_beyond && excursion->lessons == 0)
        return;
    excursion->is_gross |= is_beyond && judge(hearing, exam);
    struct excursion ending = *excursion;
    double reach = reach_with(hearing->novelty, exam.aspect, exam.side, TAIL_DEVIATIONS);
    enum fate fate = excursion_follow(excursion, envelope, exam.side, exam.value,
                                      patience_for(hearing, traits[exam.aspect].span));
    if (fate == FATE_TAKEN_IN) {
        hearing->taken_in |= ONLY(exam.aspect);
        hearing->lost |= ending.is_gross ? ONLY(exam.aspect) : 0;
    }
    if (fate != FATE_GOES_ON && !ending.is_gross)
        tell_peers(hearing, exam.aspect, ending.peak / reach);
}

static uint16_t set_with(uint16_t set, enum aspect aspect, bool is_member) {
    return (uint16_t)(is_member ? set | ONLY(aspect) : set & ~ONLY(aspect));
}

void exam_stray(struct hearing *hearing, enum aspect aspect, const struct sight *sight, double chance) {
    struct novelty *novelty = hearing->novelty;
    struct excursion *excursions = excursions_of(novelty, aspect), *high = &excursions[SIDE_HIGH],
                     *low = &excursions[SIDE_LOW];
    stray_on_side(hearing, (struct exam){aspect, SIDE_HIGH, sight->ends[SIDE_HIGH], chance}, high);
    if (traits[aspect].only_rises)
        envelope_widen(envelope_of(novelty, aspect), SIDE_LOW, sight->ends[SIDE_LOW]);
    else
        stray_on_side(hearing, (struct exam){aspect, SIDE_LOW, sight->ends[SIDE_LOW], chance}, low);
    novelty->straying = set_with(novelty->straying, aspect, high->lessons > 0 || low->lessons > 0);
    novelty->frozen = set_with(novelty->frozen, aspect, high->is_gross || low->is_gross);
}
