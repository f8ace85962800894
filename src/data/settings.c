#include "feedtop/data/settings.h"

#include "feedtop/base/time_format.h"

const char *const severity_names[] = {"none", "info", "warning", "critical", NULL};
const char *const sensitivity_names[] = {"normal", "low", "high", NULL};

const char *const match_names[] = {"all", "nearest", "latest", NULL};
const char *const result_names[] = {"matched", "unmatched", "all", NULL};

static bool read_delimiter(const struct node *node, void *field, struct arena *arena,
                           struct error *error) {
    static const struct {
        const char *names;
        char delimiter;
    } named[] = {
        {"tab \\t", '\t'}, {"comma", ','}, {"semicolon", ';'}, {"pipe", '|'}, {"space", ' '}};
    if (!node_expect_scalar(node, error))
        return false;
    char delimiter = (char)(strlen(node->text) == 1 ? node->text[0] : '\0');
    TABLE_EACH (name, named)
        if (slice_among(slice_of(node->text), name->names))
            delimiter = name->delimiter;
    if (!delimiter || (delimiter & 0x80) || is_one_of(delimiter, "\"\r\n"))
        return error_at(error, node->place,
                        "the delimiter is one character such as \";\", or tab, not \"%s\"",
                        node->text);
    *(char *)field = delimiter;
    return true;
}

static bool read_decimal(const struct node *node, void *field, struct arena *arena,
                         struct error *error) {
    if (!node_expect_scalar(node, error))
        return false;
    *(char *)field = node->text[0];
    return slice_among(slice_of(node->text), ". ,") ||
           error_at(error, node->place, "the decimal mark is \".\" or \",\", not \"%s\"",
                    node->text);
}

static bool read_header(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    uint64_t line = 0;
    if (!node_expect_scalar(node, error))
        return false;
    if (!slice_among(slice_of(node->text), "none") &&
        (!option_read_count(node, &line, arena, error) || line < 1 || line > 10000))
        return error_at(error, node->place,
                        "the header is a line number from 1, or none, not \"%s\"", node->text);
    *(int *)field = line ? (int)line : HEADER_NONE;
    return true;
}

static bool read_types(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    static const char *const types[] = {"number", "counter", "text", "bool", "time", NULL};
    if (!option_read_pairs(node, field, arena, error))
        return false;
    int type;
    for (const struct node *child = node->first_child; child; child = child->next)
        if (!word_choose(node_word(child), "a type", types, &type, error))
            return false;
    return true;
}

static bool read_time_format(const struct node *node, void *field, struct arena *arena,
                             struct error *error) {
    if (!option_read_word(node, field, arena, error))
        return false;
    const char *fault = time_format_fault(node->text);
    return !fault || error_at(error, node->place,
                              "cannot use \"%.*s\" in a time format; write iso, epoch, or a "
                              "pattern such as \"%%d/%%m/%%Y %%H:%%M:%%S\"",
                              *fault == '%' ? 2 : 40, fault);
}

static bool read_zone(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    const struct zone **zone = field;
    if (!node_expect_scalar(node, error))
        return false;
    *zone = zone_load(node->text, arena);
    return *zone ||
           error_at(
               error, node->place,
               "no time zone \"%s\"; write a name such as Europe/Rome, or an offset such as +02:00",
               node->text);
}

static bool read_window(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    if (!node_expect_scalar(node, error))
        return false;
    struct window_spec *window = field;
    if (!window_spec_parse(slice_of(node->text), window))
        return error_at(
            error, node->place,
            "\"%s\" is not a window; write a length such as 10s, 5m, 1h, 1d, 1w or 1mo, or \"100 "
            "rows\", \"1h every 5m\", \"100 rows every 1\", \"session 5m\" or all",
            node->text);
    if (window->step > window->size)
        return error_at(error, node->place,
                        "the step is longer than the window, so rows would fall between windows");
    return window->size / MAX(window_spec_pane(*window).size, 1) <= SLIDING_PANE_LIMIT ||
           error_at(error, node->place,
                    "a sliding window may have at most 10,000 steps; take a longer step that "
                    "divides it, or derive a column such as mean(x, 1d)");
}

