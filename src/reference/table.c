#include "feedtop/reference/table.h"

enum { FEWEST_SLOTS = 16, HASHED_AT_ONCE = 256, ROWS_AHEAD = 8, FEWEST_ROWS_TO_THIN = 4096 };

/* Open addressing. An empty slot has the tag 0. */
struct key_slot {
    uint32_t tag;
    uint32_t entry; /* a row, or in a timed table an index into `versions` */
};

struct version {
    timestamp from, to;
    timestamp reach; /* the latest `to` of this one and those before it */
    uint32_t row;
};

/* By `from`, and then in the order in which they came. */
struct versions {
    struct version *items;
    size_t count, capacity;
    bool is_unsorted;
};

static uint32_t tag_of(uint64_t hash) {
    return (uint32_t)hash ? (uint32_t)hash : 1;
}

static inline bool is_key_of(const struct table *table, const struct match_key *own, uint32_t entry,
                             const struct match_key *key, size_t row) {
    uint32_t own_row = table->is_timed ? table->versions.items[entry].items[0].row : entry;
    for (size_t i = 0; i < own->count; i++)
        if (!cells_match(own->parts[i], own_row, key->parts[i], row))
            return false;
    return true;
}

/* The key's slot, or the empty one in which it belongs. */
static inline struct key_slot *slot_for(const struct table *table, const struct match_key *own,
                                        uint32_t tag, const struct match_key *key, size_t row) {
    for (size_t at = tag;; at++) {
        struct key_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->tag == 0 || (slot->tag == tag && is_key_of(table, own, slot->entry, key, row)))
            return slot;
    }
}

static void make_room_for_keys(struct table *table, size_t extra) {
    struct key_slot *old = table->slots;
    size_t old_count = table->slot_count;
    while (table->slot_count < 2 * (table->keys + extra) || table->slot_count == 0)
        table->slot_count = MAX(2 * table->slot_count, FEWEST_SLOTS);
    if (table->slot_count == old_count)
        return;
    table->slots = NEW_ARRAY(struct key_slot, table->slot_count);
    for (size_t i = 0; i < old_count; i++) {
        size_t at = old[i].tag;
        while (old[i].tag && table->slots[at & (table->slot_count - 1)].tag)
            at++;
        if (old[i].tag)
            table->slots[at & (table->slot_count - 1)] = old[i];
    }
    free(old);
}

static timestamp time_in(const struct table *table, uint32_t column, uint32_t row,
                         timestamp if_missing) {
    if (column == NO_ID)
        return if_missing;
    if (table->schema.columns.items[column].role == ROLE_TIME)
        return table->rows.times[row];
    const double *seconds = batch_values(&table->rows, &table->schema, column).numbers;
    return seconds && !isnan(seconds[row]) ? llround(seconds[row] * 1e6) : if_missing;
}

/* A feed's row holds from its own time on. */
static void add_version(struct table *table, uint32_t entry, uint32_t row) {
    struct versions *versions = &table->versions.items[entry];
    bool holds_from_its_time =
        table->schema.time_basis == TIME_FROM_ROWS && !table->settings->valid_from.text;
    struct version version = {holds_from_its_time
                                  ? table->rows.times[row]
                                  : time_in(table, table->valid_from, row, TIME_NONE),
                              time_in(table, table->valid_to, row, TIME_NEVER), .row = row};
    const struct version *before = versions->count > 0 ? &ARRAY_LAST(versions) : &version;
    version.reach = MAX(version.to, versions->count > 0 ? before->reach : TIME_NONE);
    if (before->from > version.from && !versions->is_unsorted) {
        versions->is_unsorted = true;
        *ARRAY_PUSH(&table->unsorted) = entry;
    }
    *ARRAY_PUSH(versions) = version;
}

static void index_rows(struct table *table, size_t first, size_t count) {
    struct match_key own = match_key_of(&table->rows, &table->schema, &table->schema.key);
    uint64_t hashes[HASHED_AT_ONCE];
    match_key_hash(&own, first, count, hashes);
    make_room_for_keys(table, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = (uint32_t)(first + i);
        if (i + ROWS_AHEAD < count)
            __builtin_prefetch(
                &table->slots[tag_of(hashes[i + ROWS_AHEAD]) & (table->slot_count - 1)]);
        if (hashes[i] == 0)
            continue;
        struct key_slot *slot = slot_for(table, &own, tag_of(hashes[i]), &own, row);
        if (slot->tag == 0)
            *slot = (struct key_slot){tag_of(hashes[i]), (uint32_t)table->keys++};
        if (!table->is_timed) {
            slot->entry = row;
            continue;
        }
        ARRAY_RESIZE(&table->versions, table->keys);
        add_version(table, slot->entry, row);
    }
}

