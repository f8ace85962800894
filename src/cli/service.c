/* feedtop run --store: SIGHUP loads the config again, and SIGTERM saves and exits. */
#include "cli.h"

#include <signal.h>
#include <stdio.h>

/* The handlers need to reach these. */
static struct engine *volatile serving;
static volatile sig_atomic_t is_to_stop, is_to_reload;

static void on_signal(int number) {
    is_to_stop |= number != SIGHUP;
    is_to_reload |= number == SIGHUP;
    if (serving) // NOLINTNEXTLINE(bugprone-signal-handler): each sets a flag and writes to a pipe
        (number == SIGHUP ? engine_suspend : engine_stop)(serving);
}

/* A signal that came while there was no engine is passed on now. */
static void serve(struct engine *engine) {
    serving = engine;
    if (is_to_stop)
        engine_stop(engine);
    else if (is_to_reload)
        engine_suspend(engine);
}

struct later_invocations {
    struct invocation **items; /* sources and sinks may still point into each */
    size_t count, capacity;
};

/* Returns the engine that runs on, which is the old one if the new settings will not do. */
static struct engine *reload(struct engine *old, const struct invocation *original,
                             struct output *output, struct later_invocations *later) {
    struct invocation *next = NEW(struct invocation);
    struct error error;
    *next = *original;
    next->settings = (struct settings){0};
    struct engine *engine = invocation_settle(next, &error)
                                ? engine_succeed(old, plan_of_run(next, output), &error)
                                : NULL;
    struct arena *arena = &next->settings.arena;
    print_remark(&next->settings,
                 engine ? "the config has been reloaded"
                        : arena_printf(arena, "the old config runs on: %s", error.message));
    if (engine) {
        *ARRAY_PUSH(later) = next;
        return engine;
    }
    settings_free(&next->settings);
    free(next);
    return old;
}

int run_as_service(struct invocation *invocation, struct output *output, struct error *error) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct later_invocations later = {0};
    TABLE_EACH (number, signals)
        sigaction(
            *number,
            &(struct sigaction){.sa_handler = on_signal,
                                .sa_flags = *number == SIGHUP ? SA_RESTART : (int)SA_RESETHAND},
            NULL);
    struct engine *engine = engine_new(plan_of_run(invocation, output), error);
    if (!engine)
        return -1;
    bool has_worked;
    for (serve(engine);
         (has_worked = engine_work(engine, error)) && engine_outcome(engine).is_suspended;
         serve(engine)) {
        serving = NULL;
        is_to_reload = false;
        engine = reload(engine, invocation, output, &later);
    }
    int status =
        engine_finish(engine, has_worked, error) ? invocation_status(invocation, engine) : -1;
    serving = NULL;
    engine_free(engine);
    ARRAY_EACH (each, &later) {
        struct buffer hidden = {0};
        secrets_add_hidden(&(*each)->settings.secrets, &hidden,
                           slice_of(status < 0 ? error->message : ""));
        snprintf(error->message, sizeof error->message, "%s", buffer_string(&hidden));
        buffer_free(&hidden);
        settings_free(&(*each)->settings);
        free(*each);
    }
    ARRAY_FREE(&later);
    return status;
}
