#include "memory.h"

static struct term *fit_to_use(struct expr *expr, struct term *root) {
    enum value_type type = root->type;
    if ((expr->use == EXPR_CONDITION || expr->use == EXPR_PAIR_CONDITION) && type != TYPE_BOOL &&
        type != TYPE_UNKNOWN)
        return term_fail(
            expr, 0, "this is a value, not a condition; compare it with something, as in %.60s %s",
            expr->source.text, type_is_textual(type) ? "== \"x\"" : "> 0");
    ARRAY_EACH (term, &expr->terms)
        if ((*term)->function && (*term)->function->memory && expr->use >= EXPR_PAIR_CONDITION)
            return term_fail(
                expr, (*term)->start, "%s looks at a device's other rows, and here %s",
                (*term)->function->name,
                expr->use == EXPR_PAIR_CONDITION
                    ? "rows are only tried together; derive it in the feed that they come from"
                    : "rows have no device yet; use it in a feed made from this one");
    return expr->use == EXPR_ROW_ITEMS ? term_coerce(expr, root, TYPE_TEXT) : root;
}

static bool compile(struct expr *expr, struct error *error) {
    expr->error = error;
    expr->root = expr_parse(expr);
    expr->root = expr->root ? fit_to_use(expr, expr->root) : NULL;
    return expr->root;
}

static void release_terms(struct expr *expr) {
    ARRAY_EACH (term, &expr->terms) {
        free((*term)->own.numbers);
        free((*term)->own.texts);
        regex_free((*term)->regex);
        regex_match_free(&(*term)->match);
        memory_release((*term)->memory);
        if ((*term)->scorer)
            scorer_free((*term)->scorer);
    }
    ARRAY_FREE(&expr->terms);
    ARRAY_FREE(&expr->columns);
    arena_free(&expr->arena);
}

bool expr_check(struct word source, enum expr_use use, struct scope scope, struct error *error) {
    struct expr expr = {.source = source, .use = use, .scope = scope};
    bool is_fine = compile(&expr, error);
    release_terms(&expr);
    return is_fine;
}

static bool mentions(struct word source, const char *name, bool is_owner) {
    struct expr expr = {.source = source, .use = EXPR_VALUE};
    struct error ignored;
    bool is_mentioned = false;
    compile(&expr, &ignored);
    ARRAY_EACH (term, &expr.terms) {
        struct slice rest = (*term)->text;
        is_mentioned |= !(*term)->is_literal && rest.data && slice_take(&rest, name) &&
                        (rest.size == 0 || (is_owner && rest.data[0] == '.'));
    }
    release_terms(&expr);
    return is_mentioned;
}

bool expr_mentions(struct word source, const char *column) {
    return mentions(source, column, false);
}

bool expr_mentions_owner(struct word source, const char *owner) {
    return mentions(source, owner, true);
}

void expr_list_calls(struct word source, struct call_sites *calls, struct arena *arena) {
    struct expr expr = {.source = source, .use = EXPR_VALUE};
    struct error ignored;
    compile(&expr, &ignored);
    for (size_t i = expr.terms.count; i-- > 0;) {
        const struct term *call = expr.terms.items[i];
        if (!call->function || !call->function->memory)
            continue;
        const struct term *first = call->arguments[0],
                          *last = call->arguments[call->argument_count - 1];
        struct call_site *site = ARRAY_PUSH(calls);
        site->whole = (struct word){
            slice_copy(arena, (struct slice){source.text + call->start, call->end - call->start})
                .data,
            .place = source.place};
        site->whole.place.column += (int)call->start;
        site->function = call->function->name;
        site->column = !first->is_literal && first->argument_count == 0 && first->text.data
                           ? slice_copy(arena, first->text).data
                           : NULL;
        site->number = last->number;
        site->spans_all =
            call->function->reducer && last->type != TYPE_WINDOW && !last->is_duration;
    }
    release_terms(&expr);
}

uint32_t scope_version(const struct scope *scope) {
    return scope->schema->version + (scope->references ? scope->references->version : 0);
}

static struct memory *inherit_memory(const struct term *term, struct expr *old) {
    ARRAY_EACH (former, &old->terms) {
        struct memory *memory = (*former)->memory;
        if (memory && (*former)->start == term->start && memory->kind == term->function->memory) {
            (*former)->memory = NULL;
            return memory;
        }
    }
    return memory_for(term);
}

static void follow_schema(struct expr *expr) {
    if (expr->root && expr->schema_version == scope_version(&expr->scope))
        return;
    struct expr old = *expr;
    struct error ignored;
    *expr = (struct expr){.source = old.source,
                          .use = old.use,
                          .scope = old.scope,
                          .evaluation = old.evaluation,
                          .schema_version = scope_version(&old.scope)};
    expr->evaluation.is_timed = expr->scope.schema->time_basis != TIME_ABSENT;
    if (!compile(expr, &ignored)) {
        release_terms(expr);
        expr->root = term_new(
            expr, (struct term){.type = expr->use == EXPR_ROW_ITEMS ? TYPE_TEXT : TYPE_UNKNOWN,
                                .number = NAN});
    }
    ARRAY_EACH (term, &expr->terms) {
        if ((*term)->function && (*term)->function->memory)
            (*term)->memory = inherit_memory(*term, &old);
    }
    release_terms(&old);
}

