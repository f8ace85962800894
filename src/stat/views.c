#include "views.h"

/* In usual moves. A step in the level, such as the start of a shift, is not noise. */
#define LONGEST_MOVE 8

static struct sight plain(double value) {
    return (struct sight){{value, value}, value};
}

static struct sight relative_to(struct step step, double base) {
    return (struct sight){{step.most - base, step.least - base}, step.mean - base};
}

/* A plain mean until there are `span` values, and then an exponential one. */
static inline struct sight smooth(double *mean, double value, uint32_t count, uint32_t span) {
    return plain(*mean += (value - *mean) * (count < span ? 1.0 / count : 1.0 / span));
}

/* A mean of too few values would give its band too wide a start. */
static unsigned once_settled(unsigned aspects, uint32_t count, uint32_t span) {
    return count > span / 2 ? aspects : 0;
}

static unsigned look_at_level(struct views *views, double level, struct sight *sights) {
    uint32_t steps = ++views->steps;
    sights[ASPECT_SHORT] = smooth(&views->short_mean, level, steps, SHORT_SPAN);
    sights[ASPECT_MEDIUM] = smooth(&views->medium_mean, level, steps, MEDIUM_SPAN);
    sights[ASPECT_LONG] = smooth(&views->long_mean, level, steps, LONG_SPAN);
    sights[ASPECT_DRIFT] = plain(views->medium_mean - views->long_mean);
    return once_settled(ONLY(ASPECT_JUMP) | ONLY(ASPECT_SHORT), steps, SHORT_SPAN) |
           once_settled(ONLY(ASPECT_MEDIUM), steps, MEDIUM_SPAN) |
           once_settled(ONLY(ASPECT_LONG) | ONLY(ASPECT_DRIFT), steps, LONG_SPAN);
}

/* A value that has frozen is not calm but stuck, so only steps that move count towards calm. */
static unsigned look_at_noise(struct views *views, double move, struct sight *sights) {
    if (views->moving_steps > LONG_SPAN)
        move = MIN(move, LONGEST_MOVE * views->moving_noise);
    sights[ASPECT_NOISE] = smooth(&views->noise, move, views->steps, LONG_SPAN);
    if (move > 0)
        smooth(&views->moving_noise, move, ++views->moving_steps, LONG_SPAN);
    sights[ASPECT_CALM] = plain(1 / MAX(views->moving_noise, 1 / LARGEST_VALUE));
    return once_settled(ONLY(ASPECT_NOISE), views->steps, LONG_SPAN) |
           once_settled(ONLY(ASPECT_CALM), views->moving_steps, LONG_SPAN);
}

static unsigned look_at_hour(struct views *views, struct step step, struct review review,
                             double level, struct sight *sights) {
    views->expected = daily_expect(&views->daily, review.local_time, review.steps_a_day);
    bool is_known = !isnan(views->expected);
    /* An incident is no guide to tomorrow. */
    daily_add(&views->daily, step.is_in_incident && is_known ? views->expected : level);
    if (!is_known)
        return 0;
    uint32_t steps = ++views->hour_steps;
    double surplus = level - views->expected;
    sights[ASPECT_HOUR] = relative_to(step, views->expected);
    sights[ASPECT_HOUR_SHORT] = smooth(&views->short_surplus, surplus, steps, SHORT_SPAN);
    sights[ASPECT_HOUR_MEDIUM] = smooth(&views->medium_surplus, surplus, steps, MEDIUM_SPAN);
    return ONLY(ASPECT_HOUR) | ONLY(ASPECT_HOUR_SHORT) |
           once_settled(ONLY(ASPECT_HOUR_MEDIUM), steps, MEDIUM_SPAN);
}

unsigned views_look(struct views *views, struct step step, struct review review,
                    double longest_jump, struct sight sights[ASPECTS]) {
    views->before = views->steps > 0 ? views->short_mean : step.mean;
    sights[ASPECT_JUMP] = relative_to(step, views->before);
    double level = CLAMP(step.mean, views->before - longest_jump, views->before + longest_jump);
    unsigned seen = look_at_level(views, level, sights);
    seen |= look_at_noise(views, step.move, sights);
    return seen | (review.has_time_of_day ? look_at_hour(views, step, review, level, sights) : 0);
}

bool views_know_hours(const struct views *views, struct review review) {
    return views->hour_steps > review.steps_a_day &&
           views->bands[ASPECT_HOUR_SHORT - 1].deviation <
               M_SQRT1_2 * views->bands[ASPECT_SHORT - 1].deviation;
}

void novelty_forget_hours(struct novelty *novelty) {
    novelty->views->daily = (struct daily){0};
    novelty->views->hour_steps = 0;
    for (enum aspect aspect = ASPECT_HOUR; aspect <= ASPECT_HOUR_MEDIUM; aspect++) {
        *band_of(novelty, aspect) = (struct band){0};
        memset(excursions_of(novelty, aspect), 0, SIDES * sizeof(struct excursion));
    }
    novelty->straying &= (uint16_t)~HOUR_ASPECTS;
    novelty->frozen &= (uint16_t)~HOUR_ASPECTS;
}
