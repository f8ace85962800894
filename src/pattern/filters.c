/* The steps that drop rows: `where` and `dedupe`. */
#include "step.h"

static bool where_check(const struct step *step, struct scope scope, struct error *error) {
    ARRAY_EACH (derived, &step->feed->derive)
        if (schema_find(scope.schema, slice_of(derived->text)) == NO_ID && !scope.schema->is_open &&
            expr_mentions(step->entry, derived->text))
            return error_at(error, step->entry.place,
                            "where comes before derive, so it cannot see \"%s\"; write its "
                            "expression here, or filter in a feed made from this one",
                            derived->text);
    return true;
}

static struct batch *where_apply(struct step *step, struct batch *batch) {
    const double *holds = expr_evaluate(step->expr, batch).numbers;
    ARRAY_RESIZE(&step->rows, batch->rows);
    step->rows.count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        step->rows.items[step->rows.count] = row;
        step->rows.count += holds[row] == 1;
    }
    return step_pass_rows(step, batch);
}

const struct step_kind step_where = {
    .only_drops_rows = true, .check = where_check, .apply = where_apply};

struct kept_row {
    uint64_t hash; /* 0 for none */
    timestamp time;
};

struct kept_rows {
    ARRAY(struct kept_row) by_device;
};

static bool dedupe_check(const struct step *step, struct scope scope, struct error *error) {
    return scope.schema->time_basis != TIME_ABSENT || scope.is_lenient ||
           error_at(error, step->feed->place, "dedupe needs a time column; name one with --time");
}

/* The time counts from the last row that was kept, so a steady value still comes through. */
static struct batch *dedupe_apply(struct step *step, struct batch *batch) {
    struct kept_rows *kept = step->state;
    uint32_t source = schema_find(step->input.schema, slice_of(SOURCE_COLUMN));
    step->rows.count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        uint32_t device = batch->standings[row].device;
        if (device >= kept->by_device.count)
            ARRAY_RESIZE(&kept->by_device, (size_t)device + 1);
        struct kept_row *last = &kept->by_device.items[device],
                        own = {batch_hash_row(batch, step->input.schema, row, source),
                               batch->times[row]};
        if (own.hash == last->hash && llabs(own.time - last->time) <= step->feed->dedupe)
            continue;
        *last = own;
        *ARRAY_PUSH(&step->rows) = row;
    }
    return step_pass_rows(step, batch);
}

static void dedupe_forget(struct step *step, uint32_t device) {
    struct kept_rows *kept = step->state;
    if (device < kept->by_device.count)
        kept->by_device.items[device].hash = 0;
}

static void dedupe_transfer(struct step *step, struct codec *codec) {
    CODEC_ARRAY(codec, &((struct kept_rows *)step->state)->by_device);
}
static void dedupe_free(struct step *step) {
    ARRAY_FREE(&((struct kept_rows *)step->state)->by_device);
}

const struct step_kind step_dedupe = {
    .only_drops_rows = true,
    .state_size = sizeof(struct kept_rows),
    .check = dedupe_check,
    .apply = dedupe_apply,
    .forget = dedupe_forget,
    .transfer = dedupe_transfer,
    .free = dedupe_free,
};
