#include "feedtop/stat/flajolet_martin.h"

#include <math.h>

#define PHI 0.77351

void flajolet_martin_add(struct flajolet_martin *sketch, uint64_t hash) {
    uint32_t *bitmap = &sketch->bitmaps[(hash >> 32) % FLAJOLET_MARTIN_BITMAPS], before = *bitmap;
    *bitmap |= 1U << __builtin_ctz((uint32_t)hash | 1U << 30);
    sketch->used += before == 0;
    sketch->first_gaps += (uint32_t)(__builtin_ctz(~*bitmap) - __builtin_ctz(~before));
}

double flajolet_martin_estimate(const struct flajolet_martin *sketch) {
    double bitmaps = FLAJOLET_MARTIN_BITMAPS, mean = sketch->first_gaps / bitmaps;
    /* The paper's formula is for large counts. Small ones go by the bitmaps that are still empty,
     * and middling ones take the correction of Scheuermann and Mauve (2007). */
    if (sketch->used < 0.8 * bitmaps)
        return round(bitmaps * log(bitmaps / (bitmaps - sketch->used)));
    return round(bitmaps / PHI * (exp2(mean) - exp2(-1.75 * mean)));
}
