/* How long a typical device takes to report ten rows, which is what sets the default window. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/timestamp.h"

/* Only this many rows are looked at: the first ones in time order. */
enum { PACE_ROWS = 1 << 18 };

/* Zeroed is empty. */
struct pace {
    ARRAY(struct device_pace) devices;
    size_t rows;
};

void pace_observe(struct pace *pace, uint32_t device, timestamp time);
/* The smallest of 10s, 1m, 5m, 15m, 1h, 6h, 1d, 1w and MONTH that holds them, or 0 if unknown. */
timestamp pace_window(const struct pace *pace);
/* The same for rows of which ten take this long. */
timestamp pace_window_holding(timestamp run);
void pace_transfer(struct pace *pace, struct codec *codec);
void pace_free(struct pace *pace);
