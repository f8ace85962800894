/* The tree of an expression, and the functions at its nodes. Operators are functions too. */
#pragma once

#include "feedtop/base/regex.h"
#include "feedtop/expr/expr.h"
#include "feedtop/reference/references.h"

/* The letters stand for the types in a function's signature. */
enum value_type {
    TYPE_UNKNOWN = '?', /* a column with no value yet, which is missing in any role */
    TYPE_NUMBER = 'n',
    TYPE_BOOL = 'b',
    TYPE_TIME = 'm',
    TYPE_TEXT = 't',
    TYPE_LIST = 'l', /* text, with LIST_SEPARATOR after each item */
    TYPE_WINDOW = 'w',
    TYPE_SHAPE = 'g',
    TYPE_MODEL = 'o',
};

enum span_kind { SPAN_ALL, SPAN_TIME, SPAN_ROWS, SPAN_THIS, SPAN_DECAY, SPAN_UNIQUE };

/* A function's window. */
struct span {
    enum span_kind kind;
    int64_t size; /* a length, a half-life or a number of rows; 0 for `unique` with no limit */
    struct window_spec calendar; /* for `this` */
};

/* 0 for one that time does not move. */
static inline timestamp span_length(struct span span) {
    return span.kind == SPAN_THIS   ? window_spec_span(span.calendar)
           : span.kind == SPAN_ROWS ? 0
                                    : span.size;
}

struct evaluation {
    const struct batch *batch;
    size_t rows;
    bool is_tick, is_timed;
    const struct zone *zone;
    timestamp half_life, align;
    struct arena arena;
    struct buffer scratch;
};

struct expr;
struct term;
struct reading;
typedef void evaluator(struct term *term, struct evaluation *evaluation);

/* Builds one row's text in `out`, from arguments that are all present. False makes it missing. */
typedef bool text_builder(struct term *term, size_t row, struct buffer *out);

typedef double window_result(void *state, const struct reading *reading);

struct function {
    const char *name;
    /*
     * Argument types, then ":" and the result. "s" is any value shown as text, "a" any value as it
     * is, "x" any one type throughout, and "T" an "x" that is text. "r" is a literal regular
     * expression, "c" a literal number and "d" a literal duration. "+" repeats the last type. A "w"
     * at the end may be left out.
     */
    const char *signature;
    evaluator *evaluate;
    double (*of_one)(double);
    double (*of_two)(double, double);
    text_builder *build;
    /* Optional: returns what the function needs in place of its last arguments, or NULL. */
    const char *(*check)(const struct term *term);
    /* Optional: makes the term, or the terms, for a call whose types suit. NULL is an error. */
    struct term *(*bind)(struct expr *expr, struct term *call);
    bool gives_seconds, gives_metres;
    bool shows_value; /* in a message, in place of those of its arguments */

    const struct memory_kind *memory;
    /* The rest is for functions over a window. */
    const struct reducer *reducer, *lasting_reducer; /* the second, if any, where nothing leaves */
    double (*prepare)(const struct term *argument, size_t row);
    window_result *result;
    const char *const *labels; /* if the result is an index among them */
    size_t extra_size;
    unsigned refused_spans;
    bool looks_before;
};

struct term {
    enum value_type type;
    size_t start, end; /* in the source */
    evaluator *evaluate;
    const struct function *function;
    struct term **arguments;
    size_t argument_count;
    int depth;
    struct span span;
    const struct term *unique_by;
    struct memory *memory;

    bool is_literal, is_duration, is_column, is_key, is_counter, holds_numbers;
    bool is_metres, shows_value;
    uint32_t column; /* the feed's or a table's, or a model's class */
    const struct reference *reference;
    struct scorer *scorer;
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
    enum expr_use use;
    struct scope scope;
    uint32_t schema_version;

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
    time_functions, history_functions, window_functions, trend_functions, peer_functions,
    sketch_functions, place_functions, model_functions;

/* These return NULL after setting the expression's error. */
struct term *expr_parse(struct expr *expr);
struct term *term_fail(struct expr *expr, size_t at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
struct term *term_literal(struct expr *expr, struct term literal);
struct term *term_named(struct expr *expr, struct slice name, bool is_quoted, size_t start,
                        size_t end);
struct term *term_call(struct expr *expr, struct slice name, struct term **arguments, size_t count,
                       size_t start, size_t end);
/* The arguments suit the function, with `shared` for "x". */
struct term *term_apply(struct expr *expr, const struct function *function, struct term call,
                        enum value_type shared);
/* The call has the keys as its arguments. */
struct term *term_look_up(struct expr *expr, struct term call, struct slice name,
                          struct slice column);
struct term *term_in_table(struct expr *expr, struct term call, struct slice name);
const struct reference *term_require_reference(struct expr *expr, enum reference_kind kind,
                                               struct slice name, size_t start);
/* The letter in the signature of the function of that name, or 0. */
char function_wants(struct slice name, size_t argument);
struct term *term_coerce(struct expr *expr, struct term *term, enum value_type type);
struct term *term_new(struct expr *expr, struct term term);
struct place expr_place(struct expr *expr, size_t at);

evaluator evaluate_of_one, evaluate_of_two, evaluate_as_number, evaluate_as_text, evaluate_window;
double time_between(double later, double earlier);
timestamp decay_next_change(timestamp half_life, timestamp newest, timestamp after);

static inline enum value_type value_type_of(enum column_type type) {
    static const enum value_type types[] = {TYPE_UNKNOWN, TYPE_NUMBER, TYPE_BOOL, TYPE_TIME,
                                            TYPE_TEXT};
    return types[type];
}

static inline bool type_is_textual(enum value_type type) {
    return type == TYPE_TEXT || type == TYPE_LIST;
}

static inline const double *numbers_of(const struct term *term, size_t argument) {
    return term->arguments[argument]->values.numbers;
}

static inline struct slice text_at(const struct term *term, size_t argument, size_t row) {
    return term->arguments[argument]->values.texts[row].slice;
}

static inline struct text hashed_text_at(const struct term *term, size_t row) {
    return term->is_column ? term->values.texts[row] : text_of(term->values.texts[row].slice);
}

static inline bool is_missing_at(const struct term *term, size_t row) {
    return type_is_textual(term->type) ? !term->values.texts[row].slice.data
                                       : isnan(term->values.numbers[row]);
}
