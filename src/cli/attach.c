/* feedtop attach */
#include "cli.h"
#include "feedtop/base/file.h"
#include "feedtop/engine/collector.h"
#include "feedtop/term/terminal.h"

#include <errno.h>
#include <unistd.h>

bool attachment_takes_option(const char *name, struct error *error) {
    return (name && slice_among(slice_of(name), "show sort trending")) ||
           error_at(error, (struct place){0},
                    "attached, only show, sort and trending can be set; the rest is in the "
                    "monitor's config");
}

static bool is_shown_live(const struct invocation *invocation) {
    return !invocation->options.wants_snapshot && terminal_is_available();
}

static int show_store(struct invocation *invocation, const char *path, struct error *error) {
    invocation->attached.path = path;
    if (!invocation_settle(invocation, error))
        return -1;
    return is_shown_live(invocation) ? show_dashboard(invocation, error)
                                     : print_snapshot(invocation, error);
}

static void remove_store(const char *folder, const char *path, struct arena *arena) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    TABLE_EACH (ending, endings)
        unlink(arena_printf(arena, "%s%s", path, *ending));
    rmdir(folder);
}

/* The merged summaries go through a store in a private folder, so that the same code shows them. */
static int show_group(struct invocation *invocation, const struct feed_settings *topic,
                      struct error *error) {
    const struct cli_options *options = &invocation->options;
    struct arena *arena = &invocation->settings.arena;
    struct output output = output_of(invocation);
    bool is_printed = options->style || options->emitted;
    char *folder = arena_printf(arena, "%s/feedtop-XXXXXX", scratch_folder());
    if (!is_printed && !mkdtemp(folder)) {
        error_set(error, "%s: %s", folder, strerror(errno));
        return -1;
    }
    const char *store = is_printed ? NULL : arena_printf(arena, "%s/group.db", folder);
    invocation->attached.is_of_group = true;
    struct collector *collector =
        collector_new((struct collector_plan){topic, store, &output,
                                              store && is_shown_live(invocation), options->memory},
                      error);
    int status = !collector || !collector_run(collector, error) ? -1
                 : store ? show_store(invocation, store, error)
                         : EXIT_DONE;
    if (collector)
        collector_free(collector);
    if (store)
        remove_store(folder, store, arena);
    return status;
}

int command_attach(struct invocation *invocation, struct error *error) {
    struct command_line *line = &invocation->line;
    struct feed_settings topic = {"summaries", .sources = {line->operands.items, 1, true}};
    if (line->operands.count != 1 || invocation->options.config.text ||
        invocation->options.alerts.count > 0) {
        error_at(error, (struct place){0},
                 "attach takes one store or topic, and no config or rule, as in feedtop attach "
                 "pumps.db");
        return -1;
    }
    bool is_topic = slice_starts_with(slice_of(line->operands.items[0].text), "kafka://");
    ARRAY_EACH (flag, &line->flags)
        if (flag->table == FEED_TABLE &&
            !(is_topic && slice_among(slice_of(flag->option->name), "properties ca")) &&
            !attachment_takes_option(flag->option->name, error))
            return -1;
    if (!is_topic)
        return show_store(invocation, line->operands.items[0].text, error);
    return command_line_apply(line, FEED_TABLE, &topic, &invocation->settings.arena, error)
               ? show_group(invocation, &topic, error)
               : -1;
}
