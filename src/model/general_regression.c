/* Loads a GeneralRegressionModel: PPMatrix has each parameter's factors, ParamMatrix its weight. */
#include "linear.h"

enum model_type { TYPE_REGRESSION, TYPE_LINEAR, TYPE_GENERALIZED, TYPE_MULTINOMIAL, TYPE_ORDINAL };

struct design {
    struct catalog parameters, factors, covariates;
    struct term *terms; /* by parameter, with no coefficient */
};

/* NO_ID once refused. */
static uint32_t parameter_of(struct pmml *pmml, const struct design *design,
                             const struct element *cell) {
    const char *name = pmml_text(pmml, cell, "parameterName");
    uint32_t index = catalog_index(&design->parameters, name);
    if (index == NO_ID)
        pmml_refuse(pmml, cell, "\"%s\" is not in the ParameterList", name);
    return pmml->is_refused ? NO_ID : index;
}

static struct factor load_factor(struct pmml *pmml, const struct part *part,
                                 const struct design *design, const struct element *cell) {
    const char *name = pmml_text(pmml, cell, "predictorName");
    const struct element *predictor = catalog_find(&design->factors, name);
    pmml_refuse_attribute(pmml, cell, "targetCategory");
    if (predictor) {
        struct model_field field = field_scope_find(pmml, part->scope, cell, "predictorName");
        pmml_refuse_attribute(pmml, predictor, "contrastMatrixType");
        return (struct factor){
            FACTOR_LEVEL, field.slot,
            pmml_literal(pmml, cell, pmml_text(pmml, cell, "value"), field.type)};
    }
    if (!catalog_find(&design->covariates, name))
        pmml_refuse(pmml, cell, "\"%s\" is in neither the FactorList nor the CovariateList", name);
    return (struct factor){FACTOR_POWER,
                           field_scope_find_number(pmml, part->scope, cell, "predictorName").slot,
                           pmml_number(pmml, cell, "value")};
}

static void load_design(struct pmml *pmml, const struct part *part, struct design *design) {
    const struct element *element = part->element, *matrix = pmml_child(pmml, element, "PPMatrix");
    catalog_fill(&design->parameters, pmml, xml_child(element, "ParameterList"), "Parameter");
    catalog_fill(&design->factors, pmml, xml_child(element, "FactorList"), "Predictor");
    catalog_fill(&design->covariates, pmml, xml_child(element, "CovariateList"), "Predictor");
    design->terms = ARENA_NEW(&pmml->arena, struct term, design->parameters.elements.count);
    XML_EACH (cell, matrix, "PPCell") {
        uint32_t parameter = parameter_of(pmml, design, cell);
        if (parameter != NO_ID)
            design->terms[parameter].factor_count++;
    }
    for (size_t i = 0; i < design->parameters.elements.count; i++)
        design->terms[i] =
            (struct term){.factors = PMML_NEW(pmml, struct factor, design->terms[i].factor_count)};
    XML_EACH (cell, matrix, "PPCell") {
        uint32_t parameter = parameter_of(pmml, design, cell);
        if (parameter == NO_ID)
            return;
        struct term *term = &design->terms[parameter];
        term->factors[term->factor_count++] = load_factor(pmml, part, design, cell);
    }
}

/* NO_ID if the attribute is not there, or the model predicts a number. */
static uint32_t class_in(struct pmml *pmml, struct part *part, const struct element *element,
                         const char *attribute) {
    const char *name = xml_attribute(element, attribute);
    return name && part->function == PART_CLASSIFICATION ? part_class(pmml, part, element, name)
                                                         : NO_ID;
}

/* The class with no equation: the one named, or else the last with no coefficients of its own. */
static uint32_t reference_class(struct pmml *pmml, struct part *part,
                                const struct element *matrix) {
    XML_EACH (cell, matrix, "PCell")
        class_in(pmml, part, cell, "targetCategory");
    uint32_t reference = class_in(pmml, part, part->element, "targetReferenceCategory");
    if (reference != NO_ID || pmml->is_refused)
        return reference;
    bool *has_cells = ARENA_NEW(&pmml->arena, bool, part_class_count(part));
    XML_EACH (cell, matrix, "PCell") {
        uint32_t class = class_in(pmml, part, cell, "targetCategory");
        if (class != NO_ID)
            has_cells[class] = true;
    }
    for (uint32_t class = 0; class < part_class_count(part); class ++)
        if (!has_cells[class])
            reference = class;
    return reference;
}

