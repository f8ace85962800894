/*
 * Decimal text to the nearest double. Digits are read eight at a time, and a fraction is scaled by
 * one multiplication, after Lemire, "Number Parsing at a Gigabyte per Second" (2021). Whatever that
 * cannot decide exactly goes to strtod.
 */
#include "feedtop/base/wide.h"
#include "number_kernel.h"

#include <math.h>

const uint64_t powers_of_ten[20] = {1U,
                                    10U,
                                    100U,
                                    1000U,
                                    10000U,
                                    100000U,
                                    1000000U,
                                    10000000U,
                                    100000000U,
                                    1000000000U,
                                    10000000000U,
                                    100000000000U,
                                    1000000000000U,
                                    10000000000000U,
                                    100000000000000U,
                                    1000000000000000U,
                                    10000000000000000U,
                                    100000000000000000U,
                                    1000000000000000000U,
                                    10000000000000000000U};

/* Entry k - 1 is 10^-k, rounded down to `fraction` / 2^(63 + shift). */
static const struct {
    uint64_t fraction;
    int shift;
} tenths[] = {{0xCCCCCCCCCCCCCCCC, 4},  {0xA3D70A3D70A3D70A, 7},  {0x83126E978D4FDF3B, 10},
              {0xD1B71758E219652B, 14}, {0xA7C5AC471B478423, 17}, {0x8637BD05AF6C69B5, 20},
              {0xD6BF94D5E57A42BC, 24}, {0xABCC77118461CEFC, 27}, {0x89705F4136B4A597, 30},
              {0xDBE6FECEBDEDD5BE, 34}, {0xAFEBFF0BCB24AAFE, 37}, {0x8CBCCC096F5088CB, 40},
              {0xE12E13424BB40E13, 44}, {0xB424DC35095CD80F, 47}, {0x901D7CF73AB0ACD9, 50},
              {0xE69594BEC44DE15B, 54}, {0xB877AA3236A4B449, 57}, {0x9392EE8E921D5D07, 60},
              {0xEC1E4A7DB69561A5, 64}, {0xBCE5086492111AEA, 67}, {0x971DA05074DA7BEE, 70},
              {0xF1C90080BAF72CB1, 74}, {0xC16D9A0095928A27, 77}, {0x9ABE14CD44753B52, 80},
              {0xF79687AED3EEC551, 84}, {0xC612062576589DDA, 87}, {0x9E74D1B791E07E48, 90}};

struct decimal {
    uint64_t digits;
    bool overflowed;
};

#define ZERO_CHARACTERS 0x3030303030303030U

/* Marks each byte that is over 9. Only the first mark is sure. */
static inline uint64_t non_digits(uint64_t word) {
    return (word | (word + 0x0606060606060606U)) & 0xF0F0F0F0F0F0F0F0U;
}

/* Appends the run of digits at `at` to `decimal`, and returns where it ends. */
static inline const char *read_digits(const char *at, const char *end, struct decimal *decimal) {
    for (;;) {
        uint64_t word = word_at(at) ^ ZERO_CHARACTERS, others = non_digits(word);
        size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        count = MIN(count, (size_t)(end - at));
        if (count == 0)
            return at;
        word = word_as_digits(word << (64 - 8 * count));
        decimal->overflowed |= decimal->digits >= powers_of_ten[19 - count];
        decimal->digits = decimal->digits * powers_of_ten[count] + word;
        at += count;
        if (count < 8)
            return at;
    }
}

/* Fails where the product's error could change the rounding. */
static inline bool scale_down(uint64_t digits, size_t places, double *value) {
    int zeros = __builtin_clzll(digits);
    uint64_t product = wide_product(digits << zeros, tenths[places - 1].fraction).high;
    int spare = (int)(~product >> 63);
    product <<= spare;
    uint64_t dropped = product & 0x7FF;
    if (dropped - 0x3FC <= 4)
        return false;
    int exponent = 1086 - spare - zeros - tenths[places - 1].shift;
    *value = double_of_bits(((uint64_t)exponent << 52) + (product >> 11) + (dropped > 0x400));
    return true;
}

