/* What both kinds of regression come to: sums of products, and a way from sums to a prediction. */
#pragma once

#include "part.h"

struct factor {
    enum { FACTOR_POWER, FACTOR_LEVEL, FACTOR_LEVEL_OR_NONE } kind; /* the last is 0 if missing */
    uint32_t slot;
    double value; /* the exponent, or the level */
};

struct term {
    double coefficient;
    struct factor *factors;
    size_t factor_count;
};

struct equation {
    double intercept;
    struct term *terms;
    size_t term_count;
    uint32_t class;
};

enum combination {
    COMBINE_NUMBER,     /* the one equation's */
    COMBINE_SOFTMAX,    /* in proportion to the exponentials */
    COMBINE_SIMPLEMAX,  /* in proportion to the sums */
    COMBINE_REMAINDER,  /* the last class has what the others leave */
    COMBINE_CUMULATIVE, /* each equation gives the chance of its class or an earlier one */
};

typedef double inverse_link(double sum, double parameter);

struct linear_model {
    struct equation *equations;
    size_t equation_count;
    enum combination combination;
    inverse_link *link;
    double link_parameter;
    struct term offset, trials;
};

/* A model with no offset, one trial and the identity link, made the part's own. */
struct linear_model *linear_model_new(struct pmml *pmml, struct part *part, size_t equations);
/* The link that the attribute names, which must be one of the space-separated `choices`. */
inverse_link *linear_link(struct pmml *pmml, const struct element *at, const char *attribute,
                          const char *choices);
