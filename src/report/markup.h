/* The pieces of a page: text that stays text, and charts as inline SVG. */
#pragma once

#include "findings.h"

void markup_text(struct buffer *out, struct slice text);
/* As printf, for markup with only %s, each of which is escaped. */
void markup(struct buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For people: a dash where there is none. */
struct label markup_number(double value, int digits);
/* In the feed's zone, or as a row's number. */
struct label markup_time(const struct findings *findings, timestamp time);

/* Means in a band from min to max, over a bar that shows where values are missing. */
void chart_of_series(struct buffer *out, const struct findings *findings,
                     const struct column_findings *column, double low, double high);
/* `other` may be NULL, and is otherwise drawn over the first, in the same bins. */
void chart_of_histogram(struct buffer *out, const struct histogram *histogram,
                        const struct histogram *other);
void chart_of_cycle(struct buffer *out, const struct cycle *cycle);
void chart_of_lags(struct buffer *out, const struct findings *findings,
                   const struct column_findings *column);
