/* Some cells of each device's last row, for evaluating a rule when no row comes. Zeroed is empty.
 */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/data/batch.h"

struct last_rows {
    struct column_list wanted;
    ARRAY(struct last_column) columns; /* in the order of `wanted` */
    ARRAY(char *) keys;                /* by device */
};

/* Adds `columns` to those that are kept. NULL stands for all. */
void last_rows_want(struct last_rows *last, const struct schema *schema,
                    const struct column_list *columns);
/* For a device's first row. */
void last_rows_keep_key(struct last_rows *last, uint32_t device, struct slice key);
/* Late rows are passed over. */
void last_rows_keep(struct last_rows *last, const struct schema *schema, struct rows rows);
/* Makes `batch` that one row, at `time`. Its text is good until more rows are kept. */
void last_rows_recall(const struct last_rows *last, const struct schema *schema, uint32_t device,
                      timestamp time, struct batch *batch);
void last_rows_forget(struct last_rows *last, uint32_t device);
void last_rows_transfer(struct last_rows *last, struct codec *codec);
void last_rows_free(struct last_rows *last);
