/* What a field's name means at one place in a model. A field is compiled when it is first used. */
#pragma once

#include "loader.h"

struct model_field {
    uint32_t slot;
    enum datum_type type;
    const struct element *definition; /* lists its values; may be NULL */
    bool follows_prediction;          /* it is worked out from a predictedValue */
};

struct binding {
    struct model_field (*compile)(struct pmml *pmml, const struct binding *binding);
    const struct element *element;
    const struct field_scope *scope; /* for the names that it uses */
    struct part *part;               /* the model that works it out */
    enum { BINDING_UNUSED, BINDING_COMPILING, BINDING_READY } state;
    struct model_field field;
};

struct field_scope {
    const struct field_scope *outer;
    struct names names;
    ARRAY(struct binding *) bindings;
};

struct field_scope *field_scope_new(struct pmml *pmml, const struct field_scope *outer);
/* Binds the name of `binding.element`. */
struct binding *field_scope_declare(struct pmml *pmml, struct field_scope *scope,
                                    struct binding binding);
/* A scope inside `outer` with the names of `from`. They stay tied to their own model. */
const struct field_scope *field_scope_import(struct pmml *pmml, const struct field_scope *outer,
                                             const struct field_scope *from, bool may_hide);
/* The field that `attribute` of `at` names. */
struct model_field field_scope_find(struct pmml *pmml, const struct field_scope *scope,
                                    const struct element *at, const char *attribute);
/* The same, where only a number will do. */
struct model_field field_scope_find_number(struct pmml *pmml, const struct field_scope *scope,
                                           const struct element *at, const char *attribute);
struct model_field binding_field(struct pmml *pmml, struct binding *binding);
void field_scope_free(struct field_scope *scope);
