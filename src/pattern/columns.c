/* The steps that change only what columns are called and what they are for. */
#include "step.h"

static struct batch *pass_all(struct step *step, struct batch *batch) {
    return step_view(step, batch);
}

static struct batch *inherit_apply(struct step *step, struct batch *batch) {
    struct batch *view = step_view(step, batch);
    batch_reserve(&step->own, &(struct schema){0}, batch->rows);
    view->standings =
        memcpy(step->own.standings, batch->standings, batch->rows * sizeof *batch->standings);
    return view;
}

const struct step_kind step_inherit = {.apply = inherit_apply};

static bool rename_check(const struct step *step, struct scope scope, struct error *error) {
    const struct words *renames = &step->feed->rename;
    uint32_t column;
    ARRAY_EACH (entry, renames) {
        if (!step_require(scope, *entry, &column, error))
            return false;
        bool is_taken = schema_find(scope.schema, slice_of(entry->value)) != NO_ID &&
                        !words_find(*renames, entry->value);
        for (const struct word *earlier = renames->items; earlier < entry; earlier++)
            is_taken |= strcmp(earlier->value, entry->value) == 0;
        if (is_taken || !*entry->value)
            return error_at(error, entry->value_place,
                            "\"%s\" is empty or is another column's name; choose another",
                            entry->value);
    }
    return true;
}

static bool rename_adjust(const struct step *step, struct column *column) {
    const struct word *entry = words_find(step->feed->rename, column->name);
    column->name = entry ? entry->value : column->name;
    return true;
}

const struct step_kind step_rename = {
    .check = rename_check, .adjust = rename_adjust, .apply = pass_all};

static bool require_all(struct words names, struct scope scope, struct error *error) {
    uint32_t column;
    ARRAY_EACH (name, &names)
        if (!step_require(scope, *name, &column, error))
            return false;
    return true;
}

static bool keep_check(const struct step *step, struct scope scope, struct error *error) {
    return require_all(step->feed->keep, scope, error);
}

static bool keep_adjust(const struct step *step, struct column *column) {
    if (column->role == ROLE_VALUE && !words_find(step->feed->keep, column->name))
        column->role = ROLE_DROPPED;
    return true;
}

const struct step_kind step_keep = {.check = keep_check, .adjust = keep_adjust, .apply = pass_all};

static bool key_check(const struct step *step, struct scope scope, struct error *error) {
    ARRAY_EACH (name, &step->feed->key) {
        uint32_t column = schema_find(scope.schema, slice_of(name->text));
        if (column != NO_ID && scope.schema->columns.items[column].role == ROLE_TIME)
            return error_at(error, name->place, "\"%s\" is the time, so it cannot be the key too",
                            name->text);
    }
    return require_all(step->feed->key, scope, error);
}

static bool key_adjust(const struct step *step, struct column *column) {
    if (column->role == ROLE_TIME)
        return true;
    column->role = words_find(step->feed->key, column->name) ? ROLE_KEY : ROLE_VALUE;
    if (column->role == ROLE_KEY)
        *column = (struct column){column->name, COLUMN_TEXT, ROLE_KEY, LOOK_CATEGORY,
                                  .holds_numbers = true};
    return true;
}

/* A key column that has not come yet is there from the start, so that the key never changes. */
static void key_adapt(struct step *step) {
    const struct schema *input = step->input.schema;
    step->schema.key.count = 0;
    ARRAY_EACH (name, &step->feed->key) {
        uint32_t column = schema_add(&step->schema, slice_of(name->text));
        if (column == NO_ID || !key_adjust(step, &step->schema.columns.items[column]) ||
            step->schema.columns.items[column].role != ROLE_KEY)
            continue;
        ARRAY_RESIZE(&step->origins, step->schema.columns.count);
        step->origins.items[column] = schema_find(input, slice_of(name->text));
        *ARRAY_PUSH(&step->schema.key) = column;
    }
}

static void write_as_text(struct step *step, const struct batch *batch, uint32_t column,
                          uint32_t origin) {
    struct text *texts = step_own_vector(step, column, batch->rows).texts;
    struct buffer cell = {0};
    for (size_t row = 0; row < batch->rows; row++) {
        cell.size = 0;
        if (origin != NO_ID && batch_has_value(batch, step->input.schema, origin, row))
            batch_print_cell(batch, step->input.schema, origin, row, &cell);
        texts[row] = cell.size > 0 ? text_of(slice_copy(&step->own.arena, buffer_slice(&cell)))
                                   : (struct text){0};
    }
    buffer_free(&cell);
}

static struct batch *key_apply(struct step *step, struct batch *batch) {
    struct batch *view = step_view(step, batch);
    batch_clear(&step->own);
    batch_reserve(&step->own, &step->schema, batch->rows);
    ARRAY_EACH (column, &step->schema.key) {
        uint32_t origin = step->origins.items[*column];
        if (origin == NO_ID || !column_is_text(&step->input.schema->columns.items[origin]))
            write_as_text(step, batch, *column, origin);
    }
    /* A composite key's text goes into the arena, which the view has only on loan. */
    view->keys = step->own.keys;
    view->arena = step->own.arena;
    batch_make_keys(view, &step->schema, 0);
    step->own.arena = view->arena;
    return view;
}

const struct step_kind step_key = {
    .check = key_check, .adjust = key_adjust, .adapt = key_adapt, .apply = key_apply};
