#include "feedtop/base/time_format.h"
#include "feedtop/base/zone.h"
#include "support.h"

#include <time.h>

TEST(patterns_agree_with_the_c_library) {
    static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H.%M.%S",
                                          "%a %b %e %T %Y",    "%m/%d/%Y %I:%M:%S %p",
                                          "%Y%m%d%H%M%S",      "%Y %j %T"};
    struct random random = {1};
    struct buffer printed = {0};
    for (size_t i = 0; i < 60000; i++) {
        timestamp time = ((timestamp)random_below(&random, UINT32_MAX) * 2 - 2000000000) * SECOND;
        const char *format = formats[i % COUNT_OF(formats)];
        struct label text = timestamp_label(time, format);
        struct written_time written;
        assert_true(
            time_parse(slice_of(text.text), format == formats[0] ? "iso" : format, 0, &written));
        assert_int_equal(written.time, time);
        printed.size = 0;
        timestamp_print(&printed, time);
        assert_string_equal(buffer_string(&printed),
                            timestamp_label(time, "%Y-%m-%dT%H:%M:%SZ").text);
    }
    buffer_free(&printed);
}

TEST(one_instant_has_many_spellings) {
    static const char *const spellings[][2] = {
        {"iso", "2020-05-20T18:40:00Z"},
        {"iso", "2020-05-20 21:40:00.000+03:00"},
        {"iso", "2020-05-20 18:40 UTC"},
        {"iso", "2020-05-20 11:40:00 -0700 PDT"},
        {"epoch", "1590000000"},
        {"epoch", "1.59E9"},
        {"epoch", "1590000000000"},
        {"epoch", "1590000000000000"},
        {"epoch", "1590000000000000000"},
        {"%d %b %Y %H:%M:%S", "Wed, 20 May 2020 20:40:00 +0200"},
        {"%m/%d/%y %H:%M:%S", "5/20/20 6:40 PM"},
    };
    TABLE_EACH (spelling, spellings) {
        struct written_time written;
        assert_true(time_parse(slice_of((*spelling)[1]), (*spelling)[0], 0, &written));
        assert_int_equal(written.time, 1590000000 * SECOND);
    }
}

TEST(impossible_times_are_refused) {
    static const char *const texts[] = {"2023-02-29",
                                        "2020-13-01",
                                        "2020-01-01T25:00:00Z",
                                        "2020-01-01T10:61:00Z",
                                        "2020-01-01T10:00:00Q",
                                        "2020-01-01T10:00:0",
                                        ""};
    struct written_time written;
    TABLE_EACH (text, texts)
        assert_false(time_parse_iso(slice_of(*text), &written));
}

TEST(a_date_with_no_year_is_the_latest_that_has_passed) {
    timestamp january_2027 = 1798880400 * SECOND;
    struct written_time written;
    assert_true(time_parse(slice_of("Dec 31 23:59:59"), "%b %d %T", january_2027, &written));
    assert_int_equal(civil_of_timestamp(written.time).year, 2026);
    assert_true(time_parse(slice_of("Feb 29 12:00:00"), "%b %d %T", january_2027, &written));
    assert_int_equal(civil_of_timestamp(written.time).year, 2024);
}

TEST(calendar_windows_follow_clock_changes) {
    struct arena arena = {0};
    struct window_grid days = {{WINDOW_TIME, DAY}, zone_load("Europe/Rome", &arena), TIME_NONE};
    struct period spring = window_grid_period(&days, 1711886400 * SECOND); /* 2024-03-31T12:00Z */
    assert_int_equal(spring.start, 1711839600 * SECOND);
    assert_int_equal(spring.end - spring.start, 23 * HOUR);
    struct window_grid weeks = {{WINDOW_TIME, WEEK}, NULL, TIME_NONE};
    assert_string_equal(timestamp_label(window_grid_period(&weeks, spring.end).start, "%a %F").text,
                        "Mon 2024-03-25");
    for (timestamp time = 1729980000 * SECOND; time < 1730010000 * SECOND; time += MINUTE) {
        days.spec.size = 2 * HOUR;
        struct period period = window_grid_period(&days, time);
        assert_true(period.start <= time && time < period.end);
    }
    assert_null(zone_load("Europe/Atlantis", &arena));
    arena_free(&arena);
}

RUN_TESTS(T(patterns_agree_with_the_c_library), T(one_instant_has_many_spellings),
          T(impossible_times_are_refused), T(a_date_with_no_year_is_the_latest_that_has_passed),
          T(calendar_windows_follow_clock_changes))
