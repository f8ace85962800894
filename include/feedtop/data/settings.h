/* What the user asked for. Whatever is zero is to be inferred, or has its default. */
#pragma once

#include "feedtop/base/secrets.h"
#include "feedtop/data/alert_event.h"
#include "feedtop/data/connection.h"
#include "feedtop/data/window_spec.h"

enum { HEADER_NONE = -1 };

/* A time that may lack an offset, and so needs the feed's zone; or a span back from the last row.
 */
struct moment {
    bool given, has_offset, is_span;
    timestamp time;
};

/* Unlike a bare timestamp, it tells 0s from nothing. */
struct tolerance {
    bool given;
    timestamp length;
};

enum join_match { MATCH_ALL, MATCH_NEAREST, MATCH_LATEST };
enum join_result { RESULT_MATCHED, RESULT_UNMATCHED, RESULT_ALL };

struct feed_settings {
    const char *name;
    struct place place;
    struct words sources;
    struct word from;
    bool is_hidden; /* it runs only for the sake of a feed that is made from it */
    bool has_replaced_source;
    bool reads_in_turn; /* its sources are a history, and then the live one */
    bool is_table;      /* its key names rows, and not devices */

    timestamp poll;
    struct connection_settings connection;

    struct words join; /* a list of two feeds, or a map from a prefix to each */
    struct words by;   /* a list of columns, or a map from the left one to the right */
    struct word when;
    enum join_match match;
    enum join_result result;
    struct word sequence;
    struct words steps;
    struct tolerance within;

    struct word format, pattern, encoding;
    char delimiter, decimal;
    int header; /* a line number, or HEADER_NONE */
    struct words columns, types, missing;

    struct words time;
    struct word time_format;
    const struct zone *zone;

    struct words rename, explode, enrich, key, pivot;
    timestamp dedupe;
    struct word where;
    struct words derive, keep;
    struct window_spec window;
    struct moment align;
    timestamp lateness;
    struct words watches;

    struct words trending, show;
    struct word sort;
    struct words sinks;
    struct word publish; /* the topic for its summaries, as one worker of a group */
};

struct table_settings {
    struct feed_settings feed; /* how it is read, and its key */
    struct word query, valid_from, valid_to, fallback;
    timestamp refresh;
};

/* A closer look at the device of an alert that fires. */
struct inspection_settings {
    bool given;
    struct place place;
    timestamp last;
    struct word report, source, query;
    const char *folder; /* of the config, with its slash */
};

enum sensitivity { SENSITIVITY_NORMAL, SENSITIVITY_LOW, SENSITIVITY_HIGH };

/* A rule, or the tuning of the built-in watch of that name. */
struct alert_settings {
    const char *name;
    struct place place;
    struct word feed, when, clear, message;

    struct window_spec hold; /* `for`: a time or a number of rows */
    struct words notify;
    enum severity severity;
    struct inspection_settings inspect;
    enum { EACH_UNSET, EACH_NO, EACH_YES } each;
    bool is_off;
    bool is_from_flag;
    enum sensitivity sensitivity;
};

/* Its keys depend on its kind, so they are read by that. */
struct sink_entry {
    const struct node *node;
    const char *folder; /* of the config, with its slash */
};

struct settings {
    ARRAY(struct feed_settings) feeds;
    ARRAY(struct table_settings) tables;
    struct words shapes, models; /* each name's value is a path */
    ARRAY(struct alert_settings) alerts;
    ARRAY(struct sink_entry) sinks;
    struct slice config_text; /* of the file that they were loaded from, or NULL */
    struct secrets secrets;
    struct arena arena;
};

extern const struct option_table feed_options, table_options, alert_options, inspection_options;
extern const char *const sensitivity_names[], *const match_names[], *const result_names[];

option_reader option_read_moment;   /* struct moment */
option_reader option_read_severity; /* enum severity */

/* Whether every matching row is an event of its own. */
bool alert_is_each(const struct alert_settings *alert, const struct feed_settings *feed);
/* The instant, or TIME_NONE if none was given. Not for a span. */
timestamp moment_instant(struct moment moment, const struct zone *zone);
void settings_free(struct settings *settings);
