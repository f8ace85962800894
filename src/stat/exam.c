/*
 * A *ratio* is a distance from a view's centre over its *reach*: the distance of its record, or a
 * few deviations if that is more.
 */
#include "exam.h"

#include <float.h>

/* For a finding, which makes 4 sd of normal noise. A slow mean has fewer chances to reach that. */
#define LEAST_DEVIATIONS 5
#define SLOW_DEVIATIONS 4.5
/* The bar allows a lone series about one chance finding in this many steps, before the margin. */
#define QUIET_STEPS 288
/* Trouble comes in bursts, so after an incident the bar is higher for a while. */
#define WARINESS 0.5
#define WARY_REVIEWS 144
/* The most that a series' first day raises it. */
#define MOST_INEXPERIENCE 3
/* Noise must change by at least this share. */
#define LEAST_NOISE_CHANGE 0.5
/* An excursion past this ratio is gross. */
#define GROSS_RATIO 3
#define GROSS_CAP 2
/* Less than this is a record that has faded a little, and come again. */
#define LEAST_EXAMPLE 1.01

static const struct trait {
    uint16_t span;
    bool is_difference; /* what it has done on one side it may as well do on the other */
    bool is_noise;      /* only its high side counts */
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
    [ASPECT_NOISE] = {LONG_SPAN, .is_noise = true},
    [ASPECT_CALM] = {LONG_SPAN, .is_noise = true},
};

static inline double reach_with(struct novelty *novelty, enum aspect aspect, enum side side,
                                double deviations) {
    const struct band *band = band_of(novelty, aspect);
    double reach = MAX(band_extent(band, side), deviations * band->deviation);
    if (traits[aspect].is_difference)
        reach = MAX(reach, band_extent(band, !side));
    /* A coarse sensor's next reading is no news, however steady it has been. */
    double least = novelty->resolution * (traits[aspect].span <= SHORT_SPAN ? 2.0
                                          : traits[aspect].is_noise         ? 0.5
                                                                            : 1.0);
    reach = MAX(reach, aspect == ASPECT_CALM ? 0 : least);
    return MAX(reach, traits[aspect].is_noise ? LEAST_NOISE_CHANGE * band->centre : 0);
}

double exam_reach(struct novelty *novelty, enum aspect aspect, enum side side) {
    return reach_with(novelty, aspect, side,
                      traits[aspect].span < MEDIUM_SPAN ? LEAST_DEVIATIONS : SLOW_DEVIATIONS);
}

static double distance_of(struct novelty *novelty, struct exam exam) {
    return outward(exam.side, exam.value - band_of(novelty, exam.aspect)->centre);
}

/* A new normal is known only from the incident that led to it, and so takes longer to trust. */
static double wariness(const struct episode *episode) {
    double reviews = episode->last_has_moved ? 2 * WARY_REVIEWS : WARY_REVIEWS;
    return 1 + (episode->last ? WARINESS * MAX(1 - episode->since / reviews, 0) : 0);
}

/*
 * A young mean, or daily shape, has had few independent values. On its first day a series has shown
 * little of its range, if it wanders or is skewed.
 */
static double inexperience(struct novelty *novelty, struct exam exam) {
    const struct band *range = &novelty->range;
    uint32_t span = ONLY(exam.aspect) & HOUR_ASPECTS ? MEDIUM_SPAN : traits[exam.aspect].span,
             age = band_of(novelty, exam.aspect)->age;
    if (span > 1)
        return age < QUIET_STEPS ? 1 + 3.0 * span / age : 1;
    if (novelty->is_grown)
        return 1;
    double wandering =
               exam.aspect == ASPECT_VALUE ? range->deviation / MAX(novelty->move, FLT_MIN) : 1,
           skew = band_extent(range, exam.side) /
                  MAX(band_extent(range, !exam.side), range->deviation + FLT_MIN);
    return CLAMP(MAX(2 * wandering - 1, 2 * skew - 2), 1, MOST_INEXPERIENCE);
}

