/* Text with fields in braces: "{key} is at {temp:.1f} since {time:%H:%M}". */
#pragma once

#include "feedtop/expr/expr.h"

/* The names that win over columns, in this order: rule, feed, key, state, severity. */
enum { TEMPLATE_NAMES = 5 };

struct template *template_compile(struct word source, struct scope scope, struct error *error);
void template_render(const struct template *template, const struct batch *batch, size_t row,
                     const struct slice named[TEMPLATE_NAMES], struct buffer *out);
void template_free(struct template *template);
