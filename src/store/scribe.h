/* Runs statements on a thread of its own, so that rows are read while windows are written. */
#pragma once

#include "sql.h"

/* `values` is NULL for a script. */
typedef void scribe_run(struct store *store, const char *sql, const struct sql_value *values,
                        size_t count);

struct scribe *scribe_new(struct store *store, scribe_run *run);
/* Copies the values. It waits only if a great many statements do. */
void scribe_add(struct scribe *scribe, const char *sql, const struct sql_value *values,
                size_t count);
/* Sets it going on what it has, which it otherwise does once that is worth waking for. */
void scribe_hand_over(struct scribe *scribe);
/* After this the connection is the caller's, until the next statement is added. */
void scribe_finish(struct scribe *scribe);
void scribe_free(struct scribe *scribe);
