/* feedtop demo */
#include "cli.h"
#include "feedtop/sim/sim.h"
#include "feedtop/term/terminal.h"

#include <poll.h>

#define SNAPSHOT_MOMENT (30 * SECOND)
#define RAW_LENGTH (2 * MINUTE)

/* With --replay it goes on for ever, at that speed. */
static int print_raw(const struct simulation *simulation, struct invocation *invocation,
                     struct error *error) {
    const struct replay *replay = &invocation->options.replay;
    const char *address =
        simulation_address(simulation, invocation->options.seed, replay->speed > 0 ? 0 : RAW_LENGTH,
                           &invocation->settings.arena);
    struct source source;
    struct buffer rows = {0};
    if (!source_open(&source, &source_demo, (struct word){.text = address}, true, error))
        return -1;
    int status = EXIT_DONE;
    double due = (double)steady_clock();
    while (status == EXIT_DONE &&
           source.kind->read(&source, 1 << 30, &rows, error) == SOURCE_BYTES) {
        status = print_text(buffer_slice(&rows), error);
        if (replay->speed > 0) {
            size_t lines =
                MIN(slice_count(buffer_slice(&rows), '\n'), 10); /* the head start takes no time */
            due += (replay->counts_rows ? (double)lines * 1e6 : (double)SIMULATION_TICK) /
                   replay->speed;
            poll(NULL, 0, (int)MAX((due - (double)steady_clock()) / MILLISECOND, 0));
        }
        rows.size = 0;
    }
    buffer_free(&rows);
    source_close(&source);
    return status;
}

int command_demo(struct invocation *invocation, struct error *error) {
    struct cli_options *options = &invocation->options;
    struct command_line *line = &invocation->line;
    const struct simulation *simulation =
        simulation_named(line->operands.count ? line->operands.items[0].text : "fleet", error);
    if (!simulation)
        return -1;
    if (options->wants_config)
        return print_text(slice_of(simulation->config), error);
    if (options->wants_raw)
        return print_raw(simulation, invocation, error);

    bool is_printed = options->style || options->emitted,
         is_live = !is_printed && !options->wants_snapshot && terminal_is_available();
    line->operands.count = 0;
    ARRAY_PUSH(&line->operands)->text = simulation_address(
        simulation, options->seed, is_live ? 0 : SNAPSHOT_MOMENT, &invocation->settings.arena);
    invocation->demo = simulation;
    if (!invocation_settle(invocation, error))
        return -1;
    if (!is_live)
        return is_printed ? print_results(invocation, error) : print_snapshot(invocation, error);
    options->replay.speed = options->replay.speed > 0 ? options->replay.speed : 1;
    options->replay.head_start = options->replay.counts_rows ? 0 : simulation->head_start;
    return show_dashboard(invocation, error);
}
