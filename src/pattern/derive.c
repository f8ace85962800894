/* A column worked out by an expression. */
#include "step.h"

static void derive_adapt(struct step *step) {
    step_make_column(step, expr_describe(step->expr));
}

static void call_adapt(struct step *step) {
    struct column column = expr_describe(step->expr);
    column.is_call = true;
    step_make_column(step, column);
}

/* A list's items are joined with commas. */
static struct slice flatten(struct slice list, struct arena *arena) {
    struct slice text = slice_copy(arena, slice_first(list, list.size - 1));
    for (char *at = (char *)text.data;
         (at = memchr(at, LIST_SEPARATOR, (size_t)(slice_end(text) - at)));)
        *at = ',';
    return text;
}

static void take_texts(struct step *step, const struct text *values, struct text *texts,
                       size_t rows) {
    bool is_list = expr_is_list(step->expr);
    for (size_t row = 0; row < rows; row++) {
        struct slice text = values ? values[row].slice : (struct slice){0};
        texts[row] = text.size == 0 ? (struct text){0}
                                    : text_of(is_list ? flatten(text, &step->own.arena) : text);
    }
}

static struct batch *derive_apply(struct step *step, struct batch *batch) {
    struct batch *view = step_view(step, batch);
    if (step->layout.made == NO_ID)
        return view;
    const struct column *column = &step->schema.columns.items[step->layout.made];
    struct vector values = expr_evaluate(step->expr, batch);
    if (expr_describe(step->expr).type != column->type)
        values = (struct vector){0};
    batch_clear(&step->own);
    struct vector made = step_own_vector(step, step->layout.made, batch->rows);
    if (column_is_text(column))
        take_texts(step, values.texts, made.texts, batch->rows);
    /* Infinity is no value to keep, and a NaN must not pass on the mark of the cell that caused it.
     */
    for (size_t row = 0; column_is_numeric(column) && row < batch->rows; row++)
        made.numbers[row] =
            values.numbers && isfinite(values.numbers[row]) ? values.numbers[row] : NAN;
    return view;
}

const struct step_kind step_derive = {
    .check = step_check_name, .adapt = derive_adapt, .apply = derive_apply};
const struct step_kind step_call = {.adapt = call_adapt, .apply = derive_apply};
