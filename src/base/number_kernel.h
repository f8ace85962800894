/* The lane for plain decimals, which reads a vector of cells at a time. */
#pragma once

#include "feedtop/base/kernel.h"
#include "feedtop/base/number.h"

enum { NUMBERS_AT_ONCE = 128 };

/* Gives NaN for the cells that it leaves. Those that are not empty count as `unread`. */
KERNEL_DECLARE(struct unparsed, plain_decimals_read,
               (const struct slice *cells, size_t stride, size_t count, char decimal_mark,
                double *values));
