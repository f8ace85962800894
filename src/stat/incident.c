#include "incident.h"

/* It ends after a dozen calm lessons, or sooner if those have many values each. */
enum { CALM_VALUES = 120, CALM_LESSONS = 12, SPENT_LESSONS = 2 * LONG_SPAN };

#define QUICK_LEVELS (ONLY(ASPECT_SHORT) | ONLY(ASPECT_HOUR_SHORT))
#define MEDIUM_LEVELS (ONLY(ASPECT_MEDIUM) | ONLY(ASPECT_HOUR_MEDIUM))

/* A slow mean lags for hours. Where a quicker view has seen the incident, that tells its end. */
static unsigned outrun_by(unsigned alarmed) {
    unsigned slow = ONLY(ASPECT_LONG) | ONLY(ASPECT_DRIFT);
    return (alarmed & QUICK_LEVELS ? MEDIUM_LEVELS | slow : 0) |
           (alarmed & MEDIUM_LEVELS ? slow : 0);
}

bool incident_has_broken_hours(const struct incident *incident, unsigned found,
                               struct lesson lesson) {
    return !incident->alarmed && found & HOUR_ASPECTS & ~incident->spent &&
           incident->last & ONLY(ASPECT_HOUR_MEDIUM) && incident->since < lesson.steps_a_day;
}

unsigned incident_news(const struct incident *incident, unsigned found, struct lesson lesson) {
    unsigned known = incident->spent;
    if (incident_has_broken_hours(incident, found, lesson))
        known |= HOUR_ASPECTS;
    return incident->alarmed ? 0 : found & ~known;
}

static enum turn go_on(struct incident *incident, const struct hearing *hearing, uint32_t values) {
    incident->alarmed |= (uint16_t)hearing->found;
    incident->spent |= (uint16_t)outrun_by(incident->alarmed);
    unsigned telling = ~(unsigned)incident->spent;
    incident->has_moved |= (hearing->taken_in & incident->alarmed & telling) != 0;
    int progress = CLAMP((int)values, CALM_VALUES / CALM_LESSONS, CALM_VALUES);
    incident->calm = hearing->outside & telling ? 0 : (uint16_t)(incident->calm + progress);
    if (incident->calm < CALM_VALUES)
        return TURN_NONE;
    enum turn turn = incident->has_moved ? TURN_NEW_NORMAL : TURN_BACK_TO_USUAL;
    *incident = (struct incident){.spent = incident->spent, .last = incident->alarmed};
    return turn;
}

enum turn incident_follow(struct incident *incident, const struct hearing *hearing,
                          struct lesson lesson, uint32_t values) {
    unsigned news = incident_news(incident, hearing->found, lesson);
    if (incident->since < UINT16_MAX)
        incident->since++;
    if (incident->alarmed)
        return go_on(incident, hearing, values);
    if (news) {
        incident->alarmed = (uint16_t)news;
        incident->spent |= (uint16_t)outrun_by(news);
        return TURN_BEGAN;
    }
    if (incident->since > SPENT_LESSONS)
        incident->spent &= (uint16_t)hearing->outside;
    return TURN_NONE;
}
