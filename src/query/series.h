/* A device's column over time, as the points of a chart. */
#pragma once

#include "measure.h"

/* `period` is on the feed's clock. */
struct series series_of(const struct subject *subject, const struct recent *recent, uint32_t column,
                        struct period period, int count, struct arena *arena);
/* The same with each value held until the next is due, so that only an outage leaves a hole. */
struct series held_series_of(const struct subject *subject, const struct recent *recent,
                             uint32_t column, struct period period, int count, struct arena *arena);
