/* Rows as typed columns: the unit in which everything moves through a feed. */
#pragma once

#include "feedtop/base/wide.h"
#include "feedtop/data/schema.h"

#include <math.h>

/*
 * In a numeric column, every cell without a value is a NaN. Its low bits say why: 0 for empty, 1
 * for text that is no number, and from 2 up for the mark of that index in the schema's
 * `missing_marks`. A cell whose row does not even name its column is *absent*, in text too.
 */
#define QUIET_NAN_BITS 0x7FF8000000000000U
#define INVALID_VALUE double_of_bits(QUIET_NAN_BITS | 1)
#define ABSENT_VALUE double_of_bits(QUIET_NAN_BITS | 1ULL << 50)
#define ABSENT_TEXT ((struct text){.hash = 1})

static inline double value_marked_missing(size_t mark) {
    return double_of_bits(QUIET_NAN_BITS | (mark + 2));
}

/* One of the two is in use, by the column's type. Booleans are 0 and 1, and times are seconds. */
struct vector {
    double *numbers;
    struct text *texts;
};

/* At most one of the two is set. */
static inline bool vector_is_absent(struct vector vector, size_t row) {
    return vector.numbers ? bits_of_double(vector.numbers[row]) == bits_of_double(ABSENT_VALUE)
                          : vector.texts && !vector.texts[row].slice.data &&
                                vector.texts[row].hash == ABSENT_TEXT.hash;
}

static inline void vector_set_absent(struct vector vector, size_t row) {
    if (vector.numbers)
        vector.numbers[row] = ABSENT_VALUE;
    else if (vector.texts)
        vector.texts[row] = ABSENT_TEXT;
}

/* A record that could not be read. */
struct reject {
    uint64_t line;
    const char *cause;
    struct slice text;
    size_t row; /* how many of its batch come before it */
};

/* Where a record is in one of a feed's inputs. */
struct position {
    uint32_t input;
    uint32_t file; /* counts rotations */
    uint64_t offset, line;
};

/* Where a row stands in time. The clocks fill this in, row by row. */
struct standing {
    uint32_t device;
    bool is_late;
    timestamp device_clock, feed_clock; /* just after this row */
};

/* Zeroed is empty. Text points into the chunk that was parsed, or into `arena`. */
struct batch {
    size_t rows, capacity;
    timestamp *times;
    struct text *keys; /* all of a composite key; unset in a feed with none */
    struct standing *standings;
    size_t devices; /* every standing's device is below this */
    ARRAY(struct vector) columns;
    ARRAY(struct reject) rejects;
    struct position start;
    struct arena arena;
};

void batch_clear(struct batch *batch);
/* Makes room for `extra` more rows of `schema`. */
void batch_reserve(struct batch *batch, const struct schema *schema, size_t extra);
/* Makes the keys of the rows from `first` on out of their key columns. */
void batch_make_keys(struct batch *batch, const struct schema *schema, size_t first);
/* Makes `into` the listed rows of `from`, whose text it shares. It may be `from`, if they rise. */
void batch_gather(struct batch *into, const struct batch *from, const struct schema *schema,
                  const uint32_t *rows, size_t count);
/* Adds a row in which every cell is missing, and returns its index. */
size_t batch_add_row(struct batch *batch, const struct schema *schema, timestamp time);
/* Adds a row of `from`, with text of its own. */
size_t batch_copy_row(struct batch *into, const struct batch *from, const struct schema *schema,
                      size_t row);
/* For a batch that owns its text. */
void batch_transfer(struct batch *batch, const struct schema *schema, struct codec *codec);
/* The same for one that batch_append made, which has only times and cells. */
void batch_transfer_cells(struct batch *batch, const struct schema *schema, struct codec *codec);
struct text batch_own_text(struct batch *batch, struct text text);
void batch_free(struct batch *batch);

/* The time that rules and functions take a row to have: jitter does not turn their clock back. */
static inline timestamp batch_rule_time(const struct batch *batch, size_t row) {
    return MAX(batch->times[row], batch->standings[row].device_clock);
}

/* The rows [first, end) of a batch. */
struct rows {
    const struct batch *batch;
    size_t first, end;
};

/* Makes `part` stand for some rows of another batch. It owns nothing but its `columns` array. */
void batch_borrow(struct batch *part, struct rows rows);

/* Adds the rows' times and cells, with text of their own. The caller makes any keys. */
void batch_append(struct batch *into, const struct schema *schema, struct rows rows);

/* Only the vector that is in use is set. */
static inline struct vector batch_values(const struct batch *batch, const struct schema *schema,
                                         uint32_t column) {
    const struct column *described = &schema->columns.items[column];
    return (struct vector){column_is_numeric(described) ? batch->columns.items[column].numbers
                                                        : NULL,
                           column_is_text(described) ? batch->columns.items[column].texts : NULL};
}

static inline bool batch_has_value(const struct batch *batch, const struct schema *schema,
                                   uint32_t column, size_t row) {
    const struct column *described = &schema->columns.items[column];
    if (column_is_numeric(described))
        return !isnan(batch->columns.items[column].numbers[row]);
    return column_is_text(described) && batch->columns.items[column].texts[row].slice.data;
}

/* Of the cells, and never 0. Given the source's column, it leaves out that and the topic. */
uint64_t batch_hash_row(const struct batch *batch, const struct schema *schema, size_t row,
                        uint32_t ignored);
/* A cell as text for people. A missing one is its mark from the input, or nothing. */
void batch_print_cell(const struct batch *batch, const struct schema *schema, uint32_t column,
                      size_t row, struct buffer *out);
