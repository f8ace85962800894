/* An alert firing or resolving. */
#pragma once

#include "feedtop/data/batch.h"

enum severity { SEVERITY_NONE, SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

/* By severity, and ending with NULL. */
extern const char *const severity_names[];

struct alert_event {
    const char *rule;
    uint32_t device; /* NO_ID for the whole feed */
    enum severity severity;
    bool is_firing;
    bool is_single; /* an `each` event, which never resolves */
    timestamp time;
    const char *message;
    uint32_t part; /* tells apart one rule's alerts on one device */

    size_t row;              /* the batch row that it comes with, or before */
    size_t sequence;         /* its order among the events of that row */
    const uint32_t *columns; /* the cells of that row to show with it */
    size_t column_count;
};
