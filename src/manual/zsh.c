/* Completion for zsh: a call of _arguments for each command. */
#include "parts.h"

/* For use inside single quotes. Each of `special` gets a backslash. */
static const char *escaped(const char *text, const char *special, struct arena *arena) {
    struct buffer safe = {0};
    for (; *text; text++)
        buffer_printf(&safe, "%s%c",
                      *text == '\''               ? "'\\'"
                      : is_one_of(*text, special) ? "\\"
                                                  : "",
                      *text);
    return buffer_finish(&safe, arena);
}

static const char *action_of(const struct option *flag, struct arena *arena) {
    if (flag_takes_path(flag))
        return "_files";
    if (strcmp(flag->name, "zone") == 0)
        return "_time_zone";
    if (!flag->choices || flag->shape == OPTION_MAP)
        return " ";
    return flag->shape == OPTION_LIST ? arena_printf(arena, "_sequence compadd - %s", flag->choices)
                                      : arena_printf(arena, "(%s)", flag->choices);
}

static void add_flag(const struct manual *manual, const struct option *flag, struct arena *arena,
                     struct buffer *out) {
    bool repeats = flag->shape != OPTION_SWITCH && flag->shape != OPTION_SCALAR;
    const char *value =
                   flag->shape == OPTION_SWITCH
                       ? ""
                       : arena_printf(arena, ":%s:%s", flag->placeholder, action_of(flag, arena)),
               *help = escaped(flag_description_for_one(manual, flag, arena), "[]\\", arena),
               *rest = arena_printf(arena, "[%s]%s%s", help, value,
                                    flag->shape == OPTION_PAIR ? value : "");
    if (flag->letter)
        buffer_printf(out, "            '-%c%s' \\\n", flag->letter, rest);
    buffer_printf(out, "            '%s%s%s%s' \\\n", repeats ? "*" : "", flag_name(flag, arena),
                  *value ? "=" : "", rest);
}

static void add_topics(const struct command_entry *command, struct arena *arena,
                       struct buffer *out) {
    struct words topics = command->topics(arena);
    buffer_printf(out, "_feedtop_%s_topics() {\n    local -a topics=(\n", command->name);
    ARRAY_EACH (topic, &topics)
        buffer_printf(out, "        '%s:%s'\n", topic->text, escaped(topic->value, "\\", arena));
    buffer_printf(out, "    )\n    _describe name topics\n%s}\n\n",
                  *command->name ? "" : "    _files\n");
}

static void add_command(const struct manual *manual, const struct command_entry *command,
                        struct arena *arena, struct buffer *out) {
    struct option_table flags = flags_of_command(manual, command, arena);
    buffer_printf(out, "    %s)\n", *command->name ? command->name : "*");
    if (*command->name)
        buffer_add_string(out, "        shift words\n        (( CURRENT-- ))\n");
    buffer_add_string(out, "        _arguments -S \\\n");
    OPTION_EACH (flag, &flags)
        add_flag(manual, flag, arena, out);
    if (command->topics)
        buffer_printf(out, "            '1: :_feedtop_%s_topics' \\\n", command->name);
    buffer_printf(out, "            %s\n        ;;\n",
                  command->takes_files ? "'*:source:_files'" : "'*: :'");
}

static void write_script(const struct manual *manual, struct arena *arena, struct buffer *out) {
    buffer_add_string(out, "#compdef feedtop\n# Made by feedtop --generate zsh.\n\n");
    COMMAND_EACH (command, manual)
        if (command->topics)
            add_topics(command, arena, out);
    buffer_add_string(out, "_feedtop() {\n    local command=\n"
                           "    (( CURRENT > 2 )) && command=$words[2]\n    case $command in\n");
    for (size_t i = 1; i <= manual->command_count; i++) /* the first matches all, so it is last */
        add_command(manual, &manual->commands[i % manual->command_count], arena, out);
    buffer_add_string(out,
                      "    esac\n}\n\n"
                      "# It may be loaded from fpath, or sourced.\n"
                      "if [[ $zsh_eval_context[-1] == loadautofunc ]]; then\n    _feedtop \"$@\"\n"
                      "else\n    compdef _feedtop feedtop\nfi\n");
}

const struct manual_form form_zsh = {"zsh", write_script};
