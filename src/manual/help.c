/* --help */
#include "parts.h"

enum { HELP_WIDTH = 80, TEXT_INDENT = 26 };

/* The line so far is `indent` wide. */
static void add_wrapped(struct buffer *out, const char *text, size_t indent) {
    size_t column = indent;
    for (struct slice rest = slice_of(text); rest.size > 0;) {
        struct slice word = slice_cut(&rest, ' ');
        if (column > indent && column + 1 + word.size > HELP_WIDTH) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        buffer_printf(out, "%s%.*s", column > indent ? " " : "", SLICE_ARGS(word));
        column += (column > indent) + word.size;
    }
    buffer_add_char(out, '\n');
}

static void add_term(struct buffer *out, const char *term, const char *text) {
    if (strlen(term) + 3 > TEXT_INDENT)
        buffer_printf(out, "  %s\n%*s", term, TEXT_INDENT, "");
    else
        buffer_printf(out, "  %-*s", TEXT_INDENT - 2, term);
    add_wrapped(out, text, TEXT_INDENT);
}

static void add_notes(struct buffer *out, const char *title, const struct term_note *notes) {
    buffer_printf(out, "\n%s:\n", title);
    for (; notes->term; notes++)
        add_term(out, notes->term, notes->text);
}

static void add_examples(struct buffer *out, const struct command_entry *command) {
    buffer_add_string(out, "\nExamples:\n");
    EXAMPLE_EACH (example, command)
        buffer_printf(out, "  # %s\n  %s\n", example->purpose, example->line);
}

static void add_feed_flags(struct buffer *out, const char *names, struct arena *arena) {
    struct option_table flags = flags_among(&feed_options, names, arena);
    if (flags.count > 0)
        buffer_printf(out, "\nFeed options%s%s:\n", names ? "" : ". ",
                      names ? "" : feed_flags_note);
    OPTION_EACH (flag, &flags)
        add_term(out, flag_usage(flag, arena), option_description(flag, arena));
}

static void add_overview(const struct manual *manual, struct arena *arena, struct buffer *out) {
    buffer_add_string(out, "feedtop: top for data feeds\n\n");
    COMMAND_EACH (command, manual)
        buffer_printf(out, "  %s\n      %s\n", command_synopsis(command, arena), command->summary);
    add_notes(out, "Sources", source_notes);
    buffer_add_string(out, "\nOptions:\n");
    OPTION_EACH (flag, manual->flags)
        add_term(out, flag_usage(flag, arena), option_description(flag, arena));
    add_feed_flags(out, NULL, arena);
    add_notes(out, "Exit status", exit_notes);
}

static void add_command(const struct manual *manual, const struct command_entry *command,
                        struct arena *arena, struct buffer *out) {
    buffer_printf(out, "Usage: %s\n\n", command_synopsis(command, arena));
    add_wrapped(out, command->description, 0);
    struct words topics = command->topics ? command->topics(arena) : (struct words){0};
    if (topics.count > 0)
        buffer_add_char(out, '\n');
    ARRAY_EACH (topic, &topics)
        add_term(out, topic->text, topic->value);
    struct option_table flags = flags_among(manual->flags, command->flags, arena);
    buffer_add_string(out, "\nOptions:\n");
    OPTION_EACH (flag, &flags)
        add_term(out, flag_usage(flag, arena), flag_description_for_one(manual, flag, arena));
    add_feed_flags(out, command->feed_flags, arena);
}

void manual_write_help(const struct manual *manual, const struct command_entry *command,
                       struct buffer *out) {
    struct arena arena = {0};
    if (command == manual->commands)
        add_overview(manual, &arena, out);
    else
        add_command(manual, command, &arena, out);
    add_examples(out, command); /* last, so that they are still on the screen */
    arena_free(&arena);
}
