/* Output fields. Only those that a later model or the answer reads are ever compiled. */
#include "part.h"

enum feature {
    FEATURE_PREDICTED,
    FEATURE_PROBABILITY,
    FEATURE_TRANSFORMED,
    FEATURE_DECISION,
    FEATURE_ENTITY_ID,
    FEATURE_CLUSTER_ID,
};

static double evaluate_class(const struct formula *formula, struct scorer *scorer) {
    double class = scorer->slots[formula->slot];
    return isnan(class) ? NAN : ((const double *)formula->details)[(size_t) class];
}

static const struct formula *load_predicted(struct pmml *pmml, const struct part *part,
                                            const struct element *element) {
    struct model_field result = {part->result_slot, part->math_type, .follows_prediction = true};
    if (part->function == PART_REGRESSION)
        return formula_of_field(pmml, result);
    enum datum_type type = part->function == PART_CLUSTERING
                               ? DATUM_STRING
                               : pmml_type(pmml, part->target_field, DATUM_STRING);
    struct formula *formula =
        formula_on_field(pmml, evaluate_class, result, pmml_type(pmml, element, type));
    size_t count = pmml_spend(pmml, element, part_class_count(part)) ? part_class_count(part) : 0;
    double *values = PMML_NEW(pmml, double, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = pmml_literal(pmml, element, names_get(&part->classes, i).data, formula->type);
    formula->details = values;
    return formula;
}

static double evaluate_winning_probability(const struct formula *formula, struct scorer *scorer) {
    const struct part *part = formula->details;
    double class = scorer->slots[part->result_slot];
    return isnan(class) ? NAN : part_probabilities(part, scorer)[(size_t) class];
}

static const struct formula *load_probability(struct pmml *pmml, const struct part *part,
                                              const struct element *element) {
    const char *name = xml_attribute(element, "value");
    if (!part->has_probabilities)
        pmml_refuse_attribute(pmml, element, "feature");
    if (!name) {
        struct formula *formula = formula_new(pmml, evaluate_winning_probability, part->math_type);
        formula->details = part;
        return formula;
    }
    uint32_t class = part_find_class(pmml, part, name);
    if (class == NO_ID)
        pmml_refuse(pmml, element, "the model has no class \"%s\"", name);
    return formula_of_field(pmml,
                            (struct model_field){part->probability_slot + class, part->math_type});
}

static const struct formula *load_feature(struct pmml *pmml, const struct binding *binding) {
    const struct element *element = binding->element;
    enum feature feature =
        pmml_choice(pmml, element, "feature",
                    "predictedValue probability transformedValue decision entityId clusterId",
                    FEATURE_PREDICTED);
    if (feature == FEATURE_TRANSFORMED || feature == FEATURE_DECISION)
        return formula_load_inside(pmml, binding->scope, element);
    if (feature == FEATURE_PROBABILITY)
        return load_probability(pmml, binding->part, element);
    if (feature != FEATURE_PREDICTED && !xml_is(binding->part->element, "ClusteringModel"))
        pmml_refuse_attribute(pmml, element, "feature");
    return load_predicted(pmml, binding->part, element);
}

static struct model_field compile_output(struct pmml *pmml, const struct binding *binding) {
    const struct element *element = binding->element;
    pmml_refuse_attribute(pmml, element, "segmentId");
    pmml_choice(pmml, element, "rank", "1", 0);
    const struct formula *formula = load_feature(pmml, binding);
    formula = formula_convert(pmml, element, formula, pmml_type(pmml, element, DATUM_ANY));
    return assignments_add(pmml, &binding->part->after, element, formula);
}

void part_load_outputs(struct pmml *pmml, struct part *part) {
    const struct element *output = xml_child(part->element, "Output");
    if (!output)
        return;
    part->outputs = field_scope_new(pmml, part->scope);
    XML_EACH (field, output, "OutputField")
        field_scope_declare(pmml, part->outputs,
                            (struct binding){compile_output, field, part->outputs, part});
}

static bool may_be_answer(struct pmml *pmml, const struct element *field) {
    return xml_says(field, "feature", "transformedValue") &&
           pmml_flag(pmml, field, "isFinalResult", true) &&
           !xml_says(field, "dataType", "string") && !xml_says(field, "dataType", "boolean") &&
           !xml_says(field, "optype", "categorical") && !xml_says(field, "optype", "ordinal");
}

/* R's gbm adds its offset and applies its link in Output, so the bare sum is not the prediction. */
uint32_t part_answer_slot(struct pmml *pmml, const struct part *part) {
    if (part->function != PART_REGRESSION || !part->outputs)
        return part->result_slot;
    for (size_t i = part->outputs->bindings.count; i-- > 0;) {
        struct binding *binding = part->outputs->bindings.items[i];
        if (!may_be_answer(pmml, binding->element))
            continue;
        struct model_field field = binding_field(pmml, binding);
        if (field.follows_prediction && field.type != DATUM_STRING && field.type != DATUM_BOOLEAN)
            return field.slot;
    }
    return part->result_slot;
}
