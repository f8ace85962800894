/* Finds a byte among 64 at once. */
#pragma once

#include "feedtop/base/wide.h"

enum { SCAN_WIDTH = 64 };

#if defined(__SSE2__) && !defined(FEEDTOP_PORTABLE)
#include <emmintrin.h>

/* Bit i is set where bytes[i] is `wanted`. */
static inline uint64_t scan_for(const char *bytes, char wanted) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < SCAN_WIDTH; i += 16) {
        __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(bytes + i)), _mm_set1_epi8(wanted));
        found |= (uint64_t)(uint32_t)_mm_movemask_epi8(equal) << i;
    }
    return found;
}
#else
static inline uint64_t scan_for(const char *bytes, char wanted) {
    const uint64_t ones = 0x0101010101010101U, low_bits = 0x7F * ones;
    uint64_t found = 0;
    for (int i = 0; i < SCAN_WIDTH; i += 8) {
        uint64_t difference = word_at(bytes + i) ^ (uint8_t)wanted * ones;
        uint64_t zeros = ~(((difference & low_bits) + low_bits) | difference | low_bits);
        found |= (zeros >> 7) * 0x0102040810204080U >> 56 << i; /* gathers a bit from each byte */
    }
    return found;
}
#endif

/* Bit i is set where an odd number of the bits up to i are: that is, inside quotes. */
static inline uint64_t scan_between_pairs(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < SCAN_WIDTH; shift *= 2)
        bits ^= bits << shift;
    return bits;
}
