/* The levels that a condition compares its columns with, for drawing on their charts. */
#include "term.h"

/* The column itself, or a figure of it in the same unit. */
static uint32_t measured_column(const struct term *term) {
    while (term->function && term->argument_count > 0 &&
           slice_among(slice_of(term->function->name), "mean min max quantile prev forecast"))
        term = term->arguments[0];
    return term->is_column && term->type == TYPE_NUMBER ? term->column : NO_ID;
}

static double written_number(const struct term *term) {
    if (term->function && term->argument_count == 1 && strcmp(term->function->name, "-") == 0)
        return -written_number(term->arguments[0]);
    return term->is_literal && term->type == TYPE_NUMBER ? term->number : NAN;
}

void expr_list_limits(const struct expr *expr, enum severity severity, struct limits *limits) {
    ARRAY_EACH (term, &expr->terms) {
        if (!(*term)->function || !slice_among(slice_of((*term)->function->name), "< <= > >="))
            continue;
        for (int side = 0; side < 2; side++) {
            struct limit limit = {measured_column((*term)->arguments[side]),
                                  written_number((*term)->arguments[!side]), severity};
            if (limit.column != NO_ID && isfinite(limit.value))
                *ARRAY_PUSH(limits) = limit;
        }
    }
}
