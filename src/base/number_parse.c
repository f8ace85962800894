/*
 * Decimal text to the nearest double. Digits are read eight at a time, and a fraction is scaled by
 * one multiplication, after Lemire, "Number Parsing at a Gigabyte per Second" (2021). Whatever that
 * cannot decide exactly goes to strtod.
 */
#include "feedtop/base/number.h"
#include "feedtop/base/wide.h"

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

static inline uint64_t value_of_eight(uint64_t word) {
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FFU;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFFU;
    return word * (1 + ((uint64_t)10000 << 32)) >> 32;
}

/* The `count` characters at `at`, up to 16, as if zeros followed them. Fails on any but a digit. */
#if defined(__SSE2__) && !defined(FEEDTOP_PORTABLE)
#include <emmintrin.h>

static inline bool read_sixteen(const char *at, size_t count, uint64_t *value) {
    static const char keep[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    __m128i digits =
        _mm_and_si128(_mm_xor_si128(_mm_loadu_si128((const void *)at), _mm_set1_epi8('0')),
                      _mm_loadu_si128((const void *)(keep + 16 - count)));
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(1 + (10 << 8))), 8);
    __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(100 + (1 << 16)));
    __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(10000 + (1 << 16)));
    *value = (uint64_t)_mm_cvtsi128_si32(eights) * 100000000 +
             (uint64_t)_mm_cvtsi128_si32(_mm_srli_si128(eights, 4));
    return _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x76))) == 0;
}
#else
static inline bool read_sixteen(const char *at, size_t count, uint64_t *value) {
    char padded[16];
    memcpy(memset(padded, '0', sizeof padded), at, count);
    uint64_t first = word_at(padded) ^ ZERO_CHARACTERS,
             second = word_at(padded + 8) ^ ZERO_CHARACTERS;
    *value = value_of_eight(first) * 100000000 + value_of_eight(second);
    return !(non_digits(first) | non_digits(second));
}
#endif

/* Appends the run of digits at `at` to `decimal`, and returns where it ends. */
static inline const char *read_digits(const char *at, const char *end, struct decimal *decimal) {
    for (;;) {
        uint64_t word = word_at(at) ^ ZERO_CHARACTERS, others = non_digits(word);
        size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        count = MIN(count, (size_t)(end - at));
        if (count == 0)
            return at;
        word = value_of_eight(word << (64 - 8 * count));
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

__attribute__((noinline)) static bool parse_any(struct slice text, char decimal_mark,
                                                double *value) {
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

/* From 1 to 8 characters with no exponent: one word, and one exact division. */
static inline bool parse_short(struct slice text, char decimal_mark, double *magnitude) {
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    uint64_t word = (word_at(text.data) ^ ZERO_CHARACTERS) << (64 - 8 * text.size),
             others = non_digits(word);
    size_t places = 0;
    if (others) { /* the digits before the mark move up over it */
        unsigned shift = (unsigned)__builtin_ctzll(others) & 56;
        uint64_t before = ((uint64_t)1 << shift) - 1;
        if ((char)(word >> shift ^ '0') != decimal_mark || text.size == 1)
            return false;
        word = (word & before) << 8 | (word & ~before << 8);
        places = 7 - shift / 8;
    }
    *magnitude = (double)(int64_t)value_of_eight(word) / scales[places];
    return !non_digits(word);
}

/* A double in full: up to three digits, the mark, and up to 19 digits that count. */
static inline bool parse_long(struct slice text, char decimal_mark, double *magnitude) {
    uint64_t word = word_at(text.data) ^ ZERO_CHARACTERS, rest;
    size_t whole = (size_t)__builtin_ctzll(non_digits(word) | (uint64_t)1 << 63) / 8,
           places = text.size - whole - 1;
    if (whole - 1 >= 3 || places + whole > 23 || text.data[whole] != decimal_mark)
        return false;
    /* The mark comes out, and what the last sixteen places leave over goes with the whole part. */
    size_t early = places > 16 ? places - 16 : 0;
    uint64_t before = ((uint64_t)1 << 8 * whole) - 1;
    word = ((word & before) | (word >> 8 & ~before)) << (64 - 8 * (whole + early));
    uint64_t leading = value_of_eight(word);
    if (!read_sixteen(text.data + whole + 1 + early, places - early, &rest) || non_digits(word) ||
        leading >= 1000)
        return false;
    uint64_t digits = leading * powers_of_ten[16] + rest;
    return digits != 0 && scale_down(digits, 16 + early, magnitude);
}

static inline bool parse(struct slice text, char decimal_mark, double *value) {
    double magnitude;
    bool negative = text.size > 0 && text.data[0] == '-';
    struct slice rest = {text.size ? text.data + negative : NULL, text.size - negative};
    if (rest.size == 0 || !(rest.size <= 8 ? parse_short(rest, decimal_mark, &magnitude)
                                           : parse_long(rest, decimal_mark, &magnitude)))
        return parse_any(text, decimal_mark, value);
    *value = double_of_bits(bits_of_double(magnitude) | (uint64_t)negative << 63);
    return true;
}

bool number_parse_padded(struct slice text, char decimal_mark, double *value) {
    return parse(text, decimal_mark, value);
}

VECTOR_CLONES size_t number_parse_many(const struct slice *cells, size_t stride, size_t count,
                                       char decimal_mark, double *values) {
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (!parse(cells[i * stride], decimal_mark, &values[i])) {
            values[i] = NAN;
            failures++;
        }
    }
    return failures;
}

bool number_parse_microseconds(struct slice text, char decimal_mark, int64_t *microseconds) {
    uint64_t seconds, fraction = 0;
    bool has_fraction = text.size > 11 && text.size <= 17 && text.data[10] == decimal_mark;
    if ((text.size != 10 && !has_fraction) || !read_sixteen(text.data, 10, &seconds) ||
        (has_fraction && !read_sixteen(text.data + 11, text.size - 11, &fraction)))
        return false;
    *microseconds = (int64_t)(seconds + fraction / 10000000000U);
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
