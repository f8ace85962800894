/* Repeatable random numbers: SplitMix64, by Steele, Lea and Flood (2014). */
#pragma once

#include <math.h>
#include <stdint.h>

struct random {
    uint64_t state; /* any seed will do */
};

static inline uint64_t random_bits(struct random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline uint32_t random_below(struct random *random, uint32_t limit) {
    return (uint32_t)((random_bits(random) >> 32) * limit >> 32);
}

/* In [0, 1). */
static inline double random_uniform(struct random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline double random_normal(struct random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
