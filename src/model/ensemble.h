/* A MiningModel: models, each with a predicate, and a way to make one result of theirs. */
#pragma once

#include "part.h"
#include "predicate.h"

/* From the average on they need every result, and from the sum on they are only for numbers. */
enum method {
    METHOD_SELECT_FIRST,
    METHOD_CHAIN,
    METHOD_VOTE,
    METHOD_WEIGHTED_VOTE,
    METHOD_AVERAGE,
    METHOD_WEIGHTED_AVERAGE,
    METHOD_MEDIAN,
    METHOD_MAX,
    METHOD_SUM,
    METHOD_WEIGHTED_SUM,
    METHOD_WEIGHTED_MEDIAN,
};

enum on_no_prediction { ON_MISSING_CONTINUE, ON_MISSING_RETURN, ON_MISSING_SKIP };

struct segment {
    struct predicate predicate;
    const struct part *part;
    double weight;           /* 1 unless the method is weighted */
    bool can_answer;         /* false for a link of a chain that only feeds later ones */
    const uint32_t *classes; /* the ensemble's index for each of its own */
};

struct ensemble {
    struct segment *segments;
    size_t count;
    enum method method;
    enum on_no_prediction on_missing;
    double missing_threshold;
    uint32_t scratch_slot; /* a slot for each segment, for a median or a maximum */
};

static inline bool ensemble_goes_by_rank(const struct ensemble *ensemble) {
    return ensemble->method == METHOD_MEDIAN || ensemble->method == METHOD_MAX ||
           ensemble->method == METHOD_WEIGHTED_MEDIAN;
}

double ensemble_score(const struct part *part, struct scorer *scorer);
