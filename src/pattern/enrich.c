/* Adds a table's columns to each row, matched on the table's key. */
#include "feedtop/reference/references.h"
#include "step.h"

struct enrichment {
    struct column_list key;     /* the input's columns */
    struct column_list sources; /* by column: the table's, or NO_ID */
};

bool feed_reads_table(const struct settings *settings, const struct feed_settings *feed,
                      const char *table) {
    struct word_list sources = {0};
    bool does = words_find(feed->enrich, table);
    feed_list_expressions(settings, feed, &sources);
    ARRAY_EACH (source, &sources)
        does |= expr_mentions_owner(*source, table);
    ARRAY_FREE(&sources);
    return does;
}

static const struct table *table_of(const struct step *step) {
    const struct reference *reference =
        references_find(step->input.references, REFERENCE_TABLE, slice_of(step->entry.text));
    return reference ? &reference->table : NULL;
}

static bool enrich_check(const struct step *step, struct scope scope, struct error *error) {
    if (!references_require(scope.references, REFERENCE_TABLE, step->entry, error))
        return false;
    ARRAY_EACH (name, &table_of(step)->settings->feed.key) {
        uint32_t column;
        if (!step_require(scope, *name, &column, error))
            return error_at(error, step->entry.place,
                            "table \"%s\" is matched on \"%s\", and this feed has no such column; "
                            "rename one of the two",
                            step->entry.text, name->text);
    }
    return true;
}

static bool is_added(const struct table *table, uint32_t column) {
    return table->schema.columns.items[column].role == ROLE_VALUE && column != table->valid_from &&
           column != table->valid_to;
}

/* The feed's own column wins a clash, even if it comes later. */
static void enrich_adapt(struct step *step) {
    struct enrichment *enrichment = step->state;
    const struct table *table = table_of(step);
    const struct schema *input = step->input.schema;
    enrichment->key.count = enrichment->sources.count = 0;
    if (!table)
        return;
    step->schema.is_open |= !table->is_read || table->schema.is_open;
    ARRAY_EACH (name, &table->settings->feed.key)
        *ARRAY_PUSH(&enrichment->key) = schema_find(input, slice_of(name->text));
    for (uint32_t column = 0; column < table->schema.columns.count; column++) {
        struct column added = table_describe_column(table, column);
        if (is_added(table, column) && schema_find(input, slice_of(added.name)) == NO_ID)
            step_add_column(step, added);
    }
    ARRAY_EACH (column, &step->schema.columns) {
        uint32_t *origin = &step->origins.items[column - step->schema.columns.items],
                 own = schema_find(input, slice_of(column->name));
        if (*origin == NO_ID && own != NO_ID && input->columns.items[own].type == column->type)
            *origin = own;
        *ARRAY_PUSH(&enrichment->sources) =
            *origin == NO_ID ? table_column(table, slice_of(column->name)) : NO_ID;
    }
}

static struct batch *enrich_apply(struct step *step, struct batch *batch) {
    struct enrichment *enrichment = step->state;
    const struct table *table = table_of(step);
    struct batch *view = step_view(step, batch);
    if (!table)
        return view;
    struct match_key key = match_key_of(batch, step->input.schema, &enrichment->key);
    ARRAY_RESIZE(&step->rows, batch->rows);
    table_find(table, &key, step->input.schema->time_basis == TIME_ABSENT ? NULL : batch->times,
               batch->rows, step->rows.items);
    for (uint32_t column = 0; column < enrichment->sources.count; column++)
        if (step->origins.items[column] == NO_ID)
            table_read(table, enrichment->sources.items[column], step->rows.items, batch->rows,
                       step_own_vector(step, column, batch->rows));
    return view;
}

static void enrich_transfer(struct step *step, struct codec *codec) {
    struct enrichment *enrichment = step->state;
    CODEC_ARRAY(codec, &enrichment->key);
    CODEC_ARRAY(codec, &enrichment->sources);
}

static void enrich_free(struct step *step) {
    struct enrichment *enrichment = step->state;
    ARRAY_FREE(&enrichment->key);
    ARRAY_FREE(&enrichment->sources);
}

const struct step_kind step_enrich = {
    .state_size = sizeof(struct enrichment),
    .check = enrich_check,
    .adapt = enrich_adapt,
    .apply = enrich_apply,
    .transfer = enrich_transfer,
    .free = enrich_free,
};
