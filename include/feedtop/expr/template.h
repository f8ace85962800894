/* Text with fields in braces: "{key} is at {temp:.1f} since {time:%H:%M}". */
#pragma once

#include "feedtop/expr/expr.h"

/* These names win over columns. */
enum template_name {
    NAME_RULE,
    NAME_FEED,
    NAME_KEY,
    NAME_STATE,
    NAME_SEVERITY,
    NAME_MESSAGE,
    NAME_DETAIL,
    TEMPLATE_NAMES
};

struct template_values {
    struct slice named[TEMPLATE_NAMES];
    timestamp time;
    const struct batch *batch; /* or NULL, and then every column is empty */
    size_t row;
};

struct template_values template_values_of(const char *feed, struct slice key,
                                          const struct alert_event *event);

/* How a field's text is added, so that it stays text where it is going. */
typedef void text_adder(struct buffer *out, struct slice text);

bool template_check(struct word source, struct scope scope, struct error *error);
/* The source has passed template_check. Columns may come later. */
struct template *template_new(struct word source, struct scope scope);
void template_render(struct template *template, const struct template_values *values,
                     text_adder *add_text, struct buffer *out);
void template_free(struct template *template);
