/* The logs and tools whose lines a fixed pattern reads. */
#include "feedtop/base/utf8.h"
#include "named.h"
#include "pattern.h"
#include "vocabulary.h"

#define SYSLOG_TIME                                                                                \
    "[A-Z][a-z]{2} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?|"                                    \
    "\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[-+][\\d:]+)"

static const struct known_pattern syslog_lines = {
    .text = "^(?:<\\d+>)?(?<time>" SYSLOG_TIME ") (?<host>[\\w.-]+) "
            "(?:(?<program>[^\\s:[]+)(?:\\[(?<pid>\\d+)\\])?: )?(?<message>.*)",
};

static const struct known_pattern rfc5424_lines = {
    .text = "^(?:\\d+ )?<\\d+>1 (?<time>\\S+) (?:-|(?<host>\\S+)) (?:-|(?<program>\\S+)) "
            "(?:-|(?<pid>\\S+)) \\S+ (?:-(?: |$))?(?:" BYTE_ORDER_MARK ")?(?<message>.*)",
    .clue = ">1 ",
};

static const struct known_pattern klog_lines = {
    .text = "^(?:(?<level>[IWEF])(?<time>\\d{4} \\d\\d:\\d\\d:\\d\\d\\.\\d+) +(?<pid>\\d+) "
            "(?<caller>\\S+)\\] ?)?(?<message>.*)",
    .clue = "] ",
};

/* A timer or a status of -1 means that the request never got that far. */
#define UNLESS_ABORTED(name) "(?:-1|\\+?(?<" name ">\\d+))"

// clang-format off
static const struct known_pattern haproxy_lines = {
    .text = "^(?:(?:.*? )?(?<client>\\S+):\\d+ \\[(?<time>\\d\\d/\\w{3}/[\\d:.]+)\\] "
            "(?<frontend>\\S+) (?<backend>[^\\s/]+)/(?<server>\\S+) "
            UNLESS_ABORTED("request_ms") "/" UNLESS_ABORTED("queue_ms") "/"
            UNLESS_ABORTED("connect_ms") "/" UNLESS_ABORTED("response_ms") "/"
            UNLESS_ABORTED("total_ms") " " UNLESS_ABORTED("status") " \\+?(?<bytes>\\d+) "
            "\\S+ \\S+ (?<termination>\\S{4}) [^\"]*"
            "(?:\"(?<method>[A-Z]+) (?<path>[^\\s?\"]*)(?:\\?(?<query>[^\\s\"]*))?)?.*)?"
            "(?<message>.*)",
    .clue = "] ",
    .code = "status",
};
// clang-format on

static const struct known_pattern graphite_lines = {
    .text = "^(?<metric>[A-Za-z_][\\w-]*[.;]\\S+) +(?<value>\\S+) +(?<time>\\d{10}(?:\\.\\d+)?)$",
    .clue = " 1",
};

/* A probe that got no answer is a row with no rtt. */
static const struct known_pattern ping_lines = {
    .text = "^(?:\\[(?<time>[\\d.]+)\\] )?(?:\\d+ bytes from|From|Request timeout|no answer)"
            ".*icmp_seq[= ](?<seq>\\d+)"
            "(?:.*(?:ttl|hlim)=(?<ttl>\\d+) time=(?<rtt>[\\d.,]+) ms)?",
    .clue = "icmp_seq",
    .banner = "PING ",
    .skips_other_lines = true,
};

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
    return is_time_alone && !word_is_log_level(host) && slice_ends_with(slice_cut(&line, ' '), ":");
}

static enum certainty syslog_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, is_syslog_line) ? SURELY : NOT_THIS;
}

#define READ_BY(its_name, its_pattern)                                                             \
    .name = (its_name), .pattern = &(its_pattern), .describe = pattern_describe,                   \
    .split = pattern_split, .free_state = pattern_free

const struct format_kind format_syslog = {READ_BY("syslog", syslog_lines),
                                          .recognise = syslog_recognise};
const struct format_kind format_rfc5424 = {READ_BY("rfc5424", rfc5424_lines)};
const struct format_kind format_graphite = {READ_BY("graphite", graphite_lines),
                                            .key_column = "metric"};
const struct format_kind format_ping = {READ_BY("ping", ping_lines), .has_no_devices = true};
const struct format_kind format_haproxy = {READ_BY("haproxy", haproxy_lines),
                                           .has_no_devices = true, .carries_time_over = true};
const struct format_kind format_klog = {READ_BY("klog", klog_lines), .has_no_devices = true,
                                        .carries_time_over = true, .time_column = "time",
                                        .time_format = "%m%d %H:%M:%S"};
