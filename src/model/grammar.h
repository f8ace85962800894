/* The PMML elements that are understood, and where each may stand. */
#pragma once

#include <stdbool.h>

struct grammar_rule {
    const char *name;
    const char *children; /* separated by spaces */
    bool has_text;
};

/* NULL if `name` is not supported there. The root has no `parent`. */
const struct grammar_rule *grammar_child(const struct grammar_rule *parent, const char *name);
/* Whether an element only describes the model, and so has no bearing on a score. */
bool grammar_is_commentary(const struct grammar_rule *parent, const char *name);
/* Whether a vendor's attribute, without its "x-", is understood. */
bool grammar_knows_extension(const char *name);
bool grammar_is_model(const char *name);
bool grammar_is_expression(const char *name);
bool grammar_is_predicate(const char *name);
