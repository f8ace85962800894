/*
 * Reading attributes while a model loads. The first refusal is the one reported. After it these
 * return harmless stand-ins, so that callers need not check each one.
 */
#pragma once

#include "scorer.h"
#include "xml.h"

/* Elements by their attribute `name`. */
struct catalog {
    struct names names;
    ARRAY(const struct element *) elements;
};

struct pmml {
    struct model *model;
    const struct element *root;
    struct catalog data_fields, functions;
    ARRAY(struct field_scope *) scopes;
    struct arena arena; /* for what is not needed after the load */
    size_t depth, spent;
    bool is_refused;
    const char *origin;
    struct error *error;
};

#define PMML_NEW(pmml, type, count) ARENA_NEW(&(pmml)->model->arena, type, count)

void pmml_refuse(struct pmml *pmml, const struct element *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Refuses the attribute's value, if the attribute is there. */
void pmml_refuse_attribute(struct pmml *pmml, const struct element *at, const char *name);
/* Guards a recursion. If this is true, pmml_leave must follow. */
bool pmml_enter(struct pmml *pmml, const struct element *at);
void pmml_leave(struct pmml *pmml);
/* Counts work or memory, in words, that the size of the file does not bound. False once refused. */
bool pmml_spend(struct pmml *pmml, const struct element *at, size_t words);
uint32_t pmml_slots(struct pmml *pmml, const struct element *at, size_t count);

/* NULL if it is refused for not being there. */
const struct element *pmml_child(struct pmml *pmml, const struct element *parent, const char *name);
/* The same for one of a `kind`, such as a predicate. */
const struct element *pmml_child_where(struct pmml *pmml, const struct element *parent,
                                       bool (*fits)(const char *name), const char *kind);
const char *pmml_text(struct pmml *pmml, const struct element *at, const char *name);
double pmml_number(struct pmml *pmml, const struct element *at, const char *name);
double pmml_number_or(struct pmml *pmml, const struct element *at, const char *name, double usual);
bool pmml_flag(struct pmml *pmml, const struct element *at, const char *name, bool usual);
/* The position of the value among the space-separated `choices`.  */
enum { REQUIRED = -1 };
unsigned pmml_choice(struct pmml *pmml, const struct element *at, const char *name,
                     const char *choices, int usual);
enum datum_type pmml_type(struct pmml *pmml, const struct element *at, enum datum_type usual);

double pmml_literal(struct pmml *pmml, const struct element *at, const char *text,
                    enum datum_type type);
/* Missing if the attribute is not there. */
double pmml_optional(struct pmml *pmml, const struct element *at, const char *name,
                     enum datum_type type);
/* The items of the Array in `parent`, in the order written. */
struct datum_set pmml_array(struct pmml *pmml, const struct element *parent, enum datum_type type);
struct interval pmml_interval(struct pmml *pmml, const struct element *interval);

void catalog_fill(struct catalog *catalog, struct pmml *pmml, const struct element *parent,
                  const char *kind);
/* NO_ID or NULL if there is none. */
uint32_t catalog_index(const struct catalog *catalog, const char *name);
const struct element *catalog_find(const struct catalog *catalog, const char *name);
void catalog_free(struct catalog *catalog);
