/* An expression with its values filled in, which is an alert's default message. */
#include "feedtop/base/utf8.h"
#include "term.h"

enum { SHOWN_TEXT_SIZE = 200 };

static void add_value(const struct term *term, size_t row, struct buffer *out) {
    if (is_missing_at(term, row) || term->type == TYPE_TIME)
        return;
    if (type_is_textual(term->type)) {
        buffer_printf(out, " \"%.*s\"",
                      SLICE_ARGS(utf8_first(term->values.texts[row].slice, SHOWN_TEXT_SIZE)));
        return;
    }
    double value = term->values.numbers[row];
    if (term->type == TYPE_BOOL)
        buffer_add_string(out, value != 0 ? " true" : " false");
    else if (term->function && term->function->gives_seconds)
        buffer_printf(out, " %s",
                      fabs(value) < 1e11 ? duration_label((timestamp)(value * 1e6)).text : "never");
    else
        buffer_printf(out, " %.*g", term->is_column || fabs(value) >= 1e4 ? 7 : 4, value);
}

/* A function that remembers stands for all that is inside it. */
static void explain(const struct expr *expr, const struct term *term, size_t row, size_t *copied,
                    struct buffer *out) {
    if (!term->memory && !term->is_column && !term->shows_value) {
        for (size_t i = 0; i < term->argument_count; i++)
            explain(expr, term->arguments[i], row, copied, out);
        return;
    }
    buffer_add_bytes(out, expr->source.text + *copied, term->end - *copied);
    *copied = term->end;
    add_value(term, row, out);
}

void expr_explain(const struct expr *expr, size_t row, struct buffer *out) {
    size_t copied = 0;
    explain(expr, expr->root, row, &copied, out);
    buffer_add_string(out, expr->source.text + copied);
}
