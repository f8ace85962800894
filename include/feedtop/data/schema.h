/* What a feed's columns are. */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/base/option.h"

enum { COLUMN_LIMIT = 4096, RECORD_LIMIT = 1024 * 1024, NESTING_LIMIT = 64 };

#define SOURCE_COLUMN "_source"
/* The words that come among a column's numbers have a column named with this. */
#define WORDS_ENDING "_text"
#define EMPTY_KEY "(none)"
#define CAUSE_TOO_LONG "the record is longer than 1 MiB"
#define CAUSE_TOO_DEEP "the JSON is nested more than 64 deep"

/* A column has no type until its first value. */
enum column_type { COLUMN_UNTYPED, COLUMN_NUMBER, COLUMN_BOOL, COLUMN_TIME, COLUMN_TEXT };
/* A column that `keep` leaves out is there for rules alone. */
enum column_role { ROLE_VALUE, ROLE_KEY, ROLE_TIME, ROLE_DROPPED };
/* How the screen presents a column, in the order in which it lists them. */
enum column_look {
    LOOK_MEASUREMENT,
    LOOK_COUNTER,
    LOOK_FLAG,
    LOOK_CATEGORY,
    LOOK_CONSTANT,
    LOOK_ID,
    LOOK_PROSE
};

/* Where a feed's times come from. With none, a row's number stands in, as that many seconds. */
enum time_basis { TIME_FROM_ROWS, TIME_OF_ARRIVAL, TIME_ABSENT };

struct column {
    const char *name;
    enum column_type type;
    enum column_role role;
    enum column_look look;
    enum {
        RANK_FIRST = -2,
        RANK_EARLY,
        RANK_USUAL,
        RANK_LAST
    } rank;           /* on the screen, before its look counts */
    bool is_optional; /* listed only for the devices that have sent it */
    bool is_counter;  /* declared so: a drop is a restart from 0 */
    bool is_code;     /* a category, even though it is written in digits */
    bool is_typed_by_format;
    bool holds_numbers; /* text that compares as a number, such as an id or a status code */
    bool is_call;  /* its name is a call, such as sum(small.x), which stands for it in an expression
                    */
    char unit[16]; /* what its cells carry after the number */
};

struct column_list {
    uint32_t *items;
    size_t count, capacity;
};

static inline bool column_list_has(const struct column_list *list, uint32_t column) {
    ARRAY_EACH (listed, list)
        if (*listed == column)
            return true;
    return false;
}

/* Columns are only ever added, and a type is only ever set, while rows are flowing. */
struct schema {
    ARRAY(struct column) columns;
    struct names names; /* a name's id is its column's index */
    struct column_list key, time;
    enum time_basis time_basis;
    bool is_open;     /* any row may bring new columns */
    uint32_t version; /* changes with any of the above */
    struct words missing_marks;
};

static inline bool column_is_numeric(const struct column *column) {
    return column->role != ROLE_TIME && column->type != COLUMN_UNTYPED &&
           column->type != COLUMN_TEXT;
}

static inline bool column_is_text(const struct column *column) {
    return column->role != ROLE_TIME && column->type == COLUMN_TEXT;
}

/* Whether it holds readings, as opposed to a key, a time or nothing yet. */
static inline bool column_has_values(const struct column *column) {
    return column->role == ROLE_VALUE && column->type != COLUMN_UNTYPED;
}

/* Whether each row is a message or a request, with whatever fields its writer gave it. */
bool schema_is_of_a_log(const struct schema *schema);
const char *column_type_name(const struct column *column);
uint32_t schema_find(const struct schema *schema, struct slice name);
/* The column of that name, which is added if it is new. NO_ID past COLUMN_LIMIT. */
uint32_t schema_add(struct schema *schema, struct slice name);
/* As schema_find, with an error that offers the names there are. */
bool schema_require(const struct schema *schema, struct word name, uint32_t *column,
                    struct error *error);
/* The names of `columns`, joined. */
void schema_print_names(const struct schema *schema, const struct column_list *columns,
                        const char *separator, struct buffer *out);
/* Whether rows mean the same under both. */
bool schema_same(const struct schema *a, const struct schema *b);
/* Brings a copy up to date. It starts out zeroed. */
void schema_follow(struct schema *copy, const struct schema *original);
/* Loads over a schema that has no columns yet. The marks for missing values are the caller's to
 * set. */
void schema_transfer(struct schema *schema, struct codec *codec);
void schema_free(struct schema *schema);
