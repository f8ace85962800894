/* Lines that a regular expression reads, with a column for each named group. */
#pragma once

#include "kind.h"

struct known_pattern {
    const char *text;
    const char *clue;   /* without this in the first lines, it is not worth compiling */
    const char *banner; /* that the output starts with, before any row; or NULL */
    const char *code;   /* a column whose numbers are names, or NULL */
    bool skips_other_lines;
};

/* Sure if most of the first lines fill two groups or more, or a fifth where others are skipped. */
enum certainty pattern_recognise(const struct known_pattern *known, struct slice head,
                                 const struct feed_settings *settings);
/* By the kind's pattern, or else the user's. */
bool pattern_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                      const struct feed_settings *settings, struct error *error);
enum record_status pattern_split(struct splitter *splitter, struct slice *text,
                                 struct slice *cells);
void pattern_free(void *state);
