#include "feedtop/base/errand.h"

#include "feedtop/base/thread.h"

#include <poll.h>
#include <stdatomic.h>

struct errand {
    void (*run)(void *context);
    void *context;
    pthread_t thread;
    atomic_bool is_done;
};

static void *work(void *context) {
    struct errand *errand = context;
    errand->run(errand->context);
    atomic_store(&errand->is_done, true);
    return NULL;
}

struct errand *errand_start(void (*run)(void *context), void *context) {
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){run, context};
    if (thread_start(&errand->thread, work, errand))
        return errand;
    free(errand);
    return NULL;
}

bool errand_finish(struct errand *errand, timestamp patience) {
    for (timestamp deadline = steady_clock() + patience; !atomic_load(&errand->is_done);) {
        if (steady_clock() >= deadline)
            return false;
        poll(NULL, 0, 1);
    }
    pthread_join(errand->thread, NULL);
    free(errand);
    return true;
}
