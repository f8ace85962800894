#include "episode.h"

/* It ends after a dozen calm reviews, or sooner if those have many values each. */
enum { CALM_VALUES = 120, CALM_REVIEWS = 12, SPENT_REVIEWS = 2 * LONG_SPAN };

#define QUICK_LEVELS (ONLY(ASPECT_SHORT) | ONLY(ASPECT_HOUR_SHORT))
#define MEDIUM_LEVELS (ONLY(ASPECT_MEDIUM) | ONLY(ASPECT_HOUR_MEDIUM))

/* A slow mean lags for hours. Where a quicker view has seen the incident, that tells its end. */
static unsigned outrun_by(unsigned alarmed) {
    unsigned slow = ONLY(ASPECT_LONG) | ONLY(ASPECT_DRIFT);
    return (alarmed & QUICK_LEVELS ? MEDIUM_LEVELS | slow : 0) |
           (alarmed & MEDIUM_LEVELS ? slow : 0);
}

bool episode_has_broken_hours(const struct episode *episode, unsigned found, struct review review) {
    return !episode->alarmed && found & HOUR_ASPECTS & ~episode->spent &&
           episode->last & ONLY(ASPECT_HOUR_MEDIUM) && episode->since < review.steps_a_day;
}

unsigned episode_news(const struct episode *episode, unsigned found, struct review review) {
    unsigned known = episode->spent;
    if (episode_has_broken_hours(episode, found, review))
        known |= HOUR_ASPECTS;
    return episode->alarmed ? 0 : found & ~known;
}

static enum course go_on(struct episode *episode, const struct hearing *hearing, uint32_t values) {
    episode->alarmed |= (uint16_t)hearing->found;
    episode->spent |= (uint16_t)outrun_by(episode->alarmed);
    unsigned telling = ~(unsigned)episode->spent;
    episode->has_moved |= hearing->lost || hearing->taken_in & episode->alarmed & telling;
    int progress = CLAMP((int)values, CALM_VALUES / CALM_REVIEWS, CALM_VALUES);
    episode->calm = hearing->outside & telling ? 0 : (uint16_t)(episode->calm + progress);
    if (episode->calm < CALM_VALUES)
        return COURSE_UNCHANGED;
    enum course course = episode->has_moved ? COURSE_NEW_NORMAL : COURSE_BACK_TO_USUAL;
    *episode = (struct episode){
        .spent = episode->spent, .last = episode->alarmed, .last_has_moved = episode->has_moved};
    return course;
}

enum course episode_follow(struct episode *episode, const struct hearing *hearing,
                           struct review review, uint32_t values) {
    unsigned news = episode_news(episode, hearing->found, review);
    if (episode->since < UINT16_MAX)
        episode->since++;
    if (episode->alarmed)
        return go_on(episode, hearing, values);
    if (news) {
        episode->alarmed = (uint16_t)news;
        episode->spent |= (uint16_t)outrun_by(news);
        return COURSE_BEGAN;
    }
    if (episode->since > SPENT_REVIEWS)
        episode->spent &= (uint16_t)hearing->outside;
    return COURSE_UNCHANGED;
}
