#include "incident.h"

#include <float.h>

/* Centres and deviations cover about two days of steps. */
#define CENTRE_STEPS 512
/* A jump counts towards the means up to this ratio, and towards the noise up to 1. */
#define LONGEST_JUMP 3

enum { LEAST_VALUES = 32, VALUES_BEFORE_VIEWS = 8, MOST_CLIMB = 1 << 20 };

void novelty_begin(struct novelty *novelty, struct gathering *gathering, double first) {
    *novelty = (struct novelty){.levels = {first, first}, .distinct = 1, .resolution = FLT_MAX};
    *gathering =
        (struct gathering){.least = first, .most = first, .last = first, .longest_move = FLT_MAX};
    envelope_begin(&novelty->range, first);
}

bool novelty_is_ready(const struct novelty *novelty) {
    return novelty->values >= LEAST_VALUES;
}

/* Unlike a counter or a constant. */
static bool goes_up_and_down(const struct gathering *gathering) {
    return gathering->climb < -FALL_WEIGHT;
}

/* The sizes of events come at random times, and differ by as much as they are. */
static bool is_measurement(const struct novelty *novelty, const struct gathering *gathering,
                           const struct jury *jury) {
    return goes_up_and_down(gathering) &&
           !(jury->is_irregular && novelty->range.deviation > fabs(novelty->range.centre) / 4);
}

static struct tail *tails_of(const struct hearing *hearing, enum aspect aspect) {
    struct peers *peers = hearing->jury->peers;
    return hearing->novelty->is_grown ? peers->grown[aspect] : peers->young[aspect];
}

static struct exam exam_of_range(const struct hearing *hearing, struct sight sight) {
    struct novelty *novelty = hearing->novelty;
    return (struct exam){ASPECT_VALUE, &novelty->range, tails_of(hearing, ASPECT_VALUE),
                         sight,        novelty->chance, novelty_is_ready(novelty)};
}

static void note_value(struct novelty *novelty, double value, double last) {
    if (novelty->distinct < 3 && value != novelty->levels[0] && value != novelty->levels[1] &&
        ++novelty->distinct == 2)
        novelty->levels[1] = value;
    if (value != last)
        novelty->resolution = MIN(novelty->resolution, MAX((float)fabs(value - last), FLT_MIN));
}

bool novelty_test(struct novelty *novelty, const struct gathering *gathering, double value,
                  const struct jury *jury, struct finding *finding) {
    if (novelty_is_ready(novelty) && !novelty_is_in_incident(novelty) &&
        is_measurement(novelty, gathering, jury)) {
        struct hearing hearing = {novelty, jury};
        struct exam exam = exam_of_range(&hearing, (struct sight){{value, value}});
        if (exam_is_past_bar(&hearing, &exam,
                             value > novelty->range.centre ? SIDE_HIGH : SIDE_LOW)) {
            *finding = finding_of(novelty, ASPECT_VALUE, value);
            novelty->incident.alarmed = ONLY(ASPECT_VALUE);
            note_value(novelty, value, value);
            return true;
        }
    }
    note_value(novelty, value, gathering->last);
    return false;
}

static void examine_range(struct hearing *hearing, struct step step, uint32_t count) {
    struct novelty *novelty = hearing->novelty;
    struct exam exam = exam_of_range(hearing, (struct sight){{step.most, step.least}, step.mean});
    exam_take(hearing, &exam);
    novelty->values += (float)count;
    novelty->chance = (float)count / novelty->values;
    /* Independent values lie this share of a move from their centre. */
    double scatter = count > 1 ? step.move * M_SQRT1_2 : 0;
    envelope_follow(&novelty->range, step.mean, scatter, MAX(novelty->chance, 1.0 / CENTRE_STEPS));
}

static void examine_view(struct hearing *hearing, enum aspect aspect, struct sight sight,
                         bool is_of_use) {
    struct envelope *envelope = envelope_of(hearing->novelty, aspect);
    uint32_t age = ++hearing->novelty->views->ages[aspect];
    if (age == 1)
        envelope_begin(envelope, sight.middle);
    struct exam exam = {aspect, envelope,  tails_of(hearing, aspect),
                        sight,  1.0 / age, is_of_use && age > LONG_SPAN};
    exam_take(hearing, &exam);
    envelope_follow(envelope, sight.middle, 0, MAX(exam.chance, 1.0 / CENTRE_STEPS));
}

static double usual_jump(struct novelty *novelty) {
    return novelty->views && novelty->views->ages[ASPECT_JUMP] > LONG_SPAN
               ? exam_reach(novelty, ASPECT_JUMP, SIDE_HIGH)
               : FLT_MAX;
}

