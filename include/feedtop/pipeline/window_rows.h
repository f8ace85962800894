/* A feed's closed windows as rows, for the feeds that are made from them. */
#pragma once

#include "feedtop/profile/profile.h"

/* Zeroed but for `input`, it is empty. */
struct window_rows {
    const struct schema *input;
    struct schema schema;
    struct column_list firsts; /* by the input's column: the first of its figures, or NO_ID */
    uint32_t input_version, rows_column;
    ARRAY(char *) key_parts; /* by device, for a composite key: its cells, each with an end mark */
    ARRAY(struct figures) figures;
    struct batch batch;
};

/* Brings the schema up to date. */
void window_rows_adapt(struct window_rows *rows);
/* Notes the key columns of the devices that are new. */
void window_rows_meet_devices(struct window_rows *rows, const struct batch *batch);
void window_rows_add(struct window_rows *rows, uint32_t device, struct slice key,
                     const struct window *window, const struct shape *shape);
void window_rows_forget(struct window_rows *rows, uint32_t device);
/* The batch is empty. */
void window_rows_transfer(struct window_rows *rows, struct codec *codec);
void window_rows_free(struct window_rows *rows);
