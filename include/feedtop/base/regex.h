/* PCRE2, for UTF-8 that may have stray bytes. */
#pragma once

#include "feedtop/base/error.h"

struct regex;

/* Returns NULL with an error at `place`. */
struct regex *regex_new(struct slice pattern, struct place place, struct error *error);
/* Counts the whole match as group 0. */
size_t regex_group_count(const struct regex *regex);
/* NULL for a group with no name. */
const char *regex_group_name(const struct regex *regex, size_t group);
void regex_free(struct regex *regex);

/* One thread's room for a match. Zeroed is ready. */
struct regex_match {
    void *data;
    size_t room;
    struct slice subject;
    bool gave_up; /* at the limit on backtracking, so it may have matched */
};

bool regex_find(const struct regex *regex, struct slice subject, size_t from,
                struct regex_match *match);
/* Has no data if the group took no part. */
struct slice regex_group(const struct regex_match *match, size_t group);
void regex_match_free(struct regex_match *match);