static uint32_t column_named(const struct table *table, struct word name) {
    return name.text ? schema_find(&table->schema, slice_of(name.text)) : NO_ID;
}

void table_add(struct table *table, const struct batch *batch, const struct schema *schema) {
    const struct table_settings *settings = table->settings;
    size_t first = table->rows.rows;
    if (!table->is_read || table->schema.version != schema->version)
        schema_follow(&table->schema, schema);
    table->is_read = true;
    table->is_timed = settings->valid_from.text || settings->valid_to.text ||
                      schema->time_basis == TIME_FROM_ROWS;
    table->valid_from = column_named(table, settings->valid_from);
    table->valid_to = column_named(table, settings->valid_to);
    batch_append(&table->rows, schema, (struct rows){batch, 0, batch->rows});
    for (; first < table->rows.rows; first += HASHED_AT_ONCE)
        index_rows(table, first, MIN(table->rows.rows - first, HASHED_AT_ONCE));
}

static int compare_versions(const void *a, const void *b) {
    const struct version *x = a, *y = b;
    return x->from != y->from ? COMPARE(x->from, y->from) : COMPARE(x->row, y->row);
}

void table_settle(struct table *table) {
    ARRAY_EACH (entry, &table->unsorted) {
        struct versions *versions = &table->versions.items[*entry];
        timestamp reach = TIME_NONE;
        ARRAY_SORT(versions, compare_versions);
        ARRAY_EACH (version, versions)
            version->reach = reach = MAX(reach, version->to);
        versions->is_unsorted = false;
    }
    table->unsorted.count = 0;
}

static uint32_t row_valid_at(const struct versions *versions, timestamp time) {
    size_t begun = 0;
    for (size_t end = versions->count; begun < end;) {
        size_t middle = (begun + end) / 2;
        if (versions->items[middle].from <= time)
            begun = middle + 1;
        else
            end = middle;
    }
    for (; begun > 0 && versions->items[begun - 1].reach > time; begun--)
        if (versions->items[begun - 1].to > time)
            return versions->items[begun - 1].row;
    return NO_ID;
}

static void list_useful_versions(const struct versions *versions, timestamp horizon,
                                 struct column_list *rows) {
    size_t first = 0;
    for (size_t i = 0; i < versions->count && versions->items[i].from <= horizon; i++)
        first = versions->items[i].to == TIME_NEVER ? i : first;
    for (size_t i = first; i < versions->count; i++)
        if (versions->items[i].to > horizon)
            *ARRAY_PUSH(rows) = versions->items[i].row;
}

void table_thin(struct table *table, timestamp horizon) {
    if (table->rows.rows < 2 * table->rows_when_thinned + FEWEST_ROWS_TO_THIN)
        return;
    struct column_list useful = {0};
    struct batch kept = {0};
    struct table thinned = {table->settings};
    ARRAY_EACH (versions, &table->versions)
        list_useful_versions(versions, horizon, &useful);
    for (size_t i = 0; !table->is_timed && i < table->slot_count; i++)
        if (table->slots[i].tag)
            *ARRAY_PUSH(&useful) = table->slots[i].entry;
    batch_gather(&kept, &table->rows, &table->schema, useful.items, useful.count);
    table_add(&thinned, &kept, &table->schema);
    thinned.rows_when_thinned = useful.count;
    table_clear(table);
    *table = thinned;
    batch_free(&kept);
    ARRAY_FREE(&useful);
}

uint64_t table_memory(const struct table *table) {
    size_t row_size = sizeof(timestamp) + (table->is_timed ? 2 * sizeof(struct version) : 0);
    ARRAY_EACH (column, &table->schema.columns)
        row_size += column_is_text(column) ? sizeof(struct text) : sizeof(double);
    return table->rows.rows * row_size + table->slot_count * sizeof(struct key_slot) +
           arena_size(&table->rows.arena);
}

