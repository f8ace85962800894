#include "feedtop/alert/health.h"
#include "support.h"

static const struct word path = {.text = "feed.csv"};
static const struct feed_settings feed = {.name = "test", .sources = {&path, 1, true}};

static struct health *untuned_health(void) {
    static const struct settings settings;
    return health_new(&settings, &feed);
}

TEST(an_outage_and_its_end_both_have_to_last) {
    struct health *health = untuned_health();
    assert_null(health_check_sources(health, NULL, HOUR));
    assert_null(health_check_sources(health, "refused", 2 * SECOND));
    const struct alert_event *event = health_check_sources(health, "refused", 3 * SECOND);
    assert_true(event->is_firing);
    assert_string_equal(event->message, "refused");
    assert_null(health_check_sources(health, "timed out", HOUR));
    assert_null(health_check_sources(health, NULL, SECOND / 2));
    assert_false(health_check_sources(health, NULL, SECOND)->is_firing);
    health_free(health);
}

/* Every other record from the 1,000th row on is rejected, 30 in all. */
static void take_records(struct health *health, size_t rows_at_once) {
    for (size_t first = 0; first < 3000; first += rows_at_once) {
        struct batch batch = {.rows = rows_at_once};
        for (size_t row = MAX(first, 1000U); row < MIN(first + rows_at_once, 1030U); row++)
            *ARRAY_PUSH(&batch.rejects) = (struct reject){.cause = "broken", .row = row - first};
        health_take_records(health, &batch);
        ARRAY_FREE(&batch.rejects);
    }
}

TEST(rejects_are_reported_at_the_same_row_however_they_are_cut) {
    static const size_t cuts[] = {1, 12, 3000};
    TABLE_EACH (cut, cuts) {
        struct health *health = untuned_health();
        take_records(health, *cut);
        assert_int_equal(health_rows_to_go(health), 1010);
        assert_null(health_take_due(health));
        health_pass_rows(health, 1010);
        assert_string_equal(health_take_due(health)->message,
                            "11 of the last 21 rows rejected, usually 0%: broken");
        assert_int_equal(health_rows_to_go(health), 30 * 19 - 10);
        health_pass_rows(health, 30 * 19 - 10);
        assert_false(health_take_due(health)->is_firing);
        assert_int_equal(health_rows_to_go(health), UINT64_MAX);
        health_free(health);
    }
}

TEST(a_steady_offset_is_a_wrong_clock_and_a_backlog_is_not) {
    struct health *health = untuned_health();
    for (timestamp now = 0; now < HOUR; now += SECOND)
        assert_null(health_check_clock(health, 3 * now - 2 * HOUR, now));
    for (timestamp now = HOUR; now < HOUR + MINUTE; now += SECOND)
        assert_null(health_check_clock(health, now + 2 * HOUR, now));
    assert_string_equal(health_check_clock(health, 3 * HOUR + MINUTE, HOUR + MINUTE)->message,
                        "the rows' times are 2h ahead of this machine's clock");
    assert_null(health_check_clock(health, 2 * HOUR + 4 * MINUTE, 2 * HOUR));
    assert_false(health_check_clock(health, 3 * HOUR, 3 * HOUR)->is_firing);
    health_free(health);
}

RUN_TESTS(T(an_outage_and_its_end_both_have_to_last),
          T(rejects_are_reported_at_the_same_row_however_they_are_cut),
          T(a_steady_offset_is_a_wrong_clock_and_a_backlog_is_not))
