/* Reads the time of a record and nothing else, for a source that has to put its records in order.
 */
#pragma once

#include "feedtop/data/settings.h"

/* Infers from whole lines. NULL if their rows have no time of their own. */
struct timekeeper *timekeeper_new(const struct feed_settings *settings, struct slice lines);
/* Of the first row in `lines`, or TIME_NONE. READ_PADDING follows them. */
timestamp timekeeper_read(struct timekeeper *timekeeper, struct slice lines);
void timekeeper_free(struct timekeeper *timekeeper);
