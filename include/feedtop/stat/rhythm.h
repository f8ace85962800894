/*
 * When a device's values are due for a review, and whether its rows keep a beat.
 *
 * A step ends once in five minutes, which on slower feeds is at every row. Until a step is less
 * than an eighth of all the rows so far there are reviews in between, so that a fast feed is known
 * within seconds.
 */
#pragma once

#include "feedtop/base/timestamp.h"

#define STEP_SPAN (5 * MINUTE)

/* Zeroed has seen no row. */
struct rhythm {
    timestamp last_row, last_gap, last_review, step_due;
    uint64_t rows, review_due; /* in rows */
    float step_length;         /* a moving mean, in µs */
    int32_t beat;              /* up 2 for a gap like the one before, and down 1 for any other */
};

void rhythm_begin(struct rhythm *rhythm, timestamp time);

/* Returns whether a review is due after this row. */
static inline bool rhythm_count(struct rhythm *rhythm, timestamp time) {
    timestamp gap = time - rhythm->last_row;
    rhythm->beat += llabs(gap - rhythm->last_gap) < gap / 4 ? 2 : -1;
    rhythm->last_row = time;
    rhythm->last_gap = gap;
    return ++rhythm->rows >= rhythm->review_due || time >= rhythm->step_due || gap < 0;
}

/* Of random arrivals' gaps, one in eight is like the one before. */
static inline bool rhythm_is_irregular(const struct rhythm *rhythm) {
    return rhythm->beat < 0;
}

static inline uint16_t rhythm_steps_a_day(const struct rhythm *rhythm) {
    return (uint16_t)((float)DAY / MAX(rhythm->step_length, (float)STEP_SPAN));
}

/* Plans the next review, and returns whether the one that is due ends a step. */
bool rhythm_take_review(struct rhythm *rhythm);