bool exam_is_past_bar(const struct hearing *hearing, struct exam exam) {
    struct novelty *novelty = hearing->novelty;
    const struct jury *jury = hearing->jury;
    double distance =
        distance_of(novelty, exam) / (wariness(&novelty->episode) * inexperience(novelty, exam));
    if (distance <= jury->margin * exam_reach(novelty, exam.aspect, exam.side))
        return false;
    double excess =
        tail_excess(&hearing->tails[exam.aspect], jury->crowd * QUIET_STEPS * exam.chance);
    return distance >
           (jury->margin + excess) * reach_with(novelty, exam.aspect, exam.side, TAIL_DEVIATIONS);
}

bool exam_is_as_yesterday(struct novelty *novelty, struct exam exam) {
    return !(ONLY(exam.aspect) & HOUR_ASPECTS) && novelty->steps_a_day >= MEDIUM_SPAN &&
           excursion_is_due(&excursions_of(novelty, exam.aspect)[exam.side],
                            band_of(novelty, exam.aspect)->age, novelty->steps_a_day,
                            distance_of(novelty, exam));
}

/* A view whose record is already far outside its noise has wild values as a habit. */
static double gross_ratio(const struct band *band, double reach) {
    return GROSS_RATIO * MIN(reach / (LEAST_DEVIATIONS * band->deviation), GROSS_CAP);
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
    if (!exam_is_as_yesterday(hearing->novelty, exam))
        hearing->found |= ONLY(exam.aspect);
    hearing->seen[exam.aspect] = exam.value;
    return distance > reach * gross_ratio(band_of(hearing->novelty, exam.aspect), reach);
}

/* A slow mean needs time to show all of a change. */
static struct patience patience_for(const struct hearing *hearing, uint16_t span) {
    return (struct patience){(uint16_t)MAX(span / 2, MEDIUM_SPAN),
                             (uint16_t)MAX(2 * span, MEDIUM_SPAN),
                             (uint16_t)MAX(2 * span, hearing->gross_patience)};
}

/* Incidents are left out, or a fault on many devices would hide the next. */
static void tell_peers(const struct hearing *hearing, enum aspect aspect, double ratio) {
    if (ratio > LEAST_EXAMPLE && hearing->may_find && !novelty_is_in_incident(hearing->novelty))
        tail_add(&hearing->tails[aspect], ratio);
}

static void stray_on_side(struct hearing *hearing, struct exam exam, struct excursion *excursion) {
    struct band *band = band_of(hearing->novelty, exam.aspect);
    bool is_beyond = band_is_passed(band, exam.side, exam.value);
    if (!is_beyond && excursion->reviews == 0)
        return;
    excursion->is_gross |= is_beyond && judge(hearing, exam);
    struct excursion ending = *excursion;
    double reach = reach_with(hearing->novelty, exam.aspect, exam.side, TAIL_DEVIATIONS);
    enum fate fate = excursion_follow(excursion, band, exam.side, exam.value,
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

void exam_stray(struct hearing *hearing, enum aspect aspect, const struct sight *sight,
                double chance) {
    struct novelty *novelty = hearing->novelty;
    struct excursion *excursions = excursions_of(novelty, aspect), *high = &excursions[SIDE_HIGH],
                     *low = &excursions[SIDE_LOW];
    stray_on_side(hearing, (struct exam){aspect, SIDE_HIGH, sight->ends[SIDE_HIGH], chance}, high);
    if (traits[aspect].is_noise)
        band_widen(band_of(novelty, aspect), SIDE_LOW, sight->ends[SIDE_LOW]);
    else
        stray_on_side(hearing, (struct exam){aspect, SIDE_LOW, sight->ends[SIDE_LOW], chance}, low);
    novelty->straying = set_with(novelty->straying, aspect, high->reviews > 0 || low->reviews > 0);
    novelty->frozen = set_with(novelty->frozen, aspect, high->is_gross || low->is_gross);
}
