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

static bool is_literal_text(const struct term *term, struct slice text) {
    return term->is_literal && term->type == TYPE_TEXT && slice_equal(term->text, text);
}

/* In `state == "down"` or `not is_open`, the value would only say the same again. */
static bool goes_without_saying(const struct term *term, const struct term *parent, size_t row) {
    if (!parent || is_missing_at(term, row) || parent->type != TYPE_BOOL ||
        is_missing_at(parent, row) || parent->values.numbers[row] == 0)
        return false;
    if (term->type == TYPE_BOOL)
        return parent->argument_count == 1;
    return type_is_textual(term->type) && parent->argument_count == 2 &&
           is_literal_text(parent->arguments[1], term->values.texts[row].slice);
}

/* A function that remembers stands for all that is inside it. */
static void explain(const struct expr *expr, const struct term *term, const struct term *parent,
                    size_t row, size_t *copied, struct buffer *out) {
    if (!term->memory && !term->is_column && !term->shows_value) {
        for (size_t i = 0; i < term->argument_count; i++)
            explain(expr, term->arguments[i], term, row, copied, out);
        return;
    }
    buffer_add_bytes(out, expr->source.text + *copied, term->end - *copied);
    *copied = term->end;
    if (!goes_without_saying(term, parent, row))
        add_value(term, row, out);
}

void expr_explain(const struct expr *expr, size_t row, struct buffer *out) {
    size_t copied = 0;
    explain(expr, expr->root, NULL, row, &copied, out);
    buffer_add_string(out, expr->source.text + copied);
}