bool option_read_moment(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    struct moment *moment = field;
    struct written_time written = {0};
    if (!node_expect_scalar(node, error))
        return false;
    struct slice text = slice_of(node->text);
    *moment = (struct moment){.given = true};
    if (time_parse_iso(text, &written) ||
        (text.size > 8 && time_parse(text, "epoch", 0, &written))) {
        moment->time = written.time;
        moment->has_offset = written.has_offset;
        return true;
    }
    moment->is_span = true;
    slice_take(&text, "-");
    return duration_parse(text, &moment->time) ||
           error_at(error, node->place,
                    "\"%s\" is not a time such as 2024-05-01T10:00:00Z, or a span such as 2h",
                    node->text);
}

static bool read_instant(const struct node *node, void *field, struct arena *arena,
                         struct error *error) {
    if (!option_read_moment(node, field, arena, error))
        return false;
    return !((struct moment *)field)->is_span ||
           error_at(error, node->place,
                    "expected a time such as 2024-05-01T10:00:00Z, not a duration");
}

bool option_read_severity(const struct node *node, void *field, struct arena *arena,
                          struct error *error) {
    int index;
    if (!node_expect_scalar(node, error) ||
        !word_choose(node_word(node), "a severity", severity_names + SEVERITY_INFO, &index, error))
        return false;
    *(enum severity *)field = (enum severity)(SEVERITY_INFO + index);
    return true;
}

/* Stores the index of one of `names` in an enum. */
static bool read_choice(const struct node *node, const char *what, const char *const *names,
                        void *field, struct error *error) {
    int index;
    if (!node_expect_scalar(node, error) ||
        !word_choose(node_word(node), what, names, &index, error))
        return false;
    *(unsigned *)field = (unsigned)index;
    return true;
}

static bool read_sensitivity(const struct node *node, void *field, struct arena *arena,
                             struct error *error) {
    return read_choice(node, "a sensitivity", sensitivity_names, field, error);
}

static bool read_match(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    return read_choice(node, "a kind of match", match_names, field, error);
}

static bool read_result(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    return read_choice(node, "a kind of result", result_names, field, error);
}

static bool read_each(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    bool is_each;
    if (!option_read_bool(node, &is_each, arena, error))
        return false;
    *(unsigned *)field = is_each ? EACH_YES : EACH_NO;
    return true;
}

static bool read_list_or_map(const struct node *node, void *field, struct arena *arena,
                             struct error *error) {
    return (node->kind == NODE_MAP ? option_read_pairs : option_read_words)(node, field, arena,
                                                                            error);
}

static bool read_tolerance(const struct node *node, void *field, struct arena *arena,
                           struct error *error) {
    struct tolerance *tolerance = field;
    return tolerance->given = option_read_duration(node, &tolerance->length, arena, error);
}

#define INSPECT(field) offsetof(struct inspection_settings, field)

static const struct option inspection_rows[] = {
    {"last", OPTION_SCALAR, INSPECT(last), option_read_duration, NULL,
     "sums up the device's rows of this span"},
    {"report", OPTION_SCALAR, INSPECT(report), option_read_word, NULL,
     "with last: a template of the path for the whole report"},
    {"source", OPTION_SCALAR, INSPECT(source), option_read_word, NULL,
     "a database to ask instead: sqlite:FILE or postgres://..."},
    {"query", OPTION_SCALAR, INSPECT(query), option_read_word, NULL,
     "with source: SQL, with :key and :time bound"},
};

const struct option_table inspection_options = {inspection_rows, COUNT_OF(inspection_rows)};

static bool read_inspection(const struct node *node, void *field, struct arena *arena,
                            struct error *error) {
    struct inspection_settings *inspect = field;
    *inspect = (struct inspection_settings){.given = true, .place = node->place, .folder = ""};
    if (node->kind == NODE_MAP && !options_apply(node, &inspection_options, inspect, arena, error))
        return false;
    bool asks_database = inspect->source.text || inspect->query.text;
    return (asks_database ? inspect->source.text && inspect->query.text && !inspect->last &&
                                !inspect->report.text
                          : inspect->last > 0) ||
           error_at(error, node->place,
                    "write inspect as {last: 7d}, with or without a report: file, or as {source: "
                    "DATABASE, query: SQL}");
}

