/* A sequence's pattern, as the positions that a match can be at and the ones that may follow each.
 */
#pragma once

#include "feedtop/data/settings.h"

enum { MOST_SEQUENCE_STEPS = 64 };

enum position_kind { TAKES_STEP, TAKES_ANY_ROW, LOOKS_AHEAD, AWAITS_ABSENCE };

struct automaton_position {
    enum position_kind kind;
    uint32_t step;
    struct column_list follow; /* the preferred first */
    bool accepts;              /* a match may end here, if none of those leads to one */
    bool awaits;               /* it is a match once `within` has passed */
};

struct automaton {
    ARRAY(struct automaton_position) positions; /* the first is before any row */
    uint64_t captured_steps; /* a bit for each step that takes a row or looks at one */
    uint64_t tested_steps;   /* those, and the one that has to be absent */
    bool has_absence;
};

/* Whatever comes of it, free the automaton. */
bool automaton_compile(struct automaton *automaton, const struct feed_settings *feed,
                       struct error *error);
void automaton_free(struct automaton *automaton);
