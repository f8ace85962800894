/* A feed's latest rows, in a few megabytes. Each has its number, from 1, and a link to its device's
 * row before. */
#pragma once

#include "feedtop/data/batch.h"

/* Zeroed is empty. */
struct latest_rows {
    ARRAY(struct row_segment) segments;
    ARRAY(uint64_t) last_of_device;
    uint64_t count; /* ever added */
};

struct latest_row {
    const struct batch *batch;
    size_t index;
    struct slice key;
    uint64_t previous; /* of the same device, or 0 */
};

/* The rows have their standings. */
void latest_rows_add(struct latest_rows *latest, const struct schema *schema, struct rows rows);
/* The number of the oldest that it has, or of the next to come. */
uint64_t latest_rows_first(const struct latest_rows *latest);
struct latest_row latest_rows_get(struct latest_rows *latest, const struct schema *schema,
                                  uint64_t number);
void latest_rows_free(struct latest_rows *latest);
