/* The number lanes against strtod and snprintf, bit for bit. */
#include "feedtop/base/number.h"
#include "feedtop/base/text.h"
#include "feedtop/base/wide.h"
#include "support.h"

#include <stdio.h>

enum { CASES = 300000 };

/* It stands among other cells, short or long, since the lane reads several at once. */
static double parse_among_others(const char *text, size_t turn) {
    char padded[96 + READ_PADDING], other[32 + READ_PADDING] = "1.2500000000000000000";
    struct slice cells[11];
    double values[COUNT_OF(cells)];
    size_t place = turn % COUNT_OF(cells);
    memset(padded, "7.e-"[turn % 4], sizeof padded);
    TABLE_EACH (cell, cells)
        *cell = (struct slice){other, turn % 3 ? 4 : 21};
    struct slice written = slice_of(text);
    cells[place] = (struct slice){memmove(padded, written.data, written.size), written.size};
    struct unparsed left = number_parse_many(cells, 1, COUNT_OF(cells), '.', values);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_true(i == place || values[i] == 1.25);
    assert_int_equal(left.empty, *text == '\0');
    assert_int_equal(left.unread, *text && isnan(values[place]));
    return values[place];
}

static void assert_parses_like_strtod(const char *text) {
    char *end;
    double expected = strtod(text, &end), actual = NAN;
    expected = *text && !*end && isfinite(expected) ? expected : NAN;
    if (!number_parse(slice_of(text), &actual))
        actual = NAN;
    double in_lane = parse_among_others(text, text_of(slice_of(text)).hash);
    if (bits_of_double(actual) != bits_of_double(expected) ||
        bits_of_double(in_lane) != bits_of_double(expected))
        fail_msg("\"%s\" gave %.17g, and %.17g in the lane", text, actual, in_lane);
}

static double random_magnitude(struct random *random) {
    return (random_uniform(random) - 0.5) * pow(10, (double)random_below(random, 44) - 22);
}

TEST(printed_doubles_parse_like_strtod) {
    struct random random = {1};
    for (int i = 0; i < CASES; i++) {
        char text[96];
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", (int)random_below(&random, 22),
                 random_magnitude(&random));
        assert_parses_like_strtod(text);
    }
}

TEST(near_ties_parse_like_strtod) {
    struct random random = {2};
    for (int i = 0; i < CASES / 3; i++) {
        char text[96];
        double value = random_magnitude(&random);
        long double tie = ((long double)value + nextafter(value, INFINITY)) / 2;
        snprintf(text, sizeof text, "%.18Le", tie);
        assert_parses_like_strtod(text);
        snprintf(text, sizeof text, "%.*Lf", 14 + i % 9, tie);
        assert_parses_like_strtod(text);
    }
}

TEST(any_mix_of_number_characters_parses_like_strtod) {
    static const char alphabet[] = "0000123456789999..eE+-:/";
    struct random random = {3};
    for (int i = 0; i < CASES; i++) {
        char text[32] = "";
        for (uint32_t size = random_below(&random, i % 2 ? 7 : 24); size-- > 0;)
            text[size] = alphabet[random_below(&random, sizeof alphabet - 1)];
        assert_parses_like_strtod(text);
    }
}

TEST(epochs_parse_to_the_microsecond) {
    struct random random = {5};
    for (int i = 0; i < CASES / 3; i++) {
        char text[32 + READ_PADDING] = "";
        int64_t written = 1000000000000000 + (int64_t)(random_bits(&random) % 8000000000000000U),
                read;
        int places = i % 7;
        snprintf(text, sizeof text, "%lld.%06lld", (long long)written / 1000000,
                 (long long)written % 1000000);
        assert_true(number_parse_microseconds(
            (struct slice){text, (size_t)(places ? 11 + places : 10)}, '.', &read));
        assert_int_equal(read, written - written % (int64_t)powers_of_ten[6 - places]);
    }
}

TEST(numbers_print_like_snprintf) {
    struct random random = {4};
    struct buffer actual = {0};
    for (int i = 0; i < CASES; i++) {
        char expected[64];
        double value = random_magnitude(&random);
        if (i % 4 == 1) /* exact ties at the 16th digit */
            value = ldexp((double)random_below(&random, 1U << 30), -(int)random_below(&random, 40));
        if (i % 4 == 2) /* either side of a power of ten */
            value =
                double_of_bits(bits_of_double(pow(10, i % 23 - 6)) + random_below(&random, 16) - 8);
        snprintf(expected, sizeof expected, "%.15g", value);
        actual.size = 0;
        number_print(&actual, value);
        assert_string_equal(buffer_string(&actual), expected);
    }
    buffer_free(&actual);
}

TEST(labels_are_short_and_honest) {
    assert_string_equal(number_label(91.44, 3).text, "91.4");
    assert_string_equal(number_label(931800000, 4).text, "931.8M");
    assert_string_equal(number_label(58, 4).text, "58");
    assert_string_equal(figure_label(0.0026789, 4, false).text, "0.00268");
    assert_string_equal(figure_label(-123456.7, 4, true).text, "-123457");
    assert_string_equal(count_label(1234567).text, "1,234,567");
    assert_string_equal(percent_label(0.001).text, "<1%");
    assert_string_equal(percent_label(0.999).text, "99%");
}

RUN_TESTS(T(printed_doubles_parse_like_strtod), T(near_ties_parse_like_strtod),
          T(any_mix_of_number_characters_parses_like_strtod), T(epochs_parse_to_the_microsecond),
          T(numbers_print_like_snprintf), T(labels_are_short_and_honest))
