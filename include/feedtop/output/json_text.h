/* The members of a JSON object. Each adds a comma first, unless it comes just after the brace. */
#pragma once

#include "feedtop/base/buffer.h"
#include "feedtop/base/number.h"
#include "feedtop/output/output.h"

static inline void json_add_name(struct buffer *out, const char *name) {
    if (out->data[out->size - 1] != '{')
        buffer_add_char(out, ',');
    buffer_add_char(out, '"');
    buffer_add_string(out, name);
    buffer_add_string(out, "\":");
}

static inline void json_print_number(struct buffer *out, double value) {
    if (isfinite(value))
        number_print(out, value + 0.0);
    else
        buffer_add_string(out, "null");
}

static inline void json_add_number(struct buffer *out, const char *name, double value) {
    json_add_name(out, name);
    json_print_number(out, value);
}

static inline void json_add_count(struct buffer *out, const char *name, uint64_t count) {
    json_add_name(out, name);
    integer_print(out, (int64_t)count);
}

/* Text with no data is null. */
void json_add_text(struct buffer *out, const char *name, struct slice text);
void json_add_time(struct buffer *out, const char *name, timestamp time, bool is_known);
void json_print_items(struct buffer *out, const struct item *items, size_t count);
void json_add_top(struct buffer *out, const struct item *items, size_t count);
