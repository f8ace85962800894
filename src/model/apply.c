/* Apply: a call of a built-in function, of "if", or of a function that the file defines. */
#include "builtins.h"
#include "formula.h"

struct application {
    const struct pmml_builtin *builtin;
    const struct formula *body;
    bool takes_invalid_as_missing;
};

static double finish(const struct formula *formula, double result) {
    const struct application *application = formula->details;
    if (!isnan(result) || (datum_is_invalid(result) && !application->takes_invalid_as_missing))
        return result;
    return formula->otherwise;
}

/* Leaves the arguments in the call's own slots. True if they settle the `result` by themselves. */
static bool gather(const struct formula *formula, struct scorer *scorer, size_t *missing,
                   double *result) {
    for (size_t i = 0; i < formula->argument_count; i++) {
        double value = formula_value(formula->arguments[i], scorer);
        if (datum_is_invalid(value)) {
            *result = finish(formula, value);
            return true;
        }
        *missing += isnan(value) != 0;
        scorer->slots[formula->slot + i] = value;
    }
    *result = formula->for_missing;
    return *missing > 0 && !isnan(formula->for_missing);
}

static void leave_out_missing(struct builtin_call *call) {
    size_t kept = 0;
    for (size_t i = 0; i < call->count; i++)
        if (!isnan(call->values[i]))
            call->values[kept++] = call->values[i];
    call->count = kept;
}

static double evaluate_builtin(const struct formula *formula, struct scorer *scorer) {
    const struct pmml_builtin *builtin = ((const struct application *)formula->details)->builtin;
    struct builtin_call call = {&scorer->slots[formula->slot], formula->argument_count, scorer};
    size_t missing = 0;
    double result;
    if (gather(formula, scorer, &missing, &result))
        return result;
    if (missing > 0 && builtin->on_missing == MISSING_LEFT_OUT)
        leave_out_missing(&call);
    if (call.count == 0 || (missing > 0 && builtin->on_missing == MISSING_SPREADS))
        return formula->otherwise;
    result = builtin->of_one   ? builtin->of_one(call.values[0])
             : builtin->of_two ? builtin->of_two(call.values[0], call.values[1])
                               : builtin->of_many(call);
    if (isnan(result))
        return finish(formula, builtin->on_missing == MISSING_SEEN ? NAN : datum_invalid());
    return datum_rounded(result, formula->type);
}

static double evaluate_defined(const struct formula *formula, struct scorer *scorer) {
    const struct application *application = formula->details;
    size_t missing = 0;
    double result;
    if (gather(formula, scorer, &missing, &result))
        return result;
    return finish(formula, formula_value(application->body, scorer));
}

static double evaluate_if(const struct formula *formula, struct scorer *scorer) {
    double result = formula_value(formula->arguments[0], scorer);
    if (!isnan(result)) {
        size_t branch = result != 0 ? 1 : 2;
        if (branch == formula->argument_count)
            return formula->otherwise;
        result = formula_value(formula->arguments[branch], scorer);
    }
    return datum_is_missing(result) && !isnan(formula->for_missing) ? formula->for_missing
                                                                    : finish(formula, result);
}

static void convert_from(struct pmml *pmml, const struct element *at, struct formula *formula,
                         size_t first, enum datum_type type) {
    for (size_t i = first; i < formula->argument_count; i++)
        formula->arguments[i] = formula_convert(pmml, at, formula->arguments[i], type);
}

/* DATUM_ANY if there is no such argument. */
static enum datum_type widest_from(const struct formula *formula, size_t first,
                                   bool counts_untyped) {
    enum datum_type widest = DATUM_ANY;
    for (size_t i = first; i < formula->argument_count; i++) {
        const struct formula *argument = formula->arguments[i];
        if (argument->type != DATUM_ANY && (counts_untyped || !argument->untyped_text) &&
            (widest == DATUM_ANY || argument->type > widest))
            widest = argument->type;
    }
    return widest;
}

/* A constant with no type is read as what it is compared with, and a string as a number. */
static void type_comparison(struct pmml *pmml, const struct element *at, struct formula *formula,
                            bool needs_order) {
    enum datum_type type = widest_from(formula, 0, false);
    if (type == DATUM_ANY)
        type = widest_from(formula, 0, true);
    for (size_t i = 0; i < formula->argument_count; i++)
        if (type == DATUM_STRING && formula->arguments[i]->type < DATUM_STRING &&
            !formula->arguments[i]->untyped_text)
            type = DATUM_DOUBLE;
    if (type == DATUM_STRING && needs_order)
        pmml_refuse(pmml, at, "%s on strings is not supported", pmml_text(pmml, at, "function"));
    convert_from(pmml, at, formula, 0, type < DATUM_FLOAT ? DATUM_DOUBLE : type);
}

static enum datum_type type_numbers(struct pmml *pmml, const struct element *at,
                                    struct formula *formula, enum signature signature) {
    enum datum_type type = widest_from(formula, 0, true);
    if (type >= DATUM_STRING || (type < DATUM_FLOAT && signature == SIGNATURE_REAL))
        type = DATUM_DOUBLE;
    if (type >= DATUM_FLOAT)
        convert_from(pmml, at, formula, 0, type);
    return signature == SIGNATURE_WHOLE || type == DATUM_BOOLEAN ? DATUM_INTEGER : type;
}

