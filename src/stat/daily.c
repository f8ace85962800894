#include "feedtop/stat/daily.h"

#include <math.h>

enum { DAYS_WEIGHED = 7, LEAST_SLOTS = 8 };

#define SLOT_SPAN (DAY / DAILY_SLOTS)

static void close_slot(struct daily *daily) {
    uint8_t *days = &daily->days[daily->slot];
    if (*days == 0)
        daily->known_slots++;
    if (*days < DAYS_WEIGHED)
        ++*days;
    daily->usual[daily->slot] += (daily->sum / daily->count - daily->usual[daily->slot]) / *days;
    daily->sum = 0;
    daily->count = 0;
}

/* The gentler of the slopes to its two neighbours, so that a sharp step does not tilt them. */
static double slope_at(const struct daily *daily, unsigned slot) {
    unsigned before = (slot + DAILY_SLOTS - 1) % DAILY_SLOTS, after = (slot + 1) % DAILY_SLOTS;
    double in = daily->usual[slot] - daily->usual[before],
           out = daily->usual[after] - daily->usual[slot];
    if (daily->days[before] == 0 || daily->days[after] == 0)
        return 0;
    return MAX(MIN(in, out), 0) + MIN(MAX(in, out), 0);
}

static timestamp time_of_day(timestamp local) {
    return local - round_down(local, DAY);
}

double daily_usual(const struct daily *daily, timestamp local, unsigned values_a_day) {
    unsigned slot = (unsigned)(time_of_day(local) / SLOT_SPAN);
    if (daily->days[slot] == 0 || daily->known_slots < LEAST_SLOTS)
        return NAN;
    /* With fewer values, a slot's mean need not be that of its middle. */
    if (values_a_day <= 2 * DAILY_SLOTS)
        return daily->usual[slot];
    double offset = (double)(time_of_day(local) % SLOT_SPAN) * ((double)DAILY_SLOTS / DAY) - 0.5;
    return daily->usual[slot] + offset * slope_at(daily, slot);
}

double daily_expect(struct daily *daily, timestamp local, unsigned values_a_day) {
    uint8_t slot = (uint8_t)(time_of_day(local) / SLOT_SPAN);
    if (slot != daily->slot && daily->count > 0)
        close_slot(daily);
    daily->slot = slot;
    return daily_usual(daily, local, values_a_day);
}
