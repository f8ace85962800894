/* feedtop run */
#include "cli.h"
#include "feedtop/base/utf8.h"
#include "feedtop/data/lineage.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* The handler needs to reach these. */
static struct engine *running;
static volatile sig_atomic_t stopping_signal;

static void on_signal(int number) {
    stopping_signal = number;
    engine_stop(running); // NOLINT(bugprone-signal-handler): it sets a flag and writes to a pipe
}

static void handle_stop_signals(void (*handler)(int)) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)SA_RESETHAND},
              NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)SA_RESETHAND},
              NULL);
}

bool run_until_signalled(struct engine *engine, struct error *error) {
    running = engine;
    handle_stop_signals(on_signal);
    bool has_run = engine_run(engine, error);
    handle_stop_signals(SIG_DFL);
    if (engine_outcome(engine).was_cut_short)
        raise(stopping_signal);
    return has_run;
}

static void show_progress(const struct feed_view *feed) {
    struct buffer line = {0};
    buffer_add_string(&line, "\r");
    if (feed) {
        utf8_add_visible(&line, utf8_first(slice_of(feed->name), 30));
        buffer_printf(&line, ": %s %s, %s rows", feed_state_name(feed->state),
                      percent_label(feed->progress).text, count_label(feed->counts.rows).text);
    }
    fprintf(stderr, "%s\x1b[K", buffer_string(&line));
    buffer_free(&line);
}

void plan_show_progress(struct engine_plan *plan) {
    plan->on_progress = isatty(STDERR_FILENO) ? show_progress : NULL;
}

struct engine_plan plan_of_run(const struct invocation *invocation, struct output *output) {
    const struct cli_options *options = &invocation->options;
    struct engine_plan plan = invocation_plan(invocation);
    plan.output = output;
    plan.store = options->store.text;
    plan.store_limits = options->store_limits;
    plan.checks_alerts = (output->emitted & EMIT_ALERTS) || options->fail_on || plan.store;
    ARRAY_EACH (alert, &invocation->settings.alerts)
        plan.checks_alerts |= alert->notify.count > 0;
    ARRAY_EACH (feed, &invocation->settings.feeds)
        output->names_feeds |= !feed_has_source(feed) && invocation_shown_feeds(invocation) > 1;
    plan.follows = options->follows || options->bounds.tails;
    plan.replay = options->replay;
    plan.delivery.reach = options->is_dry_run                   ? DELIVER_NOTHING
                          : invocation->stands_in_for_dashboard ? DELIVER_FROM_FIRST_LIVE_ROW
                          : plan.follows                        ? DELIVER_ONCE_CAUGHT_UP
                                                                : DELIVER_EVERYTHING;
    plan_show_progress(&plan);
    return plan;
}

struct output output_of(const struct invocation *invocation) {
    const struct cli_options *options = &invocation->options;
    return (struct output){
        .style = options->style          ? options->style
                 : isatty(STDOUT_FILENO) ? &output_table
                                         : &output_json,
        .emitted = options->emitted ? options->emitted : EMIT_WINDOWS | EMIT_ALERTS,
        .descriptor = STDOUT_FILENO,
    };
}

int print_results(struct invocation *invocation, struct error *error) {
    struct output output = output_of(invocation);
    if (invocation->options.store.text)
        return run_as_service(invocation, &output, error);
    struct engine *engine = engine_new(plan_of_run(invocation, &output), error);
    if (!engine)
        return -1;
    int status = run_until_signalled(engine, error) ? invocation_status(invocation, engine) : -1;
    engine_free(engine);
    return status;
}

int command_run(struct invocation *invocation, struct error *error) {
    if (!invocation_settle(invocation, error))
        return -1;
    return invocation->options.wants_snapshot ? print_snapshot(invocation, error)
                                              : print_results(invocation, error);
}
