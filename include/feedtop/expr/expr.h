/* The expression language. An expression is evaluated a column at a time, over a whole batch. */
#pragma once

#include "feedtop/base/zone.h"
#include "feedtop/data/batch.h"

struct scope {
    const struct schema *schema; /* NULL checks the syntax alone */
    const struct zone *zone;
    /* A column that the schema lacks is missing, and one of the wrong type too, as it may yet
     * change. */
    bool is_lenient;
};

struct expr;

/* Returns NULL with an error that points into the source. The source must outlive the result. */
struct expr *expr_compile_condition(struct word source, struct scope scope, struct error *error);
/* For each row: 1, 0, or NaN where the answer is missing. Good until the next call. */
const double *expr_test(struct expr *expr, const struct batch *batch);
/* The columns that it reads, each once. */
const struct column_list *expr_columns(const struct expr *expr);
/* The source with each column's value after its name: "temp 91.4 > 80". */
void expr_explain(const struct expr *expr, const struct batch *batch, size_t row,
                  struct buffer *out);
void expr_free(struct expr *expr);
