/* PMML's expressions, compiled to trees of typed nodes. */
#pragma once

#include "scope.h"

struct formula;
typedef double formula_evaluator(const struct formula *formula, struct scorer *scorer);

struct formula {
    formula_evaluator *evaluate;
    enum datum_type type;
    const struct formula **arguments;
    size_t argument_count;
    uint32_t slot;
    double constant;
    double for_missing, otherwise; /* mapMissingTo and defaultValue */
    const void *details;
    const char *untyped_text; /* of a Constant with no dataType, which takes the type it meets */
    bool follows_prediction;
};

static inline double formula_value(const struct formula *formula, struct scorer *scorer) {
    return formula->evaluate(formula, scorer);
}

/* `expected` is the type for an element that does not state its own. It may be DATUM_ANY. */
typedef const struct formula *formula_loader(struct pmml *pmml, const struct field_scope *scope,
                                             const struct element *element,
                                             enum datum_type expected);
formula_loader formula_load, formula_load_apply, formula_load_norm_continuous,
    formula_load_norm_discrete, formula_load_discretize, formula_load_map_values;
/* The one expression inside `parent`, converted to the dataType that `parent` states. */
const struct formula *formula_load_inside(struct pmml *pmml, const struct field_scope *scope,
                                          const struct element *parent);

struct formula *formula_new(struct pmml *pmml, formula_evaluator *evaluate, enum datum_type type);
struct formula *formula_constant(struct pmml *pmml, double value, enum datum_type type);
struct formula *formula_of_field(struct pmml *pmml, struct model_field field);
/* A node that reads `field` from its own `slot`. */
struct formula *formula_on_field(struct pmml *pmml, formula_evaluator *evaluate,
                                 struct model_field field, enum datum_type type);
const struct formula *formula_convert(struct pmml *pmml, const struct element *at,
                                      const struct formula *formula, enum datum_type type);
