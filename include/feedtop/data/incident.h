/*
 * Alerts of one rule that come together are an *incident*. Each has *traits*, such as its column or
 * its device's site, as lines of text, so that whoever gathers them can say what they share.
 */
#pragma once

#include "feedtop/data/window_spec.h"

enum { INCIDENT_ALERTS = 5, INCIDENT_COLUMNS = 3 };

static inline bool is_incident(size_t alerts, size_t devices) {
    return alerts >= (devices == 1 ? INCIDENT_COLUMNS : INCIDENT_ALERTS);
}

/* How far apart its alerts may lie. Devices take turns to report, so that is a few usual gaps. */
static inline timestamp incident_span(struct window_spec natural_window) {
    return MAX(window_spec_span(natural_window) / 4, MINUTE);
}

enum trait_kind { TRAIT_COLUMN = 'c', TRAIT_CATEGORY = 'v', TRAIT_PREFIX = 'p' };

/* `share` is of the feed's devices that have it. */
void trait_add(struct buffer *traits, enum trait_kind kind, double share, struct slice name,
               struct slice value);

struct trait_lists {
    struct slice *items; /* by alert */
    size_t count, capacity;
};

/* Adds what most of them have, and few others: "column temp, site=north, named b-*". */
void traits_print_shared(const struct trait_lists *lists, bool names_columns, struct buffer *out);
