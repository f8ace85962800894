#include "../../../src/sink/parcel.h"
#include "feedtop/base/random.h"
#include "support.h"

static bool add_numbered(struct backlog *backlog, uint32_t number, uint64_t limit) {
    uint32_t words[300] = {(2 + number % 298) * (uint32_t)sizeof *words, number};
    struct error error;
    return backlog_add(backlog, (struct slice){(const char *)words, words[0]}, limit, &error);
}

static void assert_next(struct backlog *backlog, uint32_t number) {
    struct slice parcel = backlog_take(backlog);
    assert_int_equal(parcel.size, (2 + number % 298) * sizeof number);
    assert_memory_equal(parcel.data + sizeof number, &number, sizeof number);
}

TEST(parcels_keep_their_order_through_the_file) {
    struct random random = {1};
    struct backlog backlog = {0};
    uint32_t added = 0, taken = 0, spills = 0;
    for (int round = 0; round < 40; round++) {
        for (uint32_t count = random_below(&random, 6000); count > 0; count--)
            assert_true(add_numbered(&backlog, added++, UINT64_MAX));
        spills += backlog.file.is_open;
        for (uint32_t count = random_below(&random, 7000); count > 0 && taken < added; count--)
            assert_next(&backlog, taken++);
        assert_int_equal(backlog.count, added - taken);
    }
    assert_true(spills > 5);
    backlog_free(&backlog);
}

TEST(past_the_cap_new_parcels_are_refused_and_old_ones_kept) {
    struct backlog backlog = {0};
    uint32_t added = 0;
    while (add_numbered(&backlog, added, 3 << 20))
        added++;
    assert_in_range(backlog.file.size, 1 << 20, 3 << 20);
    for (uint32_t number = 0; number < added; number++)
        assert_next(&backlog, number);
    assert_int_equal(backlog_take(&backlog).size, 0);
    assert_false(backlog.file.is_open);
    backlog_free(&backlog);
}

RUN_TESTS(T(parcels_keep_their_order_through_the_file),
          T(past_the_cap_new_parcels_are_refused_and_old_ones_kept))