static void examine_views(struct hearing *hearing, struct step step, struct lesson lesson) {
    struct novelty *novelty = hearing->novelty;
    struct sight sights[ASPECTS];
    unsigned seen =
        views_look(novelty->views, step, lesson, LONGEST_JUMP * usual_jump(novelty), sights);
    unsigned of_use = views_know_hours(novelty->views, lesson) ? seen : seen & ~HOUR_ASPECTS;
    for (enum aspect aspect = ASPECT_VALUE + 1; aspect < ASPECTS; aspect++)
        if (seen & ONLY(aspect))
            examine_view(hearing, aspect, sights[aspect], of_use & ONLY(aspect));
    novelty->is_grown = novelty->views->steps > lesson.steps_a_day;
}

/* The mean leaves out the least and the most of many values, so that a spike is only a spike. */
static struct step step_of(const struct gathering *gathering, bool is_in_incident) {
    double count = gathering->count;
    double mean = count < 4 ? gathering->sum / count
                            : (gathering->sum - gathering->least - gathering->most) / (count - 2);
    return (struct step){gathering->least, CLAMP(mean, gathering->least, gathering->most),
                         gathering->most, gathering->travel / count, is_in_incident};
}

static void begin_gathering(struct novelty *novelty, struct gathering *gathering) {
    const struct envelope *range = &novelty->range;
    /* The slack keeps a record that recurs, such as 0, inside while it fades. */
    double slack = novelty_is_ready(novelty) && novelty->distinct > 2 ? 1.001 : 0;
    *gathering = (struct gathering){
        .low = range->centre - slack * envelope_extent(range, SIDE_LOW),
        .high = range->centre + slack * envelope_extent(range, SIDE_HIGH),
        .least = INFINITY,
        .most = -INFINITY,
        .last = gathering->last,
        .longest_move = (float)MIN(usual_jump(novelty), FLT_MAX),
        .climb = CLAMP(gathering->climb, -MOST_CLIMB, MOST_CLIMB),
    };
}

/* An incident is the new normal after a day, or a quarter of all that is known if that is less. */
static uint16_t gross_patience(const struct novelty *novelty, struct lesson lesson) {
    return (uint16_t)MAX(MIN(novelty->lessons / 4, lesson.steps_a_day), 2 * MEDIUM_SPAN);
}

static void grow_older(struct novelty *novelty, const struct gathering *gathering, bool is_step) {
    if (novelty->lessons < UINT16_MAX)
        novelty->lessons++;
    if (novelty->views)
        return;
    /* A value that has only stood still or climbed has shown nothing yet of how it varies. */
    if (!goes_up_and_down(gathering))
        novelty->values = novelty->lessons = 0;
    else if (is_step && novelty->values >= VALUES_BEFORE_VIEWS)
        novelty->views = NEW(struct views);
}

enum turn novelty_learn(struct novelty *novelty, struct gathering *gathering, struct lesson lesson,
                        const struct jury *jury, struct finding *finding) {
    uint32_t count = gathering->count;
    struct step step = step_of(gathering, novelty_is_in_incident(novelty));
    struct hearing hearing = {novelty, jury,
                              novelty->distinct > 2 && is_measurement(novelty, gathering, jury),
                              gross_patience(novelty, lesson)};
    examine_range(&hearing, step, count);
    grow_older(novelty, gathering, lesson.is_step);
    if (lesson.is_step && novelty->views)
        examine_views(&hearing, step, lesson);
    begin_gathering(novelty, gathering);

    unsigned news = incident_news(&novelty->incident, hearing.found, lesson);
    if (news) {
        enum aspect first = (enum aspect)__builtin_ctz(news);
        *finding = finding_of(novelty, first, hearing.seen[first]);
    }
    if (hearing.lost & HOUR_ASPECTS ||
        incident_has_broken_hours(&novelty->incident, hearing.found, lesson))
        views_forget_hours(novelty->views);
    return incident_follow(&novelty->incident, &hearing, lesson, count);
}

size_t novelty_bytes_of_views(void) {
    return sizeof(struct views);
}

void novelty_transfer(struct novelty *novelty, struct codec *codec) {
    struct views *views = novelty->views;
    novelty->views = NULL;
    CODEC_VALUE(codec, *novelty);
    novelty->views = codec_present(codec, views) ? codec_block(codec, views, sizeof *views) : NULL;
}

void novelty_free(struct novelty *novelty) {
    free(novelty->views);
    *novelty = (struct novelty){0};
}
