#include "term.h"

struct expr *expr_compile_condition(struct word source, struct scope scope, struct error *error) {
    struct expr *expr = NEW(struct expr);
    *expr = (struct expr){
        .source = source, .scope = scope, .error = error, .evaluation.zone = scope.zone};
    expr->root = expr_parse(expr);
    if (expr->root && expr->root->type != TYPE_BOOL && expr->root->type != TYPE_UNKNOWN)
        expr->root = term_fail(
            expr, 0, "this is a value, not a condition; compare it with something, as in %.60s %s",
            source.text, type_is_textual(expr->root->type) ? "== \"x\"" : "> 0");
    if (expr->root)
        return expr;
    expr_free(expr);
    return NULL;
}

/* A term with nothing to evaluate is a constant, and is filled in only here. */
static void make_room(struct term *term, size_t rows) {
    term->room = MAX(rows, 2 * term->room);
    if (type_is_textual(term->type))
        term->own.texts = memory_resize(term->own.texts, term->room, sizeof(struct text));
    else
        term->own.numbers = memory_resize(term->own.numbers, term->room, sizeof(double));
    term->values = term->own;
    for (size_t row = 0; row < term->room && !term->evaluate; row++) {
        if (term->own.texts)
            term->own.texts[row].slice = term->text;
        else
            term->own.numbers[row] = term->number;
    }
}

const double *expr_test(struct expr *expr, const struct batch *batch) {
    expr->evaluation.batch = batch;
    expr->evaluation.rows = batch->rows;
    arena_reset(&expr->evaluation.arena);
    ARRAY_EACH (term, &expr->terms) {
        if ((*term)->room < batch->rows)
            make_room(*term, batch->rows);
        if ((*term)->evaluate)
            (*term)->evaluate(*term, &expr->evaluation);
    }
    return expr->root->values.numbers;
}

const struct column_list *expr_columns(const struct expr *expr) {
    return &expr->columns;
}

static void explain_cell(const struct expr *expr, const struct term *term,
                         const struct batch *batch, size_t row, struct buffer *out) {
    const struct column *column = &expr->scope.schema->columns.items[term->column];
    if (column->role == ROLE_TIME || !batch_has_value(batch, expr->scope.schema, term->column, row))
        return;
    buffer_add_char(out, ' ');
    if (column->type == COLUMN_NUMBER)
        buffer_printf(out, "%.7g", batch->columns.items[term->column].numbers[row]);
    else if (column->type == COLUMN_TEXT)
        buffer_printf(
            out, "\"%.*s\"",
            SLICE_ARGS(slice_first(batch->columns.items[term->column].texts[row].slice, 200)));
    else
        batch_print_cell(batch, expr->scope.schema, term->column, row, out);
}

void expr_explain(const struct expr *expr, const struct batch *batch, size_t row,
                  struct buffer *out) {
    const char *copied = expr->source.text;
    ARRAY_EACH (term, &expr->terms) {
        if (!(*term)->is_column)
            continue;
        buffer_add(out, slice_between(copied, expr->source.text + (*term)->end));
        copied = expr->source.text + (*term)->end;
        explain_cell(expr, *term, batch, row, out);
    }
    buffer_add_string(out, copied);
}

void expr_free(struct expr *expr) {
    if (!expr)
        return;
    ARRAY_EACH (term, &expr->terms) {
        free((*term)->own.numbers);
        free((*term)->own.texts);
        regex_free((*term)->regex);
        regex_match_free(&(*term)->match);
    }
    ARRAY_FREE(&expr->terms);
    ARRAY_FREE(&expr->columns);
    arena_free(&expr->evaluation.arena);
    buffer_free(&expr->evaluation.scratch);
    arena_free(&expr->arena);
    free(expr);
}
