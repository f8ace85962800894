#include "feedtop/data/schema.h"

const char *column_type_name(const struct column *column) {
    static const char *const names[] = {"empty", "number", "bool", "time", "text"};
    return column->type == COLUMN_NUMBER && column->look == LOOK_COUNTER ? "counter"
                                                                         : names[column->type];
}

uint32_t schema_find(const struct schema *schema, struct slice name) {
    return names_find(&schema->names, text_of(name));
}

uint32_t schema_add(struct schema *schema, struct slice name) {
    uint32_t column = schema_find(schema, name);
    if (column != NO_ID || schema->columns.count == COLUMN_LIMIT)
        return column;
    column = names_add(&schema->names, text_of(name));
    ARRAY_PUSH(&schema->columns)->name = names_get(&schema->names, column).data;
    schema->version++;
    return column;
}

bool schema_require(const struct schema *schema, struct word name, uint32_t *column,
                    struct error *error) {
    *column = schema_find(schema, slice_of(name.text));
    if (*column != NO_ID)
        return true;
    struct hint hint = {.wrong = name.text};
    ARRAY_EACH (known, &schema->columns)
        hint_offer(&hint, known->name);
    error_at(error, name.place, "no column \"%s\"", name.text);
    return error_add_hint(error, &hint);
}

void schema_print_names(const struct schema *schema, const struct column_list *columns,
                        const char *separator, struct buffer *out) {
    ARRAY_EACH (column, columns)
        buffer_printf(out, "%s%s", column > columns->items ? separator : "",
                      schema->columns.items[*column].name);
}

static bool lists_same(const struct column_list *a, const struct column_list *b) {
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

bool schema_same(const struct schema *a, const struct schema *b) {
    if (a->columns.count != b->columns.count || a->time_basis != b->time_basis ||
        !lists_same(&a->key, &b->key) || !lists_same(&a->time, &b->time))
        return false;
    for (size_t i = 0; i < a->columns.count; i++) {
        const struct column *x = &a->columns.items[i], *y = &b->columns.items[i];
        if (strcmp(x->name, y->name) != 0 || x->type != y->type || x->look != y->look ||
            strcmp(x->unit, y->unit) != 0)
            return false;
    }
    return true;
}

static void copy_list(struct column_list *copy, const struct column_list *original) {
    copy->count = 0;
    ARRAY_EACH (column, original)
        *ARRAY_PUSH(copy) = *column;
}

void schema_follow(struct schema *copy, const struct schema *original) {
    ARRAY_EACH (column, &original->columns) {
        uint32_t index = schema_add(copy, slice_of(column->name));
        copy->columns.items[index] = *column;
        copy->columns.items[index].name = names_get(&copy->names, index).data;
    }
    copy_list(&copy->key, &original->key);
    copy_list(&copy->time, &original->time);
    copy->time_basis = original->time_basis;
    copy->is_open = original->is_open;
    copy->missing_marks = original->missing_marks;
    copy->version = original->version;
}

void schema_transfer(struct schema *schema, struct codec *codec) {
    names_transfer(&schema->names, codec);
    CODEC_ARRAY(codec, &schema->columns);
    CODEC_ARRAY(codec, &schema->key);
    CODEC_ARRAY(codec, &schema->time);
    CODEC_VALUE(codec, schema->time_basis);
    CODEC_VALUE(codec, schema->is_open);
    CODEC_VALUE(codec, schema->version);

    for (uint32_t column = 0; column < schema->columns.count; column++)
        schema->columns.items[column].name = names_get(&schema->names, column).data;
}

void schema_free(struct schema *schema) {
    ARRAY_FREE(&schema->columns);
    ARRAY_FREE(&schema->key);
    ARRAY_FREE(&schema->time);
    names_free(&schema->names);
}

bool schema_is_of_a_log(const struct schema *schema) {
    for (size_t i = 0; schema->is_open && i < schema->columns.count; i++)
        if (schema->columns.items[i].type == COLUMN_TEXT &&
            slice_among(slice_of(schema->columns.items[i].name),
                        "message msg log method request request_method url uri"))
            return true;
    return false;
}
