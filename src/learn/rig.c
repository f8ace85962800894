#include "rig.h"

#include "feedtop/config/config.h"
#include "feedtop/data/lineage.h"

#include <assert.h>

static void add_column(struct schema *schema, const char *name, enum column_type type,
                       enum column_role role) {
    uint32_t index = schema_add(schema, slice_of(name));
    schema->columns.items[index].type = type;
    schema->columns.items[index].role = role;
}

void rig_begin(struct rig *rig, struct slice config, const struct stream *stream) {
    struct error error;
    /* No text of the user's is in it. */
    bool is_loaded = config_load_text(&rig->settings, config, "lesson", &error) &&
                     lineage_check(&rig->settings, &error);
    assert(is_loaded);
    add_column(&rig->schema, "time", COLUMN_TIME, ROLE_TIME);
    add_column(&rig->schema, stream->value_name ? stream->value_name : "number", COLUMN_NUMBER,
               ROLE_VALUE);
    *ARRAY_PUSH(&rig->schema.time) = RIG_TIME;
    if (stream->kind->item_name) {
        add_column(&rig->schema, stream->kind->item_name, COLUMN_TEXT, ROLE_KEY);
        *ARRAY_PUSH(&rig->schema.key) = RIG_ITEM;
    }
    rig->clocks = clocks_new();
}

struct batch *rig_row(struct rig *rig, const struct event *event) {
    struct batch *batch = &rig->batch;
    batch_clear(batch);
    batch_add_row(batch, &rig->schema, event->time);
    batch->columns.items[RIG_VALUE].numbers[0] = event->value;
    if (event->item)
        batch->columns.items[RIG_ITEM].texts[0] = text_of(slice_of(event->item));
    batch_make_keys(batch, &rig->schema, 0);
    return batch;
}

struct batch *rig_admit(struct rig *rig, struct batch *batch) {
    for (size_t row = 0; row < batch->rows; row++)
        batch->standings[row].device = names_add(
            &rig->devices, rig->schema.key.count > 0 ? batch->keys[row] : text_of(slice_of("")));
    batch->devices = rig->devices.by_id.count;
    /* A live feed's clock runs on through a gap, so the row after it is not taken for a wrong
     * clock. */
    timestamp now = clocks_now(rig->clocks);
    if (batch->rows > 0 && now != TIME_NONE && batch->times[batch->rows - 1] > now)
        clocks_run_on(rig->clocks, batch->times[batch->rows - 1] - now);
    clocks_advance(rig->clocks, batch);
    for (size_t row = 0; row < batch->rows; row++)
        *ARRAY_PUSH(&rig->was_late) = batch->standings[row].is_late;
    return batch;
}

const struct feed_settings *rig_feed(const struct rig *rig) {
    return &ARRAY_LAST(&rig->settings.feeds);
}

struct scope rig_scope(const struct rig *rig) {
    return (struct scope){&rig->schema, .half_life = MINUTE};
}

struct expr *rig_derive(const struct rig *rig, const char *name, struct scope scope) {
    return expr_new(word_value(*words_find(rig_feed(rig)->derive, name)), EXPR_VALUE, scope);
}

void rig_free(struct rig *rig) {
    if (!rig->clocks)
        return;
    clocks_free(rig->clocks);
    batch_free(&rig->batch);
    ARRAY_FREE(&rig->was_late);
    names_free(&rig->devices);
    schema_free(&rig->schema);
    settings_free(&rig->settings);
    *rig = (struct rig){0};
}
