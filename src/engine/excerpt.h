/* --tail, --since and --until: which of a feed's rows are wanted, and where in a file they lie. */
#pragma once

#include "feedtop/engine/engine.h"
#include "feedtop/intake/inputs.h"

/* Zeroed but for `bounds`, nothing is worked out yet. */
struct excerpt {
    struct bounds bounds;
    struct period period;
    bool is_resolved; /* a span back from the last row first takes a pass to find that row */
    bool distrusts_order;
    timestamp margin; /* of disorder, within which a file can still be searched */
    timestamp last_time, last_future_time;
    struct {
        uint32_t input;
        timestamp newest;
    } reading;
};

/* Whether there is any point in following. */
bool bounds_reach_the_future(struct bounds bounds);
bool excerpt_check(const struct excerpt *excerpt, const struct inputs *inputs,
                   const struct reader *reader, struct error *error);
/* Moves each rewound input to the part that matters, where a search can find it. */
void excerpt_seek(struct excerpt *excerpt, struct inputs *inputs, const struct reader *reader,
                  struct parser *parser);
/* Drops the rows that are not wanted. False means that a searched file is out of order after all.
 */
bool excerpt_cut(struct excerpt *excerpt, const struct inputs *inputs, const struct schema *schema,
                 struct batch *batch, bool is_live);
/* For a feed that goes on from a stored place. Only the bounds that are fixed times still hold. */
void excerpt_go_on(struct excerpt *excerpt, const struct zone *zone);
/* At the end of the parts at rest. Returns whether that pass was only to find the last row. */
bool excerpt_resolve(struct excerpt *excerpt, const struct zone *zone);
