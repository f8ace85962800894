#include "feedtop/base/kernel.h"

#include <stdlib.h>
#include <string.h>

static enum vector_set chosen; /* before main, and never again */

#ifdef __x86_64__
__attribute__((constructor)) static void choose(void) {
    const char *most = getenv("FEEDTOP_VECTORS");
    __builtin_cpu_init();
    if ((most && strcmp(most, "plain") == 0) || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("bmi2"))
        return;
    /* Whatever has VBMI2 has the earlier parts of AVX-512 too, and runs them at full speed. */
    chosen = (most && strcmp(most, "avx2") == 0) || !__builtin_cpu_supports("avx512vbmi2")
                 ? VECTORS_AVX2
                 : VECTORS_AVX512;
}
#endif

enum vector_set vector_set(void) {
    return chosen;
}
