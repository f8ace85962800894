#include "cli.h"
#include "feedtop/base/utf8.h"
#include "feedtop/term/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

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

/* Takes the first operand if it names a command. Otherwise it is the dashboard. */
static const struct command_entry *take_command(struct command_line *line) {
    COMMAND_EACH (entry, &feedtop_manual) {
        if (*entry->name && line->operands.count > 0 &&
            strcmp(line->operands.items[0].text, entry->name) == 0) {
            ARRAY_REMOVE(&line->operands, 0, 1);
            return entry;
        }
    }
    return feedtop_manual.commands;
}

static int print_manual(struct invocation *invocation, struct error *error) {
    const struct manual_form *form = invocation->options.generated;
    struct buffer text = {0};
    if (form)
        form->write(&feedtop_manual, &invocation->settings.arena, &text);
    else
        manual_write_help(&feedtop_manual, take_command(&invocation->line), &text);
    int status = print_text(buffer_slice(&text), error);
    buffer_free(&text);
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
    bool says_help = strcmp(first, "help") == 0 && access(first, F_OK) != 0;
    if (says_help)
        ARRAY_REMOVE(&line->operands, 0, 1);
    if (says_help || invocation->options.wants_help || invocation->options.generated)
        return print_manual(invocation, error);
    if (invocation->options.wants_version)
        return print_text(slice_of("feedtop " FEEDTOP_VERSION "\n"), error);
    if (invocation->options.store.text &&
        (strcmp(first, "run") != 0 || invocation->options.wants_snapshot)) {
        error_at(error, invocation->options.store.place,
                 "this goes with run, as in feedtop run -f --store FILE; then look at it with "
                 "feedtop attach FILE");
        return -1;
    }
    return take_command(line)->run(invocation, error);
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
