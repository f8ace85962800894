/* The pattern is parsed, built as in Thompson (1968), and then rid of its empty moves. */
#include "automaton.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_MOVES = 4000, UNBOUNDED = -1 };

struct piece {
    enum { PIECE_POSITION, PIECE_CHAIN, PIECE_CHOICE, PIECE_REPEAT } kind;
    struct automaton_position position;
    struct piece *last_part, *before;
    int least, most;
    bool is_lazy;
};

/* To a position, or to either of two moves, the first preferred. Move 0 accepts. */
struct move {
    uint32_t position, first, second;
    uint32_t seen_from;
};

struct compiler {
    const struct feed_settings *feed;
    struct automaton *automaton;
    struct slice rest;
    struct arena arena;
    struct error *error;
    ARRAY(struct move) moves;
    struct column_list sequels; /* by position: the move after it */
    size_t work;
};

__attribute__((format(printf, 2, 3))) static struct piece *fail(struct compiler *compiler,
                                                                const char *format, ...) {
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct place place = compiler->feed->sequence.place;
    place.column += (int)(compiler->rest.data - compiler->feed->sequence.text);
    error_at(compiler->error, place, "%s", message);
    return NULL;
}

static bool accept(struct compiler *compiler, const char *sign) {
    compiler->rest = slice_from(compiler->rest, strspn(compiler->rest.data, " \t\r\n"));
    return slice_take(&compiler->rest, sign);
}

static struct slice peek_name(struct compiler *compiler) {
    accept(compiler, "");
    struct slice name = {compiler->rest.data, 0};
    while (is_letter(name.data[name.size]) || is_digit(name.data[name.size]) ||
           name.data[name.size] == '_' ||
           (name.data[name.size] & 0x80 && !slice_starts_with(slice_of(slice_end(name)), "…")))
        name.size++;
    return name;
}

static struct piece *new_piece(struct compiler *compiler, struct piece piece) {
    return memcpy(ARENA_NEW(&compiler->arena, struct piece, 1), &piece, sizeof piece);
}

static struct piece *parse_step(struct compiler *compiler, enum position_kind kind) {
    const struct words *steps = &compiler->feed->steps;
    struct hint hint = {.wrong = slice_copy(&compiler->arena, peek_name(compiler)).data};
    const struct word *step = *hint.wrong ? words_find(*steps, hint.wrong) : NULL;
    if (step) {
        compiler->rest = slice_from(compiler->rest, strlen(hint.wrong));
        return new_piece(compiler,
                         (struct piece){.position = {kind, (uint32_t)(step - steps->items)}});
    }
    if (!*hint.wrong)
        return fail(
            compiler,
            "expected a step's name %s%.20s; a sequence has names, + * ? {n,m} | ( ) and ...",
            compiler->rest.size ? "before " : "here", compiler->rest.data);
    ARRAY_EACH (known, steps)
        hint_offer(&hint, known->text);
    fail(compiler, "no step \"%s\" under steps:", hint.wrong);
    error_add_hint(compiler->error, &hint);
    return NULL;
}

static bool is_at_closing(struct compiler *compiler) {
    return slice_is(peek_name(compiler), "not") || slice_starts_with(compiler->rest, "(?=");
}

static int take_count(struct compiler *compiler, int if_absent) {
    accept(compiler, "");
    int count = is_digit(compiler->rest.data[0]) ? 0 : if_absent;
    for (; is_digit(compiler->rest.data[0]); compiler->rest = slice_from(compiler->rest, 1))
        count = MIN(10 * count + compiler->rest.data[0] - '0', MOST_MOVES);
    return count;
}

static struct piece *parse_repeat(struct compiler *compiler, struct piece *part) {
    struct piece repeat = {PIECE_REPEAT, .last_part = part, .most = UNBOUNDED};
    if (accept(compiler, "+")) {
        repeat.least = 1;
    } else if (accept(compiler, "?")) {
        repeat.most = 1;
    } else if (accept(compiler, "{")) {
        repeat.least = take_count(compiler, 0);
        repeat.most = accept(compiler, ",") ? take_count(compiler, UNBOUNDED) : repeat.least;
        if (!accept(compiler, "}") || repeat.most == 0 ||
            (repeat.most > 0 && repeat.most < repeat.least))
            return fail(compiler, "write a count as {3}, {3,} or {2,5}");
    } else if (!accept(compiler, "*")) {
        return part;
    }
    repeat.is_lazy = slice_take(&compiler->rest, "?");
    return new_piece(compiler, repeat);
}

