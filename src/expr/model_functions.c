/* Trained models, and the controller. */
#include "memory.h"

/* A bound call's arguments are the columns that its model reads. */
static struct prediction score(struct term *term, struct model_cell *cells, size_t row) {
    for (size_t i = 0; i < term->argument_count; i++) {
        const struct term *input = term->arguments[i];
        cells[i] = type_is_textual(input->type) ? (struct model_cell){NAN, text_at(term, i, row)}
                                                : (struct model_cell){numbers_of(term, i)[row]};
        if (input->type == TYPE_BOOL && !isnan(cells[i].number))
            cells[i].text = slice_of(cells[i].number != 0 ? "true" : "false");
    }
    if (!term->scorer)
        term->scorer = scorer_new(term->reference->model);
    return scorer_score(term->scorer, cells);
}

static void predict(struct term *term, struct evaluation *evaluation) {
    struct model_cell *cells =
        ARENA_NEW(&evaluation->arena, struct model_cell, term->argument_count);
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct model_cell value = score(term, cells, row).value;
        if (term->type == TYPE_TEXT)
            term->own.texts[row].slice =
                value.text.data ? slice_copy(&evaluation->arena, value.text) : value.text;
        else
            term->own.numbers[row] = value.number;
    }
}

static void probability(struct term *term, struct evaluation *evaluation) {
    struct model_cell *cells =
        ARENA_NEW(&evaluation->arena, struct model_cell, term->argument_count);
    for (size_t row = 0; row < evaluation->rows; row++) {
        const double *probabilities = score(term, cells, row).probabilities;
        term->own.numbers[row] = probabilities ? probabilities[term->column] : NAN;
    }
}

static struct term *bind_inputs(struct expr *expr, struct term *call) {
    if (!call->reference)
        return term_new(
            expr, (struct term){
                      .type = TYPE_UNKNOWN, .number = NAN, .start = call->start, .end = call->end});
    const struct model *model = call->reference->model;
    struct term bound = *call;

    bound.arguments =
        ARENA_NEW(&expr->arena, struct term *, bound.argument_count = model_input_count(model));
    for (size_t i = 0; i < bound.argument_count; i++) {
        const char *name = model_input_name(model, i);
        if (!(bound.arguments[i] =
                  term_named(expr, slice_of(name), true, call->start, call->start)))
            return term_fail(
                expr, call->start,
                "model \"%s\" reads the column \"%s\", which this feed lacks; rename or derive one",
                call->reference->name, name);
    }
    bound.holds_numbers = bound.evaluate == predict && model_predicts_text(model);
    bound.type = bound.holds_numbers ? TYPE_TEXT : TYPE_NUMBER;
    return term_new(expr, bound);
}

static bool names_class(const struct term *given, const char *name) {
    double number;
    if (given->type == TYPE_TEXT)
        return slice_is(given->text, name);
    return given->type == TYPE_BOOL
               ? slice_among(slice_of(name), given->number != 0 ? "true" : "false")
               : number_parse(slice_of(name), &number) && number == given->number;
}

static struct term *bind_class(struct expr *expr, struct term *call) {
    const struct term *given = call->arguments[1];
    if (!given->is_literal)
        return term_fail(expr, given->start,
                         "write the class in quotes, as in probability(MODEL, \"fraud\")");
    if (!call->reference)
        return bind_inputs(expr, call);
    const struct model *model = call->reference->model;
    for (call->column = 0; call->column < model_class_count(model); call->column++)
        if (names_class(given, model_class_name(model, call->column)))
            return bind_inputs(expr, call);
    if (model_class_count(model) == 0)
        return term_fail(expr, call->start, "model \"%s\" gives no probabilities; use predict",
                         call->reference->name);
    struct hint hint = {.wrong = given->type == TYPE_TEXT ? given->text.data : ""};
    for (size_t i = 0; i < model_class_count(model); i++)
        hint_offer(&hint, model_class_name(model, i));
    term_fail(expr, given->start, "model \"%s\" has no class %.*s", call->reference->name,
              (int)(given->end - given->start), expr->source.text + given->start);
    error_add_hint(expr->error, &hint);
    return NULL;
}

struct controller {
    double integral; /* times its gain, so that a change of gain causes no jump */
    double measured, slope, output;
    timestamp time;
    bool is_set;
};

enum {
    MEASURED,
    TARGET,
    PROPORTIONAL_GAIN,
    INTEGRAL_GAIN,
    DERIVATIVE_GAIN,
    LOW,
    HIGH,
    PID_ARGUMENTS
};

/*
 * The derivative is the measurement's, so a new target gives no kick. The integral grows only until
 * the output meets a limit, so it has nothing to unwind afterwards.
 */
static double control(struct controller *state, const double *given, timestamp time) {
    double seconds = state->is_set ? seconds_of(MAX(time - state->time, 0)) : 0,
           error = given[TARGET] - given[MEASURED];
    double slope = seconds > 0 ? (given[MEASURED] - state->measured) / seconds : state->slope;
    double direct = given[PROPORTIONAL_GAIN] * error - given[DERIVATIVE_GAIN] * slope;
    double integral = CLAMP(state->integral + given[INTEGRAL_GAIN] * error * seconds,
                            fmin(state->integral, given[LOW] - direct),
                            fmax(state->integral, given[HIGH] - direct));
    *state = (struct controller){integral, given[MEASURED],
                                 slope,    CLAMP(direct + integral, given[LOW], given[HIGH]),
                                 time,     true};
    return state->output;
}

static void pid(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct controller *state = state_at(term, evaluation, row);
        double given[PID_ARGUMENTS];
        bool is_usable = is_new_row(evaluation, row);
        for (size_t i = 0; i < PID_ARGUMENTS; i++) {
            given[i] = numbers_of(term, i)[row];
            is_usable &= isfinite(given[i]) != 0;
        }
        term->own.numbers[row] =
            is_usable && given[LOW] <= given[HIGH]
                ? control(state, given, batch_rule_time(evaluation->batch, row))
            : evaluation->is_tick && state->is_set ? state->output
                                                   : NAN;
    }
}

static const char *check_limits(const struct term *term) {
    const struct term *low = term->arguments[LOW], *high = term->arguments[HIGH];
    return low->is_literal && high->is_literal && low->number > high->number
               ? "its low limit before its high one"
               : NULL;
}

static const struct memory_kind controllers = {.device_size = sizeof(struct controller)};

/* clang-format off */
static const struct function functions[] = {
    {"predict",     "o:n",       .evaluate = predict,     .bind = bind_inputs, .shows_value = true},
    {"probability", "oa:n",      .evaluate = probability, .bind = bind_class, .shows_value = true},
    {"pid",         "nnnnnnn:n", .evaluate = pid,         .memory = &controllers, .check = check_limits},
};
/* clang-format on */

const struct function_table model_functions = {functions, COUNT_OF(functions)};