void table_transfer(struct table *table, const struct schema *schema, struct codec *codec) {
    struct batch loaded = {0};
    if (!codec_is_loading(codec))
        table_add(table, &loaded, schema);
    batch_transfer_cells(codec_is_loading(codec) ? &loaded : &table->rows, schema, codec);
    table_add(table, &loaded, schema);
    table_settle(table);
    batch_free(&loaded);
}

void table_clear(struct table *table) {
    ARRAY_EACH (versions, &table->versions)
        ARRAY_FREE(versions);
    ARRAY_FREE(&table->versions);
    ARRAY_FREE(&table->unsorted);
    schema_free(&table->schema);
    batch_free(&table->rows);
    free(table->slots);
    *table = (struct table){table->settings};
}

uint32_t table_column(const struct table *table, struct slice name) {
    uint32_t column = schema_find(&table->schema, name);
    return column != NO_ID && table->schema.columns.items[column].role != ROLE_DROPPED ? column
                                                                                       : NO_ID;
}

struct column table_describe_column(const struct table *table, uint32_t column) {
    struct column described = table->schema.columns.items[column];
    described.role = ROLE_VALUE;
    /* A sorted table's numbers rise, but they are no counter in the order of a feed's rows. */
    described.look = described.look == LOOK_COUNTER || described.look == LOOK_CONSTANT
                         ? (column_is_text(&described) ? LOOK_CATEGORY : LOOK_MEASUREMENT)
                         : described.look;
    described.is_counter = false;
    return described;
}

void table_find(const struct table *table, const struct match_key *key, const timestamp *times,
                size_t count, uint32_t *found) {
    memset(found, 0xFF, count * sizeof *found);
    if (table->keys == 0 || key->count != table->schema.key.count)
        return;
    struct match_key own = match_key_of(&table->rows, &table->schema, &table->schema.key);
    timestamp now = times || !table->is_timed ? 0 : wall_clock();
    uint64_t hashes[HASHED_AT_ONCE];
    for (size_t first = 0; first < count; first += HASHED_AT_ONCE) {
        size_t hashed = MIN(count - first, HASHED_AT_ONCE);
        match_key_hash(key, first, hashed, hashes);
        /* A large table does not fit the cache, so each link of the way to a row is fetched for all
         * of them at once. */
        for (size_t i = 0; i < hashed; i++)
            __builtin_prefetch(&table->slots[tag_of(hashes[i]) & (table->slot_count - 1)]);
        const struct text *texts = table->is_timed || own.count == 0 ? NULL : own.parts[0].texts;
        for (size_t i = 0; texts && i < hashed; i++)
            __builtin_prefetch(
                &texts[table->slots[tag_of(hashes[i]) & (table->slot_count - 1)].entry]);
        for (size_t i = 0; texts && i < hashed; i++)
            __builtin_prefetch(
                texts[table->slots[tag_of(hashes[i]) & (table->slot_count - 1)].entry].slice.data);
        for (size_t i = 0, row = first; i < hashed; i++, row++) {
            const struct key_slot *slot =
                hashes[i] ? slot_for(table, &own, tag_of(hashes[i]), key, row) : NULL;
            if (slot && slot->tag)
                found[row] = table->is_timed ? row_valid_at(&table->versions.items[slot->entry],
                                                            times ? times[row] : now)
                                             : slot->entry;
        }
    }
}

void table_read(const struct table *table, uint32_t column, const uint32_t *found, size_t count,
                struct vector into) {
    const char *given = table->settings->fallback.text;
    struct text fallback = given ? text_of(slice_of(given)) : (struct text){0};
    struct vector values =
        column == NO_ID ? (struct vector){0} : batch_values(&table->rows, &table->schema, column);
    bool is_time = column != NO_ID && table->schema.columns.items[column].role == ROLE_TIME;
    for (size_t i = 0; into.texts && i < count; i++)
        into.texts[i] = found[i] == NO_ID ? fallback
                        : values.texts    ? values.texts[found[i]]
                                          : (struct text){0};
    for (size_t i = 0; into.texts && i < count; i++) /* they lie all over the table */
        __builtin_prefetch(into.texts[i].slice.data);
    for (size_t i = 0; into.numbers && i < count; i++) {
        double value = found[i] == NO_ID ? NAN
                       : is_time         ? seconds_of(table->rows.times[found[i]])
                       : values.numbers  ? values.numbers[found[i]]
                                         : NAN;
        into.numbers[i] =
            isnan(value) ? NAN : value; /* a mark of the table's means nothing in the feed */
    }
}