/* A coefficient with no class is common to every class but the reference. */
static void load_equation(struct pmml *pmml, struct part *part, const struct design *design,
                          const struct element *matrix, struct equation *equation,
                          bool is_reference) {
    size_t count = xml_count(matrix, "PCell");
    if (!pmml_spend(pmml, part->element, 3 * count))
        return;
    equation->terms = PMML_NEW(pmml, struct term, count);
    XML_EACH (cell, matrix, "PCell") {
        uint32_t class = class_in(pmml, part, cell, "targetCategory");
        uint32_t parameter = parameter_of(pmml, design, cell);
        if (parameter == NO_ID)
            return;
        const struct term *term = &design->terms[parameter];
        if ((class == NO_ID ? !is_reference : class == equation->class) &&
            pmml_spend(pmml, cell, term->factor_count))
            equation->terms[equation->term_count++] =
                (struct term){part_rounded(part, pmml_number(pmml, cell, "beta")), term->factors,
                              term->factor_count};
    }
}

static struct term load_adjustment(struct pmml *pmml, const struct part *part, const char *variable,
                                   const char *constant, double usual) {
    if (!xml_attribute(part->element, variable))
        return (struct term){pmml_number_or(pmml, part->element, constant, usual)};
    struct factor *factor = PMML_NEW(pmml, struct factor, 1);
    *factor = (struct factor){
        FACTOR_POWER, field_scope_find_number(pmml, part->scope, part->element, variable).slot, 1};
    return (struct term){1, factor, 1};
}

static void load_link(struct pmml *pmml, const struct part *part, struct linear_model *model,
                      enum model_type type) {
    const struct element *element = part->element;
    const char *link = type == TYPE_ORDINAL ? "cumulativeLink" : "linkFunction";
    model->offset = load_adjustment(pmml, part, "offsetVariable", "offsetValue", 0);
    if (type != TYPE_GENERALIZED && type != TYPE_ORDINAL) {
        pmml_choice(pmml, element, link, type == TYPE_MULTINOMIAL ? "logit" : "identity", 0);
        pmml_refuse_attribute(pmml, element, "offsetVariable");
        if (model->offset.coefficient != 0)
            pmml_refuse_attribute(pmml, element, "offsetValue");
        return;
    }
    pmml_text(pmml, element, link);
    model->link =
        linear_link(pmml, element, link,
                    "identity log logc logit probit cloglog loglog cauchit negbin power oddspower");
    if (xml_says(element, link, "negbin"))
        model->link_parameter = pmml_number(pmml, element, "distParameter");
    else if (xml_says(element, link, "power") || xml_says(element, link, "oddspower"))
        model->link_parameter = pmml_number(pmml, element, "linkParameter");
    if (part->function == PART_REGRESSION)
        model->trials = load_adjustment(pmml, part, "trialsVariable", "trialsValue", 1);
}

static void load_classifier(struct pmml *pmml, struct part *part, const struct design *design,
                            const struct element *matrix, enum model_type type) {
    uint32_t reference = reference_class(pmml, part, matrix);
    uint32_t count = (uint32_t)part_class_count(part);
    if (type == TYPE_ORDINAL)
        reference = count - 1;
    if (count < 2 || (type != TYPE_MULTINOMIAL && reference == NO_ID) ||
        (type == TYPE_GENERALIZED && count > 2))
        pmml_refuse(pmml, part->element, "the target's %u listed classes do not fit a %s model",
                    count, pmml_text(pmml, part->element, "modelType"));
    struct linear_model *model = linear_model_new(pmml, part, count);
    model->combination = type == TYPE_MULTINOMIAL ? COMBINE_SOFTMAX
                         : type == TYPE_ORDINAL   ? COMBINE_CUMULATIVE
                                                  : COMBINE_REMAINDER;
    for (uint32_t i = 0; i < count && !pmml->is_refused; i++) {
        struct equation *equation = &model->equations[i];
        /* Of two classes, the reference goes last and takes the remainder. */
        equation->class = type == TYPE_GENERALIZED && reference == 0 ? 1 - i : i;
        load_equation(pmml, part, design, matrix, equation, equation->class == reference);
        if (type == TYPE_GENERALIZED && i == 0 && equation->term_count == 0)
            pmml_refuse_attribute(pmml, part->element, "targetReferenceCategory");
    }
    load_link(pmml, part, model, type);
}

void part_load_general_regression(struct pmml *pmml, struct part *part) {
    enum model_type type = pmml_choice(
        pmml, part->element, "modelType",
        "regression generalLinear generalizedLinear multinomialLogistic ordinalMultinomial",
        REQUIRED);
    const struct element *matrix = pmml_child(pmml, part->element, "ParamMatrix");
    struct design design = {0};
    load_design(pmml, part, &design);
    if (part->function == PART_REGRESSION && type <= TYPE_GENERALIZED) {
        struct linear_model *model = linear_model_new(pmml, part, 1);
        load_equation(pmml, part, &design, matrix, model->equations, false);
        load_link(pmml, part, model, type);
    } else if (part->function == PART_CLASSIFICATION && type >= TYPE_GENERALIZED) {
        load_classifier(pmml, part, &design, matrix, type);
    } else {
        pmml_refuse_attribute(pmml, part->element, "modelType");
    }
    catalog_free(&design.parameters);
    catalog_free(&design.factors);
    catalog_free(&design.covariates);
}
