/* Each estimate against the exact answer, within the bound that it promises. */
#include "feedtop/stat/items.h"
#include "feedtop/stat/lanes.h"
#include "feedtop/stat/quantiles.h"
#include "feedtop/stat/trending.h"
#include "support.h"

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

TEST(the_network_sorts_like_qsort) {
    struct random random = {1};
    for (size_t rows = 1; rows <= BLOCK_ROWS; rows++) {
        double values[BLOCK_ROWS * LANE_COUNT], expected[BLOCK_ROWS];
        struct sorted_lanes sorted;
        size_t columns = 1 + rows % LANE_COUNT;
        TABLE_EACH (value, values)
            *value = random_below(&random, 9) ? round(50 * random_normal(&random)) : NAN;
        BEST_KERNEL(lanes_sort)
        ((struct lane_block){values, values, LANE_COUNT, rows, columns}, &sorted);
        for (size_t lane = 0; lane < columns; lane++) {
            struct sorted_values actual = sorted_lane(&sorted, lane, rows);
            for (size_t row = 0; row < rows; row++)
                expected[row] = fmin(values[row * LANE_COUNT + lane], INFINITY);
            qsort(expected, rows, sizeof *expected, compare_doubles);
            for (size_t row = 0; row < rows; row++)
                assert_true(actual.values[row * actual.stride] == expected[row]);
        }
    }
}

static double shaped_value(int shape, size_t index, struct random *random) {
    double values[] = {random_normal(random),
                       (double)index,
                       -(double)index,
                       random_below(random, 3),
                       index % 997 ? 20 + random_uniform(random) : 1e17,
                       sin((double)index / 3000)};
    return values[shape];
}

TEST(quantiles_keep_their_rank_bound_in_little_memory) {
    enum { COUNT = 400 * BLOCK_ROWS };
    struct random random = {2};
    double *values = NEW_ARRAY(double, COUNT);
    for (int shape = 0; shape < 6; shape++) {
        struct quantiles parts[2] = {0};
        for (size_t i = 0; i < COUNT; i++)
            values[i] = shaped_value(shape, i, &random);
        for (size_t first = 0; first < COUNT; first += BLOCK_ROWS) {
            qsort(values + first, BLOCK_ROWS, sizeof *values, compare_doubles);
            quantiles_add(&parts[first > COUNT / 3],
                          (struct sorted_values){values + first, 1, BLOCK_ROWS});
        }
        assert_in_range(parts[1].mark_count, 1, 4 / QUANTILE_RANK_ERROR);
        quantiles_merge(&parts[0], &parts[1]);
        qsort(values, COUNT, sizeof *values, compare_doubles);
        for (int percent = 1; percent < 100; percent++) {
            double share = percent / 100.0, estimate = quantiles_at(&parts[0], share);
            assert_true(estimate >= values[(size_t)((share - QUANTILE_RANK_ERROR) * COUNT) - 1]);
            assert_true(estimate <= values[(size_t)((share + QUANTILE_RANK_ERROR) * COUNT) + 1]);
        }
        quantiles_free(&parts[0]);
        quantiles_free(&parts[1]);
    }
    free(values);
}

static void add_numbered(struct items *items, uint64_t number) {
    struct label label = count_label(number);
    struct text text = text_of(slice_of(label.text));
    items_add(items, &text);
}

TEST(items_are_exact_while_few_and_ties_sort_by_text) {
    struct items items = {0};
    struct item top[3];
    for (uint64_t i = 0; i < ITEMS_EXACT; i++)
        add_numbered(&items, i);
    add_numbered(&items, 7);
    assert_int_equal(items_distinct(&items), ITEMS_EXACT);
    assert_int_equal(items_top(&items, top, 3), 3);
    assert_true(slice_is(top[0].text, "7") && top[0].count == 2 && slice_is(top[1].text, "0") &&
                slice_is(top[2].text, "1"));
    items_free(&items);
}

TEST(a_common_item_survives_a_flood_of_rare_ones) {
    enum { ROWS = 200000 };
    struct items items = {0};
    struct item top;
    for (uint64_t i = 0; i < ROWS; i++)
        add_numbered(&items, i > ROWS / 2 && i % 10 == 1 ? 1 : i + 2);
    assert_close((double)items_distinct(&items), ROWS * 0.95, 3 * 0.023);
    items_top(&items, &top, 1);
    assert_true(slice_is(top.text, "1"));
    assert_in_range(top.count, ROWS / 20 - 2 * ROWS / ITEMS_EXACT, ROWS / 20);
    items_free(&items);
}

TEST(an_item_trends_when_its_share_rises) {
    struct trending *trending = &(struct trending){0};
    struct trend_item top[2];
    for (int i = 0; i < 60000; i++) {
        if (i == 59000) {
            trending_top(trending, top, 2);
            assert_true(slice_is(top[0].text, "ok") && !trend_item_is_rising(&top[1]));
        }
        trending_add(trending, text_of(slice_of(i % (i < 59000 ? 100 : 5) ? "ok" : "fault")),
                     10 * MILLISECOND * i, 5 * SECOND);
    }
    trending_top(trending, top, 2);
    assert_true(slice_is(top[0].text, "fault") && trend_item_is_rising(&top[0]));
    assert_close(top[0].share, 0.2 * 0.75 + 0.01 * 0.25, 0.1); /* two half-lives into the rise */
    trending_free(trending);
}

RUN_TESTS(T(the_network_sorts_like_qsort), T(quantiles_keep_their_rank_bound_in_little_memory),
          T(items_are_exact_while_few_and_ties_sort_by_text),
          T(a_common_item_survives_a_flood_of_rare_ones), T(an_item_trends_when_its_share_rises))
