/*
 * A frequency moment: the sum over items of their counts to the power k. Alon, Matias and Szegedy,
 * "The Space Complexity of Approximating the Frequency Moments" (1996). A variable picks a place in
 * the stream at random, and counts its item c times from there on. Then n (c^k - (c-1)^k) is right
 * on average, and the answer is the median of some means of those. It is exact while every place
 * has one.
 */
#pragma once

#include "feedtop/base/random.h"
#include "feedtop/stat/multiset.h"

enum { AMS_GROUPS = 5, AMS_GROUP_SIZE = 128, AMS_VARIABLES = AMS_GROUPS * AMS_GROUP_SIZE };

struct ams_variable {
    uint64_t item, seen_before; /* by `occurrences` */
};

/* Zeroed is empty. */
struct ams {
    ARRAY(struct ams_variable) variables;
    struct multiset holders, occurrences; /* of the items that some variable holds */
    struct {
        uint64_t few_variables; /* so many in one group, to be looked at; or 0 */
        uint64_t length, estimated_at;
        double estimate;
        struct random random;
    } stream;
};

/* Brings `stream.estimate` up to date once the stream has grown by a hundredth. */
void ams_add(struct ams *ams, uint64_t item, double k);
/* How often its item has come since it picked its place. */
uint64_t ams_variable_count(const struct ams *ams, size_t variable);
/* Worked out afresh from the variables. */
double ams_estimate(const struct ams *ams, double k);
void ams_transfer(struct ams *ams, struct codec *codec);
void ams_free(struct ams *ams);
