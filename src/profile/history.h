/* One device's windows, oldest first. */
#pragma once

#include "feedtop/profile/profile.h"

struct history {
    struct window *items;
    size_t count, capacity;
};

/* The index of the first window that ends after `time`. */
size_t history_search(const struct history *history, timestamp time);
struct window *history_insert(struct history *history, size_t index, struct window window);
/* As profile_splice. */
void history_splice(struct history *history, struct period period, struct window *windows,
                    size_t count);
/* Compacts, merges or drops old windows by the policy. Returns the end of the last one dropped. */
timestamp history_age(struct history *history, struct profile_policy policy, timestamp pane);
void history_transfer(struct history *history, struct codec *codec);
void history_free(struct history *history);
