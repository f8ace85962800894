/* Reference rows, found by key and as of a time. */
#pragma once

#include "feedtop/data/matching.h"
#include "feedtop/data/settings.h"

/* Zeroed but for `settings`, it has not been read yet. */
struct table {
    const struct table_settings *settings;
    struct schema schema;
    struct batch rows;
    bool is_read;
    bool is_timed;
    uint32_t valid_from, valid_to; /* columns, or NO_ID */
    struct key_slot *slots;
    size_t slot_count, keys;
    ARRAY(struct versions) versions; /* by key, if it is timed */
    struct column_list unsorted;     /* of those */
    size_t rows_when_thinned;
};

/* Takes in the rows' columns, even if there are no rows. Of rows with one key, the last wins. */
void table_add(struct table *table, const struct batch *batch, const struct schema *schema);
/* Between adding and finding. */
void table_settle(struct table *table);
/* Now and then drops the rows that have been replaced, or had been by `horizon`. */
void table_thin(struct table *table, timestamp horizon);
/* Roughly. */
uint64_t table_memory(const struct table *table);
/* Loads into an empty one, whose rows come in `schema`. */
void table_transfer(struct table *table, const struct schema *schema, struct codec *codec);
void table_clear(struct table *table);

/* NO_ID if there is none. */
uint32_t table_column(const struct table *table, struct slice name);
/* As it is seen from a feed. */
struct column table_describe_column(const struct table *table, uint32_t column);
/* The row for each key, or NO_ID. Where `times` is NULL it is the one that is valid now. */
void table_find(const struct table *table, const struct match_key *key, const timestamp *times,
                size_t count, uint32_t *found);
/* One column of those rows. Where there is no row, a text is the table's default. */
void table_read(const struct table *table, uint32_t column, const uint32_t *found, size_t count,
                struct vector into);
