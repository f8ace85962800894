/* A PMML file as a tree of the elements that bear on a score. */
#pragma once

#include "feedtop/base/error.h"
#include "grammar.h"

struct element {
    const char *name;        /* without a namespace prefix */
    const char **attributes; /* names and values in turn, then NULL */
    const char *text;
    const struct grammar_rule *rule;
    struct element *parent, *first_child, *last_child, *next;
    int line, column;
};

const struct element *xml_read(struct slice text, const char *origin, struct arena *arena,
                               struct error *error);

/* These take NULL as an element with nothing in it, and a NULL `name` as any name. */
const char *xml_attribute(const struct element *element, const char *name);
const struct element *xml_child(const struct element *parent, const char *name);
const struct element *xml_next(const struct element *element, const char *name);
const struct element *xml_child_where(const struct element *parent, bool (*fits)(const char *name));
size_t xml_count(const struct element *parent, const char *name);
bool xml_says(const struct element *element, const char *attribute, const char *value);
const char *xml_local_name(const char *name);

static inline bool xml_is(const struct element *element, const char *name) {
    return strcmp(element->name, name) == 0;
}

#define XML_EACH(child, parent, name)                                                              \
    for (const struct element *child = xml_child(parent, name); child;                             \
         (child) = xml_next(child, name))
