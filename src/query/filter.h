/* Chooses devices by text in their names, or by a condition on their figures. */
#pragma once

#include "feedtop/expr/expr.h"
#include "figure.h"

/* Zeroed lets all through. */
struct device_filter {
    char text[TYPED_SIZE];
    uint32_t schema_version;
    bool is_current;
    struct error fault;     /* why it is no condition, if it looks like one */
    struct expr *condition; /* or NULL */
    struct schema figures;  /* the names that it can use */
    ARRAY(struct figure) by_column;
    struct column_list counters, rates; /* the feed's counters, and the names for their rates */
    struct batch row;
};

/* Returns whether the text has changed. */
bool device_filter_set(struct device_filter *filter, const struct subject *subject,
                       const char *text);
bool device_filter_passes(struct device_filter *filter, const struct subject *subject,
                          uint32_t device);
void device_filter_free(struct device_filter *filter);
