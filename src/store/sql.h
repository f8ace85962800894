/* The store's connection. Each statement is prepared once, and known by its address. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/store/store.h"

struct store {
    const char *path;
    enum store_use use;
    struct connection *connection;
    struct error failure;
    struct store_pulse pulse; /* the writer's, for the transaction that is open */
    struct buffer scratch;
};

struct sql_value {
    enum { SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_BLOB } type;
    int64_t integer;
    double real;        /* NaN is null */
    struct slice bytes; /* no data is null */
};

#define INTEGER(value)                                                                             \
    { SQL_INTEGER, .integer = (int64_t)(value) }
#define REAL(value)                                                                                \
    { SQL_REAL, .real = (value) }
#define TEXT(value)                                                                                \
    { SQL_TEXT, .bytes = (value) }
#define STRING(value) TEXT(slice_or_none(value))
#define BLOB(value)                                                                                \
    { SQL_BLOB, .bytes = (value) }

static inline struct slice slice_or_none(const char *string) {
    return string ? slice_of(string) : (struct slice){0};
}

void sql_connect(struct store *store);
/* Several statements, outside any transaction. */
void sql_script(struct store *store, const char *sql);
/* Returns whether all is well so far. */
bool sql_commit(struct store *store);
void sql_disconnect(struct store *store);

/* The values must last while the rows are read. It is NULL after a failure. */
struct sql_rows *sql_query(struct store *store, const char *sql, const struct sql_value *values,
                           size_t count);
bool sql_next(struct store *store, struct sql_rows *rows);
/* One that gives no rows, and that may run on another thread until the next call. No query may be
 * open. */
void sql_defer(struct store *store, const char *sql, const struct sql_value *values, size_t count);
/* For rows that were not read to their end. */
void sql_stop(struct sql_rows *rows);
bool sql_is_null(struct sql_rows *rows, int column);
int64_t sql_integer(struct sql_rows *rows, int column);
double sql_real(struct sql_rows *rows, int column);
struct slice sql_bytes(struct sql_rows *rows, int column);

#define SQL_VALUES(...)                                                                            \
    (const struct sql_value[]){__VA_ARGS__},                                                       \
        sizeof((const struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value)
#define SQL_QUERY(store, sql, ...) sql_query(store, sql, SQL_VALUES(__VA_ARGS__))
#define SQL_DEFER(store, sql, ...) sql_defer(store, sql, SQL_VALUES(__VA_ARGS__))
#define SQL_EACH(row, store, ...)                                                                  \
    for (struct sql_rows *row = SQL_QUERY(store, __VA_ARGS__); sql_next(store, row);)
#define SQL_RUN(store, ...) sql_next(store, SQL_QUERY(store, __VA_ARGS__))
#define SQL_NUMBER(store, otherwise, ...)                                                          \
    sql_number(store, SQL_QUERY(store, __VA_ARGS__), otherwise)

/* The first value of the first row, unless there is none. */
static inline int64_t sql_number(struct store *store, struct sql_rows *rows, int64_t otherwise) {
    int64_t number =
        sql_next(store, rows) && !sql_is_null(rows, 0) ? sql_integer(rows, 0) : otherwise;
    sql_stop(rows);
    return number;
}

static inline const char *sql_string(struct sql_rows *rows, int column, struct arena *arena) {
    return sql_is_null(rows, column) ? NULL : slice_copy(arena, sql_bytes(rows, column)).data;
}

/* Whatever a damaged store holds, sums of times and of counts cannot overflow. */
static inline timestamp sql_time(struct sql_rows *rows, int column) {
    return timestamp_tame(sql_integer(rows, column));
}

static inline int64_t sql_count(struct sql_rows *rows, int column) {
    return CLAMP(sql_integer(rows, column), 0, LARGEST_COUNT);
}

/* The index of the text among `names`, which end with NULL; or 0. */
static inline int sql_choice(struct sql_rows *rows, int column, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (slice_is(sql_bytes(rows, column), names[i]))
            return i;
    return 0;
}

#define STORE_FORMAT 1
#define CORRUPT_STORE                                                                              \
    "%s is corrupt, and was left as it is; move it aside, or save what can be saved with "         \
    "sqlite3's .recover"
/* The columns of `figures` after its key. */
#define FIGURE_VALUES                                                                              \
    "end, earliest, latest, as_of, rows, count, invalid, min, max, last, sum, mean, sd, skew, "    \
    "last_time, mean_time, time_squares, time_cross, p50, p95, p99, distinct_items, top"
extern const char store_layout[];

/* Undoes what came after the last checkpoint and will come again. */
void store_recover(struct store *store);
/* The span that one tier is rolled up into, or 0 for the last. */
timestamp span_above(timestamp span);
