/*
 * Counts distinct hashes by the longest runs of zeros among them. Flajolet and Martin,
 * "Probabilistic Counting Algorithms for Data Base Applications" (1985). One estimate is often off
 * by a factor of two, so hashes are dealt out to many bitmaps, whose mean has a standard error of
 * 0.78 / sqrt(bitmaps).
 */
#pragma once

#include <stdint.h>

enum { FLAJOLET_MARTIN_BITMAPS = 256 };

/* Zeroed is empty. */
struct flajolet_martin {
    uint32_t bitmaps[FLAJOLET_MARTIN_BITMAPS]; /* bit r: a hash has ended in r zeros */
    uint32_t used, first_gaps; /* the bitmaps with a bit, and the sum of their lowest unset bits */
};

void flajolet_martin_add(struct flajolet_martin *sketch, uint64_t hash);
double flajolet_martin_estimate(const struct flajolet_martin *sketch);
