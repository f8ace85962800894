/* Completion for bash. It needs no bash-completion, and nothing newer than macOS's bash 3.2. */
#include "parts.h"

static const char start[] =
    "# Completion for feedtop. Made by feedtop --generate bash.\n"
    "_feedtop() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} command= operands=0 flag= owed=0 at\n"
    "    local words= files= head=\n"
    "    for ((at = 1; at < COMP_CWORD; at++)); do\n"
    "        case ${COMP_WORDS[at]} in\n"
    "        [=:]) ((owed)) || { owed=1 flag=; }; continue ;; # bash cuts words at these\n"
    "        esac\n"
    "        ((owed)) && { owed=$((owed - 1)); continue; }\n"
    "        flag=${COMP_WORDS[at]}\n"
    "        case $flag in\n";

static const char end[] =
    "    fi\n"
    "    COMPREPLY=($(compgen -P \"$head\" -W \"$words\" -- \"${word#\"$head\"}\"))\n"
    "    [[ $files ]] || return 0\n"
    "    compopt -o filenames 2>/dev/null\n"
    "    while IFS= read -r word; do\n"
    "        COMPREPLY+=(\"$word\")\n"
    "    done < <(compgen -f -- \"$word\")\n"
    "}\n"
    "complete -F _feedtop feedtop\n";

static const char *spellings(const struct option *flag, const char *separator,
                             struct arena *arena) {
    return flag->letter
               ? arena_printf(arena, "-%c%s%s", flag->letter, separator, flag_name(flag, arena))
               : flag_name(flag, arena);
}

static int value_count(const struct option *flag) {
    return flag->shape == OPTION_SWITCH ? 0 : flag->shape == OPTION_PAIR ? 2 : 1;
}

/* The cases that pass over the words so far, and find the command among them. */
static void add_scan(const struct manual *manual, const struct option_table *flags,
                     struct arena *arena, struct buffer *out) {
    for (int count = 1; count <= 2; count++) {
        struct buffer names = {0};
        OPTION_EACH (flag, flags)
            if (value_count(flag) == count)
                buffer_add_item(&names, "|", spellings(flag, "|", arena));
        buffer_printf(out, "        %s) owed=%d ;;\n", buffer_finish(&names, arena), count);
    }
    struct buffer names = {0};
    COMMAND_EACH (command, manual)
        if (*command->name)
            buffer_add_item(&names, "|", command->name);
    buffer_printf(out,
                  "        -?*) ;;\n"
                  "        %s) if [[ $command ]] || ((operands)); then operands=1; else "
                  "command=$flag; fi ;;\n"
                  "        *) operands=1 ;;\n"
                  "        esac\n"
                  "    done\n",
                  buffer_finish(&names, arena));
}

static void add_values(const struct option_table *flags, struct arena *arena, struct buffer *out) {
    buffer_add_string(out, "    if ((owed)); then\n"
                           "        [[ $word != = ]] || word=\n"
                           "        case $flag in\n");
    OPTION_EACH (flag, flags) {
        const char *names = spellings(flag, "|", arena);
        if (flag_takes_path(flag))
            buffer_printf(out, "        %s) files=1 ;;\n", names);
        else if (flag->choices && flag->shape != OPTION_MAP)
            buffer_printf(out, "        %s) words='%s'%s ;;\n", names, flag->choices,
                          flag->shape == OPTION_LIST ? " head=${word%\"${word##*,}\"}" : "");
    }
    buffer_add_string(out, "        esac\n");
}

static void add_flags(const struct manual *manual, struct arena *arena, struct buffer *out) {
    buffer_add_string(out, "    elif [[ $word == -* ]]; then\n        case $command in\n");
    COMMAND_EACH (command, manual) {
        struct option_table flags = flags_of_command(manual, command, arena);
        struct buffer names = {0};
        OPTION_EACH (flag, &flags)
            buffer_add_item(&names, " ", spellings(flag, " ", arena));
        buffer_printf(out, "        '%s') words='%s' ;;\n", command->name,
                      buffer_finish(&names, arena));
    }
    buffer_add_string(out, "        esac\n");
}

static void add_operands(const struct manual *manual, struct arena *arena, struct buffer *out) {
    buffer_add_string(out, "    else\n        case $command/$operands in\n");
    COMMAND_EACH (command, manual) {
        struct words topics = command->topics ? command->topics(arena) : (struct words){0};
        struct buffer names = {0};
        ARRAY_EACH (topic, &topics)
            buffer_add_item(&names, " ", topic->text);
        if (topics.count > 0)
            buffer_printf(out, "        %s/0) words='%s'%s ;;\n", command->name,
                          buffer_finish(&names, arena), *command->name ? "" : " files=1");
        if (command->takes_files)
            buffer_printf(out, "        %s/*) files=1 ;;\n", command->name);
    }
    buffer_add_string(out, "        esac\n");
}

static void write_script(const struct manual *manual, struct arena *arena, struct buffer *out) {
    struct option_table flags = flags_of_command(manual, &(struct command_entry){0}, arena);
    buffer_add_string(out, start);
    add_scan(manual, &flags, arena, out);
    add_values(&flags, arena, out);
    add_flags(manual, arena, out);
    add_operands(manual, arena, out);
    buffer_add_string(out, end);
}

const struct manual_form form_bash = {"bash", write_script};
