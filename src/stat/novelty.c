#include "episode.h"

#include <float.h>

/* Centres and deviations cover about two days of steps. */
#define CENTRE_STEPS 512
/* A jump counts towards the means up to this ratio, and towards the noise up to 1. */
#define LONGEST_JUMP 3

enum { LEAST_VALUES = 32, VALUES_BEFORE_VIEWS = 8, MOST_CLIMB = 1000 };
/* A counter falls at most once in this many moves. */
enum { FALL_WEIGHT = 20 };

void novelty_begin(struct novelty *novelty, struct gathering *gathering, double first) {
    *novelty = (struct novelty){
        .levels = {first, first}, .last = first, .distinct = 1, .resolution = FLT_MAX};
    band_begin(&novelty->range, first);
    gathering_restart(gathering, first, first, first);
}

bool novelty_is_ready(const struct novelty *novelty) {
    return novelty->values >= LEAST_VALUES;
}

/* Unlike a counter or a constant. */
static bool goes_up_and_down(const struct novelty *novelty) {
    return novelty->climb < -FALL_WEIGHT;
}

/* The sizes of events come at random times, and differ by as much as they are. */
static bool is_measurement(const struct novelty *novelty, const struct jury *jury) {
    return goes_up_and_down(novelty) &&
           !(jury->is_irregular && novelty->range.deviation > fabs(novelty->range.centre) / 4);
}

static struct tail *tails_of(const struct novelty *novelty, const struct jury *jury) {
    return novelty->is_grown ? jury->peers->grown : jury->peers->young;
}

bool novelty_test(struct novelty *novelty, double value, const struct jury *jury,
                  struct finding *finding) {
    if (!novelty_is_ready(novelty) || novelty_is_in_incident(novelty) ||
        !is_measurement(novelty, jury))
        return false;
    struct exam exam = {ASPECT_VALUE, value > novelty->range.centre ? SIDE_HIGH : SIDE_LOW, value,
                        novelty->chance};
    if (!exam_is_past_bar(&(struct hearing){novelty, jury, tails_of(novelty, jury)}, exam) ||
        exam_is_as_yesterday(novelty, exam))
        return false;
    *finding = finding_of(novelty, ASPECT_VALUE, value);
    novelty->episode.alarmed = ONLY(ASPECT_VALUE);
    return true;
}

static void note_move(struct novelty *novelty, double move) {
    novelty->resolution = MIN(novelty->resolution, MAX((float)fabs(move), FLT_MIN));
    if (!novelty->views && !novelty_is_ready(novelty))
        novelty->first_jump = MAX(novelty->first_jump, (float)fabs(move));
    if (!goes_up_and_down(novelty))
        novelty->climb = MIN(novelty->climb + (move > 0 ? 1 : -FALL_WEIGHT), MOST_CLIMB);
}

static double usual_jump(struct novelty *novelty) {
    return novelty->views && band_of(novelty, ASPECT_JUMP)->age > LONG_SPAN
               ? exam_reach(novelty, ASPECT_JUMP, SIDE_HIGH)
               : FLT_MAX;
}

void novelty_gather(struct novelty *novelty, struct gathering *gathering, double value) {
    if (novelty->distinct < 3 && value != novelty->levels[0] && value != novelty->levels[1] &&
        ++novelty->distinct == 2)
        novelty->levels[1] = value;
    if (value != novelty->last)
        note_move(novelty, value - novelty->last);
    novelty->last = value;
    gathering_add(gathering, gathering_offset(gathering, value));
}

static void follow(struct novelty *novelty, enum aspect aspect, double value, double scatter,
                   double chance) {
    if (!(novelty->frozen & ONLY(aspect)))
        band_follow(band_of(novelty, aspect), value, scatter, MAX(chance, 1.0 / CENTRE_STEPS));
}

static void examine_range(struct hearing *hearing, struct step step, uint32_t count) {
    struct novelty *novelty = hearing->novelty;
    exam_take(hearing, ASPECT_VALUE, &(struct sight){{step.most, step.least}}, novelty->chance,
              novelty_is_ready(novelty));
    novelty->values += (float)count;
    novelty->chance = (float)count / novelty->values;
    novelty->move += novelty->chance * ((float)step.move - novelty->move);
    /* Independent values lie this share of a move from their centre. */
    follow(novelty, ASPECT_VALUE, step.mean, count > 1 ? step.move * M_SQRT1_2 : 0,
           novelty->chance);
}

static inline void examine_view(struct hearing *hearing, enum aspect aspect,
                                const struct sight *sight, bool is_of_use) {
    struct band *band = band_of(hearing->novelty, aspect);
    if (band->age == 0)
        band_begin(band, sight->middle);
    /* What it did before it had views may be part of its day. */
    if (band->age == 0 && aspect == ASPECT_JUMP)
        band_widen(band, SIDE_HIGH, hearing->novelty->first_jump);
    double chance = 1 / ((double)band->age + 1);
    exam_take(hearing, aspect, sight, chance, is_of_use && band->age >= LONG_SPAN);
    follow(hearing->novelty, aspect, sight->middle, 0, chance);
}

