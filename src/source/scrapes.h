/* Regroups Prometheus' samples as they come from a file or a pipe, in pieces of any size. */
#pragma once

#include "feedtop/source/source.h"

/* NULL if the source is of another format. */
struct scrapes *scrapes_new(const char *format, struct slice first_bytes);
/* Replaces the bytes from `fresh` on, which a read gave with `status`, by the rows that they
 * complete. Returns false if the caller is to read on. */
bool scrapes_regroup(struct scrapes *scrapes, struct buffer *bytes, size_t fresh,
                     enum source_status *status);
void scrapes_free(struct scrapes *scrapes);
