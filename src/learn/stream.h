/* A lesson's events, in the order in which they arrive. */
#pragma once

#include "feedtop/data/observer.h"

/* What a sensor sends when it has no reading. */
#define MISSING_CODE (-200)

struct event {
    timestamp time;
    double value;     /* NaN for none */
    const char *item; /* a device, a user or a tag; or NULL */
    int side;         /* which of two streams it is in */
};

/* What a lesson's events have. A part that they lack has no name. */
struct stream_kind {
    const char *value_name, *item_name, *sides[2];
    const char *example; /* of one as it is typed */
    bool is_shown_by_time;
};

static inline bool counts_items(const struct stream_kind *kind) {
    return !kind->value_name && !kind->sides[0];
}

/* How a config reads the events. */
struct config_source {
    const char *lines;
    const char *conditions[2]; /* that tell two streams apart, as YAML */
    bool is_own;
};

struct config_source script_source(const struct stream_kind *kind);

struct stream {
    const struct stream_kind *kind;
    ARRAY(struct event) events, original; /* the second once the first have been changed */
    timestamp gap;                        /* the usual time from one to the next */
    const char *value_name;
    const char *title; /* of a student's feed; NULL for a script */
    struct config_source source;
    struct arena arena;
};

static inline bool is_reading(double value) {
    return isfinite(value) && value != MISSING_CODE;
}

void stream_begin(struct stream *stream, const struct stream_kind *kind);
/* For a script: the event comes so many gaps after its start. */
struct event *stream_add(struct stream *stream, int gaps, const char *item, double value);
/* The same, one gap after the last. */
struct event *stream_add_next(struct stream *stream, const char *item, double value);
/* The events from `index` on are put off by `delay`. */
void stream_insert(struct stream *stream, size_t index, struct event event, timestamp delay);
/* Takes back all that was inserted. */
void stream_restore(struct stream *stream);
/* Reads what was typed into an event. Its time, and a value's device, stay if none is typed. */
bool stream_parse_event(struct stream *stream, const char *typed, struct event *event,
                        struct error *error);
/* Of its values; 0 if there is none. */
double stream_quantile(const struct stream *stream, double share);
/* The same with no more digits than tell it from the others. */
double stream_round_quantile(const struct stream *stream, double share);
struct label stream_event_label(const struct stream *stream, const struct event *event);
struct label stream_time_label(const struct stream *stream, timestamp time);
void stream_print_csv(const struct stream *stream, struct buffer *out);
void stream_free(struct stream *stream);
