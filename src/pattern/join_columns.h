/* A join's columns, and the making of its rows from pairs of stored ones. */
#pragma once

#include "feedtop/data/lineage.h"
#include "side_rows.h"

/* A left row that had no match has NO_ROW on its right. */
struct pair {
    uint64_t serials[SIDE_COUNT];
    timestamp time;
    timestamp turn; /* at which it was made */
};

struct pairs {
    struct pair *items;
    size_t count, capacity;
};

struct joined_column {
    enum join_side side;
    uint32_t column; /* NO_ID for the row's time */
};

/* Zeroed but for its first three fields, it has no column. */
struct join_columns {
    const struct settings *settings;
    const struct feed_settings *feed;
    struct side_rows *stores;
    struct schema schema;
    ARRAY(struct joined_column) origins;
    uint64_t sides_version;
};

/* Brings the schema and the stores up to date with the sides' columns. */
void join_columns_adapt(struct join_columns *columns);
/* One side's name for a column of `by`. */
struct word join_by_name(const struct feed_settings *feed, size_t part, enum join_side side);
/* Fills in the times and `wanted` columns, or all of them for NULL, and the keys. */
void join_columns_gather(const struct join_columns *columns, const struct pair *pairs, size_t count,
                         const struct column_list *wanted, struct batch *into);
void join_columns_free(struct join_columns *columns);
