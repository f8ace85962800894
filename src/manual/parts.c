#include "parts.h"

bool option_read_manual_form(const struct node *node, void *field, struct arena *arena,
                             struct error *error) {
    static const struct manual_form *const forms[] = {&form_man, &form_bash, &form_zsh,
                                                      &form_schema};
    int index;
    if (!WORD_CHOOSE_KIND(node_word(node), "something to generate", forms, &index, error))
        return false;
    *(const struct manual_form **)field = forms[index];
    return true;
}

static size_t pick_flags(const struct option_table *table, const char *names, struct option *into) {
    size_t count = 0;
    OPTION_EACH (option, table)
        if (option_is_flag(option) && (!names || slice_among(slice_of(option->name), names)))
            into[count++] = *option;
    return count;
}

struct option_table flags_among(const struct option_table *table, const char *names,
                                struct arena *arena) {
    struct option *flags = ARENA_NEW(arena, struct option, table->count);
    return (struct option_table){flags, pick_flags(table, names, flags)};
}

struct option_table flags_of_command(const struct manual *manual,
                                     const struct command_entry *command, struct arena *arena) {
    struct option *flags =
        ARENA_NEW(arena, struct option, manual->flags->count + feed_options.count);
    size_t count = pick_flags(manual->flags, command->flags, flags);
    count += pick_flags(&feed_options, command->feed_flags, flags + count);
    return (struct option_table){flags, count};
}

bool flag_takes_path(const struct option *flag) {
    return flag->placeholder && slice_among(slice_of(flag->placeholder), "FILE PATH");
}

const char *flag_usage(const struct option *flag, struct arena *arena) {
    return arena_printf(arena, "%s%s%s%s",
                        flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "",
                        flag_name(flag, arena), flag->placeholder ? " " : "",
                        flag->placeholder ? flag->placeholder : "");
}

const char *option_description(const struct option *option, struct arena *arena) {
    struct buffer unnamed = {0};
    bool names_some = false;
    for (struct slice rest = slice_of(option->choices ? option->choices : ""); rest.size > 0;) {
        const char *choice = slice_copy(arena, slice_cut(&rest, ' ')).data;
        if (strstr(option->help, choice))
            names_some = true;
        else
            buffer_add_item(&unnamed, ", ", choice);
    }
    const char *list = buffer_finish(&unnamed, arena);
    return *list ? arena_printf(arena, "%s%s%s", option->help, names_some ? "; or " : ": ", list)
                 : option->help;
}

const char *flag_description_for_one(const struct manual *manual, const struct option *flag,
                                     struct arena *arena) {
    const char *text = option_description(flag, arena), *colon = strstr(text, ": ");
    struct slice first_word = {text, strcspn(text, ",:")};
    COMMAND_EACH (command, manual)
        if (colon && slice_is(first_word, command->name))
            return colon + 2;
    return text;
}

const char *command_synopsis(const struct command_entry *command, struct arena *arena) {
    return arena_printf(arena, "feedtop %s%s%s", command->name, *command->name ? " " : "",
                        command->operands);
}
