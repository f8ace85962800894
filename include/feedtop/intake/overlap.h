/* In a list of sources, the last one may begin before the history ends. Its rows that the history
 * had are skipped. */
#pragma once

#include "feedtop/data/batch.h"

/* Zeroed has seen no history. */
struct overlap {
    struct names keys;
    ARRAY(struct history_end) ends; /* by device */
    struct column_list rows;
    struct batch kept;
};

/* `source` is the name of the last. With `is_history`, the others' rows count as history. */
struct batch *overlap_skip(struct overlap *overlap, struct batch *batch,
                           const struct schema *schema, struct slice source, bool is_history);
void overlap_transfer(struct overlap *overlap, struct codec *codec);
void overlap_free(struct overlap *overlap);
