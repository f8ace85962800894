/* Row functions of numbers, and those that choose among values. */
#include "term.h"

static double finite_or_missing(double value) {
    return isfinite(value) ? value : NAN;
}

void evaluate_of_one(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] =
            finite_or_missing(term->function->of_one(numbers_of(term, 0)[row]));
}

/* Folds any number of arguments from the left. */
void evaluate_of_two(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        double result = numbers_of(term, 0)[row];
        for (size_t i = 1; i < term->argument_count; i++)
            result = isunordered(result, numbers_of(term, i)[row])
                         ? NAN
                         : term->function->of_two(result, numbers_of(term, i)[row]);
        term->own.numbers[row] = finite_or_missing(result);
    }
}

void evaluate_as_number(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        if (!number_parse(slice_trim(text_at(term, 0, row)), &term->own.numbers[row]))
            term->own.numbers[row] = NAN;
}

/* Rules use it so often that it is spared the call for each row. */
static void magnitude(struct term *term, struct evaluation *evaluation) {
    const double *values = numbers_of(term, 0);
    double *results = term->own.numbers;
    for (size_t row = 0, rows = evaluation->rows; row < rows; row++)
        results[row] = fabs(values[row]);
}

static double round_to(double value, double places) {
    double scale = pow(10, trunc(places));
    return round(value * scale) / scale;
}

static double log_in_base(double value, double base) {
    return base == 10 ? log10(value) : log2(value) / log2(base);
}

static double unchanged(double value) {
    return value;
}

static void copy_value(struct term *term, const struct term *from, size_t row) {
    if (type_is_textual(term->type))
        term->own.texts[row].slice = from ? from->values.texts[row].slice : (struct slice){0};
    else
        term->own.numbers[row] = from ? from->values.numbers[row] : NAN;
}

static void coalesce(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        size_t i = 0;
        while (i + 1 < term->argument_count && is_missing_at(term->arguments[i], row))
            i++;
        copy_value(term, term->arguments[i], row);
    }
}

static void choose(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        double condition = numbers_of(term, 0)[row];
        copy_value(term, isnan(condition) ? NULL : term->arguments[condition != 0 ? 1 : 2], row);
    }
}

static void missing(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = is_missing_at(term->arguments[0], row);
}

/* clang-format off */
static const struct function functions[] = {
    {"abs", "n:n", .evaluate = magnitude},
    {"round", "n:n", evaluate_of_one, .of_one = round},
    {"round", "nn:n", evaluate_of_two, .of_two = round_to},
    {"floor", "n:n", evaluate_of_one, .of_one = floor},
    {"ceil", "n:n", evaluate_of_one, .of_one = ceil},
    {"sqrt", "n:n", evaluate_of_one, .of_one = sqrt},
    {"log", "n:n", evaluate_of_one, .of_one = log},
    {"log", "nn:n", evaluate_of_two, .of_two = log_in_base},
    {"exp", "n:n", evaluate_of_one, .of_one = exp},
    {"pow", "nn:n", evaluate_of_two, .of_two = pow},
    {"least", "n+:n", evaluate_of_two, .of_two = fmin},
    {"least", "m+:m", evaluate_of_two, .of_two = fmin},
    {"greatest", "n+:n", evaluate_of_two, .of_two = fmax},
    {"greatest", "m+:m", evaluate_of_two, .of_two = fmax},
    {"number", "t:n", .evaluate = evaluate_as_number},
    {"number", "n:n", evaluate_of_one, .of_one = unchanged},
    {"number", "m:n", evaluate_of_one, .of_one = unchanged},
    {"coalesce", "x+:x", .evaluate = coalesce},
    {"if", "bxx:x", .evaluate = choose},
    {"missing", "x:b", .evaluate = missing},
};
/* clang-format on */

const struct function_table math_functions = {functions, COUNT_OF(functions)};
