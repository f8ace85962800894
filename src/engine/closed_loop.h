/* Hands a simulation the column that drives it, row by row, as an exec sink would hand it to a
 * machine. */
#pragma once

#include "feed.h"

/* It does nothing unless the feed's source is such a simulation. */
void feed_close_loop(struct feed *feed);
