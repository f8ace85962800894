/* Text to a tree of terms, by precedence climbing. */
#include "term.h"

enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARE, LEVEL_ADD, LEVEL_MULTIPLY, LEVEL_NEGATE };

/* It comes along when a rule is copied from a web page. */
#define NO_BREAK_SPACE "\u00A0"

struct cursor {
    struct expr *expr;
    struct slice rest;
    int depth;
};

struct term_list {
    struct term **items;
    size_t count, capacity;
};

/* Longer spellings come before their prefixes. */
static const struct infix {
    const char *spelling;
    int level;
} infixes[] = {
    {"or", LEVEL_OR},      {"and", LEVEL_AND},         {"not in", LEVEL_COMPARE},
    {"in", LEVEL_COMPARE}, {"matches", LEVEL_COMPARE}, {"==", LEVEL_COMPARE},
    {"!=", LEVEL_COMPARE}, {"<=", LEVEL_COMPARE},      {">=", LEVEL_COMPARE},
    {"<", LEVEL_COMPARE},  {">", LEVEL_COMPARE},       {"+", LEVEL_ADD},
    {"-", LEVEL_ADD},      {"*", LEVEL_MULTIPLY},      {"/", LEVEL_MULTIPLY},
    {"%", LEVEL_MULTIPLY},
};

static const struct {
    const char *written, *meant;
} habits[] = {{"=", "=="}, {"&", "and"}, {"|", "or"}, {"!", "not"}, {"^", "pow(x, y)"}};

static size_t position(const struct cursor *cursor) {
    return (size_t)(cursor->rest.data - cursor->expr->source.text);
}

static bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '@' || (c & 0x80);
}

static void skip_space(struct cursor *cursor) {
    do
        cursor->rest = slice_from(cursor->rest, strspn(cursor->rest.data, " \t\r\n"));
    while (slice_take(&cursor->rest, NO_BREAK_SPACE));
}

static bool looks_at(struct cursor *cursor, const char *spelling) {
    skip_space(cursor);
    struct slice wanted = slice_of(spelling);
    return slice_equal_folded(slice_first(cursor->rest, wanted.size), wanted) &&
           !(is_letter(*spelling) && is_name_char(cursor->rest.data[wanted.size]));
}

static bool accept(struct cursor *cursor, const char *spelling) {
    if (!looks_at(cursor, spelling))
        return false;
    cursor->rest = slice_from(cursor->rest, strlen(spelling));
    return true;
}

static struct slice take_name(struct cursor *cursor) {
    struct slice name = {cursor->rest.data, 0};
    while (is_name_char(name.data[name.size]) && strncmp(slice_end(name), NO_BREAK_SPACE, 2) != 0)
        name.size++;
    cursor->rest = slice_from(cursor->rest, name.size);
    return name;
}

static struct term *unexpected(struct cursor *cursor, const char *expected) {
    if (cursor->rest.size == 0)
        return term_fail(cursor->expr, position(cursor), "the expression ends where %s should be",
                         expected);
    TABLE_EACH (habit, habits)
        if (looks_at(cursor, habit->written))
            return term_fail(cursor->expr, position(cursor), "write %s in place of %s",
                             habit->meant, habit->written);
    return term_fail(
        cursor->expr, position(cursor),
        "expected %s before \"%.20s\"; a column name with spaces or signs goes in backticks",
        expected, cursor->rest.data);
}

static struct term *parse_level(struct cursor *cursor, int level);

static struct term *parse_argument(struct cursor *cursor);

static bool take_quoted(struct cursor *cursor, struct slice *text);

/* A column's, a shape's or a model's, bare or in any quotes. */
static bool take_any_name(struct cursor *cursor, const char *expected, struct slice *name) {
    if (is_one_of(cursor->rest.data[0], "\"'`"))
        return take_quoted(cursor, name);
    *name = take_name(cursor);
    return name->size > 0 || unexpected(cursor, expected);
}

/* Where a function takes a shape or a model, no column of the same name gets in the way. */
static struct term *parse_reference(struct cursor *cursor, enum value_type type) {
    skip_space(cursor);
    struct term term = {.type = type, .number = NAN, .start = position(cursor)};
    struct slice name;
    if (!take_any_name(cursor, type == TYPE_SHAPE ? "a shape's name" : "a model's name", &name))
        return NULL;
    term.end = position(cursor);
    if (cursor->expr->scope.schema &&
        !(term.reference = term_require_reference(
              cursor->expr, type == TYPE_SHAPE ? REFERENCE_SHAPE : REFERENCE_MODEL, name,
              term.start)))
        return NULL;
    return term_new(cursor->expr, term);
}

