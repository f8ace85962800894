/* One device's recalled rows, profiled again, for a look at a time whose panes have been rolled up.
 */
#pragma once

#include "recall.h"

/* Zeroed has none. */
struct close_up {
    struct detail detail;
    struct profile *panes;
    struct schema schema;
    struct buffer key;
    struct row_place first, last;
};

/* Whether the feed's rows are its source's, one for one, so that it can have a close-up. */
bool close_up_is_possible(const struct feed_settings *settings);
/* The search is finished. */
void close_up_update(struct close_up *close_up, const struct recall *recall, struct feed *feed);
void close_up_free(struct close_up *close_up);