struct expr *expr_new(struct word source, enum expr_use use, struct scope scope) {
    struct expr *expr = NEW(struct expr);
    scope.is_lenient = true;
    *expr = (struct expr){.source = source,
                          .use = use,
                          .scope = scope,
                          .evaluation = {.zone = scope.zone,
                                         .half_life = scope.half_life,
                                         .align = moment_instant(scope.align, scope.zone)}};
    return expr;
}

struct column expr_describe(struct expr *expr) {
    follow_schema(expr);
    const struct term *root = expr->root;
    if (root->is_column && root->type != TYPE_TIME)
        return expr->scope.schema->columns.items[root->column];
    if (root->is_metres)
        return (struct column){.type = COLUMN_NUMBER, .unit = "m"};
    if (type_is_textual(root->type))
        return (struct column){.type = COLUMN_TEXT, .look = LOOK_CATEGORY, .holds_numbers = true};
    if (root->type == TYPE_BOOL)
        return (struct column){.type = COLUMN_BOOL, .look = LOOK_FLAG};
    return (struct column){.type = root->type == TYPE_NUMBER ? COLUMN_NUMBER
                                   : root->type == TYPE_TIME ? COLUMN_TIME
                                                             : COLUMN_UNTYPED};
}

bool expr_is_list(struct expr *expr) {
    follow_schema(expr);
    return expr->root->type == TYPE_LIST;
}

const struct column_list *expr_columns(struct expr *expr) {
    follow_schema(expr);
    return &expr->columns;
}

/* A term with nothing to evaluate is a constant, and is filled in only here. */
static void make_room(struct term *term, size_t rows) {
    term->room = MAX(rows, 2 * term->room);
    if (type_is_textual(term->type))
        term->own.texts = memory_resize(term->own.texts, term->room, sizeof(struct text));
    if (!type_is_textual(term->type) || term->memory)
        term->own.numbers = memory_resize(term->own.numbers, term->room, sizeof(double));
    term->values = term->own;
    for (size_t row = 0; row < term->room && !term->evaluate; row++) {
        if (term->own.texts)
            term->own.texts[row].slice = term->text;
        else
            term->own.numbers[row] = term->number;
    }
}

static struct vector evaluate(struct expr *expr, const struct batch *batch, bool is_tick) {
    struct evaluation *evaluation = &expr->evaluation;
    follow_schema(expr);
    evaluation->batch = batch;
    evaluation->rows = batch->rows;
    evaluation->is_tick = is_tick;
    arena_reset(&evaluation->arena);

    ARRAY_EACH (term, &expr->terms) {
        if ((*term)->room < batch->rows)
            make_room(*term, batch->rows);
        if ((*term)->memory)
            memory_meet_devices((*term)->memory, evaluation);
        if ((*term)->evaluate)
            (*term)->evaluate(*term, evaluation);
    }
    return expr->root->values;
}

struct vector expr_evaluate(struct expr *expr, const struct batch *batch) {
    return evaluate(expr, batch, false);
}
struct vector expr_tick(struct expr *expr, const struct batch *batch) {
    return evaluate(expr, batch, true);
}

timestamp expr_shortest_span(struct expr *expr) {
    timestamp shortest = TIME_NEVER;
    follow_schema(expr);
    ARRAY_EACH (term, &expr->terms)
        if ((*term)->memory && (*term)->memory->kind->next_change && span_length((*term)->span) > 0)
            shortest = MIN(shortest, span_length((*term)->span));
    return shortest == TIME_NEVER ? 0 : shortest;
}

timestamp expr_next_change(const struct expr *expr, uint32_t device, timestamp after) {
    timestamp next = TIME_NEVER;
    ARRAY_EACH (term, &expr->terms) {
        const struct memory *memory = (*term)->memory;
        if (memory && memory->kind->next_change && device < memory->devices)
            next =
                MIN(next, memory->kind->next_change(memory, memory_state(memory, device), after));
    }
    return MAX(next, after + 1);
}

void expr_forget(struct expr *expr, uint32_t device) {
    ARRAY_EACH (term, &expr->terms)
        if ((*term)->memory)
            memory_forget((*term)->memory, device);
}

void expr_transfer(struct expr *expr, struct codec *codec) {
    size_t remembering = 0;
    follow_schema(expr);
    ARRAY_EACH (term, &expr->terms)
        remembering += (*term)->memory != NULL;
    size_t saved = remembering;
    CODEC_VALUE(codec, saved);
    codec->truncated |= saved != remembering; /* a table that it reads has changed */
    ARRAY_EACH (term, &expr->terms)
        if ((*term)->memory)
            memory_transfer((*term)->memory, codec);
}

void expr_free(struct expr *expr) {
    if (!expr)
        return;
    release_terms(expr);
    arena_free(&expr->evaluation.arena);
    buffer_free(&expr->evaluation.scratch);
    free(expr);
}
