/* Bit-level helpers for the number lanes. */
#pragma once

#include <stdint.h>
#include <string.h>

struct wide {
    uint64_t high, low;
};

#ifdef __SIZEOF_INT128__
static inline struct wide wide_product(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (struct wide){(uint64_t)(product >> 64), (uint64_t)product};
}
#else
static inline struct wide wide_product(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t cross = a_high * b_low + (a_low * b_low >> 32);
    uint64_t middle = a_low * b_high + (uint32_t)cross;
    return (struct wide){a_high * b_high + (cross >> 32) + (middle >> 32), a * b};
}
#endif

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Eight bytes, with the first in the lowest bits. */
static inline uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

/* The number that eight digits make. Each is a byte from 0 to 9, and the first is the lowest. */
static inline uint64_t word_as_digits(uint64_t word) {
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FFU;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFFU;
    return word * (1 + ((uint64_t)10000 << 32)) >> 32;
}

/* Builds a hot function a second time for newer processors, and picks one when the program starts.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(FEEDTOP_PORTABLE)
#define VECTOR_CLONES __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define VECTOR_CLONES
#endif
