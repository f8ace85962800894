/*
 * Takes a sign, up to seven digits, a mark and more digits, 24 characters in all. Each cell is
 * three words, and a vector holds the same word of several cells, so nothing branches on a digit.
 */
#include "number_kernel.h"

#include "feedtop/base/vector.h"

#include <math.h>

enum { WORDS_A_CELL = 3, LONGEST = 8 * WORDS_A_CELL };

#define ONES 0x0101010101010101U

typedef VECTOR_OF(int8_t) small_numbers;

struct staged {
    uint64_t sizes[NUMBERS_AT_ONCE + VECTOR_WORDS]; /* in every byte */
    uint64_t text[WORDS_A_CELL][NUMBERS_AT_ONCE + VECTOR_WORDS];
};

struct digits {
    words values; /* a byte each, and 0 for any other character */
    words present, others;
};

/* Copies the first `words_wanted` of each cell. Returns all the bits of their sizes plus 7. */
ALWAYS_INLINE size_t stage(struct staged *staged, const struct slice *cell, size_t stride,
                           size_t count, size_t words_wanted) {
    static const char zeros[LONGEST];
    size_t size_bits = 0;
    for (size_t i = 0; i < count; i++, cell += stride) {
        const char *text = cell->data ? cell->data : zeros;
        size_t size = cell->size;
        size_bits |= size + 7;
        staged->sizes[i] = size * ONES;
#pragma GCC unroll 3
        for (size_t word = 0; word < words_wanted; word++)
            staged->text[word][i] = word_at(text + 8 * word);
    }
    memset(&staged->sizes[count], 0, sizeof(words));
    for (size_t word = 0; word < words_wanted; word++)
        memset(&staged->text[word][count], 0, sizeof(words));
    return size_bits;
}

/* The bytes of that word which are within the cell. */
ALWAYS_INLINE words within(words sizes, uint64_t word) {
    words indexes = (words){0} + (0x0706050403020100U + 8 * word * ONES);
    return (words)((small_numbers)sizes > (small_numbers)indexes);
}

ALWAYS_INLINE struct digits digits_of(words text, words inside) {
    words values = text ^ '0' * ONES, is_digit = (words)((octets)values <= 9);
    return (struct digits){values & is_digit & inside, is_digit & inside, ~is_digit & inside};
}

ALWAYS_INLINE doubles value_of_eight(words digits) {
    return (doubles)(words_as_digits(digits) | bits_of_double(0x1p52)) - 0x1p52;
}

/*
 * (leading + rest) / scale, or NaN if the rounding is in doubt. The first 18 bits of the quotient
 * leave an exact remainder, since `scale` has at most 35. The remainder's share is then taken
 * twice, too low and too high by more than its six roundings could make it.
 */
ALWAYS_INLINE doubles long_quotient(doubles leading, doubles rest, doubles scale) {
    doubles inverse = 1 / scale;
    doubles rough = (doubles)((words)(leading * inverse) >> 35 << 35);
    doubles remainder = leading - rough * scale;
    doubles doubt = ((doubles)((words)remainder << 1 >> 1) + rest) * 0x1p-49;
    doubles low = rough + (remainder + rest - doubt) * inverse;
    doubles high = rough + (remainder + rest + doubt) * inverse;
    return (doubles)((words)low | (words)(low != high));
}

/* The value is (leading + rest) / scale, and `scale` has its sign. It is NaN for a misfit. */
struct fraction {
    doubles leading, rest, scale;
};

ALWAYS_INLINE struct fraction read_fraction(const struct staged *staged, size_t first,
                                            uint8_t decimal_mark, bool are_long) {
    words sizes = words_at(&staged->sizes[first]), text = words_at(&staged->text[0][first]);
    words inside = within(sizes, 0), minus = (words)((octets)text == '-') & 0xFF;
    words stops = (words)((octets)text == decimal_mark) | ~inside, mark = stops & -stops;
    struct digits head = digits_of(text, inside);
    words misfits = head.others & ~minus & ~((mark << 8) - mark);

    /* The whole part moves up over the mark. A digit 1 in the mark's place is then the scale. */
    words whole = head.values & (mark - 1);
    struct fraction read = {
        value_of_eight(whole << 8 | (head.values ^ whole)), {0}, value_of_eight(mark)};
    if (are_long) {
        struct digits middle = digits_of(words_at(&staged->text[1][first]), within(sizes, 1));
        struct digits tail = digits_of(words_at(&staged->text[2][first]), within(sizes, 2));
        misfits |= middle.others | tail.others | within(sizes, 3);
        read = (struct fraction){read.leading * 1e8 + value_of_eight(middle.values),
                                 value_of_eight(tail.values) * 1e-8, read.scale * 1e8};
    }
    read.scale = doubles_where((words)((misfits == 0) & (head.present != 0) & (mark != 0)),
                               (doubles)((words)read.scale | minus << 63), doubles_of(NAN));
    return read;
}

ALWAYS_INLINE struct unparsed read_staged(const struct staged *staged, size_t count,
                                          uint8_t decimal_mark, bool are_long, double *values) {
    struct fraction fractions[NUMBERS_AT_ONCE / VECTOR_WORDS];
    doubles read[NUMBERS_AT_ONCE / VECTOR_WORDS];
    size_t vectors = (count + VECTOR_WORDS - 1) / VECTOR_WORDS;
    words taken = {0}, filled = {0};
    /* Two short loops, of which the processor can overlap more turns than of one long one. */
    for (size_t i = 0; i < vectors; i++) {
        fractions[i] = read_fraction(staged, i * VECTOR_WORDS, decimal_mark, are_long);
        filled += within(words_at(&staged->sizes[i * VECTOR_WORDS]), 0) & 1;
    }
    for (size_t i = 0; i < vectors; i++) {
        const struct fraction *next = &fractions[i];
        doubles value = are_long ? long_quotient(next->leading, next->rest, next->scale)
                                 : next->leading / next->scale;
        words is_read = (words)(value >= -INFINITY);
        read[i] = doubles_where(is_read, value, doubles_of(NAN));
        taken -= is_read;
    }
    memcpy(values, read, count * sizeof *values);
    struct unparsed left = {.empty = count};
    for (int i = 0; i < VECTOR_WORDS; i++) {
        left.empty -= filled[i];
        left.unread += filled[i] - taken[i];
    }
    return left;
}

struct unparsed KERNEL(plain_decimals_read)(const struct slice *cells, size_t stride, size_t count,
                                            char decimal_mark, double *values) {
    struct staged staged;
    size_t size_bits = 0;
    /* The first cell tells what the column is like. */
    bool are_long = cells->size > 8;
    if (!are_long)
        size_bits = stage(&staged, cells, stride, count, 1);
    if (!are_long && size_bits < 16)
        return read_staged(&staged, count, (uint8_t)decimal_mark, false, values);
    size_bits = stage(&staged, cells, stride, count, WORDS_A_CELL);
    for (size_t i = 0; i < count && size_bits > INT8_MAX; i++)
        staged.sizes[i] = MIN(cells[i * stride].size, INT8_MAX) * ONES;
    return read_staged(&staged, count, (uint8_t)decimal_mark, true, values);
}
