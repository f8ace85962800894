/* What a partial match remembers of its steps' rows. Matches that fork share it until one changes
 * it. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/stat/reducer.h"

struct held_cell {
    double number;
    struct text text;
};

/* A row that outlives its batch. Its text follows its cells. */
struct held_row {
    uint32_t holders, cell_count;
    size_t size;
    timestamp time;
    uint64_t number;    /* among its device's rows, from 1 */
    uint64_t steps_met; /* a bit for each condition that needs no earlier step, and holds */
    struct held_cell cells[];
};

/* A function over all of a step's rows, such as sum(small.amount). */
struct step_figure {
    const char *call, *column_name;
    const struct figure_kind *kind;
    uint32_t step, column;
    double share; /* of a quantile */
    bool is_of_flags;
};

struct capture_layout {
    size_t steps;
    ARRAY(struct step_figure) figures;
};

struct captured_step {
    struct held_row *last;
    uint64_t count;
};

/* NULL has no row. Its figures' states follow its steps. */
struct capture {
    size_t holders;
    struct captured_step steps[];
};

struct held_row *row_hold(const struct batch *batch, const struct schema *schema, size_t row);
void row_release(struct held_row *row);
struct held_row *row_transfer(struct held_row *row, struct codec *codec);

static inline struct held_cell row_cell(const struct held_row *row, uint32_t column) {
    return row && column < row->cell_count ? row->cells[column] : (struct held_cell){NAN};
}

/* NULL for a function that has no meaning here. */
const struct figure_kind *figure_kind_named(const char *function);
/* Their names, for a message. */
void figure_kinds_list(struct buffer *out);

/* Gives up one hold on `capture`, and returns one on a capture that has the row too. */
struct capture *capture_add(struct capture *capture, const struct capture_layout *layout,
                            uint32_t step, struct held_row *row);
double capture_figure(const struct capture *capture, const struct capture_layout *layout,
                      size_t figure);
/* Equal only where the figure will stay equal, whatever rows are added to both. */
uint64_t capture_hash_figure(const struct capture *capture, const struct capture_layout *layout,
                             size_t figure);
struct capture *capture_transfer(struct capture *capture, const struct capture_layout *layout,
                                 struct codec *codec);
void capture_release(struct capture *capture, const struct capture_layout *layout);

static inline struct capture *capture_share(struct capture *capture) {
    if (capture)
        capture->holders++;
    return capture;
}
