/*
 * Every value is a double, and its type is known at load. A string is its number among the model's
 * texts, a boolean is 0 or 1, and a missing value is NaN.
 */
#pragma once

#include "feedtop/base/slice.h"

#include <math.h>

/* The numeric types run from narrow to wide. */
enum datum_type {
    DATUM_BOOLEAN,
    DATUM_INTEGER,
    DATUM_FLOAT,
    DATUM_DOUBLE,
    DATUM_STRING,
    DATUM_ANY
};

/* An invalid result is one particular NaN. It spoils a row only if a model goes on to read it. */
#define INVALID_BITS UINT64_C(0x7FF8000000000BAD)

static inline double datum_invalid(void) {
    uint64_t bits = INVALID_BITS;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline bool datum_is_invalid(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits == INVALID_BITS;
}

static inline bool datum_is_missing(double value) {
    return isnan(value) && !datum_is_invalid(value);
}

/* One operation on floats, done in doubles and then rounded, gives the bits that floats would. */
static inline double datum_rounded(double value, enum datum_type type) {
    return type == DATUM_FLOAT ? (double)(float)value : value;
}

/* A number, an infinity, NaN, true or false. */
bool datum_parse(struct slice text, double *value);
/* Invalid if the numeric `type` cannot hold it. */
double datum_narrowed(double value, enum datum_type type);

struct datum_set {
    double *items;
    size_t count;
};

/* Must come before any search. Drops NaN. */
void datum_set_sort(struct datum_set *set);
bool datum_set_has(const struct datum_set *set, double value);
int datum_compare(const void *a, const void *b);
void datum_sort(double *values, size_t count);

struct interval {
    double low, high;
    bool has_low, has_high; /* whether the margin itself is inside */
};

static inline bool interval_has(const struct interval *interval, double value) {
    return (interval->has_low ? value >= interval->low : value > interval->low) &&
           (interval->has_high ? value <= interval->high : value < interval->high);
}
