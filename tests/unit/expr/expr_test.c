#include "feedtop/expr/expr.h"
#include "support.h"

static const char rows[] = "time,device,temp,CO(GT),status,on,gap\n"
                           "2024-02-29T23:30:00Z,007,81.5,2,Hot #a #b,true,\n"
                           "2024-03-01T00:00:00Z,8,,3,,false,1\n";

static struct word source_of(const char *text) {
    return (struct word){.text = text, .place = {"f", 1, 1}};
}

static bool check(struct test_feed *feed, const char *source, struct error *error) {
    return expr_check(source_of(source), EXPR_CONDITION,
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
        {"'#a' in words(status) and 'hot' in words(status) and not '7' in words('the 7 seas')",
         "1?"},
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
        if (!check(&feed, (*example)[0], &error))
            fail_msg("%s: %s", (*example)[0], error.message);
        struct expr *expr = expr_new(source_of((*example)[0]), EXPR_CONDITION,
                                     (struct scope){.schema = &feed.reader->schema});
        const double *truths = expr_evaluate(expr, &feed.parsed.batch).numbers;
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
        {"mean(temp, 10) > 1",
         "f:1:12: mean needs a window such as 5m or 10 rows here, but 10 is a number"},
        {"mean(status, 5m) > 1", "f:1:6: mean needs a number here, but status is text"},
        {"count(5m) > 1", "f:1:1: count needs a value before its window"},
        {"mean(temp, 0s) > 1", "f:1:12: a window cannot be empty"},
        {"mean(temp, this week) > 1", "f:1:12: write this window as one of"},
        {"mean(temp, unique meter) > 1", "f:1:19: no column \"meter\""},
        {"max(temp, decay 5m) > 1", "f:1:11: max has no meaning over this kind of window"},
        {"quantile(temp, 95, 5m) > 1", "f:1:20: quantile needs a share from 0 to 1"},
        {"quantile(temp, gap, 5m) > 1", "f:1:16: quantile needs a plain number here"},
        {"dgim(on) > 1", "f:1:6: dgim needs a sliding window"},
        {"streak(temp) > 1", "f:1:8: streak needs a condition here"},
        {"abs(10 rows) > 1", "f:1:5: abs needs a number here, but 10 rows is a window"},
        {"trend(temp, 5m) > 1", "f:1:19: > needs text here, but 1 is a number"},
        {"temp + 1", "f:1:1: this is a value, not a condition"},
        {"((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((1",
         "f:1:66: the expression is nested more than 64 deep"},
    };
    struct test_feed feed = {0};
    test_feed_read(&feed, rows);
    TABLE_EACH (example, cases) {
        struct error error;
        assert_false(check(&feed, (*example)[0], &error));
        if (!slice_starts_with(slice_of(error.message), (*example)[1]))
            fail_msg("%s", error.message);
    }
    test_feed_free(&feed);
}

RUN_TESTS(T(conditions_give_the_right_truths), T(mistakes_are_pointed_at))
