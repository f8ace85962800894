#include "part.h"

#include "fields.h"

enum { MOST_CLASSES = 10000 };

static void assign(const struct assignments *assignments, struct scorer *scorer) {
    for (const struct assignment *next = assignments->first; next; next = next->next)
        scorer->slots[next->slot] = formula_value(next->formula, scorer);
}

void part_score(const struct part *part, struct scorer *scorer) {
    assign(&part->before, scorer);
    double result = part->score(part, scorer);
    if (isnan(result)) {
        result = NAN;
        for (size_t i = 0; i < part_class_count(part); i++)
            part_probabilities(part, scorer)[i] = NAN;
    }
    scorer->slots[part->result_slot] = part->target ? target_apply(part, scorer, result) : result;
    assign(&part->after, scorer);
}

struct model_field assignments_add(struct pmml *pmml, struct assignments *assignments,
                                   const struct element *definition,
                                   const struct formula *formula) {
    struct assignment *assignment = PMML_NEW(pmml, struct assignment, 1);
    *assignment = (struct assignment){formula, pmml_slots(pmml, definition, 1)};
    *(assignments->last ? &assignments->last->next : &assignments->first) = assignment;
    assignments->last = assignment;
    return (struct model_field){assignment->slot,
                                formula->type == DATUM_ANY ? DATUM_DOUBLE : formula->type,
                                definition, formula->follows_prediction};
}

/* Where the target is not a string, 1 and 1.0 are one class. */
uint32_t part_find_class(struct pmml *pmml, const struct part *part, const char *name) {
    uint32_t found = names_find(&part->classes, text_of(slice_of(name)));
    double wanted, number;
    if (found != NO_ID || !part->target_field ||
        xml_says(part->target_field, "dataType", "string") ||
        !datum_parse(slice_of(name), &wanted) ||
        !pmml_spend(pmml, part->element, part_class_count(part) / 2))
        return found;
    for (uint32_t i = 0; i < part_class_count(part); i++)
        if (datum_parse(names_get(&part->classes, i), &number) && number == wanted)
            return i;
    return NO_ID;
}

uint32_t part_class(struct pmml *pmml, struct part *part, const struct element *at,
                    const char *name) {
    enum { WORDS_PER_CLASS = 8 };
    if (pmml->is_refused)
        return 0;
    uint32_t found = part_find_class(pmml, part, name);
    if (found != NO_ID)
        return found;
    if (part_class_count(part) == MOST_CLASSES)
        pmml_refuse(pmml, at, "a model may have at most %d classes", MOST_CLASSES);
    pmml_spend(pmml, at, WORDS_PER_CLASS);
    return names_add(&part->classes, text_of(slice_of(name)));
}

double part_likeliest(const struct part *part, const double *weights) {
    size_t best = 0, count = part_class_count(part);
    for (size_t i = 0; i < count; i++) {
        if (isnan(weights[i]))
            return NAN;
        if (weights[i] > weights[best])
            best = i;
    }
    return count > 0 ? (double)best : NAN;
}

/* The dictionary's order comes first, as it breaks ties and ranks an ordinal target. */
static void add_listed_classes(struct pmml *pmml, struct part *part) {
    XML_EACH (value, part->target_field, "Value")
        if (value_property_of(pmml, value) == VALUE_VALID)
            part_class(pmml, part, value, pmml_text(pmml, value, "value"));
}

static void load_kind(struct pmml *pmml, struct part *part) {
    static const struct {
        const char *name;
        part_loader *load;
        const char *functions;
    } kinds[] = {
        {"TreeModel", part_load_tree, "regression classification"},
        {"MiningModel", part_load_ensemble, "regression classification clustering"},
        {"RegressionModel", part_load_regression, "regression classification"},
        {"GeneralRegressionModel", part_load_general_regression, "regression classification"},
        {"ClusteringModel", part_load_clustering, "clustering"},
    };
    TABLE_EACH (kind, kinds)
        if (xml_is(part->element, kind->name)) {
            pmml_choice(pmml, part->element, "functionName", kind->functions, REQUIRED);
            if (!pmml->is_refused)
                kind->load(pmml, part);
        }
}

struct part *part_load(struct pmml *pmml, const struct element *element, const struct part *outer,
                       const struct field_scope *scope) {
    struct part *part = PMML_NEW(pmml, struct part, 1);
    *ARRAY_PUSH(&pmml->model->parts) = part;
    part->element = element;
    part->scope = scope;
    if (!pmml_enter(pmml, element))
        return part;
    part->function = pmml_choice(pmml, element, "functionName",
                                 "regression classification clustering", REQUIRED);
    part->math_type =
        pmml_choice(pmml, element, "mathContext", "double float", 0) ? DATUM_FLOAT : DATUM_DOUBLE;
    if (!pmml_flag(pmml, element, "isScorable", true))
        pmml_refuse_attribute(pmml, element, "isScorable");
    part_load_fields(pmml, part, outer);
    if (part->function == PART_CLASSIFICATION)
        add_listed_classes(pmml, part);
    load_kind(pmml, part);
    part_load_target(pmml, part);
    part->result_slot = pmml_slots(pmml, element, 1);
    part->probability_slot = pmml_slots(pmml, element, part_class_count(part));
    part_load_outputs(pmml, part);
    pmml_leave(pmml);
    return part;
}