/* `callee` is empty unless these are a function's arguments. */
static bool parse_list(struct cursor *cursor, struct slice callee, const char *closer,
                       struct term_list *list) {
    if (accept(cursor, closer))
        return true;
    do {
        char wanted = function_wants(callee, list->count);
        struct term *item = wanted == TYPE_SHAPE || wanted == TYPE_MODEL
                                ? parse_reference(cursor, (enum value_type)wanted)
                                : parse_argument(cursor);
        if (!item)
            return false;
        *ARRAY_PUSH(list) = item;
    } while (accept(cursor, ","));
    return accept(cursor, closer) ||
           unexpected(cursor, *closer == ')' ? "a comma or )" : "a comma or ]");
}

/* A backslash stays, for regular expressions, unless it guards the quote or another backslash. */
static bool take_quoted(struct cursor *cursor, struct slice *text) {
    const char *at = cursor->rest.data, quote = *at++;
    struct buffer copy = {0};
    for (; *at && *at != quote; at++) {
        at += quote != '`' && at[0] == '\\' && (at[1] == quote || at[1] == '\\');
        buffer_add_char(&copy, *at);
    }
    *text = slice_of(buffer_finish(&copy, &cursor->expr->arena));
    if (!*at)
        return term_fail(cursor->expr, position(cursor), "this %c is never closed", quote);
    cursor->rest = slice_between(at + 1, slice_end(cursor->rest));
    return true;
}

static struct term *parse_number(struct cursor *cursor) {
    size_t start = position(cursor);
    struct slice text = take_name(cursor);
    if (ascii_lower(text.data[text.size - 1]) == 'e' &&
        (slice_take(&cursor->rest, "-") || slice_take(&cursor->rest, "+")))
        text = slice_between(text.data, slice_end(take_name(cursor)));
    struct term literal = {.type = TYPE_NUMBER, .start = start, .end = position(cursor)};
    timestamp duration;
    if (number_parse(text, &literal.number))
        return term_literal(cursor->expr, literal);
    if (!duration_parse(text, &duration))
        return term_fail(cursor->expr, start,
                         "\"%.*s\" is neither a number nor a duration such as 5m; a column name "
                         "that starts with a digit goes in backticks",
                         SLICE_ARGS(text));
    literal.number = seconds_of(duration);
    literal.is_duration = true;
    return term_literal(cursor->expr, literal);
}

/* After the opening bracket of table[key].column. */
static struct term *parse_look_up(struct cursor *cursor, struct slice table, size_t start) {
    struct term_list keys = {0};
    struct slice column;
    bool is_parsed =
        parse_list(cursor, slice_of(""), "]", &keys) &&
        (accept(cursor, ".") ||
         term_fail(cursor->expr, position(cursor),
                   "name the column to look up, as in %.*s[key].name", SLICE_ARGS(table))) &&
        take_any_name(cursor, "a column's name", &column);
    struct term call = {.arguments = keys.items,
                        .argument_count = keys.count,
                        .start = start,
                        .end = position(cursor)};
    struct term *term = is_parsed ? term_look_up(cursor->expr, call, table, column) : NULL;
    ARRAY_FREE(&keys);
    return term;
}

/* The column whose name is the call that is under way, or NO_ID. */
static uint32_t find_column_like_call(const struct cursor *cursor, const char *name) {
    const struct schema *schema = cursor->expr->scope.schema;
    for (uint32_t column = 0; schema && column < schema->columns.count; column++) {
        struct slice whole = slice_of(schema->columns.items[column].name);
        if (slice_ends_with(whole, ")") && name + whole.size > cursor->rest.data &&
            strncmp(name, whole.data, whole.size) == 0)
            return column;
    }
    return NO_ID;
}