static inline bool scale(struct decimal decimal, int64_t exponent, double *value) {
    if (decimal.overflowed)
        return false;
    if (exponent < 0 && exponent >= -(int64_t)COUNT_OF(tenths) && decimal.digits != 0)
        return scale_down(decimal.digits, (size_t)-exponent, value);
    if (decimal.digits == 0) {
        *value = 0;
        return true;
    }
    if (exponent < 0 || exponent >= (int64_t)COUNT_OF(powers_of_ten) || decimal.digits >> 53)
        return false;
    *value = (double)(int64_t)decimal.digits * (double)powers_of_ten[exponent];
    return true;
}

__attribute__((noinline)) static bool parse_with_library(struct slice text, char decimal_mark,
                                                         double *value) {
    char *copy = slice_duplicate(text);
    char *mark = strchr(copy, decimal_mark);
    if (mark)
        *mark = '.';
    *value = strtod(copy, NULL);
    free(copy);
    return isfinite(*value);
}

static inline bool read_exponent(const char *at, const char *end, int64_t *exponent) {
    if ((*at++ | 0x20) != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end)
        return false;
    int64_t written = 0;
    for (; at < end; at++) {
        if (!is_digit(*at))
            return false;
        written = MIN(written * 10 + (*at - '0'), INT32_MAX);
    }
    *exponent += negative ? -written : written;
    return true;
}

bool number_parse_padded(struct slice text, char decimal_mark, double *value) {
    if (text.size == 0)
        return false;
    const char *end = slice_end(text);
    bool negative = text.data[0] == '-';
    const char *start = text.data + (negative || text.data[0] == '+');
    struct decimal decimal = {0};
    const char *at = read_digits(start, end, &decimal);
    int64_t whole_digits = at - start, exponent = 0;
    if (at < end && *at == decimal_mark) {
        const char *fraction = at + 1;
        at = read_digits(fraction, end, &decimal);
        exponent = fraction - at;
    }
    if (whole_digits - exponent == 0 || (at < end && !read_exponent(at, end, &exponent)))
        return false;
    double magnitude;
    if (!scale(decimal, exponent, &magnitude))
        return parse_with_library(text, decimal_mark, value);
    *value = double_of_bits(bits_of_double(magnitude) | (uint64_t)negative << 63);
    return true;
}

struct unparsed number_parse_many(const struct slice *cells, size_t stride, size_t count,
                                  char decimal_mark, double *values) {
    struct unparsed all = {0};
    for (size_t first = 0; first < count; first += NUMBERS_AT_ONCE) {
        size_t end = MIN(first + NUMBERS_AT_ONCE, count);
        struct unparsed left = BEST_KERNEL(plain_decimals_read)(
            &cells[first * stride], stride, end - first, decimal_mark, &values[first]);
        for (size_t i = first; i < end && left.unread > 0; i++) {
            double value;
            if (isnan(values[i]) && number_parse_padded(cells[i * stride], decimal_mark, &value)) {
                values[i] = value;
                left.unread--;
            }
        }
        all.empty += left.empty;
        all.unread += left.unread;
    }
    return all;
}

bool number_parse_microseconds(struct slice text, char decimal_mark, int64_t *microseconds) {
    if (text.size != 10 && (text.size - 12 > 5 || text.data[10] != decimal_mark))
        return false;
    uint64_t early = word_at(text.data) ^ ZERO_CHARACTERS;
    uint64_t places = ((uint64_t)1 << 8 * (MAX(text.size, 11) - 11)) - 1;
    uint64_t late = ((word_at(text.data + 8) ^ ZERO_CHARACTERS) & 0xFFFF) |
                    ((word_at(text.data + 11) ^ ZERO_CHARACTERS) & places) << 16;
    if (non_digits(early) | non_digits(late))
        return false;
    *microseconds = (int64_t)(word_as_digits(early) * 100000000 + word_as_digits(late));
    return true;
}

bool number_parse(struct slice text, double *value) {
    char padded[400 + READ_PADDING];
    if (text.size == 0 || text.size > sizeof padded - READ_PADDING)
        return false;
    memcpy(padded, text.data, text.size);
    memset(padded + text.size, 0, READ_PADDING);
    return number_parse_padded((struct slice){padded, text.size}, '.', value);
}
