/* Gives names their meaning, and checks the types of each call as the parser meets it. */
#include "feedtop/base/time_format.h"
#include "feedtop/stat/reducer.h"
#include "term.h"

#include <stdarg.h>
#include <stdio.h>

static const struct function_table *const tables[] = {
    &operator_functions, &math_functions,   &text_functions,  &time_functions,
    &history_functions,  &window_functions, &trend_functions, &peer_functions,
    &sketch_functions,   &place_functions,  &model_functions};

/* Terms are walked by recursion, and a long chain of operators is as deep as it is long. */
enum { DEEPEST_TERM = 2000 };

void expr_list_functions(struct buffer *out) {
    TABLE_EACH (table, tables)
        for (size_t i = 0; *table != &operator_functions && i < (*table)->count; i++)
            buffer_printf(out, "%s ", (*table)->functions[i].name);
}

struct place expr_place(struct expr *expr, size_t at) {
    struct place place = expr->source.place;
    if (place.line > 0)
        place.column += (int)at;
    else
        place.origin = arena_printf(&expr->arena, "%s '%.200s', character %zu", place.origin,
                                    expr->source.text, at + 1);
    return place;
}

struct term *term_fail(struct expr *expr, size_t at, const char *format, ...) {
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_at(expr->error, expr_place(expr, at), "%s", message);
    return NULL;
}

struct term *term_new(struct expr *expr, struct term term) {
    struct term *made = ARENA_NEW(&expr->arena, struct term, 1);
    *made = term;
    return *ARRAY_PUSH(&expr->terms) = made;
}

struct term *term_literal(struct expr *expr, struct term literal) {
    literal.is_literal = true;
    return term_new(expr, literal);
}

static void read_column(struct term *term, struct evaluation *evaluation) {
    term->values = evaluation->batch->columns.items[term->column];
}

static void read_key(struct term *term, struct evaluation *evaluation) {
    term->values.texts = evaluation->batch->keys;
}

static void read_row_time(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = seconds_of(evaluation->batch->times[row]);
}

static struct term *column_term(struct expr *expr, struct term term) {

    const struct column *column = &expr->scope.schema->columns.items[term.column];
    term.type = value_type_of(column->type);
    term.is_metres = strcmp(column->unit, "m") == 0;
    term.is_column = true;
    term.holds_numbers = column->holds_numbers;
    term.is_key = column->role == ROLE_KEY;
    term.is_counter = column->is_counter;
    term.evaluate = column->role == ROLE_TIME   ? read_row_time
                    : term.type == TYPE_UNKNOWN ? NULL
                                                : read_column;
    if (column->role != ROLE_TIME && !column_list_has(&expr->columns, term.column))
        *ARRAY_PUSH(&expr->columns) = term.column;
    return term_new(expr, term);
}

const struct reference *term_require_reference(struct expr *expr, enum reference_kind kind,
                                               struct slice name, size_t start) {
    struct word word = {.text = slice_copy(&expr->arena, name).data,
                        .place = expr_place(expr, start)};
    return references_require(expr->scope.references, kind, word, expr->error);
}

struct term *term_named(struct expr *expr, struct slice name, bool is_quoted, size_t start,
                        size_t end) {
    const struct schema *schema = expr->scope.schema;
    struct term term = {.type = TYPE_UNKNOWN, .number = NAN, .start = start, .end = end};
    if (!schema) {
        term.text = name;
        return term_new(expr, term);
    }
    if (!is_quoted && slice_is(name, "time") && schema->time_basis != TIME_ABSENT)
        return term_new(
            expr, (struct term){
                      .type = TYPE_TIME, .evaluate = read_row_time, .start = start, .end = end});
    if (!is_quoted && slice_is(name, "key") && schema->key.count > 0)
        return term_new(expr, (struct term){.type = TYPE_TEXT,
                                            .evaluate = read_key,
                                            .is_key = true,
                                            .holds_numbers = true,
                                            .start = start,
                                            .end = end});
    struct slice column = name, owner = slice_cut(&column, '.');
    if (!is_quoted && column.size > 0 && schema_find(schema, name) == NO_ID &&
        references_find(expr->scope.references, REFERENCE_TABLE, owner))
        return term_look_up(expr, term, owner, column);
    struct word word = {.text = slice_copy(&expr->arena, name).data,
                        .place = expr_place(expr, start)};
    if (schema_require(schema, word, &term.column, expr->error))
        return column_term(expr, term);
    return expr->scope.is_lenient && schema->is_open ? term_new(expr, term) : NULL;
}

