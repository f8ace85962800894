/* What is known of some rows of one device. Summaries merge. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/data/window_spec.h"
#include "feedtop/stat/items.h"
#include "feedtop/stat/lanes.h"
#include "feedtop/stat/quantiles.h"

enum { TOP_ITEMS = 10 };

/* Which slot of a summary each column has. Slots are only ever added. Zeroed is empty. */
struct shape {
    struct column_list numbers, texts; /* the column in each slot */
    struct column_list slot_of_column; /* or NO_ID */
};

void shape_update(struct shape *shape, const struct schema *schema);

void shape_transfer(struct shape *shape, struct codec *codec);
void shape_free(struct shape *shape);

/* The part of a number's summary that outlives its estimates. */
struct tallied {
    struct moments moments;
    double invalid;
};

struct text_summary {
    uint64_t count;
    struct items items;
};

/*
 * Rows wait in `raw`, as a time in seconds and then a value for each slot, and are folded in a
 * block at a time. So adding a row is one short copy, and no result depends on where batches end.
 */
struct summary {
    uint64_t rows;
    struct period times; /* of its earliest row and its latest */
    double *raw;
    uint32_t raw_rows, raw_room;
    uint32_t number_count, text_count;
    struct text_summary *texts;
    struct tallied *folded;      /* by slot, or NULL */
    struct quantiles *quantiles; /* of the folded rows, by slot, or NULL */
    bool has_lost_estimates;
};

/* A batch's vectors in the order of a shape's slots. */
struct slot_vectors {
    ARRAY(const double *) numbers;
    ARRAY(const struct text *) texts;
};

void slot_vectors_bind(struct slot_vectors *vectors, const struct shape *shape,
                       const struct batch *batch);

/* Gives the summary these slots, and room for another raw row. */
void summary_make_room(struct summary *summary, size_t number_count, size_t text_count);

/* Empties its raw rows into its moments and quantiles. */
void summary_fold(struct summary *summary);
/* Gives one that is still empty room for about so many rows. */
void summary_expect_rows(struct summary *summary, const struct slot_vectors *vectors,
                         uint32_t rows);

/* These two are hints, some rows before summary_add_row. The second reads what the first fetched.
 */
static inline void summary_fetch_row(const struct summary *summary) {
    if (summary->raw_rows < summary->raw_room) /* its start is next to the end of the row before */
        __builtin_prefetch(&summary->raw[summary->raw_rows * ((size_t)summary->number_count + 1) +
                                         summary->number_count],
                           1);
    __builtin_prefetch(summary->texts);
}

static inline void summary_fetch_items(const struct summary *summary,
                                       const struct slot_vectors *vectors, size_t row) {
    for (size_t slot = 0; slot < MIN(summary->text_count, vectors->texts.count); slot++)
        items_fetch(&summary->texts[slot].items, vectors->texts.items[slot][row].hash);
}

static inline void summary_count_rows(struct summary *summary, uint64_t rows, struct period times) {
    summary->times.start = summary->rows ? MIN(summary->times.start, times.start) : times.start;
    summary->times.end = summary->rows ? MAX(summary->times.end, times.end) : times.end;
    summary->rows += rows;
}

__attribute__((always_inline)) static inline void
summary_add_row(struct summary *summary, const struct slot_vectors *vectors, size_t row,
                timestamp time) {
    size_t number_count = vectors->numbers.count, text_count = vectors->texts.count;
    if (summary->raw_rows == summary->raw_room || summary->number_count != number_count ||
        summary->text_count != text_count)
        summary_make_room(summary, number_count, text_count);
    double *raw = summary->raw + summary->raw_rows++ * (number_count + 1);

    raw[0] = (double)time * 1e-6;
    for (size_t slot = 0; slot < number_count; slot++)
        raw[slot + 1] = vectors->numbers.items[slot][row];
    for (size_t slot = 0; slot < text_count; slot++) {
        if (vectors->texts.items[slot][row].slice.data) {
            summary->texts[slot].count++;
            items_add(&summary->texts[slot].items, &vectors->texts.items[slot][row]);
        }
    }
    summary_count_rows(summary, 1, (struct period){time, time});
}

static inline double summary_raw_seconds(const struct summary *summary, size_t row) {
    return summary->raw[row * (summary->number_count + 1)];
}

static inline double summary_raw_value(const struct summary *summary, size_t row, size_t slot) {
    return summary->raw[row * (summary->number_count + 1) + 1 + slot];
}

void summary_merge(struct summary *into, const struct summary *later);
/*
 * Its rows within a period, as a summary that borrows from it and is not freed. Fails if there are
 * none, or if they were folded or are out of order. Its items stay those of the whole.
 */
bool summary_cut(const struct summary *summary, struct period period, struct summary *part);
/* Moves each slot to the one that `moves` has in its place, among those of `shape`. */
void summary_rearrange(struct summary *summary, const struct shape *moves,
                       const struct shape *shape);
/* Keeps only counts and moments. */
void summary_compact(struct summary *summary);
void summary_transfer(struct summary *summary, struct codec *codec);
/* Whether one that was loaded from elsewhere can safely be merged. */
bool summary_is_sound(const struct summary *summary);
void summary_free(struct summary *summary);

/* One column's figures. Estimates that were lost are NaN, or have `has_items` false. */
struct figures {
    uint64_t count, missing, invalid;
    struct moments moments;
    double p50, p95, p99;
    bool has_items;
    uint64_t distinct;
    struct item top[TOP_ITEMS]; /* points into the summary */
    size_t top_count;
};

/* A number column's figures, in the order in which they are printed. NaN is undefined. */
enum { NUMBER_FIGURES = 10 };
#define NUMBER_FIGURE_NAMES(AS)                                                                    \
    AS("min"), AS("max"), AS("last"), AS("sum"), AS("mean"), AS("sd"), AS("skew"), AS("p50"),      \
        AS("p95"), AS("p99")
extern const char *const number_figure_names[NUMBER_FIGURES];
void number_figures_of(const struct figures *figures, double values[NUMBER_FIGURES]);

static inline bool is_in_window(const struct column *column, const struct figures *figures) {
    return column->role == ROLE_VALUE &&
           (!column->is_optional || figures->count + figures->invalid > 0);
}

/* Whether a device's rows have it so often that it is missed. A field that rows may leave out has
 * to be in most of them. */
static inline bool column_is_usual(const struct column *column, double values, double rows) {
    return column->is_optional ? values > (rows + 1) / 2 : values > rows / 10;
}

/* Fills in an entry for each column of the schema. */
void summary_figures(const struct summary *summary, const struct shape *shape,
                     const struct schema *schema, struct figures *by_column);
/* NaN where it has no value, or has lost its estimates. */
void summary_quantiles(const struct summary *summary, size_t slot, const double *shares,
                       size_t count, double *quantiles);
/* The counts and moments of one column, which is much quicker. Text has only a count. */
struct tallied summary_tally(const struct summary *summary, const struct shape *shape,
                             const struct schema *schema, uint32_t column);
/* The reverse, for a summary that has no raw rows and has lost its estimates. */
void summary_set_tally(struct summary *summary, const struct shape *shape,
                       const struct schema *schema, uint32_t column, struct tallied tallied);
/* Adds to `counts`, by column, the values that are present. */
void summary_count_values(const struct summary *summary, const struct shape *shape,
                          uint64_t *counts);
