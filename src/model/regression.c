/* Loads a RegressionModel. */
#include "linear.h"

#define PROBABILITY_LINKS "none logit probit cloglog loglog cauchit"

static struct factor load_factor(struct pmml *pmml, const struct part *part,
                                 const struct element *element) {
    if (xml_is(element, "CategoricalPredictor")) {
        struct model_field field = field_scope_find(pmml, part->scope, element, "name");
        return (struct factor){
            FACTOR_LEVEL_OR_NONE, field.slot,
            pmml_literal(pmml, element, pmml_text(pmml, element, "value"), field.type)};
    }
    const char *attribute = xml_is(element, "FieldRef") ? "field" : "name";
    pmml_refuse_attribute(pmml, element, "mapMissingTo");
    return (struct factor){FACTOR_POWER,
                           field_scope_find_number(pmml, part->scope, element, attribute).slot,
                           pmml_number_or(pmml, element, "exponent", 1)};
}

static struct term load_term(struct pmml *pmml, const struct part *part,
                             const struct element *element) {
    struct term term = {part_rounded(part, pmml_number(pmml, element, "coefficient")),
                        PMML_NEW(pmml, struct factor, MAX(xml_count(element, NULL), 1U))};
    if (!xml_is(element, "PredictorTerm"))
        term.factors[term.factor_count++] = load_factor(pmml, part, element);
    XML_EACH (field, element, "FieldRef")
        term.factors[term.factor_count++] = load_factor(pmml, part, field);
    return term;
}

static struct equation load_table(struct pmml *pmml, struct part *part,
                                  const struct element *table) {
    struct equation equation = {part_rounded(part, pmml_number(pmml, table, "intercept")),
                                PMML_NEW(pmml, struct term, xml_count(table, NULL))};
    XML_EACH (predictor, table, NULL)
        equation.terms[equation.term_count++] = load_term(pmml, part, predictor);
    if (part->function == PART_CLASSIFICATION)
        equation.class = part_class(pmml, part, table, pmml_text(pmml, table, "targetCategory"));
    return equation;
}

static bool has_ordinal_target(const struct part *part) {
    XML_EACH (field, xml_child(part->element, "MiningSchema"), "MiningField")
        if (part->target_name && xml_says(field, "name", part->target_name) &&
            xml_attribute(field, "optype"))
            return xml_says(field, "optype", "ordinal");
    return xml_says(part->target_field, "optype", "ordinal");
}

static void load_normalization(struct pmml *pmml, const struct part *part,
                               struct linear_model *model) {
    const struct element *element = part->element;
    const char *attribute = "normalizationMethod";
    if (part->function == PART_REGRESSION) {
        model->link = linear_link(pmml, element, attribute, PROBABILITY_LINKS " softmax exp");
    } else if (has_ordinal_target(part)) {
        model->combination = COMBINE_CUMULATIVE;
        model->link = linear_link(pmml, element, attribute, PROBABILITY_LINKS);
    } else if (xml_says(element, attribute, "softmax")) {
        model->combination = COMBINE_SOFTMAX;
    } else if (xml_says(element, attribute, "simplemax")) {
        model->combination = COMBINE_SIMPLEMAX;
    } else {
        /* The versions of the standard disagree on what a link means for three or more classes. */
        model->combination = COMBINE_REMAINDER;
        model->link = linear_link(pmml, element, attribute,
                                  model->equation_count == 2 ? PROBABILITY_LINKS : "none");
    }
}

static void check_classes(struct pmml *pmml, const struct part *part,
                          const struct linear_model *model) {
    if (model->equation_count < 2)
        pmml_refuse(pmml, part->element, "a classifier needs a RegressionTable for each class");
    bool *is_seen = ARENA_NEW(&pmml->arena, bool, part_class_count(part));
    for (size_t i = 0; i < model->equation_count && !pmml->is_refused; i++) {
        uint32_t class = model->equations[i].class;
        if (is_seen[class])
            pmml_refuse(pmml, part->element, "the class \"%s\" has a second RegressionTable",
                        names_get(&part->classes, class).data);
        is_seen[class] = true;
    }
}

void part_load_regression(struct pmml *pmml, struct part *part) {
    struct linear_model *model =
        linear_model_new(pmml, part, xml_count(part->element, "RegressionTable"));
    struct equation *equation = model->equations;
    XML_EACH (table, part->element, "RegressionTable")
        *equation++ = load_table(pmml, part, table);
    if (part->function == PART_REGRESSION)
        pmml_child(pmml, part->element, "RegressionTable");
    else
        check_classes(pmml, part, model);
    load_normalization(pmml, part, model);
}
