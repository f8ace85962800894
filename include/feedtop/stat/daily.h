/*
 * The usual value at each half hour of the day, as a moving mean over the last few days: the
 * seasonal term of Winters, "Forecasting Sales by Exponentially Weighted Moving Averages" (1960).
 * Constant time and memory.
 */
#pragma once

#include "feedtop/base/timestamp.h"

enum { DAILY_SLOTS = 48 };

/* Zeroed knows nothing. */
struct daily {
    double sum; /* of today's values in `slot`, which count from tomorrow */
    uint32_t count;
    uint8_t slot, known_slots;
    uint8_t days[DAILY_SLOTS];
    double usual[DAILY_SLOTS];
};

/* NaN until it has a day behind it, or if values are hours apart. */
double daily_usual(const struct daily *daily, timestamp local, unsigned values_a_day);
/* The same, and moves on to that time for daily_add. */
double daily_expect(struct daily *daily, timestamp local, unsigned values_a_day);

static inline void daily_add(struct daily *daily, double value) {
    daily->sum += value;
    daily->count++;
}