static struct term *parse_name(struct cursor *cursor) {
    size_t start = position(cursor);
    struct slice name = take_name(cursor);
    size_t end = position(cursor);
    if (slice_among(name, "true false"))
        return term_literal(
            cursor->expr,
            (struct term){.type = TYPE_BOOL, .number = name.size == 4, .start = start, .end = end});
    if (accept(cursor, "["))
        return parse_look_up(cursor, name, start);
    if (!accept(cursor, "("))
        return term_named(cursor->expr, name, false, start, end);
    uint32_t like = find_column_like_call(cursor, name.data);
    if (like != NO_ID) {
        const struct column *column = &cursor->expr->scope.schema->columns.items[like];
        if (!column->is_call)
            return term_fail(cursor->expr, start, "write this column's name in backticks: `%s`",
                             column->name);
        cursor->rest = slice_between(name.data + strlen(column->name), slice_end(cursor->rest));
        return term_named(cursor->expr, slice_of(column->name), true, start, position(cursor));
    }
    struct term_list arguments = {0};
    struct term *call = parse_list(cursor, name, ")", &arguments)
                            ? term_call(cursor->expr, name, arguments.items, arguments.count, start,
                                        position(cursor))
                            : NULL;
    ARRAY_FREE(&arguments);
    return call;
}

static struct term *parse_prefixed(struct cursor *cursor, const char *name, int level,
                                   size_t start) {
    struct term *operand = parse_level(cursor, level);
    return operand ? term_call(cursor->expr, slice_of(name), &operand, 1, start, operand->end)
                   : NULL;
}

static struct term *parse_operand(struct cursor *cursor) {
    skip_space(cursor);
    size_t start = position(cursor);
    char first = cursor->rest.data[0];
    struct slice text = {0};
    if (accept(cursor, "not"))
        return parse_prefixed(cursor, "not", LEVEL_NOT, start);
    if (accept(cursor, "-"))
        return parse_prefixed(cursor, "-", LEVEL_NEGATE, start);
    if (accept(cursor, "(")) {
        struct term *inner = parse_level(cursor, LEVEL_OR);
        return !inner || accept(cursor, ")") ? inner : unexpected(cursor, ")");
    }
    if (is_one_of(first, "\"'`") && !take_quoted(cursor, &text))
        return NULL;
    size_t end = position(cursor);
    if (first == '`')
        return accept(cursor, "[") ? parse_look_up(cursor, text, start)
                                   : term_named(cursor->expr, text, true, start, end);
    if (is_one_of(first, "\"'"))
        return term_literal(cursor->expr, (struct term){.type = TYPE_TEXT,
                                                        .text = text,
                                                        .start = start,
                                                        .end = position(cursor)});
    if (is_digit(first) || (first == '.' && is_digit(cursor->rest.data[1])))
        return parse_number(cursor);
    return is_name_char(first) ? parse_name(cursor) : unexpected(cursor, "a value");
}

/* What is left of an argument, read as a size such as 5m, 1mo or 10 rows. */
static bool take_size(struct cursor *cursor, struct window_spec *size) {
    struct slice text = slice_first(cursor->rest, strcspn(cursor->rest.data, ",)"));
    if (!window_spec_parse(text, size) || size->step > 0 || size->kind == WINDOW_ALL ||
        size->kind == WINDOW_SESSION)
        return false;
    cursor->rest = slice_from(cursor->rest, slice_trim(text).size + strspn(text.data, " \t"));
    return true;
}

/* These words start a window only where no column of that name could stand. */
static bool accept_window_word(struct cursor *cursor, const char *word) {
    struct cursor ahead = *cursor;
    if (!accept(&ahead, word))
        return false;
    skip_space(&ahead);
    TABLE_EACH (infix, infixes)
        if (looks_at(&ahead, infix->spelling))
            return false;
    return (is_name_char(ahead.rest.data[0]) || ahead.rest.data[0] == '`') && accept(cursor, word);
}

