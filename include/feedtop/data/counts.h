/* What became of a feed's records. */
#pragma once

#include <stdint.h>

struct feed_counts {
    uint64_t rows, filtered, rejected, late;
};