static void examine_views(struct hearing *hearing, struct step step, struct review review,
                          double jump) {
    struct novelty *novelty = hearing->novelty;
    struct sight sights[ASPECTS];
    unsigned seen = views_look(novelty->views, step, review, LONGEST_JUMP * jump, sights);
    unsigned of_use = views_know_hours(novelty->views, review) ? seen : seen & ~HOUR_ASPECTS;
    for (enum aspect aspect = ASPECT_VALUE + 1; aspect < ASPECTS; aspect++)
        if (seen & ONLY(aspect))
            examine_view(hearing, aspect, &sights[aspect], of_use & ONLY(aspect));
    novelty->is_grown = novelty->views->steps > review.steps_a_day;
}

/* A spike is only a spike: the mean of many values leaves out the least and the most, and no move
 * counts for more than a usual jump. */
static struct step step_of(const struct novelty *novelty, const struct gathering *gathering,
                           double jump) {
    double count = gathering->count, origin = gathering->origin, least = gathering->least,
           most = gathering->most;
    double mean =
        count < 4 ? gathering->sum / count : (gathering->sum - least - most) / (count - 2);
    double travel = gathering->travel - 2 * MAX(most - least - 2 * jump, 0);
    /* Rounding alone makes a value that stands still travel a little. */
    double move = travel < novelty->resolution / 2 ? 0 : MIN(travel / count, jump);
    return (struct step){origin + least, origin + CLAMP(mean, least, most), origin + most, move,
                         novelty_is_in_incident(novelty)};
}

static void restart_gathering(const struct novelty *novelty, struct gathering *gathering) {
    const struct band *range = &novelty->range;
    /* The slack keeps a record that recurs, such as 0, inside while it fades. */
    double slack = novelty_is_ready(novelty) && novelty->distinct > 2 ? 1.001 : 0;
    gathering_restart(gathering, range->centre - slack * band_extent(range, SIDE_LOW),
                      range->centre + slack * band_extent(range, SIDE_HIGH),
                      (double)gathering->origin + gathering->last);
}

/* An incident is the new normal after a day, or a quarter of all that is known if that is less. */
static uint16_t gross_patience(const struct novelty *novelty, struct review review) {
    return (uint16_t)MAX(MIN(novelty->range.age / 4, review.steps_a_day), 2U * MEDIUM_SPAN);
}

static void leave_infancy(struct novelty *novelty, bool is_step) {
    if (novelty->views)
        return;
    /* A value that has only stood still or climbed has shown nothing yet of how it varies. */
    if (!goes_up_and_down(novelty))
        novelty->values = 0;
    else if (is_step && novelty->values >= VALUES_BEFORE_VIEWS)
        novelty->views = NEW(struct views);
}

static enum course conclude(const struct hearing *hearing, struct review review, uint32_t count,
                            struct finding *finding) {
    struct novelty *novelty = hearing->novelty;
    unsigned news = episode_news(&novelty->episode, hearing->found, review);
    if (news) {
        enum aspect first = (enum aspect)__builtin_ctz(news);
        *finding = finding_of(novelty, first, hearing->seen[first]);
    }
    if (hearing->lost & HOUR_ASPECTS ||
        episode_has_broken_hours(&novelty->episode, hearing->found, review))
        novelty_forget_hours(novelty);
    enum course course = episode_follow(&novelty->episode, hearing, review, count);
    /* The long mean would remember a large incident for a day, and meanwhile seem to drift. */
    if (course > COURSE_BEGAN && novelty->frozen & novelty->episode.spent & ONLY(ASPECT_LONG))
        novelty->views->long_mean = novelty->views->medium_mean = novelty->views->short_mean;
    return course;
}

enum course novelty_learn(struct novelty *novelty, struct gathering *gathering,
                          struct review review, const struct jury *jury, struct finding *finding) {
    uint32_t count = gathering->count;
    double jump = usual_jump(novelty);
    struct step step = step_of(novelty, gathering, jump);
    struct hearing hearing = {novelty, jury, tails_of(novelty, jury),
                              novelty->distinct > 2 && is_measurement(novelty, jury),
                              gross_patience(novelty, review)};
    novelty->steps_a_day = review.has_time_of_day ? review.steps_a_day : 0;
    examine_range(&hearing, step, count);
    leave_infancy(novelty, review.is_step);
    if (review.is_step && novelty->views)
        examine_views(&hearing, step, review, jump);
    restart_gathering(novelty, gathering);
    return conclude(&hearing, review, count, finding);
}

void novelty_prefetch(const struct novelty *novelty) {
    if (novelty->views)
        memory_prefetch(novelty->views, offsetof(struct views, daily.usual));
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
