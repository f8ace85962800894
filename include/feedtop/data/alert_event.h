/* An alert firing or resolving. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/data/window_spec.h"

enum severity { SEVERITY_NONE, SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

/* By severity, and ending with NULL. */
extern const char *const severity_names[];

/* An alert's `part` is 0, or its first column plus one, or one of these. */
enum { PART_OUTAGE = COLUMN_LIMIT + 1, PART_REJECTS, PART_CLOCK, PART_FEED_CLOCK };

/* Its column, or NO_ID. */
static inline uint32_t part_column(uint32_t part) {
    return part <= COLUMN_LIMIT ? part - 1 : NO_ID;
}

/* The alerts on one line of the screen, or all those of a device. */
struct alert_target {
    uint64_t rule; /* the hash of its name, or 0 for any */
    uint32_t device;
    bool is_storm; /* then it is any device whose alert began in the period, ends included */
    struct period began;
};

/* A level that a rule compares a column with. */
struct limit {
    uint32_t column;
    double value;
    enum severity severity;
};

struct limits {
    struct limit *items;
    size_t count, capacity;
};

struct alert_event {
    const char *rule;
    uint32_t device; /* NO_ID for the whole feed */
    enum severity severity;
    bool is_firing;
    bool is_single; /* an `each` event, which never resolves */
    timestamp time;
    const char *message;
    const char *detail;              /* what `inspect` found, or NULL */
    const char *message_with_detail; /* where there is a detail */
    uint32_t part;                   /* tells apart one rule's alerts on one device */

    size_t row;      /* the batch row that it comes with, or before */
    size_t sequence; /* its order among the events of that row */
    const struct alert_settings *settings;
    const struct batch *batch; /* holds the device's row, or is NULL */
    size_t cells_row;
    const uint32_t *columns; /* the cells of that row to show with it */
    size_t column_count;

    /* For gathering it into an incident. */
    const char *traits; /* or NULL */
    timestamp span;
    timestamp lull; /* how long a live sink waits for the next, or 0 for no longer than it must */
};

/* For where there is room for only one text. */
static inline const char *event_text(const struct alert_event *event) {
    return event->detail ? event->message_with_detail : event->message;
}

static inline const char *event_state(const struct alert_event *event) {
    return event->is_firing ? "firing" : "resolved";
}