static struct term *converted(struct expr *expr, struct term *term, enum value_type type,
                              evaluator *convert) {
    struct term **argument = ARENA_NEW(&expr->arena, struct term *, 1);
    *argument = term;
    return term_new(expr, (struct term){.type = type,
                                        .evaluate = convert,
                                        .arguments = argument,
                                        .argument_count = 1,
                                        .depth = term->depth,
                                        .start = term->start,
                                        .end = term->end});
}

static bool literal_as(const struct expr *expr, const struct term *term, enum value_type type,
                       double *number) {
    struct written_time written;
    if (!term->is_literal || term->type != TYPE_TEXT)
        return false;
    if (type == TYPE_NUMBER)
        return number_parse(term->text, number);
    if (type != TYPE_TIME || !time_parse_iso(term->text, &written))
        return false;
    *number = seconds_of(written.has_offset ? written.time
                                            : zone_to_utc(expr->scope.zone, written.time, NULL));
    return true;
}

static bool can_be(const struct expr *expr, const struct term *term, enum value_type type) {
    double ignored;
    bool reads_as_number = term->type == TYPE_BOOL ||
                           (term->type == TYPE_TEXT &&
                            (term->holds_numbers || (term->is_column && expr->scope.is_lenient)));
    return term->type == type || term->type == TYPE_UNKNOWN ||
           (type == TYPE_NUMBER && reads_as_number) || literal_as(expr, term, type, &ignored);
}

struct term *term_coerce(struct expr *expr, struct term *term, enum value_type type) {
    if (term->type == TYPE_UNKNOWN || literal_as(expr, term, type, &term->number))
        term->type = type;
    if (type_is_textual(term->type) == type_is_textual(type))
        return term;
    return converted(expr, term, type, type == TYPE_TEXT ? evaluate_as_text : evaluate_as_number);
}

/* The letter in `signature` for an argument, or 0 if it takes no such argument. */
static char wanted_at(const char *signature, size_t index) {
    size_t fixed = strcspn(signature, "+:");
    return (char)(index < fixed             ? signature[index]
                  : signature[fixed] == '+' ? signature[fixed - 1]
                                            : 0);
}

char function_wants(struct slice name, size_t argument) {
    TABLE_EACH (table, tables)
        for (size_t i = 0; i < (*table)->count; i++)
            if (slice_among(name, (*table)->functions[i].name))
                return wanted_at((*table)->functions[i].signature, argument);
    return '\0';
}

static size_t fewest_arguments(const struct function *function) {
    size_t fixed = strcspn(function->signature, "+:");
    return fixed - (function->signature[fixed - 1] == 'w');
}

static bool takes_count(const struct function *function, size_t count) {
    return count >= fewest_arguments(function) && wanted_at(function->signature, count - 1);
}

static bool suits(const struct expr *expr, const struct term *term, char wanted) {
    if (wanted == 'w' || term->type == TYPE_WINDOW)
        return wanted == 'w' && (term->type == TYPE_WINDOW || term->is_duration);
    if (wanted == 'r' || wanted == 'c')
        return term->is_literal && term->type == (wanted == 'r' ? TYPE_TEXT : TYPE_NUMBER);
    if (wanted == 'd' || wanted == 'T')
        return wanted == 'd' ? term->is_duration : type_is_textual(term->type);
    return wanted == 's' || wanted == 'a' || can_be(expr, term, (enum value_type)wanted);
}

/* The first argument that does not suit, with `shared` standing for "x". Returns `count` if all do.
 */
static size_t first_misfit(const struct expr *expr, const struct function *function,
                           struct term **arguments, size_t count, enum value_type shared) {
    for (size_t i = 0; i < count; i++) {
        char wanted = wanted_at(function->signature, i);
        if (!suits(expr, arguments[i], (char)(wanted == 'x' ? (char)shared : wanted)))
            return i;
    }
    return count;
}

/* The type that "x" stands for: one that an argument has, and that all the others can take. */
static enum value_type shared_type(const struct expr *expr, const struct function *function,
                                   struct term **arguments, size_t count) {
    enum value_type first = TYPE_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        enum value_type type = arguments[i]->type;
        if (!is_one_of(wanted_at(function->signature, i), "xT") || type == TYPE_UNKNOWN ||
            type == TYPE_WINDOW)
            continue;
        if (first_misfit(expr, function, arguments, count, type) == count)
            return type;
        first = first == TYPE_UNKNOWN ? type : first;
    }
    return first == TYPE_UNKNOWN ? TYPE_NUMBER : first;
}

