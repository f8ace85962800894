/* What the forms of the manual share. */
#pragma once

#include "feedtop/config/config.h"
#include "feedtop/manual/manual.h"

extern const struct manual_form form_man, form_bash, form_zsh, form_schema;

struct term_note {
    const char *term, *text;
};

/* Each ends with a row of NULL. */
extern const struct term_note source_notes[], exit_notes[], environment_notes[];
extern const char feed_flags_note[];

/* The flags among `names`, or all of them for NULL. */
struct option_table flags_among(const struct option_table *table, const char *names,
                                struct arena *arena);
/* The program's and the feed's. */
struct option_table flags_of_command(const struct manual *manual,
                                     const struct command_entry *command, struct arena *arena);
bool flag_takes_path(const struct option *flag);
/* "-c, --config FILE" */
const char *flag_usage(const struct option *flag, struct arena *arena);
/* Its help, and the choices which that does not name. */
const char *option_description(const struct option *option, struct arena *arena);
/* The same where it is plain which command is meant, so without a "run: " before it. */
const char *flag_description_for_one(const struct manual *manual, const struct option *flag,
                                     struct arena *arena);
/* "feedtop run [OPTIONS] SOURCE..." */
const char *command_synopsis(const struct command_entry *command, struct arena *arena);

#define EXAMPLE_EACH(example, command)                                                             \
    for (const struct example *example = (command)->examples;                                      \
         example < (command)->examples + MOST_EXAMPLES && example->line; example++)
