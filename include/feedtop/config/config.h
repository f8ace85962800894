/* YAML and flags to checked settings, by the same option tables. */
#pragma once

#include "feedtop/data/settings.h"

/* Relative sources are taken from the file's folder. */
bool config_load_file(struct settings *settings, const char *path, struct error *error);
/* The same from a text that the file once had. */
bool config_load_as_file(struct settings *settings, struct slice yaml, const char *path,
                         struct error *error);
bool config_load_text(struct settings *settings, struct slice yaml, const char *origin,
                      struct error *error);
/* Adds `config`, with each comment of `commented` at the key that it was about. */
void config_add_with_comments(struct buffer *out, struct slice config, struct slice commented);

extern const struct option_table config_sections;
/* A table's own keys, and those that it shares with a feed. */
struct option_table config_table_options(struct arena *arena);

/* One option as the command line gave it. Repeats of a list or a map are gathered into one. */
struct flag {
    const struct option *option;
    size_t table;
    struct node *node;
};

struct command_line {
    ARRAY(struct flag) flags;
    ARRAY(struct word) operands;
};

bool command_line_parse(struct command_line *line, char **arguments,
                        const struct option_table *const *tables, size_t table_count,
                        struct arena *arena, struct error *error);
/* Stores the flags that came from one of the tables into the struct that it describes. */
bool command_line_apply(const struct command_line *line, size_t table, void *target,
                        struct arena *arena, struct error *error);
void command_line_free(struct command_line *line);
/* "--time-format" */
const char *flag_name(const struct option *option, struct arena *arena);
