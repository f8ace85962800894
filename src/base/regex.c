#include "feedtop/base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A pattern that backtracks without end gives up on the row, instead of stalling the feed. */
enum { MATCH_LIMIT = 2 * 1000 * 1000, HEAP_KIBIBYTES = 256 * 1024 };

struct regex {
    pcre2_code *code;
    pcre2_match_context *limits;
    uint32_t groups;
};

struct regex *regex_new(struct slice pattern, struct place place, struct error *error) {
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size,
                                     PCRE2_MATCH_INVALID_UTF | PCRE2_UCP, &fault, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[160];
        pcre2_get_error_message(fault, message, sizeof message);
        error_at(error, place, "in the regular expression, at character %zu: %s",
                 MIN(offset + 1, pattern.size), message);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    struct regex *regex = NEW(struct regex);
    regex->code = code;
    regex->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_KIBIBYTES);
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &regex->groups);
    regex->groups++;
    return regex;
}

size_t regex_group_count(const struct regex *regex) {
    return regex->groups;
}

const char *regex_group_name(const struct regex *regex, size_t group) {
    uint32_t count, entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
    for (; count > 0; count--, entry += entry_size)
        if ((size_t)(entry[0] << 8 | entry[1]) == group)
            return (const char *)entry + 2;
    return NULL;
}

void regex_free(struct regex *regex) {
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_context_free(regex->limits);
    free(regex);
}

static int run(const struct regex *regex, size_t from, uint32_t options,
               struct regex_match *match) {
    return pcre2_match(regex->code, (PCRE2_SPTR)match->subject.data, match->subject.size, from,
                       options, match->data, regex->limits);
}

bool regex_find(const struct regex *regex, struct slice subject, size_t from,
                struct regex_match *match) {
    if (match->room < regex->groups) {
        regex_match_free(match);
        match->data = pcre2_match_data_create(regex->groups, NULL);
        match->room = regex->groups;
    }
    match->subject = subject;
    int found = run(regex, from, 0, match);
    /* Compiled code has 32 KiB of stack, which a repeated group uses up in a few hundred turns. */
    if (found == PCRE2_ERROR_JIT_STACKLIMIT)
        found = run(regex, from, PCRE2_NO_JIT, match);
    match->gave_up = found < PCRE2_ERROR_NOMATCH;
    return found > 0;
}

struct slice regex_group(const struct regex_match *match, size_t group) {
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match->data) + 2 * group;
    if (bounds[0] == PCRE2_UNSET || bounds[1] < bounds[0])
        return (struct slice){0};
    return (struct slice){match->subject.data + bounds[0], bounds[1] - bounds[0]};
}

void regex_match_free(struct regex_match *match) {
    pcre2_match_data_free(match->data);
    *match = (struct regex_match){0};
}
