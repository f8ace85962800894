#include "feedtop/stat/rests.h"
#include "support.h"

#define EVENING (22 * HOUR)
#define NIGHT (9 * HOUR)
#define WEEKEND (57 * HOUR)

static void learn_a_week(struct rests *rests, timestamp monday) {
    for (timestamp day = 0; day < 5; day++)
        rests_learn(rests, (struct rest){monday + day * DAY + EVENING, day < 4 ? NIGHT : WEEKEND},
                    0);
}

TEST(a_night_is_expected_daily_and_a_weekend_weekly) {
    struct rests rests = {0};
    assert_int_equal(rests_expect(&rests, EVENING, 0), 0);
    learn_a_week(&rests, 0);
    assert_int_equal(rests_expect(&rests, WEEK + EVENING + HOUR, 0), NIGHT);
    assert_int_equal(rests_expect(&rests, WEEK + 12 * HOUR, 0), 0);
    assert_int_equal(rests_expect(&rests, WEEK + 4 * DAY + EVENING, 0), WEEKEND);
    assert_int_equal(rests_expect(&rests, 4 * WEEK + 4 * DAY + EVENING, 0), 0);
}

TEST(outages_do_not_push_out_what_recurs) {
    struct rests rests = {0};
    learn_a_week(&rests, 0);
    learn_a_week(&rests, WEEK);
    for (timestamp hour = 8; hour < 14; hour++)
        rests_learn(&rests, (struct rest){2 * WEEK + hour * HOUR, 10 * MINUTE}, 0);
    assert_int_equal(rests_expect(&rests, 2 * WEEK + 14 * HOUR, 0), 10 * MINUTE);
    assert_int_equal(rests_expect(&rests, 2 * WEEK + 18 * HOUR, 0), 0);
    assert_int_equal(rests_expect(&rests, 2 * WEEK + EVENING, 0), NIGHT);
    assert_int_equal(rests_expect(&rests, 2 * WEEK + 4 * DAY + EVENING, 0), WEEKEND);
}

RUN_TESTS(T(a_night_is_expected_daily_and_a_weekend_weekly), T(outages_do_not_push_out_what_recurs))
