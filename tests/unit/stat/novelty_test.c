/* The parts of the `unusual` watch's detector against theory, and the whole on planted faults. */
#include "feedtop/stat/daily.h"
#include "feedtop/stat/novelty.h"
#include "feedtop/stat/rhythm.h"
#include "support.h"

enum { STEPS_A_DAY = 288 };

static enum fate stray(struct excursion *excursion, struct band *band, double value, int reviews) {
    enum fate fate = FATE_GOES_ON;
    for (; reviews > 0 && fate == FATE_GOES_ON; reviews--, band->age++)
        fate = excursion_follow(excursion, band, SIDE_HIGH, value, (struct patience){3, 10, 50});
    return fate;
}

TEST(an_excursion_is_learned_when_it_ends_and_a_gross_one_when_it_recurs_or_lasts) {
    struct band band = {0, {1, -1}};
    struct excursion excursion = {0};
    assert_int_equal(stray(&excursion, &band, 2, 1), FATE_GOES_ON);
    assert_close(band.records[SIDE_HIGH], 1, 0);
    assert_int_equal(stray(&excursion, &band, 0, 4), FATE_PASSED);
    assert_close(band.records[SIDE_HIGH], 2, 0);

    static const struct { double peak, record; } accidents[] = {{30, 2}, {20, 20}};
    TABLE_EACH (accident, accidents) {
        excursion.is_gross = true;
        stray(&excursion, &band, accident->peak, 1);
        assert_int_equal(stray(&excursion, &band, 0, 4), FATE_PASSED);
        assert_close(band.records[SIDE_HIGH], accident->record, 0);
    }

    excursion.is_gross = true;
    assert_int_equal(stray(&excursion, &band, 99, 50), FATE_GOES_ON);
    assert_int_equal(stray(&excursion, &band, 99, 1), FATE_TAKEN_IN);
    assert_close(band.records[SIDE_HIGH], 99, 0);
}

/* One in a thousand is log(1000) scales out in an exponential tail, and 1000^index in a power law.
 */
TEST(a_tail_extrapolates_the_exponential_and_the_power_law) {
    struct random random = {1};
    struct tail exponential = {0}, power = {0};
    for (int i = 0; i < 5000; i++) {
        double draw = 1 - random_uniform(&random);
        tail_expect(&exponential, 1);
        tail_add(&exponential, 1 - 0.1 * log(draw));
        tail_expect(&power, 1);
        tail_add(&power, pow(draw, -0.5));
    }
    assert_close(tail_excess(&exponential, 1000), 0.1 * log(1000), 0.2);
    assert_close(tail_excess(&power, 1000), sqrt(1000) - 1, 0.25);
}

static double wave_at(timestamp time) {
    return 10 * sin(2 * M_PI * (double)time / DAY);
}

TEST(the_daily_shape_follows_a_wave_more_closely_than_its_slots) {
    struct daily daily = {0};
    double worst = 0;
    for (timestamp time = STEP_SPAN / 2 - 2 * DAY; time < DAY; time += STEP_SPAN) {
        double usual = daily_expect(&daily, time, STEPS_A_DAY);
        assert_int_equal(isnan(usual) != 0, time < -DAY);
        worst = fmax(worst, fabs(usual - wave_at(time)));
        daily_add(&daily, wave_at(time));
    }
    assert_true(worst < 0.1); /* a slot's mean alone is off by up to 0.55 */
}

static int count_steps(struct rhythm *rhythm, timestamp cadence, double jitter, int rows) {
    struct random random = {1};
    int steps = 0;
    rhythm_begin(rhythm, 0);
    for (int row = 1; row <= rows; row++) {
        double place = row + jitter * random_uniform(&random);
        steps += rhythm_count(rhythm, (timestamp)(place * (double)cadence)) &&
                 rhythm_take_review(rhythm);
    }
    return steps;
}

TEST(steps_are_five_minutes_or_one_row) {
    struct rhythm rhythm;
    assert_in_range(count_steps(&rhythm, SECOND, 0, 86400), STEPS_A_DAY - 12, STEPS_A_DAY);
    assert_int_equal(count_steps(&rhythm, STEP_SPAN, 0.2, 1000), 1000);
    assert_false(rhythm_is_irregular(&rhythm));
    assert_int_equal(count_steps(&rhythm, HOUR, 0, 1000), 1000);
    assert_int_equal(rhythm_steps_a_day(&rhythm), 24);
}

