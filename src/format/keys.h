#pragma once

#include "sample.h"

/* Sets the reader's key columns, and numbers the device of each row of the sample from 0. */
bool infer_key(struct reader *reader, struct sample *sample, const uint32_t *time_order,
               struct error *error);
/* By its name and by the kinds of its cells. */
bool column_could_be_key(const struct reader *reader, uint32_t column);
