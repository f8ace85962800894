/* Turns what a view saw, and its records, back into the series' own units. */
#include "views.h"

static struct finding for_hour(struct novelty *novelty, enum aspect aspect, double seen,
                               double expected) {
    const struct band *band = band_of(novelty, aspect);
    double low = expected + band->records[SIDE_LOW], high = expected + band->records[SIDE_HIGH];
    /* No hour has gone past the series' own records. */
    low = MAX(low, novelty->range.records[SIDE_LOW]);
    high = MIN(high, novelty->range.records[SIDE_HIGH]);
    return (struct finding){aspect, seen, MIN(low, expected), MAX(high, expected)};
}

struct finding finding_of(struct novelty *novelty, enum aspect aspect, double seen) {
    const struct band *band = band_of(novelty, aspect);
    const struct views *views = novelty->views;
    double low = band->records[SIDE_LOW], high = band->records[SIDE_HIGH];
    if (ONLY(aspect) & HOUR_ASPECTS)
        return for_hour(novelty, aspect, views->expected + seen, views->expected);
    if (aspect == ASPECT_CALM)
        return (struct finding){aspect, 1 / seen, 1 / high, 1 / low};
    if (aspect != ASPECT_JUMP && aspect != ASPECT_DRIFT)
        return (struct finding){aspect, seen, low, high};
    double from = aspect == ASPECT_JUMP ? views->before : views->long_mean, most = MAX(high, -low);
    return (struct finding){aspect, from + seen, from - most, from + most};
}

struct finding novelty_at_hour(struct novelty *novelty, struct finding finding,
                               struct review review) {
    if (finding.aspect != ASPECT_VALUE || !novelty->views ||
        !views_know_hours(novelty->views, review))
        return finding;
    double expected = daily_usual(&novelty->views->daily, review.local_time, review.steps_a_day);
    return isnan(expected) ? finding : for_hour(novelty, ASPECT_HOUR, finding.seen, expected);
}