TEST(random_arrivals_keep_no_beat) {
    struct random random = {1};
    struct rhythm rhythm;
    rhythm_begin(&rhythm, 0);
    for (int row = 0; row < 5000; row++) {
        rhythm_count(&rhythm,
                     rhythm.last_row - (timestamp)(1e6 * log(1 - random_uniform(&random))));
        assert_true(row < 32 || rhythm_is_irregular(&rhythm));
    }
}

struct outcome {
    int began, ended, first_step;
    enum course last_course;
    struct finding finding;
};

/* After four days, a step every five minutes. */
struct fault {
    double swing; /* of the daily wave, before and after */
    int steps;
    double shift, noise, lost_swing;
};

static struct outcome watch(struct fault fault, uint64_t seed, double level, double unit) {
    struct random random = {seed};
    struct peers peers = {0};
    struct jury jury = {&peers, 1, 1.1};
    struct novelty novelty;
    struct gathering gathering;
    struct outcome outcome = {0};
    novelty_begin(&novelty, &gathering, level);
    for (int step = -4 * STEPS_A_DAY; step < 2 * STEPS_A_DAY; step++) {
        struct fault now = step >= 0 && step < fault.steps ? fault : (struct fault){.noise = 1};
        struct review review = {true, true, step * STEP_SPAN, STEPS_A_DAY};
        double value =
            level + unit * ((fault.swing - now.lost_swing) * wave_at(review.local_time) / 10 +
                            now.shift + now.noise * random_normal(&random));
        struct finding finding;
        novelty_gather(&novelty, &gathering, value);
        enum course course = novelty_learn(&novelty, &gathering, review, &jury, &finding);
        if (course == COURSE_BEGAN && outcome.began++ == 0) {
            outcome.first_step = step;
            outcome.finding = finding;
        }
        outcome.ended += course > COURSE_BEGAN;
        outcome.last_course = course ? course : outcome.last_course;
    }
    novelty_free(&novelty);
    return outcome;
}

TEST(a_healthy_series_has_an_incident_in_fewer_than_one_run_in_four) {
    int incidents = 0;
    for (uint64_t seed = 1; seed <= 100; seed++)
        incidents += watch((struct fault){.swing = seed % 2 ? 10 : 0}, seed, 60, 1).began;
    assert_in_range(incidents, 0, 24);
}

TEST(each_fault_is_one_incident_at_any_scale) {
    static const struct {
        struct fault fault;
        int most_steps;
        enum course end;
    } cases[] = {
        {{0, 1, 20, 1}, 0, COURSE_BACK_TO_USUAL},   {{20, 1, -10, 1}, 0, COURSE_BACK_TO_USUAL},
        {{0, 24, 20, 1}, 0, COURSE_BACK_TO_USUAL},  {{0, 9999, 2, 1}, 12, COURSE_NEW_NORMAL},
        {{20, 9999, 30, 1}, 0, COURSE_NEW_NORMAL},  {{0, 9999, 0, 3}, 24, COURSE_NEW_NORMAL},
        {{0, 9999, 0, 0.2}, 48, COURSE_NEW_NORMAL}, {{10, 9999, 0, 1, 10}, 24, COURSE_NEW_NORMAL},
    };
    static const double scales[][2] = {{60, 1}, {1e9, 0.01}, {0, 1e-12}, {-1e20, 1e18}};
    TABLE_EACH (scale, scales) {
        TABLE_EACH (each, cases) {
            struct outcome outcome = watch(each->fault, 1, (*scale)[0], (*scale)[1]);
            if (outcome.began != 1 || outcome.ended != 1 || outcome.last_course != each->end ||
                outcome.first_step < 0 || outcome.first_step > each->most_steps)
                fail_msg("case %d at %g: %d began, from step %d, and %d ended, with course %d",
                         (int)(each - cases), (*scale)[0], outcome.began, outcome.first_step,
                         outcome.ended, (int)outcome.last_course);
            assert_true(outcome.finding.seen < outcome.finding.low ||
                        outcome.finding.seen > outcome.finding.high);
        }
    }
}

RUN_TESTS(T(an_excursion_is_learned_when_it_ends_and_a_gross_one_when_it_recurs_or_lasts),
          T(a_tail_extrapolates_the_exponential_and_the_power_law),
          T(the_daily_shape_follows_a_wave_more_closely_than_its_slots),
          T(steps_are_five_minutes_or_one_row), T(random_arrivals_keep_no_beat),
          T(a_healthy_series_has_an_incident_in_fewer_than_one_run_in_four),
          T(each_fault_is_one_incident_at_any_scale))
