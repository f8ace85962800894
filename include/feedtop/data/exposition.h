/*
 * Prometheus' text format has a line for each sample. It is regrouped as it is read, into a line
 * for each set of labels, which is then one row with a column for each metric:
 *
 *     {device="eth0"} @1700000000000 node_network_up=1 node_network_receive_bytes_total+=1234
 *
 * The time is there if the samples had one, and += marks a counter.
 */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/base/timestamp.h"

#define EXPOSITION_FORMAT "prometheus"
/* How often an exporter is read, unless `poll` says otherwise. */
#define EXPOSITION_POLL (2 * SECOND)

/* `format` is the one that was given, or NULL for the first bytes to decide. */
bool exposition_is_meant(const char *format, struct slice first_bytes);

struct exposition *exposition_new(void);
/* Takes whole lines. When a series comes again, the scrape before is complete and is added to
 * `out`. So is any line that is no sample. */
void exposition_add(struct exposition *exposition, struct slice lines, struct buffer *out);
/* Adds the scrape so far. */
void exposition_flush(struct exposition *exposition, struct buffer *out);
void exposition_free(struct exposition *exposition);

/* Takes name="value", and the comma after it. The value keeps its escapes. */
bool exposition_take_label(struct slice *text, struct slice *name, struct slice *value);
