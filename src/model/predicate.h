/* The tests on a tree's nodes and an ensemble's segments, in three-valued logic. */
#pragma once

#include "scope.h"

enum truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN };

/* A comparison is the set of outcomes that satisfy it, so one test serves all six. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

enum predicate_kind {
    PREDICATE_COMPARE,
    PREDICATE_TRUE,
    PREDICATE_FALSE,
    PREDICATE_MISSING,
    PREDICATE_PRESENT,
    PREDICATE_IN,
    PREDICATE_NOT_IN,
    PREDICATE_AND,
    PREDICATE_OR,
    PREDICATE_XOR,
    PREDICATE_SURROGATE,
};

struct predicate {
    uint8_t kind, outcomes;
    union {
        uint32_t slot, operand_count;
    };
    union {
        double value;
        const struct datum_set *set;
        const struct predicate *operands;
    };
};

/* The predicate inside `parent`. */
struct predicate predicate_load(struct pmml *pmml, const struct field_scope *scope,
                                const struct element *parent);
enum truth predicate_test_slowly(const struct predicate *predicate, struct scorer *scorer);

static inline enum truth predicate_test(const struct predicate *predicate, struct scorer *scorer) {
    if (predicate->kind == PREDICATE_TRUE)
        return TRUTH_TRUE;
    if (predicate->kind != PREDICATE_COMPARE || isnan(scorer->slots[predicate->slot]))
        return predicate_test_slowly(predicate, scorer);
    double value = scorer->slots[predicate->slot];
    return (predicate->outcomes >> ((value >= predicate->value) + (value > predicate->value))) & 1;
}
