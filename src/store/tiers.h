/* An edition's tiers of windows. Each is made from the one below, and outlasts it. */
#pragma once

#include "feedtop/store/windows.h"

/* The newest windows of a tier are not rolled up, since late rows may still change them. */
enum { UNROLLED_WINDOWS = 24, MOST_TIERS = 8 };

struct tiers {
    struct tier {
        timestamp span;   /* as it is stored */
        timestamp length; /* of its windows */
        timestamp kept_from;
    } items[MOST_TIERS];
    size_t count;
};

struct tiers tiers_of(struct store *store, const struct edition *edition);
/* Makes the windows of the higher tiers that are due by the feed's clock. */
void tiers_roll_up(struct store *store, struct edition *edition, timestamp now);
/* Lets go of the windows of every tier that start before `time`. Returns whether there were any. */
bool tiers_expire(struct store *store, const struct edition *edition, timestamp time);
/* Lets go of one tier's windows that start before `time`, where the next has them. Returns whether
 * there were any. */
bool tiers_drop_before(struct store *store, const struct edition *edition, size_t index,
                       timestamp time);
