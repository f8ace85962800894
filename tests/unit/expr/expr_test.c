#include "feedtop/expr/expr.h"
#include "support.h"

static const char rows[] = "time,device,temp,CO(GT),status,on,gap\n"
                           "2024-02-29T23:30:00Z,007,81.5,2,Hot #a #b,true,\n"
                           "2024-03-01T00:00:00Z,8,,3,,false,1\n";

static struct expr *compile(struct test_feed *feed, const char *source, struct error *error) {
    return expr_compile_condition((struct word){.text = source, .place = {"f", 1, 1}},
                                  (struct scope){.schema = &feed->reader->schema}, error);
}

TEST(conditions_give_the_right_truths) {
    /* For each of the two rows: 1, 0, or ? for missing. */
    static const char *const cases[][2] = {
        {"temp > 80", "1?"},
        {"temp\u00A0>\u00A080", "1?"},
        {"1 + 2 * 3 == 7 and -2 * -2 == 4 and 7 % 4 == 3 and 8 - 2 - 1 == 5", "11"},
        {"temp > 80 or `CO(GT)` == 3", "11"},
        {"temp > 80 and on", "10"},
        {"not temp > 80", "0?"},
        {"temp < 0 or gap < 0", "??"},
        {"1 / 0 > 0", "??"},
        {"sqrt(-1) > 0", "??"},
        {"missing(temp)", "01"},
        {"coalesce(temp, gap, 5) == 1", "01"},
        {"device == 7", "10"},
        {"device == \"7\"", "00"},
        {"key == '007'", "10"},
        {"`CO(GT)` in [1, 2]", "10"},
        {"device not in [\"8\"]", "10"},
        {"status matches \"^H\\w+ #\"", "1?"},
        {"lower(status) == \"hot #a #b\" and upper('é') == 'É'", "1?"},
        {"concat(device, '-', temp) == '007-81.5'", "1?"},
        {"split(status, ' ', 2) == '#a'", "1?"},
        {"missing(split(status, ' ', 4))", "11"},
        {"'#b' in extract_all(status, '#\\w+')", "1?"},
        {"number(extract('x=12;', '=(\\d+)')) == 12", "11"},
        {"if(on, 'a', 'b') == 'b'", "01"},
        {"round(temp) == 82 and round(1.2345, 2) == 1.23 and floor(-0.5) == -1 and ceil(0.5) == 1",
         "1?"},
        {"least(3, gap, 2) == 1 and greatest(1, 2) == 2", "?1"},
        {"abs(log(exp(2)) - pow(2, 1)) < 1e-9", "11"},
        {"time - 30m >= '2024-02-29T23:30:00Z'", "01"},
        {"time + 1h - time == 3600", "11"},
        {"year(time) == 2024 and month(time) == 2 and day(time) == 29 and hour(time) == 23 and "
         "minute(time) == 30",
         "10"},
        {"day_name(time) == 'Friday' and month_name(time) == 'March'", "01"},
    };
    struct test_feed feed = {0};
    test_feed_read(&feed, rows);
    TABLE_EACH (example, cases) {
        struct error error;
        struct expr *expr = compile(&feed, (*example)[0], &error);
        if (!expr)
            fail_msg("%s: %s", (*example)[0], error.message);
        const double *truths = expr_test(expr, &feed.parsed.batch);
        for (size_t row = 0; row < 2; row++)
            if ((isnan(truths[row]) ? '?' : '0' + (int)truths[row]) != (*example)[1][row])
                fail_msg("%s is %g in row %zu", (*example)[0], truths[row], row + 1);
        expr_free(expr);
    }
    test_feed_free(&feed);
}

TEST(mistakes_are_pointed_at) {
    static const char *const cases[][2] = {
        {"tmp > 80", "f:1:1: no column \"tmp\"; did you mean \"temp\"?"},
        {"temp = 80", "f:1:6: write == in place of ="},
        {"temp >", "f:1:7: the expression ends where a value should be"},
        {"1 < temp < 3", "f:1:10: comparisons do not chain"},
        {"CO(GT) > 1", "f:1:1: write this column's name in backticks: `CO(GT)`"},
        {"sqroot(temp) > 1", "f:1:1: no function \"sqroot\"; did you mean \"sqrt\"?"},
        {"abs(status) > 1", "f:1:5: abs needs a number here, but status is text"},
        {"pow(2) > 1", "f:1:1: pow takes 2 values, not 1"},
        {"status matches '('", "f:1:16: in the regular expression"},
        {"temp + 1", "f:1:1: this is a value, not a condition"},
        {"((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((1",
         "f:1:66: the expression is nested more than 64 deep"},
    };
    struct test_feed feed = {0};
    test_feed_read(&feed, rows);
    TABLE_EACH (example, cases) {
        struct error error;
        assert_null(compile(&feed, (*example)[0], &error));
        if (!slice_starts_with(slice_of(error.message), (*example)[1]))
            fail_msg("%s", error.message);
    }
    test_feed_free(&feed);
}

RUN_TESTS(T(conditions_give_the_right_truths), T(mistakes_are_pointed_at))
