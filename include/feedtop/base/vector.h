/* Vectors as wide as the instruction set that a file is built for. See kernel.h. */
#pragma once

#include "feedtop/base/kernel.h"
#include "feedtop/base/wide.h"

#include <stdbool.h>

#if defined(FEEDTOP_PORTABLE) || !defined(__SSE2__)
#define VECTOR_BYTES 16
#elif defined(__AVX512VBMI2__)
#define VECTOR_BYTES 64
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(operation) _mm256_##operation
#else
#define VECTOR_BYTES 16
#define X86(operation) _mm_##operation
#endif

#if VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(X86)
#include <emmintrin.h>
#endif

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))
typedef VECTOR_OF(uint8_t) octets;
typedef VECTOR_OF(uint32_t) halves;
typedef VECTOR_OF(uint64_t) words;
typedef VECTOR_OF(double) doubles;

enum { VECTOR_WORDS = VECTOR_BYTES / 8, SCAN_WIDTH = 64 };

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

ALWAYS_INLINE words words_at(const void *address) {
    words loaded;
    memcpy(&loaded, address, sizeof loaded);
    return loaded;
}

ALWAYS_INLINE doubles doubles_of(double value) {
    return (doubles)((words){0} + bits_of_double(value));
}

/* A comparison gives all ones or all zeros in each element. */
ALWAYS_INLINE doubles doubles_where(words condition, doubles yes, doubles no) {
    return (doubles)((condition & (words)yes) | (~condition & (words)no));
}

/* Both give `b` where neither is less, or one is NaN. Compilers do not find these by themselves. */
#ifdef X86
ALWAYS_INLINE doubles doubles_min(doubles a, doubles b) {
    return X86(min_pd)(a, b);
}

ALWAYS_INLINE doubles doubles_max(doubles a, doubles b) {
    return X86(max_pd)(a, b);
}
#else
ALWAYS_INLINE doubles doubles_min(doubles a, doubles b) {
    return doubles_where((words)(a < b), a, b);
}

ALWAYS_INLINE doubles doubles_max(doubles a, doubles b) {
    return doubles_where((words)(a > b), a, b);
}
#endif

/* As word_as_digits. */
#if VECTOR_BYTES > 16
ALWAYS_INLINE words words_as_digits(words digits) {
    VECTOR_OF(long long) all = (VECTOR_OF(long long))digits;
    all = X86(madd_epi16)(X86(maddubs_epi16)(all, X86(set1_epi16)(10 + (1 << 8))),
                          X86(set1_epi32)(100 + (1 << 16)));
    return (words)X86(mul_epu32)(all, X86(set1_epi32)(10000)) + ((words)all >> 32);
}
#else
ALWAYS_INLINE words words_as_digits(words digits) {
    return (words){word_as_digits(digits[0]), word_as_digits(digits[1])};
}
#endif

/* A bit for each byte of a comparison. */
#if VECTOR_BYTES == 64
#define BITS_WHERE(left, relation, right)                                                          \
    _mm512_cmp_epu8_mask((__m512i)(left), _mm512_set1_epi8(right),                                 \
                         0 relation 0 ? _MM_CMPINT_EQ : _MM_CMPINT_LT)
#elif defined(X86)
#define BITS_WHERE(left, relation, right)                                                          \
    (uint32_t) X86(movemask_epi8)((VECTOR_OF(long long))((left)relation(uint8_t)(right)))
#else
ALWAYS_INLINE uint64_t bits_of_bytes(octets condition) {
    const uint64_t own_bits = 0x8040201008040201U, ones = 0x0101010101010101U;
    const char *at = (const char *)&condition;
    return (word_at(at) & own_bits) * ones >> 56 | (word_at(at + 8) & own_bits) * ones >> 56 << 8;
}
#define BITS_WHERE(left, relation, right) bits_of_bytes((octets)((left)relation(uint8_t)(right)))
#endif

/* Bit i is set where text[i] is `wanted`, among SCAN_WIDTH bytes. */
ALWAYS_INLINE uint64_t scan_for(const char *text, char wanted) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < SCAN_WIDTH; i += VECTOR_BYTES)
        found |= (uint64_t)BITS_WHERE((octets)words_at(text + i), ==, wanted) << i;
    return found;
}

ALWAYS_INLINE uint64_t scan_below(const char *text, char limit) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < SCAN_WIDTH; i += VECTOR_BYTES)
        found |= (uint64_t)BITS_WHERE((octets)words_at(text + i), <, limit) << i;
    return found;
}

/* Bit i is set where an odd number of the bits up to i are: that is, inside quotes. */
ALWAYS_INLINE uint64_t scan_between_pairs(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < SCAN_WIDTH; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/*
 * Lists where the bits are, counted from `base`, and returns how many. It always writes `usual`
 * places or more, because a loop that ends by the data is mispredicted. SCAN_WIDTH must fit.
 */
ALWAYS_INLINE size_t scan_list_by_bit(uint64_t bits, uint32_t base, uint32_t *places, int usual) {
    size_t count = (size_t)__builtin_popcountll(bits);
    do {
#pragma GCC unroll 16
        for (int i = 0; i < usual; i++, bits &= bits - 1)
            *places++ = base + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
    } while (bits);
    return count;
}

#if VECTOR_BYTES == 64
ALWAYS_INLINE size_t scan_list(uint64_t bits, uint32_t base, uint32_t *places) {
    words indexes = (words){0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808U + 0x0706050403020100U;
    __m512i found = _mm512_maskz_compress_epi8(bits, (__m512i)indexes);
    size_t count = (size_t)__builtin_popcountll(bits), listed = 0;
    do {
        halves some = (halves)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(found)) + base;
        memcpy(places + listed, &some, sizeof some);
        found = _mm512_alignr_epi32(found, found, 4);
    } while ((listed += 16) < count);
    return count;
}
#else
ALWAYS_INLINE size_t scan_list(uint64_t bits, uint32_t base, uint32_t *places) {
    return scan_list_by_bit(bits, base, places, 8);
}
#endif
