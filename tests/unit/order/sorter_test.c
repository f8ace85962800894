#include "feedtop/order/sorter.h"
#include "support.h"

TEST(many_runs_merge_into_one_stable_order) {
    enum { ROWS = 20000, BATCH = 100 };
    struct random random = {1};
    struct buffer text = {0};
    buffer_add_string(&text, "time,number,word\n");
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&text, "%u,%d,w%d\n", 1700000000 + random_below(&random, 500), i, i);
    struct test_feed feed = {.settings.key.given = true};
    test_feed_read(&feed, buffer_string(&text));
    const struct schema *schema = &feed.reader->schema;

    struct sorter *sorter = sorter_new(10000);
    struct batch part = {0}, sorted = {0};
    struct error error;
    for (size_t first = 0; first < ROWS; first += BATCH) {
        batch_borrow(&part, (struct rows){&feed.parsed.batch, first, first + BATCH});
        assert_true(sorter_add(sorter, &part, schema, &error));
    }
    for (int pass = 0; pass < 2; pass++) {
        size_t rows = 0;
        double last = 0;
        assert_true(sorter_rewind(sorter, &error));
        while (sorter_next(sorter, schema, &sorted, &error) && sorted.rows > 0) {
            for (size_t row = 0; row < sorted.rows; row++, rows++) {
                double number = sorted.columns.items[1].numbers[row],
                       place = seconds_of(sorted.times[row]) * ROWS + number;
                assert_true(place > last);
                assert_int_equal(sorted.times[row], feed.parsed.batch.times[(size_t)number]);
                assert_true(strtod(sorted.columns.items[2].texts[row].slice.data + 1, NULL) ==
                            number);
                last = place;
            }
        }
        assert_int_equal(rows, ROWS);
    }
    sorter_free(sorter);
    ARRAY_FREE(&part.columns);
    batch_free(&sorted);
    test_feed_free(&feed);
    buffer_free(&text);
}

RUN_TESTS(T(many_runs_merge_into_one_stable_order))
