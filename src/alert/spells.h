/*
 * Finds *spells*: runs of odd cells in a device's column where those are rare. Only cells that are
 * not fine are counted, so a healthy column is all but free. Spells that keep coming back are
 * normal.
 */
#pragma once

#include "column_alerts.h"

enum cell_verdict { CELL_IS_FINE, CELL_IS_ODD, CELL_SAYS_NOTHING };

struct spell {
    uint64_t last_row; /* the device's, from 1, in which the cell was last not fine */
    uint64_t run, strays, uncounted;
    timestamp start, earlier_start; /* of this run, and of the last long one */
    float interval;                 /* between the starts of the last two long ones, or 0 */
    uint32_t limit, longest;
    uint8_t lead_in, long_runs;
    bool is_punctual, is_firing;
};

struct spell_column {
    ARRAY(struct spell) by_device;
    size_t firing;
    bool has_begun;
};

/* Zeroed is empty. */
struct spells {
    ARRAY(uint64_t) rows; /* by device */
    ARRAY(struct spell_column) columns;
    struct column_alerts alerts;
    ARRAY(uint64_t) ordinals; /* by row of the batch: its number among its device's; 0 if late */
    ARRAY(uint8_t) verdicts;  /* by row */
};

struct spell_kind {
    /* Fills in a cell_verdict for each row. */
    void (*judge)(struct checker *checker, const struct batch *batch, uint32_t column,
                  uint8_t *verdicts);
    const char *(*describe)(struct checker *checker, uint32_t column, uint32_t rows,
                            double fine_share);
    enum cell_verdict before_first_value; /* of the rows from before the column had a type */
    struct alert_wording wording;
};

/* A log's fields come and go with whoever is writing, so all takes this many times as long. */
enum { LOG_PATIENCE = 30 };
/* By sensitivity: how many rows in a row make a spell. */
extern const uint32_t spell_rows[3];

/* A verdict for each number: fine, unless it is empty or invalid. */
void judge_numbers(const double *numbers, size_t rows, uint8_t if_empty, uint8_t if_invalid,
                   uint8_t *verdicts);
void spells_observe(struct spells *spells, const struct spell_kind *kind, struct checker *checker,
                    const struct batch *batch);
void spells_forget(struct spells *spells, uint32_t device);
void spells_transfer(struct spells *spells, struct codec *codec);
void spells_free(struct spells *spells);
