/*
 * A kernel is a hot loop in a file named *_kernel.c, written once over base/vector.h. On x86-64 it
 * is built for three instruction sets, and each call takes the best that the processor has.
 */
#pragma once

enum vector_set { VECTORS_PLAIN, VECTORS_AVX2, VECTORS_AVX512 };

/* The variable FEEDTOP_VECTORS, plain or avx2, holds it down. No result depends on it. */
enum vector_set vector_set(void);

#ifndef KERNEL_SET
#define KERNEL_SET plain
#endif
#define KERNEL_PASTED(name, set) name##_##set
#define KERNEL_FOR(name, set) KERNEL_PASTED(name, set)

/* The name under which a kernel is defined. */
#define KERNEL(name) KERNEL_FOR(name, KERNEL_SET)
#define KERNEL_DECLARE(type, name, parameters)                                                     \
    type name##_plain parameters, name##_avx2 parameters, name##_avx512 parameters

#if defined(__x86_64__) && !defined(FEEDTOP_PORTABLE)
#define BEST_KERNEL(name)                                                                          \
    ((__typeof__(&name##_plain)[]){name##_plain, name##_avx2, name##_avx512}[vector_set()])
#else
#define BEST_KERNEL(name) name##_plain
#endif
