/*
 * Peaks and troughs. An extreme becomes a turn once the series has come back from it by a third of
 * the window's range, or by more where it is noisy. A window that cannot be told from noise has no
 * turns.
 */
#pragma once

#include "feedtop/stat/reducer.h"

enum { TURNS_KEPT = 5 };

struct turn {
    double value;
    int64_t position; /* a row number or a time */
};

/* Zeroed has seen nothing. */
struct swings {
    struct turn turns[TURNS_KEPT]; /* newest first; peaks and troughs alternate */
    struct turn high, low;         /* since the last turn */
    int count;
    int direction; /* 1 while rising, so after a trough; -1 while falling; 0 at first */
    bool has_begun;
};

/* `window` holds the value already. */
void swings_observe(struct swings *swings, struct turn point, const struct roughness *window);
/* 1 if the latest turn is a peak, -1 for a trough, and 0 if none lies after `start`. */
int swings_last_turn(const struct swings *swings, int64_t start, const struct roughness *window);
/* Whether the latest turn is the `count`th peak (`side` 1) or trough (-1) at the window's edge. */
bool swings_repeat(const struct swings *swings, int side, int count, int64_t start,
                   const struct roughness *window);
