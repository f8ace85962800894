/* The devices' clocks and the feed's, advanced row by row so that one wrong clock harms no other.
 */
#pragma once

#include "feedtop/data/batch.h"

/* A row this far behind its device's clock is not yet late. */
#define JITTER MINUTE

struct clocks *clocks_new(void);
/* Fills in the clocks of each row's standing, whose device is set. Returns how many rows are late.
 */
size_t clocks_advance(struct clocks *clocks, struct batch *batch);
/* The same for rows whose feed clock is set already, by clocks that saw more rows than these do. */
size_t clocks_follow(struct clocks *clocks, struct batch *batch);
/* TIME_NONE before the first row. */
timestamp clocks_now(const struct clocks *clocks);
timestamp clocks_device_now(const struct clocks *clocks, uint32_t device);
/* The feed's clock after `idle` without a row. Rows that resume near that time are no jump. */
timestamp clocks_run_on(struct clocks *clocks, timestamp idle);
void clocks_forget(struct clocks *clocks, uint32_t device);
void clocks_transfer(struct clocks *clocks, struct codec *codec);
void clocks_free(struct clocks *clocks);
