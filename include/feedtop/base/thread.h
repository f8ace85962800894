#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The new thread leaves signals to the main one, which owns the terminal. Its own faults aside. */
static inline bool thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool has_started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}
