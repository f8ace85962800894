/* Constants, references to fields, and conversions between types. */
#include "formula.h"

#include "feedtop/base/number.h"

struct formula *formula_new(struct pmml *pmml, formula_evaluator *evaluate, enum datum_type type) {
    struct formula *formula = PMML_NEW(pmml, struct formula, 1);
    *formula =
        (struct formula){.evaluate = evaluate, .type = type, .for_missing = NAN, .otherwise = NAN};
    return formula;
}

static double evaluate_constant(const struct formula *formula, struct scorer *scorer) {
    return formula->constant;
}

struct formula *formula_constant(struct pmml *pmml, double value, enum datum_type type) {
    struct formula *formula = formula_new(pmml, evaluate_constant, type);
    formula->constant = value;
    return formula;
}

static enum datum_type type_by_looks(const char *text) {
    double number;
    if (!number_parse(slice_trim(slice_of(text)), &number))
        return DATUM_STRING;
    return strpbrk(text, ".eE") ? DATUM_DOUBLE : DATUM_INTEGER;
}

static const struct formula *load_constant(struct pmml *pmml, const struct field_scope *scope,
                                           const struct element *element,
                                           enum datum_type expected) {
    enum datum_type stated = pmml_type(pmml, element, DATUM_ANY);
    if (pmml_flag(pmml, element, "missing", false) || (!*element->text && stated < DATUM_STRING))
        return formula_constant(pmml, NAN, DATUM_ANY);
    enum datum_type type = stated == DATUM_ANY ? type_by_looks(element->text) : stated;
    struct formula *formula =
        formula_constant(pmml, pmml_literal(pmml, element, element->text, type), type);
    formula->untyped_text = stated == DATUM_ANY ? element->text : NULL;
    return formula;
}

static double evaluate_field(const struct formula *formula, struct scorer *scorer) {
    double value = scorer->slots[formula->slot];
    return datum_is_missing(value) ? formula->for_missing : value;
}

struct formula *formula_on_field(struct pmml *pmml, formula_evaluator *evaluate,
                                 struct model_field field, enum datum_type type) {
    struct formula *formula = formula_new(pmml, evaluate, type);
    formula->slot = field.slot;
    formula->follows_prediction = field.follows_prediction;
    return formula;
}

struct formula *formula_of_field(struct pmml *pmml, struct model_field field) {
    return formula_on_field(pmml, evaluate_field, field, field.type);
}

static const struct formula *load_field(struct pmml *pmml, const struct field_scope *scope,
                                        const struct element *element, enum datum_type expected) {
    struct formula *formula =
        formula_of_field(pmml, field_scope_find(pmml, scope, element, "field"));
    formula->for_missing = pmml_optional(pmml, element, "mapMissingTo", formula->type);
    return formula;
}

static double evaluate_as_number(const struct formula *formula, struct scorer *scorer) {
    double value = formula_value(formula->arguments[0], scorer);
    if (formula->arguments[0]->type == DATUM_STRING && !isnan(value) &&
        !datum_parse(scorer_text(scorer, value), &value))
        return datum_invalid();
    return datum_narrowed(value, formula->type);
}

static double evaluate_as_string(const struct formula *formula, struct scorer *scorer) {
    double value = formula_value(formula->arguments[0], scorer);
    if (isnan(value))
        return value;
    scorer->draft.size = 0;
    if (formula->arguments[0]->type == DATUM_BOOLEAN)
        buffer_add_string(&scorer->draft, value != 0 ? "true" : "false");
    else
        number_print(&scorer->draft, value + 0.0);
    return scorer_number_text(scorer, buffer_slice(&scorer->draft));
}

const struct formula *formula_convert(struct pmml *pmml, const struct element *at,
                                      const struct formula *formula, enum datum_type type) {
    if (type == DATUM_ANY || type == formula->type)
        return formula;
    if (formula->untyped_text)
        return formula_constant(pmml, pmml_literal(pmml, at, formula->untyped_text, type), type);
    if (type == DATUM_STRING && (formula->type == DATUM_FLOAT || formula->type == DATUM_DOUBLE))
        pmml_refuse(pmml, at, "this %s makes a string of a fraction, which has no one spelling",
                    at->name);
    struct formula *converted =
        formula_new(pmml, type == DATUM_STRING ? evaluate_as_string : evaluate_as_number, type);
    converted->arguments = PMML_NEW(pmml, const struct formula *, 1);
    converted->arguments[converted->argument_count++] = formula;
    converted->follows_prediction = formula->follows_prediction;
    return converted;
}

const struct formula *formula_load(struct pmml *pmml, const struct field_scope *scope,
                                   const struct element *element, enum datum_type expected) {
    /* A function is compiled anew for each call, so a small file can ask for very many nodes. */
    enum { WORDS_PER_NODE = 64 };
    static const struct {
        const char *name;
        formula_loader *load;
    } kinds[] = {
        {"FieldRef", load_field},
        {"Constant", load_constant},
        {"Apply", formula_load_apply},
        {"NormContinuous", formula_load_norm_continuous},
        {"NormDiscrete", formula_load_norm_discrete},
        {"Discretize", formula_load_discretize},
        {"MapValues", formula_load_map_values},
    };
    const struct formula *formula = NULL;
    if (pmml_spend(pmml, element, WORDS_PER_NODE + 4 * xml_count(element, NULL)) &&
        pmml_enter(pmml, element)) {
        TABLE_EACH (kind, kinds)
            if (xml_is(element, kind->name))
                formula = kind->load(pmml, scope, element, expected);
        pmml_leave(pmml);
    }
    return formula ? formula : formula_constant(pmml, NAN, DATUM_ANY);
}

const struct formula *formula_load_inside(struct pmml *pmml, const struct field_scope *scope,
                                          const struct element *parent) {
    const struct element *element =
        pmml_child_where(pmml, parent, grammar_is_expression, "expression");
    if (!element)
        return formula_constant(pmml, NAN, DATUM_DOUBLE);
    enum datum_type type = pmml_type(pmml, parent, DATUM_ANY);
    return formula_convert(pmml, parent, formula_load(pmml, scope, element, type), type);
}
