/* How far a feed's inputs have been read, and going on from there. */
#pragma once

#include "feedtop/intake/intake.h"
#include "feedtop/store/state.h"

/* Whether every row that was read can be read again. */
bool places_can_replay(const struct inputs *inputs);
/* Whether they can be told just now. No chunk is out. */
bool places_are_clear(const struct intake *intake);
void places_save(const struct intake *intake, struct store *store,
                 const struct feed_settings *feed);

/* Moves each source to its place, so that its part at rest is what was read before. Gives each
 * input's place, or NO_ID. */
void places_find(struct inputs *inputs, const struct stored_places *places, uint32_t *found);
/* Makes an input go on with its live part. `place` may be NULL. */
bool places_skip_rest(struct inputs *inputs, size_t index, const struct stored_place *place,
                      struct error *error);
