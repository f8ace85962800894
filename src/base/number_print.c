#include "feedtop/base/number.h"
#include "feedtop/base/wide.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { PRINTED_DIGITS = 15 };

/* Writes the last `count` digits of `value`, two at a time. */
static inline void write_digits(char *out, uint64_t value, size_t count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(out + count - 2, pairs + 2 * (value % 100), 2);
    if (count)
        out[0] = (char)('0' + value % 10);
}

void integer_print(struct buffer *out, int64_t value) {
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (value < 0)
        buffer_add_char(out, '-');
    size_t count = 1;
    while (count < COUNT_OF(powers_of_ten) && magnitude >= powers_of_ten[count])
        count++;
    write_digits(buffer_reserve(out, count), magnitude, count);
    out->size += count;
}

/* magnitude * 10^places, exactly, rounded half to even. The magnitude is in [1e-4, 1e15). */
static inline uint64_t scaled_integer(double magnitude, int places) {
    uint64_t bits = bits_of_double(magnitude), implicit_one = (uint64_t)1 << 52;
    struct wide product =
        wide_product((bits & (implicit_one - 1)) | implicit_one, powers_of_ten[places]);
    int shift = 1075 - (int)(bits >> 52);
    if (shift > 63) { /* fold the lowest bits into one that only says "there was more" */
        product = (struct wide){product.high >> 8, product.high << 56 | product.low >> 8 |
                                                       ((product.low & 0xFF) != 0)};
        shift -= 8;
    }
    uint64_t whole = product.high << (64 - shift) | product.low >> shift;
    uint64_t rest = product.low << (64 - shift), half = (uint64_t)1 << 63;
    return whole + (rest > half || (rest == half && (whole & 1)));
}

/* The eight digits of a number below 10^8, a byte each, with the first in the lowest. */
static inline uint64_t digits_as_word(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007FU,
             pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000FU;
    return tens | (pairs - 10 * tens) << 8;
}

static inline void write_word(char *out, uint64_t digits) {
    uint64_t characters = word_at((const char *)&digits) | 0x3030303030303030U;
    memcpy(out, &characters, sizeof characters);
}

static bool print_plain_decimal(struct buffer *out, double value) {
    double magnitude = fabs(value);
    if (!(magnitude >= 1e-4 && magnitude < 1e14))
        return false;
    /* 1233 / 4096 is log10(2), so this guess at the leading digit's place is right or one low. */
    int leading = (((int)(bits_of_double(magnitude) >> 52) - 1023) * 1233) >> 12;
    int places = PRINTED_DIGITS - 1 - leading;
    uint64_t digits = scaled_integer(magnitude, places);
    if (digits >= powers_of_ten[PRINTED_DIGITS])
        digits = scaled_integer(magnitude, --places);

    /* The digits end at `padded[LAST]`, after enough zeros for the smallest magnitude. */
    enum { LAST = 23, COPIED = 24 };
    char padded[LAST + 1 + COPIED] = "00000000";
    uint64_t early = digits_as_word(digits / 100000000), late = digits_as_word(digits % 100000000);
    write_word(padded + 8, early);
    write_word(padded + 16, late);
    int zeros = late ? __builtin_clzll(late) / 8 : 8 + __builtin_clzll(early) / 8;
    int whole_digits = MAX(PRINTED_DIGITS - places, 1);

    char *start = buffer_reserve(out, 2 + PRINTED_DIGITS + COPIED), *at = start;
    *at = '-';
    at += value < 0;
    memcpy(at, &padded[LAST + 1 - places - whole_digits], 16);
    at += whole_digits;
    *at = '.';
    memcpy(at + 1, &padded[LAST + 1 - places], COPIED);
    out->size += (size_t)(at - start + (places > zeros ? 1 + places - zeros : 0));
    return true;
}

void number_print(struct buffer *out, double value) {
    if (fabs(value) < 1e15 && value == (double)(int64_t)value && (value != 0 || !signbit(value)))
        integer_print(out, (int64_t)value);
    else if (!print_plain_decimal(out, value))
        buffer_printf(out, "%.15g", value);
}

static struct label number_label_with_zeros(double value, int digits) {
    static const char *const suffixes[] = {"", "k", "M", "G", "T"};
    struct label label;
    double magnitude = fabs(value);
    if (!isfinite(value) || magnitude >= 1e15 || (magnitude > 0 && magnitude < 1e-4)) {
        snprintf(label.text, sizeof label.text, "%.*g", CLAMP(digits - 1, 1, 15), value);
        return label;
    }
    int leading = magnitude > 0 ? (int)floor(log10(magnitude)) : 0;
    int thousands =
        leading >= MAX(6, digits) ? CLAMP(leading / 3, 0, (int)COUNT_OF(suffixes) - 1) : 0;
    int decimals = CLAMP(digits - 1 - (leading - 3 * thousands), 0, 18);

    snprintf(label.text, sizeof label.text, "%.*f%s", decimals, value / pow(1000, thousands) + 0.0,
             suffixes[thousands]);
    return label;
}

struct label number_label(double value, int digits) {
    bool is_small_integer = value == floor(value) && fabs(value) < 1e6;
    return number_label_with_zeros(value, is_small_integer ? 1 : digits);
}

struct label figure_label(double value, int digits, bool keeps_zeros) {
    struct label label;
    do
        label = keeps_zeros ? number_label_with_zeros(value, digits) : number_label(value, digits);
    while (strlen(label.text) > FIGURE_WIDTH && --digits > 0);
    return label;
}

struct label count_label(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct label label = {0};
    for (int i = 0, at = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            label.text[at++] = ',';
        label.text[at++] = digits[i];
    }
    return label;
}

struct label percent_label(double share) {
    struct label label;
    double percent = round(share * 100);
    if (share > 0 && percent < 1)
        return (struct label){"<1%"};
    snprintf(label.text, sizeof label.text, "%.0f%%", share < 1 ? MIN(percent, 99) : percent);
    return label;
}

struct label bytes_label(uint64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    double size = (double)bytes;
    while (size >= 1000 && unit + 1 < COUNT_OF(units)) {
        size /= 1000;
        unit++;
    }
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*f %s", unit > 0 && size < 10, size, units[unit]);
    return label;
}
