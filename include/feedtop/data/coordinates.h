/* The columns that give a position, found by their names. */
#pragma once

#include "feedtop/data/schema.h"

/* Both are NO_ID unless the feed has both. */
struct coordinates {
    uint32_t latitude, longitude;
};

struct coordinates coordinates_of(const struct schema *schema);