static bool check_memory(struct expr *expr, const struct function *function,
                         const struct term *call) {
    const struct term *last = call->arguments[call->argument_count - 1];
    const char *needed = function->check ? function->check(call) : NULL;
    const struct schema *schema = expr->scope.schema;
    bool cannot_fade =
        call->span.kind == SPAN_DECAY && function->reducer && !function->reducer->fade;
    if (call->arguments[0]->is_duration)
        return term_fail(expr, call->start,
                         "%s needs a value before its window, as in count(true, 5m)",
                         function->name);
    if (needed)
        return term_fail(expr, last->start, "%s needs %s", function->name, needed);
    if (cannot_fade || function->refused_spans & 1U << call->span.kind)
        return term_fail(
            expr, last->start,
            "%s has no meaning over this kind of window; write one such as 5m or 10 rows",
            function->name);
    if (call->span.kind == SPAN_TIME && call->span.size == 0)
        return term_fail(expr, last->start, "a window cannot be empty");
    if (span_length(call->span) > 0 && schema && schema->time_basis == TIME_ABSENT &&
        !expr->scope.is_lenient)
        return term_fail(expr, last->start,
                         "this feed has no time, so write a window such as 10 rows, or name its "
                         "time with --time");
    return true;
}

static struct term *bind_argument(struct expr *expr, struct term *call, struct term *given,
                                  char wanted) {
    call->depth = MAX(call->depth, given->depth + 1);
    if (is_one_of(wanted, "go"))
        call->reference = given->reference;
    if (wanted == 'w' || wanted == 'd') {
        call->span = given->is_duration ? (struct span){SPAN_TIME, llround(given->number * 1e6)}
                                        : given->span;
        call->unique_by = given->unique_by;
    }
    return is_one_of(wanted, "wdacT")
               ? given
               : term_coerce(expr, given,
                             is_one_of(wanted, "sr") ? TYPE_TEXT : (enum value_type)wanted);
}

/* 100m is a hundred minutes, which no distance is ever meant to be compared with. */
static bool follow_metres(struct expr *expr, const struct function *function, struct term *call) {
    struct slice name = slice_of(function->name);
    bool needs_alike = slice_among(name, "< <= > >= == != + - least greatest coalesce"),
         has_metres = false;
    for (size_t i = 0; i < call->argument_count; i++)
        has_metres |= call->arguments[i]->is_metres;
    for (size_t i = 0; needs_alike && has_metres && i < call->argument_count; i++) {
        const struct term *other = call->arguments[i];
        int size = (int)(other->end - other->start);
        if (other->is_duration)
            return term_fail(expr, other->start,
                             "%.*s is a duration, and this is a distance; write metres as a bare "
                             "number, such as 100",
                             size, expr->source.text + other->start);
    }
    call->is_metres =
        function->gives_metres ||
        (has_metres && slice_among(name, "+ - least greatest coalesce abs round floor ceil min max "
                                         "mean sum quantile prev change"));
    return true;
}

struct term *term_apply(struct expr *expr, const struct function *function, struct term call,
                        enum value_type shared) {
    struct term **given = call.arguments;
    call.arguments = ARENA_NEW(&expr->arena, struct term *, call.argument_count);
    bool is_known = false;
    for (size_t i = 0; i < call.argument_count; i++) {
        char wanted = wanted_at(function->signature, i);
        is_known |= is_one_of(wanted, "xT") && given[i]->type != TYPE_UNKNOWN;
        call.arguments[i] =
            bind_argument(expr, &call, given[i], (char)(wanted == 'x' ? (char)shared : wanted));
        if (wanted == 'r' && !(call.regex = regex_new(
                                   given[i]->text, expr_place(expr, given[i]->start), expr->error)))
            return NULL;
    }
    if (call.depth > DEEPEST_TERM)
        return term_fail(expr, call.start,
                         "the expression has more than %d operators in a chain; for many values, "
                         "write x in [1, 2]",
                         DEEPEST_TERM);
    if ((function->memory && !check_memory(expr, function, &call)) ||
        !follow_metres(expr, function, &call))
        return NULL;
    char result = strchr(function->signature, ':')[1];
    if (result == 'x' && !is_known && expr->scope.schema)
        return term_new(
            expr, (struct term){
                      .type = TYPE_UNKNOWN, .number = NAN, .start = call.start, .end = call.end});
    call.type = result != 'x' ? (enum value_type)result : is_known ? shared : TYPE_UNKNOWN;
    call.shows_value = function->shows_value || function->gives_metres;
    call.function = function;
    call.evaluate = function->evaluate;
    call.holds_numbers = call.type == TYPE_TEXT && !function->labels;
    return function->bind ? function->bind(expr, &call) : term_new(expr, call);
}

