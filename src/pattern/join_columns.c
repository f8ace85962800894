#include "join_columns.h"

#include "step.h"

struct word join_by_name(const struct feed_settings *feed, size_t part, enum join_side side) {
    struct word entry = feed->by.items[part];
    return entry.value && side == SIDE_RIGHT ? word_value(entry) : entry;
}

/* The first origin that a name is given stays. Returns NO_ID for any other. */
static uint32_t add_column(struct join_columns *columns, const char *prefix, struct column column,
                           struct joined_column origin) {
    struct buffer name = {0};
    buffer_printf(&name, "%s%s%s", prefix, *prefix ? "." : "", column.name);
    uint32_t index = schema_add(&columns->schema, buffer_slice(&name));
    buffer_free(&name);
    if (index == columns->origins.count)
        *ARRAY_PUSH(&columns->origins) = origin;
    if (index == NO_ID || columns->origins.items[index].side != origin.side ||
        columns->origins.items[index].column != origin.column)
        return NO_ID;
    column.name = columns->schema.columns.items[index].name;
    column.is_call = false;
    columns->schema.columns.items[index] = column;
    return index;
}

static void add_by_columns(struct join_columns *columns) {
    const struct side_rows *left = &columns->stores[SIDE_LEFT];
    for (size_t part = 0; part < left->by.count; part++) {
        uint32_t origin = left->by.items[part];
        if (origin == NO_ID)
            continue;
        struct column column = left->schema->columns.items[origin];
        const char *other_name = join_by_name(columns->feed, part, SIDE_RIGHT).text;
        column_is_passed_on(columns->settings, "", &column, false);
        add_column(columns, "", column, (struct joined_column){SIDE_LEFT, origin});
        column.name = other_name;
        if (settings_mention(columns->settings, other_name))
            add_column(columns, "", column, (struct joined_column){SIDE_LEFT, origin});
    }
}

static void add_side_columns(struct join_columns *columns, enum join_side side) {
    const struct side_rows *store = &columns->stores[side];
    const char *prefix = columns->feed->join.items[side].text;
    add_column(columns, prefix, (struct column){"time", COLUMN_TIME},
               (struct joined_column){side, NO_ID});
    for (uint32_t origin = 0; store->schema && origin < store->schema->columns.count; origin++) {
        struct column column = store->schema->columns.items[origin];
        bool is_time = column.role == ROLE_TIME;
        if (column_is_passed_on(columns->settings, prefix, &column,
                                is_time || column_list_has(&store->by, origin)))
            add_column(columns, prefix, column,
                       (struct joined_column){side, is_time ? NO_ID : origin});
    }
}

/* The left feed's. */
static void choose_key(struct join_columns *columns) {
    const struct schema *left = columns->stores[SIDE_LEFT].schema;
    columns->schema.key.count = 0;
    for (size_t part = 0; left && part < left->key.count; part++) {
        ARRAY_EACH (origin, &columns->origins) {
            if (origin->side == SIDE_LEFT && origin->column == left->key.items[part]) {
                columns->schema.columns
                    .items[*ARRAY_PUSH(&columns->schema.key) =
                               (uint32_t)(origin - columns->origins.items)]
                    .role = ROLE_KEY;
                break;
            }
        }
    }
}

void join_columns_adapt(struct join_columns *columns) {
    uint64_t version = 1;
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        version += columns->stores[side].schema ? columns->stores[side].schema->version + 1 : 0;
    if (version == columns->sides_version)
        return;
    columns->sides_version = version;
    columns->schema.is_open = false;
    for (enum join_side side = 0; side < SIDE_COUNT; side++) {
        struct side_rows *store = &columns->stores[side];
        side_adapt(store);
        ARRAY_RESIZE(&store->by, columns->feed->by.count);
        for (size_t part = 0; part < store->by.count; part++)
            store->by.items[part] =
                store->schema ? schema_find(store->schema,
                                            slice_of(join_by_name(columns->feed, part, side).text))
                              : NO_ID;
        columns->schema.is_open |= !store->schema || store->schema->is_open;
    }
    add_by_columns(columns);
    add_side_columns(columns, SIDE_LEFT);
    add_side_columns(columns, SIDE_RIGHT);
    choose_key(columns);
    if (columns->stores[SIDE_LEFT].schema)
        columns->schema.missing_marks = columns->stores[SIDE_LEFT].schema->missing_marks;
    columns->schema.version++;
}

static void gather_column(const struct join_columns *columns, uint32_t column,
                          const struct pair *pairs, struct batch *into) {
    struct joined_column origin = columns->origins.items[column];
    const struct side_rows *store = &columns->stores[origin.side];
    struct vector to = batch_values(into, &columns->schema, column);
    for (size_t i = 0; i < into->rows && (to.texts || to.numbers); i++) {
        uint64_t serial = pairs[i].serials[origin.side];
        const struct batch *from = serial == NO_ROW ? NULL : &side_segment(store, serial)->batch;
        if (to.texts)
            to.texts[i] = from ? from->columns.items[origin.column].texts[serial % SEGMENT_ROWS]
                               : (struct text){0};
        else
            to.numbers[i] = !from ? NAN
                            : origin.column == NO_ID
                                ? seconds_of(from->times[serial % SEGMENT_ROWS])
                                : from->columns.items[origin.column].numbers[serial % SEGMENT_ROWS];
    }
    /* Only the left feed's marks for missing values are known from here on. */
    for (size_t i = 0; origin.side == SIDE_RIGHT && to.numbers && store->schema &&
                       store->schema->missing_marks.count > 0 && i < into->rows;
         i++)
        to.numbers[i] =
            isnan(to.numbers[i]) && bits_of_double(to.numbers[i]) != bits_of_double(INVALID_VALUE)
                ? NAN
                : to.numbers[i];
}

void join_columns_gather(const struct join_columns *columns, const struct pair *pairs, size_t count,
                         const struct column_list *wanted, struct batch *into) {
    batch_clear(into);
    batch_reserve(into, &columns->schema, count);
    into->rows = count;
    for (size_t i = 0; i < count; i++) {
        into->times[i] = pairs[i].time;
        into->standings[i] = (struct standing){.feed_clock = pairs[i].turn};
    }
    for (uint32_t column = 0; column < columns->origins.count; column++)
        if (!wanted || column_list_has(wanted, column) ||
            columns->schema.columns.items[column].role == ROLE_KEY)
            gather_column(columns, column, pairs, into);
    batch_make_keys(into, &columns->schema, 0);
}

void join_columns_free(struct join_columns *columns) {
    schema_free(&columns->schema);
    ARRAY_FREE(&columns->origins);
}