/* Converts the arguments, and gives the type of the result. */
static enum datum_type type_builtin(struct pmml *pmml, const struct element *at,
                                    struct formula *formula, enum signature signature) {
    switch (signature) {
    case SIGNATURE_ORDER:
    case SIGNATURE_EQUALITY:
        type_comparison(pmml, at, formula, signature == SIGNATURE_ORDER);
        return DATUM_BOOLEAN;
    case SIGNATURE_LOGIC:
        convert_from(pmml, at, formula, 0, DATUM_BOOLEAN);
        return DATUM_BOOLEAN;
    case SIGNATURE_TEXT:
        convert_from(pmml, at, formula, 0, DATUM_STRING);
        return DATUM_STRING;
    case SIGNATURE_SUBSTRING:
        formula->arguments[0] = formula_convert(pmml, at, formula->arguments[0], DATUM_STRING);
        convert_from(pmml, at, formula, 1, DATUM_INTEGER);
        return DATUM_STRING;
    default:
        return type_numbers(pmml, at, formula, signature);
    }
}

static bool check_count(struct pmml *pmml, const struct element *at, const struct formula *formula,
                        size_t fewest, size_t most) {
    if (formula->argument_count < fewest || formula->argument_count > most)
        pmml_refuse(pmml, at, "the function \"%s\" does not take %zu arguments",
                    pmml_text(pmml, at, "function"), formula->argument_count);
    return !pmml->is_refused;
}

static void type_if(struct pmml *pmml, const struct element *at, struct formula *formula,
                    enum datum_type expected) {
    formula->arguments[0] = formula_convert(pmml, at, formula->arguments[0], DATUM_BOOLEAN);
    formula->type = expected == DATUM_ANY ? widest_from(formula, 1, true) : expected;
    convert_from(pmml, at, formula, 1, formula->type);
}

/* Each call has its own copy of the body, typed by its arguments and reading them from its slots.
 */
static const struct formula *load_body(struct pmml *pmml, const struct element *at,
                                       struct formula *formula, const struct element *function) {
    struct field_scope *parameters = field_scope_new(pmml, NULL);
    uint32_t index = 0;
    XML_EACH (parameter, function, "ParameterField") {
        const struct formula **argument = &formula->arguments[index];
        *argument = formula_convert(pmml, at, *argument, pmml_type(pmml, parameter, DATUM_ANY));
        struct model_field field = {formula->slot + index++, (*argument)->type};
        field_scope_declare(
            pmml, parameters,
            (struct binding){.element = parameter, .state = BINDING_READY, .field = field});
    }
    return formula_load_inside(pmml, parameters, function);
}

static void load_function(struct pmml *pmml, const struct element *at, struct formula *formula,
                          struct application *application, enum datum_type expected) {
    const char *name = pmml_text(pmml, at, "function");
    const struct element *defined = catalog_find(&pmml->functions, name);
    const struct pmml_builtin *builtin = application->builtin = pmml_builtin_find(name);
    size_t parameters = xml_count(defined, "ParameterField");
    if (defined && check_count(pmml, at, formula, parameters, parameters)) {
        application->body = load_body(pmml, at, formula, defined);
        formula->type = application->body->type;
        formula->evaluate = evaluate_defined;
    } else if (builtin && check_count(pmml, at, formula, builtin->fewest, builtin->most)) {
        formula->type = type_builtin(pmml, at, formula, builtin->signature);
    } else if (strcmp(name, "if") == 0 && check_count(pmml, at, formula, 2, 3)) {
        type_if(pmml, at, formula, expected);
        formula->evaluate = evaluate_if;
    } else {
        pmml_refuse(pmml, at, "the function \"%s\" is not supported", name);
    }
}

/* A whole result may be replaced by a fraction, which widens the type. */
static double load_stand_in(struct pmml *pmml, const struct element *at, struct formula *formula,
                            const char *attribute) {
    double value = pmml_optional(pmml, at, attribute, formula->type);
    if (!isnan(value) &&
        (formula->type == DATUM_ANY || isnan(datum_narrowed(value, formula->type))))
        formula->type = DATUM_DOUBLE;
    return value;
}

const struct formula *formula_load_apply(struct pmml *pmml, const struct field_scope *scope,
                                         const struct element *element, enum datum_type expected) {
    enum { AS_MISSING = 2 };
    struct formula *formula = formula_new(pmml, evaluate_builtin, DATUM_DOUBLE);
    struct application *application = PMML_NEW(pmml, struct application, 1);
    size_t count = xml_count(element, NULL);
    bool is_if = xml_says(element, "function", "if");
    formula->details = application;
    formula->slot = pmml_slots(pmml, element, count);
    formula->arguments = PMML_NEW(pmml, const struct formula *, count);
    XML_EACH (child, element, NULL) {
        bool is_branch = is_if && formula->argument_count > 0;
        const struct formula *argument =
            formula_load(pmml, scope, child, is_branch ? expected : DATUM_ANY);
        formula->arguments[formula->argument_count++] = argument;
        formula->follows_prediction |= argument->follows_prediction;
    }
    load_function(pmml, element, formula, application, expected);
    formula->for_missing = load_stand_in(pmml, element, formula, "mapMissingTo");
    formula->otherwise = load_stand_in(pmml, element, formula, "defaultValue");
    application->takes_invalid_as_missing =
        pmml_choice(pmml, element, "invalidValueTreatment", "returnInvalid asIs asMissing", 0) ==
        AS_MISSING;
    return formula;
}