static const char *type_phrase(char type) {
    static const char letters[] = "nbmtlrwcdgo";
    static const char *const phrases[] = {"a number",
                                          "a condition",
                                          "a time",
                                          "text",
                                          "a list",
                                          "a pattern in quotes",
                                          "a window such as 5m or 10 rows",
                                          "a plain number",
                                          "a duration such as 5m",
                                          "a shape",
                                          "a model"};
    return is_one_of(type, letters) ? phrases[strchr(letters, type) - letters] : "a value";
}

static struct term *refuse_name(struct expr *expr, struct slice name, size_t start) {
    struct hint hint = {.wrong = slice_copy(&expr->arena, name).data};
    for (size_t t = 1; t < COUNT_OF(tables); t++)
        for (size_t i = 0; i < tables[t]->count; i++)
            if (i == 0 ||
                strcmp(tables[t]->functions[i].name, tables[t]->functions[i - 1].name) != 0)
                hint_offer(&hint, tables[t]->functions[i].name);
    term_fail(expr, start, "no function \"%s\"", hint.wrong);
    error_add_hint(expr->error, &hint);
    return NULL;
}

static struct term *refuse_types(struct expr *expr, const struct function *function,
                                 struct term call) {
    size_t count = call.argument_count, least = fewest_arguments(function);
    if (!takes_count(function, count))
        return term_fail(expr, call.start, "%s takes %s%zu value%s%s, not %zu", function->name,
                         strchr(function->signature, '+') ? "at least " : "", least,
                         least == 1 ? "" : "s",
                         strstr(function->signature, "w:") ? " and a window" : "", count);
    enum value_type shared = shared_type(expr, function, call.arguments, count);
    size_t index = first_misfit(expr, function, call.arguments, count, shared);
    const struct term *misfit = call.arguments[index];
    char wanted = wanted_at(function->signature, index);
    return term_fail(expr, misfit->start, "%s needs %s here, but %.*s is %s", function->name,
                     type_phrase((char)(wanted == 'x' ? (char)shared : wanted)),
                     (int)(misfit->end - misfit->start), expr->source.text + misfit->start,
                     misfit->type == TYPE_WINDOW ? "a window" : type_phrase((char)misfit->type));
}

struct term *term_call(struct expr *expr, struct slice name, struct term **arguments, size_t count,
                       size_t start, size_t end) {
    struct term call = {
        .arguments = arguments, .argument_count = count, .start = start, .end = end};
    const struct function *closest = NULL;
    bool is_undecided = false;
    for (size_t i = 0; i < count; i++)
        is_undecided |= arguments[i]->type == TYPE_UNKNOWN;
    TABLE_EACH (table, tables) {
        for (const struct function *function = (*table)->functions;
             function < (*table)->functions + (*table)->count; function++) {
            if (!slice_among(name, function->name))
                continue;
            if (!closest ||
                (takes_count(function, count) &&
                 (!takes_count(closest, count) || strcmp(function->name, "count") == 0)))
                closest = function;
            enum value_type shared = shared_type(expr, function, arguments, count);
            if (!takes_count(function, count) ||
                first_misfit(expr, function, arguments, count, shared) < count)
                continue;
            /* A sum of what is unknown may turn out to be a number or a time. */
            if (is_undecided && slice_among(name, "+ -"))
                return term_new(
                    expr,
                    (struct term){.type = TYPE_UNKNOWN, .number = NAN, .start = start, .end = end});
            return term_apply(expr, function, call, shared);
        }
    }
    if (!closest &&
        !expr->scope.schema) /* it may be a column such as CO(GT), which gets its own advice */
        return term_new(
            expr, (struct term){.type = TYPE_UNKNOWN, .number = NAN, .start = start, .end = end});
    return closest ? refuse_types(expr, closest, call) : refuse_name(expr, name, start);
}
