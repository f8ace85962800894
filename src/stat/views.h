/* The views of a series besides its values: moving means of its level, its noise and its hour. */
#pragma once

#include "feedtop/stat/daily.h"
#include "feedtop/stat/novelty.h"

#define ONLY(aspect) (1U << (aspect))
#define HOUR_ASPECTS (ONLY(ASPECT_HOUR) | ONLY(ASPECT_HOUR_SHORT) | ONLY(ASPECT_HOUR_MEDIUM))

/* In steps: a quarter of an hour, an hour and four hours. */
enum { SHORT_SPAN = 3, MEDIUM_SPAN = 12, LONG_SPAN = 48 };

/* What one review gathered. */
struct step {
    double least, mean, most;
    double move; /* the mean distance from one value to the next */
    bool is_in_incident;
};

/* What a view shows of a step. Only the views of single values have three different figures. */
struct sight {
    double ends[SIDES], middle;
};

/* Zeroed has seen nothing. */
struct views {
    double short_mean, medium_mean, long_mean, short_surplus, medium_surplus, noise, moving_noise;
    double before;   /* the short mean before the last step */
    double expected; /* what is usual at its hour, or NaN */
    uint32_t steps, hour_steps, moving_steps;
    struct band bands[ASPECTS - 1]; /* all but the range */
    struct daily daily;
    struct excursion excursions[ASPECTS - 1][SIDES];
};

static inline struct band *band_of(struct novelty *novelty, enum aspect aspect) {
    return aspect == ASPECT_VALUE ? &novelty->range : &novelty->views->bands[aspect - 1];
}

/* By side. */
static inline struct excursion *excursions_of(struct novelty *novelty, enum aspect aspect) {
    return aspect == ASPECT_VALUE ? novelty->excursions : novelty->views->excursions[aspect - 1];
}

/*
 * Fills in the sights, and returns the set of aspects that have one. The means move by no more than
 * they would for a jump of `longest_jump`, so that one wild value is soon forgotten.
 */
unsigned views_look(struct views *views, struct step step, struct review review,
                    double longest_jump, struct sight sights[ASPECTS]);
/* Whether the hour explains at least half of the variance, and each hour has had its turn. */
bool views_know_hours(const struct views *views, struct review review);
/* Starts the daily shape afresh, once it has changed for good. */
void novelty_forget_hours(struct novelty *novelty);

struct finding finding_of(struct novelty *novelty, enum aspect aspect, double seen);
