#include "linear.h"

#include "builtins.h"

#define LINK(name, result)                                                                         \
    static double name(double y, double parameter) {                                               \
        return result;                                                                             \
    }
LINK(identity, y)
LINK(exponential, exp(y))
LINK(logit, 1 / (1 + exp(-y)))
LINK(probit, normal_distribution(y))
LINK(cloglog, -expm1(-exp(y)))
LINK(loglog, exp(-exp(-y)))
LINK(cauchit, 0.5 + atan(y) / M_PI)
LINK(log_complement, -expm1(y))
LINK(negative_binomial, 1 / (parameter * expm1(-y)))
LINK(power, parameter == 0 ? exp(y) : pow(y, 1 / parameter))
LINK(odds_power, parameter == 0 ? logit(y, 0) : 1 / (1 + pow(1 + parameter * y, -1 / parameter)))

inverse_link *linear_link(struct pmml *pmml, const struct element *at, const char *attribute,
                          const char *choices) {
    static const struct {
        const char *names;
        inverse_link *link;
    } links[] = {
        {"exp log", exponential}, {"logit softmax", logit},
        {"probit", probit},       {"cloglog", cloglog},
        {"loglog", loglog},       {"cauchit", cauchit},
        {"logc", log_complement}, {"negbin", negative_binomial},
        {"power", power},         {"oddspower", odds_power},
    };
    const char *name = xml_attribute(at, attribute);
    pmml_choice(pmml, at, attribute, choices, 0);
    TABLE_EACH (entry, links)
        if (name && slice_among(slice_of(name), entry->names))
            return entry->link;
    return identity;
}

static double term_value(const struct part *part, struct scorer *scorer, const struct term *term) {
    double product = term->coefficient;
    for (size_t i = 0; i < term->factor_count; i++) {
        const struct factor *factor = &term->factors[i];
        double value = scorer_read(scorer, factor->slot);
        if (isnan(value))
            return factor->kind == FACTOR_LEVEL_OR_NONE ? 0 : NAN;
        if (factor->kind != FACTOR_POWER)
            value = value == factor->value;
        else if (factor->value != 1)
            value = pow(value, factor->value);
        product = part_rounded(part, product * part_rounded(part, value));
    }
    return product;
}

static double equation_value(const struct part *part, struct scorer *scorer,
                             const struct equation *equation) {
    const struct linear_model *model = part->details;
    double sum = 0;
    for (size_t i = 0; i < equation->term_count; i++)
        sum = part_rounded(part, sum + term_value(part, scorer, &equation->terms[i]));
    return part_rounded(part, sum + equation->intercept + term_value(part, scorer, &model->offset));
}

static double linked_value(const struct part *part, struct scorer *scorer,
                           const struct equation *equation) {
    const struct linear_model *model = part->details;
    return part_rounded(part,
                        model->link(equation_value(part, scorer, equation), model->link_parameter));
}

static void share_in_proportion(const struct part *part, struct scorer *scorer, double *shares) {
    const struct linear_model *model = part->details;
    const struct equation *first = model->equations, *end = first + model->equation_count;
    double greatest = -INFINITY, sum = 0;
    for (const struct equation *equation = first; equation < end; equation++) {
        shares[equation->class] = equation_value(part, scorer, equation);
        greatest = fmax(greatest, shares[equation->class]);
    }
    for (const struct equation *equation = first; equation < end; equation++) {
        double *share = &shares[equation->class];
        /* Measured from the greatest, no exponential overflows. */
        if (model->combination == COMBINE_SOFTMAX)
            *share = part_rounded(part, exp(part_rounded(part, *share - greatest)));
        sum = part_rounded(part, sum + *share);
    }
    for (const struct equation *equation = first; equation < end; equation++)
        shares[equation->class] = part_rounded(part, shares[equation->class] / sum);
}

static void share_in_turn(const struct part *part, struct scorer *scorer, double *shares) {
    const struct linear_model *model = part->details;
    const struct equation *last = &model->equations[model->equation_count - 1];
    double taken = 0;
    for (const struct equation *equation = model->equations; equation < last; equation++) {
        double value = linked_value(part, scorer, equation);
        if (model->equation_count == 2 && !isnan(value))
            value = CLAMP(value, 0.0, 1.0);
        bool is_cumulative = model->combination == COMBINE_CUMULATIVE;
        shares[equation->class] = is_cumulative ? value - taken : value;
        taken = is_cumulative ? value : taken + value;
    }
    shares[last->class] = part_rounded(part, 1 - taken);
}

static double score(const struct part *part, struct scorer *scorer) {
    const struct linear_model *model = part->details;
    if (model->combination == COMBINE_NUMBER)
        return linked_value(part, scorer, model->equations) *
               term_value(part, scorer, &model->trials);
    double *shares =
        memset(part_probabilities(part, scorer), 0, part_class_count(part) * sizeof(double));
    if (model->combination == COMBINE_SOFTMAX || model->combination == COMBINE_SIMPLEMAX)
        share_in_proportion(part, scorer, shares);
    else
        share_in_turn(part, scorer, shares);
    return part_likeliest(part, shares);
}

struct linear_model *linear_model_new(struct pmml *pmml, struct part *part, size_t equations) {
    struct linear_model *model = PMML_NEW(pmml, struct linear_model, 1);
    *model = (struct linear_model){.equations = PMML_NEW(pmml, struct equation, equations),
                                   .equation_count = equations,
                                   .link = identity,
                                   .trials = {1}};
    part->details = model;
    part->score = score;
    part->has_probabilities = part->function == PART_CLASSIFICATION;
    return model;
}
