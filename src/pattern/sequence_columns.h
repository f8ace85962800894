/* The columns of a match, and those that a step's condition sees. */
#pragma once

#include "feedtop/expr/expr.h"
#include "matcher.h"

/* Where a column's cells come from. */
struct meaning {
    enum {
        OF_ROW,
        OF_KEY,
        OF_STEP,
        STEP_TIME,
        STEP_COUNT,
        STEP_FIGURE,
        MATCH_START,
        MATCH_DURATION
    } kind;
    uint32_t step;
    uint32_t index; /* the input's column, or the figure */
};

struct meanings {
    struct meaning *items; /* by column */
    size_t count, capacity;
};

struct sequence_plan {
    const struct settings *settings;
    const struct feed_settings *feed;
    const struct schema *input;
    struct matcher *matcher;
};

/* Finds each call such as sum(small.x) in the feed's expressions, and fails on one that has no
 * meaning. */
bool sequence_find_figures(struct sequence_plan plan, struct arena *arena, struct error *error);
/* Adds the columns that are new. A condition sees the row that is being tried too. */
void sequence_lay_out(struct sequence_plan plan, bool is_for_conditions, struct schema *schema,
                      struct meanings *meanings);
/* `row` is the one that is being tried, or NULL for a whole match. */
struct held_cell sequence_read(const struct matcher *matcher, struct meaning meaning,
                               const struct partial_match *partial, const struct held_row *row);