static struct piece *parse_choice(struct compiler *compiler, int depth);

static struct piece *parse_part(struct compiler *compiler, int depth) {
    if (accept(compiler, "...") || accept(compiler, "…")) {
        struct piece *any = new_piece(compiler, (struct piece){.position.kind = TAKES_ANY_ROW});
        return new_piece(compiler, (struct piece){PIECE_REPEAT, .last_part = any, .most = UNBOUNDED,
                                                  .is_lazy = true});
    }
    bool is_group = !is_at_closing(compiler) && accept(compiler, "(");
    if (is_at_closing(compiler))
        return fail(compiler, "not x and (?=x) can only close a sequence, after its other steps");
    struct piece *part =
        is_group ? parse_choice(compiler, depth + 1) : parse_step(compiler, TAKES_STEP);
    if (part && is_group && !accept(compiler, ")"))
        return fail(compiler, is_at_closing(compiler) ? "not x and (?=x) go outside any brackets"
                                                      : "expected )");
    return part ? parse_repeat(compiler, part) : NULL;
}

static struct piece *parse_chain(struct compiler *compiler, int depth) {
    struct piece *chain = new_piece(compiler, (struct piece){PIECE_CHAIN});
    do {
        struct piece *part = parse_part(compiler, depth);
        if (!part)
            return NULL;
        /* An absence passes over other rows by itself. To skip first would pass over the one that
         * it looks for. */
        if (part->is_lazy && part->last_part->position.kind == TAKES_ANY_ROW &&
            slice_is(peek_name(compiler), "not"))
            break;
        part->before = chain->last_part;
        chain->last_part = part;
    } while (!is_at_closing(compiler) && compiler->rest.size > 0 &&
             !is_one_of(compiler->rest.data[0], "|)"));
    return chain;
}

static struct piece *parse_choice(struct compiler *compiler, int depth) {
    if (depth > NESTING_LIMIT)
        return fail(compiler, "the sequence is nested more than %d deep", NESTING_LIMIT);
    struct piece *choice = new_piece(compiler, (struct piece){PIECE_CHOICE});
    do {
        struct piece *chain = parse_chain(compiler, depth);
        if (!chain)
            return NULL;
        chain->before = choice->last_part;
        choice->last_part = chain;
    } while (accept(compiler, "|"));
    return choice;
}

static struct piece *parse_pattern(struct compiler *compiler) {
    struct piece *whole = parse_choice(compiler, 0), *closing = NULL;
    if (whole && is_at_closing(compiler)) {
        bool looks = accept(compiler, "(?=");
        compiler->automaton->has_absence = !looks && accept(compiler, "not");
        if (!(closing = parse_step(compiler, looks ? LOOKS_AHEAD : AWAITS_ABSENCE)))
            return NULL;
        if (looks && !accept(compiler, ")"))
            return fail(compiler, "expected ); it looks ahead at one step");
        closing->before = whole;
        whole = new_piece(compiler, (struct piece){PIECE_CHAIN, .last_part = closing});
    }
    if (whole && accept(compiler, "") && compiler->rest.size > 0)
        return fail(compiler, closing ? "not x and (?=x) can only close a sequence"
                                      : "this ) closes nothing");
    return whole;
}

static uint32_t add_move(struct compiler *compiler, struct move move) {
    *ARRAY_PUSH(&compiler->moves) = move;
    return (uint32_t)compiler->moves.count - 1;
}

static struct move fork_for(const struct piece *repeat, uint32_t again, uint32_t onward) {
    return (struct move){0, repeat->is_lazy ? onward : again, repeat->is_lazy ? again : onward};
}

static uint32_t build(struct compiler *compiler, const struct piece *piece, uint32_t next);

static uint32_t build_repeat(struct compiler *compiler, const struct piece *repeat, uint32_t next) {
    uint32_t entry = next;
    if (repeat->most == UNBOUNDED) {
        entry = add_move(compiler, (struct move){0});
        uint32_t again = build(compiler, repeat->last_part, entry);
        compiler->moves.items[entry] = fork_for(repeat, again, next);
    }
    for (int i = repeat->least; i < repeat->most && compiler->work <= MOST_MOVES; i++)
        entry =
            add_move(compiler, fork_for(repeat, build(compiler, repeat->last_part, entry), next));
    for (int i = 0; i < repeat->least && compiler->work <= MOST_MOVES; i++)
        entry = build(compiler, repeat->last_part, entry);
    return entry;
}

