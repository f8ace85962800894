/* What can be typed after the colon: these commands, and each of a feed's flags. */
#include "feedtop/data/settings.h"
#include "screen.h"

#include <stdio.h>

static void go_to(const struct press *press, const char *time) {
    ui_command(press->ui, COMMAND_GO_TO, strcmp(time, "now") == 0 ? "" : time);
}

static void show_device(const struct press *press, const char *name) {
    ui_command(press->ui, COMMAND_SELECT, name);
    open_device(press);
}

/* A side is a time if it starts with a digit and has a colon or a unit, and otherwise a device. */
static void choose_side(struct ui *ui, struct slice side) {
    timestamp span;
    char *text = slice_duplicate(side);
    bool is_time =
        strcmp(text, "now") == 0 || duration_parse(side, &span) ||
        (is_digit(text[0]) && (slice_count(side, ':') == 1 || slice_count(side, ':') == 2 ||
                               (side.size >= 10 && text[4] == '-')));
    ui_command(ui, is_time ? COMMAND_GO_TO : COMMAND_SELECT, strcmp(text, "now") == 0 ? "" : text);
    free(text);
}

static void compare(const struct press *press, const char *sides) {
    struct slice second = slice_of(sides), first = slice_cut(&second, ' ');
    second = slice_trim(second);
    if (second.size > 0)
        choose_side(press->ui, first);
    ui_command(press->ui, COMMAND_MARK, "");
    choose_side(press->ui, second.size > 0 ? second : first);
    press->ui->has_mark = true;
    drill_down(press->ui, SCREEN_COMPARE);
}

static void quit(const struct press *press, const char *nothing) {
    press->ui->wants_to_quit = true;
}

/* A command has a function, or else it is an errand. */
/* clang-format off */
static const struct command {
    const char *name, *argument; /* in brackets if it may be left out */
    void (*run)(const struct press *press, const char *argument);
    enum errand_kind errand;
    const char *help;
} commands[] = {
    {"alert",   "EXPR",   NULL, ERRAND_ADD_RULE,  "adds a rule, such as mean(temp, 5m) > 80"},
    {"at",      "TIME",   go_to,       0,         "goes to 14:30, 2024-05-01 14:30, or 2h ago"},
    {"device",  "NAME",   show_device, 0,         "opens a device's charts"},
    {"compare", "A B",    compare,     0,         "sets two devices or times side by side"},
    {"undo",    "",       NULL, ERRAND_UNDO,      "takes back the last rule or setting"},
    {"save",    "[FILE]", NULL, ERRAND_SAVE,      "writes the config, and reloads it when it changes"},
    {"save!",   "[FILE]", NULL, ERRAND_SAVE_OVER, "the same, over a file that is there"},
    {"copy",    "",       NULL, ERRAND_COPY,      "copies the screen as text"},
    {"write",   "FILE",   NULL, ERRAND_WRITE,     "appends the screen to a text file"},
    {"quit",    "",       quit,        0,         "quits"},
};
/* clang-format on */

void command_line_list(struct buffer *out) {
    TABLE_EACH (command, commands)
        buffer_printf(out, "%s %s\t%s\n", command->name, command->argument, command->help);
    for (const struct option *option = feed_options.options;
         option < feed_options.options + feed_options.count; option++)
        if (option_is_flag(option))
            buffer_printf(out, "%s %s\t%s\n", option->name, option->placeholder, option->help);
}

static void send_on_errand(struct ui *ui, enum errand_kind kind, const char *option,
                           const char *text) {
    ui->errand = (struct errand){kind, option};
    snprintf(ui->errand.text, sizeof ui->errand.text, "%s", text);
}

/* Returns false for a name that is no command. */
static bool run(const struct press *press, const char *name, const char *argument,
                struct hint *hint) {
    TABLE_EACH (command, commands) {
        hint_offer(hint, command->name);
        if (strcmp(command->name, strcmp(name, "q") == 0 ? "quit" : name) != 0)
            continue;
        if (!*argument && is_letter(command->argument[0]))
            ui_say(press->ui, true, ":%s %s %s.", command->name, command->argument, command->help);
        else if (command->run)
            command->run(press, argument);
        else
            send_on_errand(press->ui, command->errand, NULL, argument);
        return true;
    }
    for (const struct option *option = feed_options.options;
         option < feed_options.options + feed_options.count; option++) {
        if (option_is_flag(option))
            hint_offer(hint, option->name);
        if (!option_is_flag(option) || strcmp(option->name, name) != 0)
            continue;
        if (*argument)
            send_on_errand(press->ui, ERRAND_SET, option->name, argument);
        else
            ui_say(press->ui, true, ":%s %s: %s.", option->name, option->placeholder, option->help);
        return true;
    }
    return false;
}

void command_line_run(const struct press *press, const char *line) {
    struct slice rest = slice_trim(slice_of(line));
    char *name = slice_duplicate(slice_cut(&rest, ' ')),
         *argument = slice_duplicate(slice_trim(rest));
    struct hint hint = {.wrong = name};
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    if (*name && !run(press, name, argument, &hint))
        ui_say(press->ui, true,
               hint.nearest ? "There is no command \"%s\"; did you mean \"%s\"?"
                            : "There is no command \"%s\"; %s lists them.",
               name, hint.nearest ? hint.nearest : "?");
    buffer_free(&hint.choices);
    free(name);
    free(argument);
}
