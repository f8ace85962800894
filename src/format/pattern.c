#include "pattern.h"

#include "named.h"

enum { CLUE_REACH = 2048 };

struct pattern {
    struct regex *regex;
    ARRAY(size_t) groups; /* by field */
};

void pattern_free(void *state) {
    struct pattern *pattern = state;
    regex_free(pattern->regex);
    ARRAY_FREE(&pattern->groups);
    free(pattern);
}

static bool describe_with(struct word source, struct dialect *dialect, struct schema *schema,
                          struct error *error) {
    struct pattern *pattern = dialect->state = NEW(struct pattern);
    if (!(pattern->regex = regex_new(slice_of(source.text), source.place, error)))
        return false;
    for (size_t group = 1; group < regex_group_count(pattern->regex); group++) {
        const char *name = regex_group_name(pattern->regex, group);
        if (name && dialect_add_field(dialect, schema, slice_of(name), false))
            *ARRAY_PUSH(&pattern->groups) = group;
    }
    return pattern->groups.count > 0 ||
           error_at(error, source.place,
                    "the pattern has no named group; write (?<name>...) for each column");
}

enum record_status pattern_split(struct splitter *splitter, struct slice *text,
                                 struct slice *cells) {
    const struct pattern *pattern = splitter->dialect->state;
    const struct known_pattern *known = splitter->dialect->kind->pattern;
    struct slice line = slice_cut(text, '\n');
    if (slice_trim(line).size == 0)
        return RECORD_SKIPPED;
    line.size -= line.data[line.size - 1] == '\r';
    if (!regex_find(pattern->regex, known ? slice_trim(line) : line, 0, &splitter->match))
        return known && known->skips_other_lines
                   ? RECORD_SKIPPED
                   : splitter_reject(splitter, splitter->match.gave_up
                                                   ? "the pattern backtracks too much on this line"
                                                   : "the line does not match the pattern");
    for (size_t field = 0; field < pattern->groups.count; field++)
        cells[field] = regex_group(&splitter->match, pattern->groups.items[field]);
    return RECORD_ROW;
}

static enum certainty regex_recognise(struct slice head, const struct feed_settings *settings) {
    return settings->pattern.text ? SURELY : NOT_THIS;
}

bool pattern_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                      const struct feed_settings *settings, struct error *error) {
    const struct known_pattern *known = dialect->kind->pattern;
    if (!known && !settings->pattern.text)
        return error_at(error, settings->format.place, "the format regex needs a pattern");
    if (!describe_with(known ? (struct word){.text = known->text} : settings->pattern, dialect,
                       schema, error))
        return false;
    uint32_t code = known && known->code ? schema_find(schema, slice_of(known->code)) : NO_ID;
    if (code != NO_ID)
        schema->columns.items[code].is_code = true;
    return true;
}

static size_t count_filled_groups(const struct regex *regex, struct slice line,
                                  struct regex_match *match) {
    size_t filled = 0;
    if (regex_find(regex, line, 0, match))
        for (size_t group = 1; group < regex_group_count(regex); group++)
            filled += regex_group(match, group).size > 0;
    return filled;
}

enum certainty pattern_recognise(const struct known_pattern *known, struct slice head,
                                 const struct feed_settings *settings) {
    if (!settings->delimiter && known->banner && slice_starts_with(head, known->banner))
        return SURELY;
    if (settings->delimiter ||
        !memmem(head.data, MIN(head.size, CLUE_REACH), known->clue, strlen(known->clue)))
        return NOT_THIS;
    struct regex *regex = regex_new(slice_of(known->text), (struct place){0}, &(struct error){0});
    struct regex_match match = {0};
    size_t tested = 0, passed = 0;
    while (regex && head.size > 0 && tested < LINES_TESTED) {
        struct slice line = slice_trim(slice_first(slice_cut(&head, '\n'), CLUE_REACH));
        tested += line.size > 0;
        passed += line.size > 0 && count_filled_groups(regex, line, &match) >= 2;
    }
    regex_match_free(&match);
    regex_free(regex);
    return passed > 0 && (known->skips_other_lines ? 5 : 2) * passed > tested ? SURELY : NOT_THIS;
}

const struct format_kind format_regex = {
    .name = "regex",
    .recognise = regex_recognise,
    .describe = pattern_describe,
    .split = pattern_split,
    .free_state = pattern_free,
};
