/* A way to spread work over threads, for code that has none of its own. */
#pragma once

#include <stddef.h>

typedef void shared_work(void *context, size_t index);

/* Zeroed, it leaves all to the caller. */
struct sharing {
    void (*share)(void *threads, shared_work *work, void *context, size_t count);
    void *threads;
};

/* Runs `work` for each index below `count`, and returns when all are done. */
static inline void sharing_run(struct sharing sharing, shared_work *work, void *context,
                               size_t count) {
    if (sharing.threads && count > 1)
        sharing.share(sharing.threads, work, context, count);
    else
        for (size_t index = 0; index < count; index++)
            work(context, index);
}
