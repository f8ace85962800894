/* table[key].column, table.column and `key in table`. */
#include "term.h"

static const uint32_t *find_rows(const struct term *term, struct evaluation *evaluation) {
    struct match_key key = {.count = term->argument_count};
    for (size_t i = 0; i < key.count; i++) {
        const struct term *part = term->arguments[i];
        key.parts[i] = type_is_textual(part->type)
                           ? (struct vector){.texts = part->values.texts}
                           : (struct vector){.numbers = part->values.numbers};
        key.lacks_hashes |= !part->is_column;
    }
    uint32_t *found = ARENA_NEW(&evaluation->arena, uint32_t, evaluation->rows);
    table_find(&term->reference->table, &key,
               evaluation->is_timed ? evaluation->batch->times : NULL, evaluation->rows, found);
    return found;
}

static void look_up(struct term *term, struct evaluation *evaluation) {
    table_read(&term->reference->table, term->column, find_rows(term, evaluation), evaluation->rows,
               term->own);
}

static void is_listed(struct term *term, struct evaluation *evaluation) {
    const uint32_t *found = find_rows(term, evaluation);
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] =
            is_missing_at(term->arguments[0], row) ? NAN : (double)(found[row] != NO_ID);
}

/* The call has its keys as arguments. Without a schema it is only a name. */
static bool bind_table(struct expr *expr, struct term *call, struct slice name) {
    struct term **keys = call->arguments;
    call->arguments = ARENA_NEW(&expr->arena, struct term *, call->argument_count);
    for (size_t i = 0; i < call->argument_count; i++) {
        call->arguments[i] = keys[i];
        call->depth = MAX(call->depth, keys[i]->depth + 1);
        if (keys[i]->type == TYPE_WINDOW)
            return term_fail(expr, keys[i]->start, "a key is a value, not a window");
    }
    call->type = TYPE_UNKNOWN;
    call->number = NAN;
    call->shows_value = true;
    if (!expr->scope.schema) {
        call->text = name;
        return true;
    }
    call->reference = term_require_reference(expr, REFERENCE_TABLE, name, call->start);
    return call->reference;
}

struct term *term_look_up(struct expr *expr, struct term call, struct slice name,
                          struct slice column) {
    if (!bind_table(expr, &call, name))
        return NULL;
    if (!call.reference)
        return term_new(expr, call);
    const struct table *table = &call.reference->table;
    size_t parts = table->settings->feed.key.count;
    if (parts == 0 && call.argument_count > 0)
        return term_fail(expr, call.start,
                         "table \"%.*s\" has no key; give it one, or write %.*s.%.*s",
                         SLICE_ARGS(name), SLICE_ARGS(name), SLICE_ARGS(column));
    if (parts != call.argument_count)
        return term_fail(
            expr, call.start, "table \"%.*s\" has a key of %zu column%s, so write %.*s[%s%s].%.*s",
            SLICE_ARGS(name), parts, parts == 1 ? "" : "s", SLICE_ARGS(name),
            table->settings->feed.key.items[0].text, parts > 1 ? ", ..." : "", SLICE_ARGS(column));
    call.column = table_column(table, column);
    if (call.column == NO_ID) {
        struct word word = {.text = slice_copy(&expr->arena, column).data,
                            .place = expr_place(expr, call.end - column.size)};
        bool may_come = !table->is_read || (table->schema.is_open &&
                                            (expr->scope.is_lenient || table->rows.rows == 0));
        if (!may_come && schema_require(&table->schema, word, &call.column, expr->error))
            return term_fail(expr, call.start, "the table's keep leaves out \"%s\"", word.text);

        return may_come ? term_new(expr, call) : NULL;
    }
    struct column described = table_describe_column(table, call.column);
    call.type = value_type_of(described.type);
    call.holds_numbers = described.holds_numbers;
    call.evaluate = call.type == TYPE_UNKNOWN ? NULL : look_up;

    return term_new(expr, call);
}

struct term *term_in_table(struct expr *expr, struct term call, struct slice name) {
    if (!bind_table(expr, &call, name))
        return NULL;
    const struct table *table = &call.reference->table;
    if (table->settings->feed.key.count != 1)
        return term_fail(expr, call.start,
                         table->settings->feed.key.count == 0
                             ? "table \"%.*s\" needs a key: line that names the column to look in"
                             : "table \"%.*s\" has a key of several columns, so write not "
                               "missing(TABLE[a, b].COLUMN)",
                         SLICE_ARGS(name));
    call.type = TYPE_BOOL;
    call.shows_value = false;
    call.evaluate =
        table->is_read ? is_listed : NULL; /* no one is a stranger until the list is there */
    return term_new(expr, call);
}
