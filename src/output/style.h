#pragma once

#include "feedtop/output/output.h"

struct output_style {
    const char *name;
    /* Optional: what comes once, before everything. */
    void (*begin)(const struct output *output, struct buffer *out);
    /* The printer's `figures` are those of the window. */
    void (*window)(struct printer *printer, struct slice key, const struct window *window,
                   struct buffer *out);
    void (*alert)(struct printer *printer, struct slice key, const struct alert_event *event,
                  struct buffer *out);
    void (*row)(struct printer *printer, struct slice key, const struct batch *batch, size_t row,
                struct buffer *out);
    void (*summary)(struct printer *printer, struct feed_counts counts, struct buffer *out);
};

static inline bool is_in_row(const struct schema *schema, uint32_t column,
                             const struct batch *batch, size_t row) {
    const struct column *described = &schema->columns.items[column];
    return described->role <= ROLE_KEY &&
           (!described->is_optional || batch_has_value(batch, schema, column, row));
}

static inline bool is_timed(const struct printer *printer) {
    return printer->schema->time_basis != TIME_ABSENT;
}