/* From the end backwards. Returns the move that enters the piece. */
static uint32_t build(struct compiler *compiler, const struct piece *piece, uint32_t next) {
    struct automaton *automaton = compiler->automaton;
    if (++compiler->work > MOST_MOVES)
        return next;
    if (piece->kind == PIECE_REPEAT)
        return build_repeat(compiler, piece, next);
    if (piece->kind == PIECE_POSITION) {
        *ARRAY_PUSH(&automaton->positions) = piece->position;
        *ARRAY_PUSH(&compiler->sequels) = next;
        if (piece->position.kind == TAKES_STEP || piece->position.kind == LOOKS_AHEAD)
            automaton->captured_steps |= 1ULL << piece->position.step;
        if (piece->position.kind != TAKES_ANY_ROW)
            automaton->tested_steps |= 1ULL << piece->position.step;
        return add_move(compiler, (struct move){(uint32_t)automaton->positions.count - 1});
    }
    uint32_t entry = next;
    for (const struct piece *part = piece->last_part; part; part = part->before) {
        uint32_t own = build(compiler, part, piece->kind == PIECE_CHAIN ? entry : next);
        entry = piece->kind == PIECE_CHAIN || part == piece->last_part
                    ? own
                    : add_move(compiler, (struct move){0, own, entry});
    }
    return entry;
}

/* What is less preferred than ending is never needed. A match takes at least one row. */
static void list_following(struct compiler *compiler, uint32_t position, uint32_t at) {
    struct automaton_position *positions = compiler->automaton->positions.items,
                              *own = &positions[position];
    struct move *move = &compiler->moves.items[at];
    if (own->accepts || move->seen_from == position + 1)
        return;
    move->seen_from = position + 1;
    if (at == 0) {
        own->accepts = position > 0;
    } else if (move->position == 0) {
        list_following(compiler, position, move->first);
        list_following(compiler, position, move->second);
    } else if (position > 0 || positions[move->position].kind < LOOKS_AHEAD) {
        *ARRAY_PUSH(&own->follow) = move->position;
        own->awaits |= positions[move->position].kind == AWAITS_ABSENCE;
    }
}

static bool link_positions(struct compiler *compiler, const struct piece *pattern) {
    struct automaton *automaton = compiler->automaton;
    struct place place = compiler->feed->sequence.place;
    add_move(compiler, (struct move){0});
    ARRAY_RESIZE(&automaton->positions, 1);
    ARRAY_RESIZE(&compiler->sequels, 1);
    uint32_t entry = build(compiler, pattern, 0);
    compiler->sequels.items[0] = entry;
    if (compiler->work > MOST_MOVES)
        return error_at(compiler->error, place,
                        "written out, the sequence has more than %d parts; for a long run, write "
                        "x+ and test x.count",
                        MOST_MOVES);
    for (uint32_t position = 0; position < automaton->positions.count; position++) {
        struct automaton_position *own = &automaton->positions.items[position];
        own->awaits = own->kind == AWAITS_ABSENCE;
        if (own->awaits)
            *ARRAY_PUSH(&own->follow) = position;
        else
            list_following(compiler, position, compiler->sequels.items[position]);
    }
    ARRAY_EACH (first, &automaton->positions.items[0].follow)
        if (automaton->positions.items[*first].kind == TAKES_ANY_ROW)
            return error_at(compiler->error, place,
                            "a match may start at any row, so a sequence cannot begin with ...");
    return !automaton->has_absence || compiler->feed->within.given ||
           error_at(compiler->error, place,
                    "a closing not needs within:, which says how long to wait");
}

bool automaton_compile(struct automaton *automaton, const struct feed_settings *feed,
                       struct error *error) {
    if (feed->steps.count > MOST_SEQUENCE_STEPS)
        return error_at(error, feed->sequence.place, "a sequence may have at most %d steps",
                        MOST_SEQUENCE_STEPS);
    struct compiler compiler = {feed, automaton, slice_of(feed->sequence.text), .error = error};
    const struct piece *pattern = parse_pattern(&compiler);
    bool is_compiled = pattern && link_positions(&compiler, pattern);
    arena_free(&compiler.arena);
    ARRAY_FREE(&compiler.moves);
    ARRAY_FREE(&compiler.sequels);
    return is_compiled;
}

void automaton_free(struct automaton *automaton) {
    ARRAY_EACH (position, &automaton->positions)
        ARRAY_FREE(&position->follow);
    ARRAY_FREE(&automaton->positions);
}
