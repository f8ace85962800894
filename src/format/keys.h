#pragma once

#include "sample.h"

/* Sets the reader's key columns, and numbers the device of each row of the sample from 0. */
bool infer_key(struct reader *reader, struct sample *sample, const uint32_t *time_order,
               struct error *error);
