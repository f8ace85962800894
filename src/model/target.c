/* Targets: limits and a scale for a predicted number, and what stands in for no prediction. */
#include "part.h"

enum cast { CAST_ROUND, CAST_CEILING, CAST_FLOOR, CAST_NONE };

struct target {
    double least, most, factor, constant, otherwise;
    enum cast cast;
    const double *priors; /* by class, or NULL */
};

double target_apply(const struct part *part, struct scorer *scorer, double result) {
    const struct target *target = part->target;
    if (isnan(result) && target->priors) {
        memcpy(part_probabilities(part, scorer), target->priors,
               part_class_count(part) * sizeof(double));
        return part_likeliest(part, target->priors);
    }
    if (part->function != PART_REGRESSION)
        return result;
    if (isnan(result))
        return target->otherwise;
    result = part_rounded(part, CLAMP(result, target->least, target->most) * target->factor);
    result = part_rounded(part, result + target->constant);
    switch (target->cast) {
    case CAST_ROUND:
        return floor(result + 0.5);
    case CAST_CEILING:
        return ceil(result);
    case CAST_FLOOR:
        return floor(result);
    default:
        return result;
    }
}

static const double *load_priors(struct pmml *pmml, const struct part *part,
                                 const struct element *element) {
    double *priors = NULL;
    XML_EACH (value, element, "TargetValue") {
        if (!xml_attribute(value, "priorProbability"))
            continue;
        uint32_t class = part_find_class(pmml, part, pmml_text(pmml, value, "value"));
        if (!priors)
            priors = PMML_NEW(pmml, double, part_class_count(part));
        if (class == NO_ID)
            pmml_refuse_attribute(pmml, value, "value");
        else
            priors[class] = pmml_number(pmml, value, "priorProbability");
    }
    return priors;
}

void part_load_target(struct pmml *pmml, struct part *part) {
    const struct element *targets = xml_child(part->element, "Targets");
    if (!xml_child(targets, "Target"))
        return;
    const struct element *element = pmml_child(pmml, targets, "Target");
    if (part->target_name && !xml_says(element, "field", part->target_name))
        pmml_refuse_attribute(pmml, element, "field");
    struct target *target = PMML_NEW(pmml, struct target, 1);
    *target = (struct target){
        .least = pmml_number_or(pmml, element, "min", -INFINITY),
        .most = pmml_number_or(pmml, element, "max", INFINITY),
        .factor = part_rounded(part, pmml_number_or(pmml, element, "rescaleFactor", 1)),
        .constant = part_rounded(part, pmml_number_or(pmml, element, "rescaleConstant", 0)),
        .otherwise =
            pmml_optional(pmml, xml_child(element, "TargetValue"), "defaultValue", part->math_type),
        .cast = pmml_choice(pmml, element, "castInteger", "round ceiling floor", CAST_NONE),
        .priors = part->function == PART_CLASSIFICATION ? load_priors(pmml, part, element) : NULL,
    };
    part->target = target;
}
