/* Saves a feed between two chunks, and makes a later one go on from there. */
#pragma once

#include "feed.h"

/* Whether all that it has done so far is final. */
bool feed_can_be_saved(const struct feed *feed);

/* Returns the size of its state. `is_replayed` is as for store_mark_saved. */
uint64_t feed_save(struct feed *feed, struct store *store, struct shelf *shelf, bool is_replayed);
/* Its inputs have just been opened, unless it is a successor. Those that it joins have been
 * resumed. */
bool feed_resume(struct feed *feed, struct store *store, struct shelf *shelf, struct error *error);
/* A copy of the reader, for new settings that read alike; or NULL. */
struct reader *feed_copy_reader(const struct feed *old, const struct feed_settings *settings);
