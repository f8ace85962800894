/* Arithmetic, comparison and logic. Whatever is computed from a missing value is missing, as in
 * SQL. */
#include "term.h"

/* Each gets its own loop, so that the compiler can turn it into vector code. */
#define NUMERIC(name, formula)                                                                     \
    VECTOR_CLONES static void name(struct term *term, struct evaluation *evaluation) {             \
        const double *left = numbers_of(term, 0), *right = numbers_of(term, 1);                    \
        double *restrict out = term->own.numbers;                                                  \
        size_t rows = evaluation->rows;                                                            \
        _Pragma("omp simd") for (size_t row = 0; row < rows; row++) {                              \
            double a = left[row], b = right[row];                                                  \
            out[row] = (formula);                                                                  \
        }                                                                                          \
    }

#define COMPARISON(name, relation, order)                                                          \
    NUMERIC(name##_numbers, isunordered(a, b) ? NAN : a relation b ? 1.0 : 0.0)                    \
    static void name(struct term *term, struct evaluation *evaluation) {                           \
        if (!type_is_textual(term->arguments[0]->type)) {                                          \
            name##_numbers(term, evaluation);                                                      \
            return;                                                                                \
        }                                                                                          \
        for (size_t row = 0; row < evaluation->rows; row++) {                                      \
            struct slice a = text_at(term, 0, row), b = text_at(term, 1, row);                     \
            term->own.numbers[row] = a.data && b.data ? (double)((order)relation 0) : NAN;         \
        }                                                                                          \
    }

NUMERIC(add, a + b)
NUMERIC(subtract, a - b)
NUMERIC(multiply, (a)*b)
NUMERIC(divide, b != 0 ? a / b : NAN)
NUMERIC(both, ((a == 0) | (b == 0)) ? 0 : a *b)
NUMERIC(either, ((a == 1) | (b == 1)) ? 1 : a + b)
COMPARISON(equal, ==, !slice_equal(a, b))
COMPARISON(unequal, !=, !slice_equal(a, b))
COMPARISON(below, <, slice_compare(a, b))
COMPARISON(at_most, <=, slice_compare(a, b))
COMPARISON(above, >, slice_compare(a, b))
COMPARISON(at_least, >=, slice_compare(a, b))

static double negate(double value) {
    return 0 - value;
}

static double invert(double truth) {
    return 1 - truth;
}

/* A double holds a time only to a quarter of a microsecond, and that noise is rounded away. */
double time_between(double later, double earlier) {
    return round((later - earlier) * 1e6) / 1e6;
}

static void among(struct term *term, struct evaluation *evaluation) {
    bool is_text = type_is_textual(term->arguments[0]->type);
    for (size_t row = 0; row < evaluation->rows; row++) {
        double found = is_missing_at(term->arguments[0], row) ? NAN : 0;
        for (size_t i = 1; i < term->argument_count && found == 0; i++)
            found = is_text ? slice_equal(text_at(term, 0, row), text_at(term, i, row))
                            : numbers_of(term, 0)[row] == numbers_of(term, i)[row];
        term->own.numbers[row] = found;
    }
}

static void in_list(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct slice item = text_at(term, 0, row), list = text_at(term, 1, row);
        double found = item.data && list.data ? 0 : NAN;
        while (list.size > 0 && found == 0)
            found = slice_equal(slice_cut(&list, LIST_SEPARATOR), item);
        term->own.numbers[row] = found;
    }
}

static void matches(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct slice text = text_at(term, 0, row);
        bool is_found = text.data && regex_find(term->regex, text, 0, &term->match);
        term->own.numbers[row] = text.data && !term->match.gave_up ? (double)is_found : NAN;
    }
}

/* clang-format off */
static const struct function functions[] = {
    {"+", "nn:n", .evaluate = add},
    {"+", "mn:m", .evaluate = add},
    {"+", "nm:m", .evaluate = add},
    {"-", "nn:n", .evaluate = subtract},
    {"-", "mm:n", evaluate_of_two, .of_two = time_between},
    {"-", "mn:m", .evaluate = subtract},
    {"-", "n:n", evaluate_of_one, .of_one = negate},
    {"*", "nn:n", .evaluate = multiply},
    {"/", "nn:n", .evaluate = divide},
    {"%", "nn:n", evaluate_of_two, .of_two = fmod},
    {"==", "xx:b", .evaluate = equal},
    {"!=", "xx:b", .evaluate = unequal},
    {"<", "xx:b", .evaluate = below},
    {"<=", "xx:b", .evaluate = at_most},
    {">", "xx:b", .evaluate = above},
    {">=", "xx:b", .evaluate = at_least},
    {"and", "bb:b", .evaluate = both},
    {"or", "bb:b", .evaluate = either},
    {"not", "b:b", evaluate_of_one, .of_one = invert},
    {"in", "x+:b", .evaluate = among},
    {"in", "sl:b", .evaluate = in_list},
    {"matches", "sr:b", .evaluate = matches},
};
/* clang-format on */

const struct function_table operator_functions = {functions, COUNT_OF(functions)};
