/* The tree of an expression, and the functions at its nodes. Operators are functions too. */
#pragma once

#include "feedtop/base/regex.h"
#include "feedtop/expr/expr.h"

/* The letters stand for the types in a function's signature. */
enum value_type {
    TYPE_UNKNOWN = '?', /* a column with no value yet, which is missing in any role */
    TYPE_NUMBER = 'n',
    TYPE_BOOL = 'b',
    TYPE_TIME = 'm',
    TYPE_TEXT = 't',
    TYPE_LIST = 'l', /* text, with LIST_SEPARATOR after each item */
};

#define LIST_SEPARATOR '\x1F'

struct evaluation {
    const struct batch *batch;
    size_t rows;
    const struct zone *zone;
    struct arena arena;
    struct buffer scratch;
};

struct term;
typedef void evaluator(struct term *term, struct evaluation *evaluation);

struct function {
    const char *name;
    /*
     * Argument types, then ":" and the result. "s" is any value shown as text, "r" a literal
     * regular expression, "x" any one type throughout. "+" repeats the last type.
     */
    const char *signature;
    evaluator *evaluate;
    double (*of_one)(double);
    double (*of_two)(double, double);
};

struct term {
    enum value_type type;
    size_t start, end; /* in the source */
    evaluator *evaluate;
    const struct function *function;
    struct term **arguments;
    size_t argument_count;
    int depth;

    bool is_literal, is_column, holds_numbers;
    uint32_t column;
    double number;
    struct slice text;
    struct regex *regex;
    struct regex_match match;

    /* Its values for the batch: in `own`, or borrowed from the batch. */
    struct vector values, own;
    size_t room;
};

struct expr {
    struct word source;
    struct scope scope;
    struct term *root;
    ARRAY(struct term *) terms; /* arguments come before the terms that use them */
    struct column_list columns;
    struct evaluation evaluation;
    struct arena arena;
    struct error *error;
};

struct function_table {
    const struct function *functions;
    size_t count;
};

extern const struct function_table operator_functions, math_functions, text_functions,
    time_functions;

/* These return NULL after setting the expression's error. */
struct term *expr_parse(struct expr *expr);
struct term *term_fail(struct expr *expr, size_t at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
struct term *term_literal(struct expr *expr, struct term literal);
struct term *term_named(struct expr *expr, struct slice name, bool is_quoted, size_t start,
                        size_t end);
struct term *term_call(struct expr *expr, struct slice name, struct term **arguments, size_t count,
                       size_t start, size_t end);
struct term *term_new(struct expr *expr, struct term term);
struct place expr_place(struct expr *expr, size_t at);

evaluator evaluate_of_one, evaluate_of_two, evaluate_as_number, evaluate_as_text;

static inline bool type_is_textual(enum value_type type) {
    return type == TYPE_TEXT || type == TYPE_LIST;
}

static inline const double *numbers_of(const struct term *term, size_t argument) {
    return term->arguments[argument]->values.numbers;
}

static inline struct slice text_at(const struct term *term, size_t argument, size_t row) {
    return term->arguments[argument]->values.texts[row].slice;
}

static inline bool is_missing_at(const struct term *term, size_t row) {
    return type_is_textual(term->type) ? !term->values.texts[row].slice.data
                                       : isnan(term->values.numbers[row]);
}
