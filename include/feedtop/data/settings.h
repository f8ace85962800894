/* What the user asked for. Whatever is zero is to be inferred, or has its default. */
#pragma once

#include "feedtop/base/secrets.h"
#include "feedtop/data/alert_event.h"
#include "feedtop/data/window_spec.h"

enum { HEADER_NONE = -1 };

/* A time that may lack an offset, and so needs the feed's zone; or a span back from the last row.
 */
struct moment {
    bool given, has_offset, is_span;
    timestamp time;
};

struct feed_settings {
    const char *name;
    struct place place;
    struct words sources;
    struct word from;
    bool is_hidden; /* it runs only for the sake of a feed that is made from it */
    bool has_replaced_source;

    struct word format, pattern, encoding;
    char delimiter, decimal;
    int header; /* a line number, or HEADER_NONE */
    struct words columns, types, missing;

    struct words time;
    struct word time_format;
    const struct zone *zone;

    struct words rename, explode, key, pivot;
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
    bool each, is_off;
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
    ARRAY(struct alert_settings) alerts;
    ARRAY(struct sink_entry) sinks;
    struct secrets secrets;
    struct arena arena;
};

extern const struct option_table feed_options, alert_options;
extern const char *const sensitivity_names[];

option_reader option_read_moment;   /* struct moment */
option_reader option_read_severity; /* enum severity */

/* The instant, or TIME_NONE if none was given. Not for a span. */
timestamp moment_instant(struct moment moment, const struct zone *zone);
void settings_free(struct settings *settings);
