/* How often something reports, learned from the gaps between its reports. Zeroed knows nothing. */
#pragma once

#include "feedtop/base/timestamp.h"

#include <math.h>

struct cadence {
    float usual, spread; /* the moving mean of the gaps and of their distance from it, in µs */
    float longest;       /* a fading maximum */
    uint32_t gaps;
};

static inline void cadence_observe(struct cadence *cadence, timestamp gap) {
    static const float weights[] = {1,        1 / 2.F,  1 / 3.F, 1 / 4.F,  1 / 5.F,
                                    1 / 6.F,  1 / 7.F,  1 / 8.F, 1 / 12.F, 1 / 16.F,
                                    1 / 20.F, 1 / 24.F, 1 / 32.F};
    float weight = weights[MIN(cadence->gaps, COUNT_OF(weights) - 1)], length = (float)gap;
    if (cadence->gaps >= 3) /* one outage says little about the rhythm */
        length = MIN(length, 4 * cadence->longest);
    if (cadence->gaps > 0)
        cadence->spread += weight * (fabsf(length - cadence->usual) - cadence->spread);
    cadence->usual += weight * (length - cadence->usual);
    cadence->longest = MAX(length, cadence->longest * 0.99F);
    cadence->gaps += cadence->gaps < UINT32_MAX;
}

/* Random arrivals have a spread of 0.74 times their mean gap. */
static inline bool cadence_is_regular(const struct cadence *cadence) {
    return cadence->gaps >= 4 &&
           cadence->spread <= (cadence->gaps < 16 ? 0.15F : 0.45F) * cadence->usual;
}
