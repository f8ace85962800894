/* Holds live rows for `lateness`, and lets them go on in time order. */
#pragma once

#include "feedtop/data/batch.h"

struct reorder *reorder_new(timestamp lateness);
/* Takes the rows of `batch`, and fills `ready` with those whose wait is over. */
void reorder_pass(struct reorder *reorder, const struct batch *batch, const struct schema *schema,
                  struct batch *ready);
/* Fills `ready` with the rows whose wait is over after `idle` with no row. TIME_NEVER takes all. */
void reorder_release(struct reorder *reorder, timestamp idle, const struct schema *schema,
                     struct batch *ready);

bool reorder_is_empty(const struct reorder *reorder);
void reorder_transfer(struct reorder *reorder, struct codec *codec);
void reorder_free(struct reorder *reorder);
