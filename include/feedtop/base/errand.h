/* Work on a thread that may get stuck in a call, such as a look-up of a name, and be left behind.
 */
#pragma once

#include "feedtop/base/timestamp.h"

/* NULL if no thread can be started. */
struct errand *errand_start(void (*run)(void *context), void *context);
/* Returns whether it ended in time. If not, nothing that it uses may be freed. */
bool errand_finish(struct errand *errand, timestamp patience);

/* Both, for work that owns all that it uses. */
static inline void errand_run(void (*run)(void *context), void *context, timestamp patience) {
    struct errand *errand = errand_start(run, context);
    if (errand)
        errand_finish(errand, patience);
}
