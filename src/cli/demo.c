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
    if (!source_open(&source, &source_demo, (struct word){.text = address},
                     (struct source_plan){.follows = true}, error))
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

struct words demo_names(struct arena *arena) {
    struct demos demos = {0};
    demos_list(&demos, arena);
    struct word *names = ARENA_NEW(arena, struct word, demos.count);
    size_t count = 0;
    ARRAY_EACH (demo, &demos) {
        struct slice comment = slice_of(demo->config + strlen("# "));
        names[count++] =
            (struct word){demo->name, slice_copy(arena, slice_cut(&comment, '\n')).data};
    }
    ARRAY_FREE(&demos);
    return (struct words){names, count};
}

static int print_list(struct words names, struct error *error) {
    struct buffer list = {0};
    ARRAY_EACH (name, &names)
        buffer_printf(&list, "%-16s%s\n", name->text, name->value);
    int status = print_text(buffer_slice(&list), error);
    buffer_free(&list);
    return status;
}

static bool choose_demo(struct demos demos, const char *name, struct demo *chosen,
                        struct error *error) {
    struct hint hint = {.wrong = name};
    ARRAY_EACH (demo, &demos)
        if (strcmp(demo->name, name) == 0)
            return (*chosen = *demo).name;
    ARRAY_EACH (demo, &demos)
        hint_offer(&hint, demo->name);
    error_at(error, (struct place){0}, "\"%s\" is not a demo", name);
    return error_add_hint(error, &hint);
}

/* The one of its first feed. */
static const struct simulation *first_simulation(const struct settings *settings) {
    ARRAY_EACH (feed, &settings->feeds)
        ARRAY_EACH (source, &feed->sources)
            if (simulation_at(source->text))
                return simulation_at(source->text);
    return simulation_at("demo:fleet");
}

int command_demo(struct invocation *invocation, struct error *error) {
    struct cli_options *options = &invocation->options;
    struct command_line *line = &invocation->line;
    const char *name = line->operands.count ? line->operands.items[0].text : "fleet";
    if (strcmp(name, "list") == 0)
        return print_list(demo_names(&invocation->settings.arena), error);
    struct demos demos = {0};
    demos_list(&demos, &invocation->settings.arena);
    bool is_chosen = choose_demo(demos, name, &invocation->demo, error);
    ARRAY_FREE(&demos);
    if (!is_chosen)
        return -1;
    if (options->wants_config)
        return print_text(slice_of(invocation->demo.config), error);

    bool is_printed = options->style || options->emitted,
         is_live = !is_printed && !options->wants_snapshot && terminal_is_available();
    line->operands.count = 0;
    invocation->demo_length = is_live ? 0 : SNAPSHOT_MOMENT;
    if (!invocation_settle(invocation, error))
        return -1;
    const struct simulation *simulation = first_simulation(&invocation->settings);
    if (options->wants_raw)
        return print_raw(simulation, invocation, error);
    if (!is_live)
        return is_printed ? print_results(invocation, error) : print_snapshot(invocation, error);
    options->replay.speed = options->replay.speed > 0 ? options->replay.speed : 1;
    options->replay.head_start = options->replay.counts_rows ? 0 : simulation->head_start;
    return show_dashboard(invocation, error);
}
