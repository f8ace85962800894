/* A reducer over the latest value of each name, such as each meter's load. Zeroed is empty. */
#pragma once

#include "feedtop/base/deadlines.h"
#include "feedtop/base/names.h"
#include "feedtop/stat/reducer.h"

struct latest {
    struct names names;
    ARRAY(struct latest_value) values; /* by name */
    struct deadlines expiries;
    ARRAY(double)
    tree; /* of merged states: node n merges 2n and 2n + 1, and the leaves come last */
    size_t leaves;
};

/* `state` is the bag, or is set to the merge of all. The value counts until `expiry`. */
void latest_set(struct latest *latest, const struct reducer *reducer, void *state, struct text name,
                double value, double seconds, timestamp expiry);
void latest_expire(struct latest *latest, const struct reducer *reducer, void *state,
                   timestamp now);
void latest_transfer(struct latest *latest, struct codec *codec);
void latest_free(struct latest *latest);