static struct term *parse_argument(struct cursor *cursor) {
    skip_space(cursor);
    struct term window = {.type = TYPE_WINDOW, .start = position(cursor)};
    struct window_spec size = {0};
    struct cursor ahead = *cursor;
    enum span_kind kind = accept_window_word(cursor, "this")     ? SPAN_THIS
                          : accept_window_word(cursor, "decay")  ? SPAN_DECAY
                          : accept_window_word(cursor, "unique") ? SPAN_UNIQUE
                                                                 : SPAN_ROWS;
    if (kind == SPAN_ROWS && !(take_size(&ahead, &size) && size.kind == WINDOW_ROWS))
        return parse_level(cursor, LEVEL_OR);
    if (kind == SPAN_UNIQUE) {
        struct term *names = parse_level(cursor, LEVEL_NEGATE);
        if (!names)
            return NULL;
        window.unique_by = term_coerce(cursor->expr, names, TYPE_TEXT);
    }
    bool is_open_ended = kind == SPAN_UNIQUE && (looks_at(cursor, ")") || looks_at(cursor, ","));
    if (!is_open_ended && (!take_size(cursor, &size) ||
                           (size.kind == WINDOW_ROWS && kind != SPAN_ROWS && kind != SPAN_THIS)))
        return term_fail(cursor->expr, window.start,
                         "write this window as one of 5m, 10 rows, this 1d, decay 10m, unique "
                         "COLUMN or unique COLUMN 15m");
    window.span = (struct span){kind, kind == SPAN_ROWS ? size.size : window_spec_span(size), size};
    window.end = position(cursor);
    return term_new(cursor->expr, window);
}

/* After `in`, a name is a table's if there is one, or if it cannot be a column's. */
static bool accept_table(struct cursor *cursor, struct slice *name) {
    const struct scope *scope = &cursor->expr->scope;
    struct cursor ahead = *cursor;
    skip_space(&ahead);
    if (!scope->schema || !(is_name_char(ahead.rest.data[0]) || ahead.rest.data[0] == '`') ||
        !take_any_name(&ahead, "", name))
        return false;
    struct slice rest = ahead.rest;
    if (looks_at(&ahead, "(") || looks_at(&ahead, "[") ||
        (!references_find(scope->references, REFERENCE_TABLE, *name) &&
         schema_find(scope->schema, *name) != NO_ID))
        return false;
    cursor->rest = rest;
    return true;
}

static struct term *parse_infix(struct cursor *cursor, struct term *left,
                                const struct infix *infix) {
    bool is_negated = strcmp(infix->spelling, "not in") == 0,
         is_in = is_negated || strcmp(infix->spelling, "in") == 0;
    struct term_list operands = {0};
    struct slice table;
    struct term *term = NULL;
    *ARRAY_PUSH(&operands) = left;
    bool is_parsed = false;
    if (is_in && accept_table(cursor, &table)) {
        term = term_in_table(cursor->expr,
                             (struct term){.arguments = &left,
                                           .argument_count = 1,
                                           .start = left->start,
                                           .end = position(cursor)},
                             table);
    } else if (is_in && accept(cursor, "[")) {
        is_parsed = parse_list(cursor, slice_of(""), "]", &operands);
    } else {
        struct term *right = parse_level(cursor, infix->level + 1);
        *ARRAY_PUSH(&operands) = right;
        is_parsed = right;
    }
    if (is_parsed)
        term = term_call(cursor->expr, slice_of(is_in ? "in" : infix->spelling), operands.items,
                         operands.count, left->start, position(cursor));
    ARRAY_FREE(&operands);
    return term && is_negated
               ? term_call(cursor->expr, slice_of("not"), &term, 1, term->start, term->end)
               : term;
}

static const struct infix *next_infix(struct cursor *cursor, int level) {
    TABLE_EACH (infix, infixes)
        if (looks_at(cursor, infix->spelling))
            return infix->level >= level ? infix : NULL;
    return NULL;
}

static struct term *parse_level(struct cursor *cursor, int level) {
    if (cursor->depth > NESTING_LIMIT)
        return term_fail(cursor->expr, position(cursor),
                         "the expression is nested more than %d deep", NESTING_LIMIT);
    cursor->depth++;
    struct term *left = parse_operand(cursor);
    bool has_compared = false;
    for (const struct infix *infix; left && (infix = next_infix(cursor, level));) {
        if (has_compared && infix->level == LEVEL_COMPARE)
            return term_fail(cursor->expr, position(cursor),
                             "comparisons do not chain; write a < b and b < c");
        has_compared = infix->level == LEVEL_COMPARE;
        accept(cursor, infix->spelling);
        left = parse_infix(cursor, left, infix);
    }
    cursor->depth--;
    return left;
}

struct term *expr_parse(struct expr *expr) {
    struct cursor cursor = {expr, slice_of(expr->source.text), 0};
    struct term *root = parse_level(&cursor, LEVEL_OR);
    return root && cursor.rest.size > 0 ? unexpected(&cursor, "an operator") : root;
}
