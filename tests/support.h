/* What the C tests share. */
#pragma once

#include "feedtop/base/random.h"
#include "feedtop/format/reader.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL);                           \
    }
#define T(name) cmocka_unit_test(name)

/* Relative to `expected`, or absolute where that is 0. NaN matches only NaN. */
#define assert_close(actual, expected, tolerance)                                                  \
    assert_close_at(actual, expected, tolerance, __FILE__, __LINE__)
void assert_close_at(double actual, double expected, double tolerance, const char *file, int line);

/* A small feed, inferred and parsed. */
struct test_feed {
    struct feed_settings settings;
    struct buffer text;
    struct reader *reader;
    struct parsed parsed;
};

/* Keeps whatever is already in `settings`. */
void test_feed_read(struct test_feed *feed, const char *text);
void test_feed_free(struct test_feed *feed);
