/* PMML's built-in functions. */
#pragma once

#include "scorer.h"

enum signature {
    SIGNATURE_ARITHMETIC, /* numbers, to the widest of their types */
    SIGNATURE_REAL,       /* the same, but whole numbers give a double */
    SIGNATURE_WHOLE,      /* a number, to an integer */
    SIGNATURE_ORDER,      /* numbers, to a boolean */
    SIGNATURE_EQUALITY,   /* values of any one type, to a boolean */
    SIGNATURE_LOGIC,      /* booleans, to a boolean */
    SIGNATURE_TEXT,       /* strings, to a string */
    SIGNATURE_SUBSTRING,  /* a string and integers, to a string */
};

struct builtin_call {
    double *values;
    size_t count;
    struct scorer *scorer;
};

/* One of the three functions is set. NaN from it is an invalid result. */
struct pmml_builtin {
    const char *name;
    enum signature signature;
    size_t fewest, most;
    double (*of_one)(double);
    double (*of_two)(double, double);
    double (*of_many)(struct builtin_call call);
    /* Otherwise a missing argument makes a missing result, and the function is not called. */
    enum { MISSING_SPREADS, MISSING_LEFT_OUT, MISSING_SEEN } on_missing;
};

const struct pmml_builtin *pmml_builtin_find(const char *name);
double normal_distribution(double z);