static bool read_hold(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    struct window_spec *hold = field;
    timestamp duration;
    if (!node_expect_scalar(node, error))
        return false;
    if (duration_parse(slice_of(node->text), &duration) && duration == 0)
        return true;
    return (window_spec_parse(slice_of(node->text), hold) && hold->step == 0 &&
            hold->kind <= WINDOW_ROWS) ||
           error_at(error, node->place, "expected a duration such as 5m, or \"3 rows\", not \"%s\"",
                    node->text);
}

static bool read_poll(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    return option_read_duration(node, field, arena, error) &&
           (*(timestamp *)field >= 10 * MILLISECOND ||
            error_at(error, node->place, "a source is polled at most every 10ms"));
}

#define FEED(field) offsetof(struct feed_settings, field)

/* clang-format off */
static const struct option feed_rows[] = {
    {"source", OPTION_REPEATED, FEED(sources), option_read_words, NULL,
     "a file, a glob, a command or an address; a list is read in turn"},
    {"from", OPTION_SCALAR, FEED(from), option_read_word, NULL,
     "in place of a source: another feed, or NAME.windows"},
    {"format", OPTION_SCALAR, FEED(format), option_read_word, "NAME",
     "such as csv, columns, json, logfmt, access, syslog, prometheus or regex", 0,
     "csv columns json logfmt access syslog lines prometheus regex haproxy rfc5424 klog ping graphite influx iostat labelled"},
    {"poll", OPTION_SCALAR, FEED(poll), read_poll, "SPAN",
     "reads an http or exec source again, this often", 0},
    {"pattern", OPTION_SCALAR, FEED(pattern), option_read_word, "REGEX",
     "reads each line, with a named group for each column", 0},
    {"delimiter", OPTION_SCALAR, FEED(delimiter), read_delimiter, "CHAR",
     "what separates cells, or tab", 0},
    {"decimal", OPTION_SCALAR, FEED(decimal), read_decimal, "CHAR",
     "the decimal mark: . or ,", 0},
    {"encoding", OPTION_SCALAR, FEED(encoding), option_read_word, "NAME",
     "such as utf-16 or cp1252 (default utf-8)", 0},
    {"header", OPTION_SCALAR, FEED(header), read_header, "LINE",
     "the header's line number, or none", 0},
    {"columns", OPTION_LIST, FEED(columns), option_read_words, "NAMES",
     "names for the columns, in order", 0},
    {"types", OPTION_MAP, FEED(types), read_types, "NAME=TYPE",
     "number, counter, text, bool or time", 0, "number counter text bool time"},
    {"missing", OPTION_LIST, FEED(missing), option_read_words, "MARKS",
     "values that mean missing, such as -200", 0},
    {"time", OPTION_LIST, FEED(time), option_read_names, "NAMES",
     "the time column or columns, or none", 0},
    {"time_format", OPTION_SCALAR, FEED(time_format), read_time_format, "FORMAT",
     "iso, epoch, or a pattern such as '%d/%m/%Y %H:%M'", 0},
    {"zone", OPTION_SCALAR, FEED(zone), read_zone, "NAME",
     "for times with no offset (default UTC)", 0},
    {"rename",      OPTION_MAP,      FEED(rename),      option_read_pairs,    "OLD=NEW",   "gives a column another name", 0},
    {"explode",     OPTION_DEFINITIONS, FEED(explode),  option_read_pairs,    "NAME=EXPR", "makes a row for each item of a list", 0},
    {"key",         OPTION_LIST,     FEED(key),         option_read_names,    "NAMES",     "the column or columns that name a device, or none", 0},
    {"pivot",       OPTION_MAP,      FEED(pivot),       option_read_pairs,    "NAME=VALUE", "a column for each metric, as in metric=value", 0},
    {"dedupe",      OPTION_SCALAR,   FEED(dedupe),      option_read_duration, "SPAN",      "drops a row that repeats the last within this time", 0},
    {"where",       OPTION_SCALAR,   FEED(where),       option_read_word,     "EXPR",      "keeps the rows for which this is true", 0},
    {"derive",      OPTION_DEFINITIONS, FEED(derive),   option_read_pairs,    "NAME=EXPR", "adds a column, such as 'avg=mean(temp, 5m)'", 0},
    {"keep",        OPTION_LIST,     FEED(keep),        option_read_names,    "NAMES",     "the columns that go on (default all)", 0},
    {"window", OPTION_SCALAR, FEED(window), read_window, "SIZE",
     "such as 5m, 1d, '100 rows', '1h every 5m', 'session 5m' or all", 0},
    {"align", OPTION_SCALAR, FEED(align), read_instant, "TIME",
     "a time at which a window starts", 0},
    {"lateness", OPTION_SCALAR, FEED(lateness), option_read_duration, "SPAN",
     "how long live rows wait to be put in order", 0},
    {"watches", OPTION_LIST, FEED(watches), option_read_names, "NAMES",
     "the built-in watches to run (default all)", 0,
     "silent missing stuck unusual schema source none"},
    {"trending", OPTION_LIST, FEED(trending), option_read_names, "NAMES",
     "the columns of the trending pane", 0},
    {"show", OPTION_LIST, FEED(show), option_read_words, "FIGURES",
     "the device table's columns, such as rate,temp.p95", 0},
    {"sort", OPTION_SCALAR, FEED(sort), option_read_word, "FIGURE",
     "the device table's order, such as -temp.p95", 0},
    {"ca", OPTION_SCALAR, FEED(connection.ca), option_read_word, "FILE",
     "the certificates that a server's is verified against", 0},
    {"group", OPTION_SCALAR, FEED(connection.group), option_read_word, "NAME",
     "the Kafka consumer group to join", 0},
    {"publish", OPTION_SCALAR, FEED(publish), option_read_word, "TOPIC", "in a group: publishes summaries there, for attach", 0},
    {"properties", OPTION_DEFINITIONS, FEED(connection.properties), option_read_pairs, "NAME=VALUE",
     "for librdkafka, such as security.protocol=ssl", 0},
    {"user", OPTION_SCALAR, FEED(connection.user), option_read_word, NULL,
     "the login's name"},
    {"password", OPTION_SCALAR, FEED(connection.password), option_read_word, NULL,
     "the login's password, best written as ${VAR}"},
    {"cert", OPTION_SCALAR, FEED(connection.cert), option_read_word, NULL,
     "a client certificate, as a PEM file"},
    {"cert_key", OPTION_SCALAR, FEED(connection.cert_key), option_read_word, NULL,
     "the key of cert, as a PEM file"},
    {"client_id", OPTION_SCALAR, FEED(connection.client_id), option_read_word, NULL,
     "the client's name at an MQTT or Kafka broker"},
    {"headers", OPTION_MAP, FEED(connection.headers), option_read_pairs, NULL,
     "HTTP headers, by name"},
    {"sinks", OPTION_LIST, FEED(sinks), option_read_names, NULL,
     "the sinks that get each row"},
    {"enrich", OPTION_LIST, FEED(enrich), option_read_names, NULL,
     "tables whose columns are added, matched on their key"},
    {"join", OPTION_LIST, FEED(join), read_list_or_map, NULL,
     "in place of a source: [left, right], or {a: left, b: right}"},
    {"by", OPTION_LIST, FEED(by), read_list_or_map, NULL,
     "of a join: the columns that must be equal, or {left: right}"},
    {"within", OPTION_SCALAR, FEED(within), read_tolerance, NULL,
     "the longest time between a join's rows, or across a sequence"},
    {"when", OPTION_SCALAR, FEED(when), option_read_word, NULL,
     "of a join: a further condition for a match"},
    {"match", OPTION_SCALAR, FEED(match), read_match, NULL,
     "of a join: which right rows count (default all)", 0, "all nearest latest"},
    {"result", OPTION_SCALAR, FEED(result), read_result, NULL,
     "of a join: the rows that it gives (default matched)", 0, "matched unmatched all"},
    {"sequence", OPTION_SCALAR, FEED(sequence), option_read_word, NULL,
     "a regular expression over a device's rows, such as small+ large"},
    {"steps", OPTION_DEFINITIONS, FEED(steps), option_read_pairs, NULL,
     "of a sequence: the condition for each of its names"},
};

