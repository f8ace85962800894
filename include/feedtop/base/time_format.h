/* Reading times from text. */
#pragma once

#include "feedtop/base/timestamp.h"

struct written_time {
    timestamp time;  /* UTC if it has an offset, and otherwise the local reading */
    bool has_offset; /* true for epochs too */
};

/* ISO 8601 and RFC 3339: a date, then optionally a time, a fraction and an offset. */
bool time_parse_iso(struct slice text, struct written_time *written);
/* Seconds, or ms, µs or ns as the magnitude tells. */
bool time_of_epoch(double epoch, timestamp *time);

/*
 * Reads by a format: "iso", "epoch", "epoch_s", "epoch_ms", "epoch_us", "epoch_ns", or a pattern as
 * for strptime. Patterns forgive what varies within one feed: a leading weekday, a missing time of
 * day or seconds, and a fraction, AM/PM or offset that they do not mention. A date with no year
 * gets the latest one in which it has passed by `now`.
 */
bool time_parse(struct slice text, const char *format, timestamp now, struct written_time *written);
/* Returns NULL, or the first directive that time_parse does not know. */
const char *time_format_fault(const char *format);
/* Reads "Z", "UTC", "+02:00", "GMT-7", "CEST" and the like from the front of `text`. */
bool time_take_offset(struct slice *text, timestamp *offset);
