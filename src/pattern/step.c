/* What all steps share: following the input's columns as they appear, and passing them on. */
#include "step.h"

static void pass_column(struct step *step, uint32_t index) {
    struct column column = step->input.schema->columns.items[index];
    if (index == step->places.count)
        *ARRAY_PUSH(&step->places) = NO_ID;
    if (column.role == ROLE_DROPPED || (step->kind->adjust && !step->kind->adjust(step, &column)))
        return;
    uint32_t *place = &step->places.items[index];
    if (*place == NO_ID)
        *place = schema_add(&step->schema, slice_of(column.name));
    if (*place == step->origins.count)
        *ARRAY_PUSH(&step->origins) = index;
    if (*place == NO_ID || step->origins.items[*place] != index)
        return;
    column.name = step->schema.columns.items[*place].name;
    step->schema.columns.items[*place] = column;
}

static void pass_list(const struct step *step, const struct column_list *from,
                      struct column_list *to) {
    to->count = 0;
    ARRAY_EACH (column, from)
        if (step->places.items[*column] != NO_ID)
            *ARRAY_PUSH(to) = step->places.items[*column];
}

void step_adapt(struct step *step) {
    const struct schema *input = step->input.schema;
    uint32_t version = scope_version(&step->input);
    if (step->kind->only_drops_rows ||
        (step->layout.is_adapted && step->layout.input_version == version))
        return;
    for (uint32_t index = 0; index < input->columns.count; index++)
        pass_column(step, index);
    pass_list(step, &input->key, &step->schema.key);
    pass_list(step, &input->time, &step->schema.time);
    step->schema.time_basis = input->time_basis;
    step->schema.is_open = input->is_open;
    step->schema.missing_marks = input->missing_marks;
    if (step->kind->adapt)
        step->kind->adapt(step);
    step->schema.version++;
    step->layout.input_version = version;
    step->layout.is_adapted = true;
}

uint32_t step_add_column(struct step *step, struct column column) {
    uint32_t made = schema_add(&step->schema, slice_of(column.name));
    if (made == NO_ID) {
        step->fault = "there would be more than 4,096 columns";
        return made;
    }
    ARRAY_RESIZE(&step->origins, step->schema.columns.count);
    step->origins.items[made] = NO_ID;
    struct column *own = &step->schema.columns.items[made];
    column.name = own->name;
    column.role = ROLE_VALUE;
    if (!step->layout.is_adapted || own->type == COLUMN_UNTYPED)
        *own = column;
    return made;
}

void step_make_column(struct step *step, struct column column) {
    column.name = step->entry.text;
    step->layout.made = step_add_column(step, column);
}

bool column_is_passed_on(const struct settings *settings, const char *prefix, struct column *column,
                         bool is_repetition) {
    struct buffer name = {0};
    buffer_printf(&name, "%s.%s", prefix, column->name);
    bool is_passed_on = column->role != ROLE_DROPPED &&
                        (!is_repetition || settings_mention(settings, buffer_string(&name)));
    buffer_free(&name);
    column->look = column->role == ROLE_KEY ? LOOK_CATEGORY : column->look;
    column->holds_numbers |= column->role == ROLE_KEY;
    column->role = ROLE_VALUE;
    return is_passed_on;
}

struct batch *step_view(struct step *step, const struct batch *batch) {
    struct batch *view = &step->view;
    *view = (struct batch){.rows = batch->rows,
                           .times = batch->times,
                           .keys = batch->keys,
                           .standings = batch->standings,
                           .devices = batch->devices,
                           .columns = view->columns};
    ARRAY_RESIZE(&view->columns, step->origins.count);
    for (size_t column = 0; column < step->origins.count; column++)
        if (step->origins.items[column] != NO_ID)
            view->columns.items[column] = batch->columns.items[step->origins.items[column]];
    return view;
}

struct vector step_own_vector(struct step *step, uint32_t column, size_t rows) {
    batch_reserve(&step->own, &step->schema, rows);
    return step->view.columns.items[column] = step->own.columns.items[column];
}

struct batch *step_pass_rows(struct step *step, struct batch *batch) {
    step->filtered += batch->rows - step->rows.count;
    if (step->rows.count == batch->rows)
        return batch;
    batch_gather(&step->own, batch, step->input.schema, step->rows.items, step->rows.count);
    return &step->own;
}

bool step_require(struct scope scope, struct word name, uint32_t *column, struct error *error) {
    return schema_require(scope.schema, name, column, error) ||
           (scope.is_lenient && scope.schema->is_open);
}

bool step_check_name(const struct step *step, struct scope scope, struct error *error) {
    uint32_t column = schema_find(scope.schema, slice_of(step->entry.text));
    enum column_role role = column == NO_ID ? ROLE_VALUE : scope.schema->columns.items[column].role;
    if (role == ROLE_TIME)
        return error_at(error, step->entry.place, "\"%s\" gives the time; choose another name",
                        step->entry.text);
    if (role == ROLE_KEY && (step->stage != STAGE_SHAPE || !step->feed->key.given))
        return error_at(
            error, step->entry.place,
            "\"%s\" is the key; choose another name, or name it in key: to make this the key",
            step->entry.text);
    return true;
}