#define TABLE(field) offsetof(struct table_settings, field)
static const struct option table_rows[] = {
    {"query", OPTION_SCALAR, TABLE(query), option_read_word, NULL,
     "SQL, where the source is sqlite:FILE or postgres://..."},
    {"refresh", OPTION_SCALAR, TABLE(refresh), option_read_duration, NULL,
     "how often a query, a command or a page is read again"},
    {"valid_from", OPTION_SCALAR, TABLE(valid_from), option_read_word, NULL,
     "the time column from which a row holds"},
    {"valid_to", OPTION_SCALAR, TABLE(valid_to), option_read_word, NULL,
     "the time column at which a row stops holding"},
    {"default", OPTION_SCALAR, TABLE(fallback), option_read_word, NULL,
     "the value of a text column where there is no row"},
};

#define ALERT(field) offsetof(struct alert_settings, field)

static const struct option alert_rows[] = {
    {"feed", OPTION_SCALAR, ALERT(feed), option_read_word, NULL,
     "the feed to watch, where there are several"},
    {"when", OPTION_SCALAR, ALERT(when), option_read_word, NULL,
     "fires for a device when this is true"},
    {"for", OPTION_SCALAR, ALERT(hold), read_hold, NULL,
     "how long it must stay true first, such as 5m or 3 rows"},
    {"notify", OPTION_LIST, ALERT(notify), option_read_names, NULL,
     "the sinks to tell"},
    {"clear", OPTION_SCALAR, ALERT(clear), option_read_word, NULL,
     "resolves it (default: when is false)"},
    {"severity", OPTION_SCALAR, ALERT(severity), option_read_severity, NULL,
     "how grave it is (default warning)", 0, "info warning critical"},
    {"message", OPTION_SCALAR, ALERT(message), option_read_word, NULL,
     "a template, such as {key} is at {temp:.1f}"},
    {"each", OPTION_SCALAR, ALERT(each), read_each, NULL,
     "true makes an event of every matching row, with no resolving"},
    {"inspect", OPTION_SCALAR, ALERT(inspect), read_inspection, NULL,
     "what to look at when it fires"},
    {"sensitivity", OPTION_SCALAR, ALERT(sensitivity), read_sensitivity, NULL,
     "of a built-in watch", 0, "low normal high"},
};
/* clang-format on */

const struct option_table feed_options = {feed_rows, COUNT_OF(feed_rows)};
const struct option_table table_options = {table_rows, COUNT_OF(table_rows)};
const struct option_table alert_options = {alert_rows, COUNT_OF(alert_rows)};

/* A join's or a sequence's row is an event already, unless the rule is written for a life cycle. */
bool alert_is_each(const struct alert_settings *alert, const struct feed_settings *feed) {
    if (alert->each != EACH_UNSET)
        return alert->each == EACH_YES;
    return (feed->join.given || feed->sequence.text) && !alert->hold.kind && !alert->clear.text;
}

timestamp moment_instant(struct moment moment, const struct zone *zone) {
    if (!moment.given)
        return TIME_NONE;
    return moment.has_offset ? moment.time : zone_to_utc(zone, moment.time, NULL);
}

void settings_free(struct settings *settings) {
    ARRAY_FREE(&settings->feeds);
    ARRAY_FREE(&settings->tables);
    ARRAY_FREE(&settings->alerts);
    ARRAY_FREE(&settings->sinks);
    secrets_free(&settings->secrets);
    arena_free(&settings->arena);
}
