/* Numbers to and from text, the same in every locale. */
#pragma once

#include "feedtop/base/buffer.h"

extern const uint64_t powers_of_ten[20];

/*
 * Reads all of `text` as [sign] digits [mark digits] [e [sign] digits], to the same bits as strtod.
 * A value too large for a double is not a number. READ_PADDING must follow the text.
 */
bool number_parse_padded(struct slice text, char decimal_mark, double *value);
/* Reads an epoch of ten digits and up to six places. READ_PADDING must follow the text. */
bool number_parse_microseconds(struct slice text, char decimal_mark, int64_t *microseconds);
/* As number_parse_padded for any text, with a decimal point. */
bool number_parse(struct slice text, double *value);
struct unparsed {
    size_t empty, unread;
};
/* Reads `count` cells that lie `stride` apart. Gives NaN for what is no number, and counts those.
 */
struct unparsed number_parse_many(const struct slice *cells, size_t stride, size_t count,
                                  char decimal_mark, double *values);

/* As printf's "%.15g". */
void number_print(struct buffer *out, double value);
void integer_print(struct buffer *out, int64_t value);

/* A short text by value, so that it can be made inside an argument list. */
struct label {
    char text[48];
};

/* For people: about `digits` significant digits, and a k, M, G or T from a million up. */
struct label number_label(double value, int digits);
/* The same with no more digits than fit in FIGURE_WIDTH. `keeps_zeros` makes 58 "58.00", to line
 * up. */
enum { FIGURE_WIDTH = 7 };
struct label figure_label(double value, int digits, bool keeps_zeros);
/* 1234567 is "1,234,567". */
struct label count_label(uint64_t count);
/* 0.125 is "13%". Only none and all are "0%" and "100%". */
struct label percent_label(double share);
struct label bytes_label(uint64_t bytes);
