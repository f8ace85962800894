/* The forms that a report takes. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/report/report.h"
#include "findings.h"

struct noted_alert {
    const char *rule, *key, *message; /* `key` is NULL for the whole feed */
    enum severity severity;
    uint32_t part;
    timestamp since, until; /* TIME_NEVER if it never resolved */
};

struct noted_alerts {
    struct noted_alert *items; /* the first ones */
    size_t count, capacity;
    uint64_t total;
};

struct page_link {
    const char *file, *feed, *key;
    struct period period;
    uint64_t rows;
    size_t warnings;
    bool is_timed;
};

struct page_links {
    struct page_link *items;
    size_t count, capacity;
};

/* A page is `begin`, any number of sections, and `end`. */
struct report_writer {
    const char *ending; /* of its files' names */
    void (*begin)(struct buffer *out, const char *title);
    void (*profile)(struct buffer *out, const struct findings *findings,
                    const struct noted_alerts *alerts);
    void (*comparison)(struct buffer *out, const struct findings sides[2], const uint64_t alerts[2],
                       struct drifts drifts);
    void (*index)(struct buffer *out, struct page_links links);
    void (*end)(struct buffer *out);
};
