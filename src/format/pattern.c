/* Lines that a regular expression reads, with a column for each named group: the user's, or
 * syslog's. */
#include "named.h"

#define SYSLOG_PATTERN                                                                             \
    "^(?:<\\d+>)?(?<time>[A-Z][a-z]{2} [ \\d]\\d "                                                 \
    "\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?|\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[-+][\\d:]+))"             \
    " (?<host>[\\w.-]+) (?:(?<program>[^\\s:[]+)(?:\\[(?<pid>\\d+)\\])?: )?(?<message>.*)"

struct pattern {
    struct regex *regex;
    ARRAY(size_t) groups; /* by field */
};

static void pattern_free(void *state) {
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

static enum record_status pattern_split(struct splitter *splitter, struct slice *text,
                                        struct slice *cells) {
    const struct pattern *pattern = splitter->dialect->state;
    struct slice line = slice_cut(text, '\n');
    if (slice_trim(line).size == 0)
        return RECORD_SKIPPED;
    line.size -= line.data[line.size - 1] == '\r';
    if (!regex_find(pattern->regex, line, 0, &splitter->match))
        return splitter_reject(splitter, "the line does not match the pattern");
    for (size_t field = 0; field < pattern->groups.count; field++)
        cells[field] = regex_group(&splitter->match, pattern->groups.items[field]);
    return RECORD_ROW;
}

static enum certainty regex_recognise(struct slice head, const struct feed_settings *settings) {
    return settings->pattern.text ? SURELY : NOT_THIS;
}

static bool regex_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                           const struct feed_settings *settings, struct error *error) {
    if (!settings->pattern.text)
        return error_at(error, settings->format.place, "the format regex needs a pattern");
    return describe_with(settings->pattern, dialect, schema, error);
}

/* The third word ends with a colon: the program's name, after the time and the host. */
static bool is_syslog_line(struct slice line) {
    if (slice_starts_with(line, "<"))
        slice_cut(&line, '>');
    bool is_classic = line.size > 16 && is_letter(line.data[0]) && line.data[3] == ' ' &&
                      line.data[9] == ':' && line.data[12] == ':';
    if (!is_classic && !(line.size > 20 && line.data[4] == '-' && line.data[10] == 'T'))
        return false;
    line = slice_from(line, 10);
    struct slice clock = slice_cut(&line, ' ');
    bool is_time_alone =
        !memchr(clock.data, ',', clock.size) && !memchr(clock.data, ';', clock.size);
    struct slice host = slice_cut(&line, ' ');
    return is_time_alone && !slice_among(host, "TRACE DEBUG INFO WARN WARNING ERROR") &&
           slice_ends_with(slice_cut(&line, ' '), ":");
}

static enum certainty syslog_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, is_syslog_line) ? SURELY : NOT_THIS;
}

static bool syslog_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                            const struct feed_settings *settings, struct error *error) {
    return describe_with((struct word){.text = SYSLOG_PATTERN}, dialect, schema, error);
}

const struct format_kind format_regex = {
    .name = "regex",
    .recognise = regex_recognise,
    .describe = regex_describe,
    .split = pattern_split,
    .free_state = pattern_free,
};

const struct format_kind format_syslog = {
    .name = "syslog",
    .recognise = syslog_recognise,
    .describe = syslog_describe,
    .split = pattern_split,
    .free_state = pattern_free,
};
