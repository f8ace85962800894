#include "cli.h"
#include "feedtop/base/utf8.h"
#include "feedtop/term/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
    const char *name, *usage, *help;
    command *run;
} commands[] = {
    {"", "[OPTIONS] SOURCE...", "the dashboard; it reads what is there, then follows",
     command_watch},
    {"run", "[OPTIONS] SOURCE...", "prints windows and alerts, with no screen", command_run},
    {"check", "[OPTIONS] SOURCE...", "prints all that was inferred, as a config", command_check},
    {"report", "[OPTIONS] SOURCE... -o PATH", "writes the deep profile, as HTML or JSON",
     command_report},
    {"attach", "STORE", "the dashboard on a monitor's --store, or on a group's kafka:// summaries",
     command_attach},
    {"demo", "[NAME]", "simulated feeds in which things go wrong; demo list names them",
     command_demo},
    {"learn", "[LESSON [SOURCE]]", "lessons on stream concepts, one event at a time",
     command_learn},
};

int print_text(struct slice text, struct error *error) {
    if (file_write_all(STDOUT_FILENO, text))
        return EXIT_DONE;
    error_set(error, "cannot write the output: %s", strerror(errno));
    return -1;
}

void print_remark(const struct settings *settings, const char *text) {
    struct buffer hidden = {0}, visible = {0};
    secrets_add_hidden(&settings->secrets, &hidden, slice_of(text));
    utf8_add_visible(&visible, buffer_slice(&hidden));
    fprintf(stderr, "feedtop: %s\n", buffer_string(&visible));
    buffer_free(&hidden);
    buffer_free(&visible);
}

static int print_help(struct error *error) {
    struct buffer help = {0};
    buffer_add_string(&help, "feedtop: top for data feeds\n\n");
    TABLE_EACH (entry, commands)
        buffer_printf(&help, "  feedtop %s%s%s\n      %s\n", entry->name, *entry->name ? " " : "",
                      entry->usage, entry->help);
    buffer_add_string(&help, "\nA SOURCE is a file, a quoted glob, a FIFO, exec:COMMAND, or - for "
                             "standard input.\n\nOptions:\n");
    options_print_help(&cli_option_table, &help);
    buffer_add_string(
        &help, "\nHow to read a feed. Each is also a config key, and is inferred if left out:\n");
    options_print_help(&feed_options, &help);
    buffer_add_string(
        &help,
        "\nExamples:\n"
        "  feedtop pumps.csv --alert 'temp > 80'\n"
        "  tail -n +1 -f pumps.csv | feedtop\n"
        "  feedtop run --window 1h --as csv pumps.csv > hourly.csv\n"
        "  feedtop check pumps.csv > pumps.yaml\n"
        "\nExit status: 0 done, 1 failed, 2 wrong usage or config, 3 --fail-on or --strict.\n");
    int status = print_text(buffer_slice(&help), error);
    buffer_free(&help);
    return status;
}

static int dispatch(char **arguments, struct invocation *invocation, struct error *error) {
    static const struct option_table *const tables[] = {
        [FEED_TABLE] = &feed_options, [CLI_TABLE] = &cli_option_table};
    struct arena *arena = &invocation->settings.arena;
    struct command_line *line = &invocation->line;
    if (!command_line_parse(line, arguments, tables, COUNT_OF(tables), arena, error) ||
        !command_line_apply(line, CLI_TABLE, &invocation->options, arena, error))
        return -1;
    const char *first = line->operands.count ? line->operands.items[0].text : "";
    if (invocation->options.wants_help || (strcmp(first, "help") == 0 && access(first, F_OK) != 0))
        return print_help(error);
    if (invocation->options.wants_version)
        return print_text(slice_of("feedtop " FEEDTOP_VERSION "\n"), error);
    if (invocation->options.store.text &&
        (strcmp(first, "run") != 0 || invocation->options.wants_snapshot)) {
        error_at(error, invocation->options.store.place,
                 "this goes with run, as in feedtop run -f --store FILE; then look at it with "
                 "feedtop attach FILE");
        return -1;
    }
    for (size_t i = 1; i < COUNT_OF(commands); i++) {
        if (strcmp(first, commands[i].name) == 0) {
            ARRAY_REMOVE(&line->operands, 0, 1);
            return commands[i].run(invocation, error);
        }
    }
    return commands[0].run(invocation, error);
}

int main(int count, char **arguments) {
    struct invocation invocation = {.options = {.store_limits = {730 * DAY, (uint64_t)1 << 30},
                                                .memory = (uint64_t)1 << 30,
                                                .steps = NO_STEP}};
    struct error error = {0};
    memory_keep_freed();
    descriptors_raise_limit();
    int status = dispatch(arguments + (count > 0), &invocation, &error);
    if (terminal_ending_signal())
        raise(terminal_ending_signal());
    if (status < 0) {
        print_remark(&invocation.settings, error.message);
        status = (int)error.status;
    }
    command_line_free(&invocation.line);
    settings_free(&invocation.settings);
    return status;
}
