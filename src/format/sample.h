/* The rows that inference looks at, as cells by column. */
#pragma once

#include "kind.h"

struct sample_row {
    uint32_t input;
    uint32_t stretch;  /* rows of one stretch were neighbours in the input */
    timestamp time;    /* TIME_NONE until the time is known, and where it cannot be read */
    timestamp arrival; /* of its message, or TIME_NONE */
    uint32_t device;
};

struct cell_column {
    struct slice *items;
    size_t count, capacity;
};

struct sample {
    ARRAY(struct sample_row) rows;
    ARRAY(struct cell_column) columns;
    size_t records;       /* broken ones too */
    bool is_whole;        /* it holds every row so far */
    bool is_final;        /* and no more will come */
    bool prefers_arrival; /* to times that are written with no offset */
    struct arena arena;
};

/* Adds an input's rows, and any columns that they bring. */
void sample_add(struct sample *sample, struct reader *reader, uint32_t input,
                const struct specimen *specimen);
void sample_free(struct sample *sample);

static inline struct slice sample_cell(const struct sample *sample, uint32_t column, size_t row) {
    if (column >= sample->columns.count || row >= sample->columns.items[column].count)
        return (struct slice){0};
    return sample->columns.items[column].items[row];
}

/* `text` without the lines that are above the first row, where it starts at `line`. */
struct slice dialect_skip_preamble(const struct dialect *dialect, struct slice text,
                                   struct position start);
