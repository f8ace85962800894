/* Holds the fast lanes equal to their authorities. */
#pragma once

#include "feedtop/base/slice.h"

/* `text` is whole lines, with READ_PADDING after them. */
void require_lanes_to_agree(struct slice text, const char *time_format);
