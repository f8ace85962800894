/* --help, the man page, the completions and the config's schema, all from the option tables. */
#pragma once

#include "feedtop/base/option.h"

struct invocation;

struct example {
    const char *purpose, *line;
};

enum { MOST_EXAMPLES = 6 };

struct command_entry {
    const char *name; /* empty for the first, which needs none */
    const char *operands, *summary, *description;
    int (*run)(struct invocation *invocation, struct error *error);
    /* The names of those that it heeds, with spaces between. NULL for all of a feed's. */
    const char *flags, *feed_flags;
    /* Optional: what its first operand can be, each with a summary as its value. */
    struct words (*topics)(struct arena *arena);
    bool takes_files;
    struct example examples[MOST_EXAMPLES];
};

struct manual {
    const char *version;
    const struct command_entry *commands;
    size_t command_count;
    const struct option_table *flags; /* those that are not a feed's */
};

#define COMMAND_EACH(entry, manual)                                                                \
    for (const struct command_entry *entry = (manual)->commands;                                   \
         entry < (manual)->commands + (manual)->command_count; entry++)

/* The first command's help is that of the whole program. */
void manual_write_help(const struct manual *manual, const struct command_entry *command,
                       struct buffer *out);

struct manual_form {
    const char *name;
    void (*write)(const struct manual *manual, struct arena *arena, struct buffer *out);
};

option_reader option_read_manual_form; /* const struct manual_form * */
