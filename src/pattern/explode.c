/* A row for each item of a list, or of a JSON array. Any other value is a list of one. */
#include "step.h"

#include <json-c/json.h>

/* Each row's cells are repeated, so a batch is bounded by cells and not by its chunk. */
enum { MOST_CELLS = 16 * 1024 * 1024 };

struct explosion {
    ARRAY(struct text) items;
    struct batch rows;
};

static void explode_adapt(struct step *step) {
    step_make_column(
        step, (struct column){.type = COLUMN_TEXT, .look = LOOK_CATEGORY, .holds_numbers = true});
}

static void add_item(struct step *step, uint32_t row, struct slice item) {
    struct explosion *explosion = step->state;
    item = slice_trim(item);
    if (item.size == 0)
        return;
    *ARRAY_PUSH(&explosion->items) = text_of(slice_copy(&explosion->rows.arena, item));
    *ARRAY_PUSH(&step->rows) = row;
}

static bool add_json_items(struct step *step, uint32_t row, struct slice text) {
    if (!slice_starts_with(text, "["))
        return false;
    char *copy = slice_duplicate(text);
    json_object *array = json_tokener_parse(copy);
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *item = json_object_array_get_idx(array, i);
        if (item)
            add_item(step, row, slice_of(json_object_get_string(item)));
    }
    free(copy);
    return json_object_put(array);
}

static struct batch *explode_apply(struct step *step, struct batch *batch) {
    struct explosion *explosion = step->state;
    const struct text *values = expr_evaluate(step->expr, batch).texts;
    bool is_list = expr_is_list(step->expr);
    batch_clear(&explosion->rows);
    step->rows.count = explosion->items.count = 0;
    for (uint32_t row = 0; row < batch->rows && !step->fault; row++) {
        size_t before = step->rows.count;
        for (struct slice rest = values[row].slice; is_list && rest.size > 0;)
            add_item(step, row, slice_cut(&rest, LIST_SEPARATOR));
        if (!is_list && !add_json_items(step, row, values[row].slice))
            add_item(step, row, values[row].slice);
        step->filtered += step->rows.count == before;
        if (step->rows.count * step->schema.columns.count > MOST_CELLS)
            step->fault = "explode would make more than 16 million cells from a few rows";
    }
    batch_gather(&explosion->rows, batch, step->input.schema, step->rows.items,
                 step->fault ? 0 : step->rows.count);
    struct batch *view = step_view(step, &explosion->rows);
    if (!step->fault)
        view->columns.items[step->layout.made].texts = explosion->items.items;
    return view;
}

static void explode_free(struct step *step) {
    struct explosion *explosion = step->state;
    ARRAY_FREE(&explosion->items);
    batch_free(&explosion->rows);
}

const struct step_kind step_explode = {
    .state_size = sizeof(struct explosion),
    .check = step_check_name,
    .adapt = explode_adapt,
    .apply = explode_apply,
    .free = explode_free,
};
