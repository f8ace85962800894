#include "matcher.h"

/* An entry in the set of the futures that the partial matches of this round have. */
struct future {
    uint64_t hash, round;
    size_t partial;
};

static const struct automaton_position *position_at(const struct matcher *matcher, uint32_t index) {
    return &matcher->automaton.positions.items[index];
}

static timestamp longest_match(const struct matcher *matcher) {
    return matcher->within.given ? matcher->within.length : TIME_NEVER / 2;
}

/*
 * Under `within`, partial matches that differ only in their start are still merged, or each row
 * would cost as much as there are rows in the window. Only those that wait out an absence are not.
 */
static bool keeps_recent_rows(const struct matcher *matcher) {
    return matcher->within.given && !matcher->automaton.has_absence;
}

bool matcher_may_start(const struct matcher *matcher, uint64_t steps_met) {
    ARRAY_EACH (first, &position_at(matcher, 0)->follow)
        if ((steps_met | matcher->dependent_steps) >> position_at(matcher, *first)->step & 1)
            return true;
    return false;
}

static void make_room_for_futures(struct matcher *matcher) {
    if (matcher->futures.count > 0)
        return;
    size_t count = 1;
    while (count < (size_t)2 * MOST_PARTIAL_MATCHES)
        count *= 2;
    ARRAY_RESIZE(&matcher->futures, count);
}

/* Takes over its hold on the capture. */
static void go_on(struct matcher *matcher, struct partial_match partial) {
    uint64_t hash = partial.position;
    if (matcher->dependent_steps)
        hash = hash_combine(hash + 1, matcher->host.hash(matcher->host.context, &partial));
    if (matcher->automaton.has_absence)
        hash = hash_combine(hash + 1, partial.first_row);
    struct future *future = NULL;
    for (uint64_t at = hash; !future || (future->round == matcher->round && future->hash != hash);
         at++)
        future = &matcher->futures.items[at & (matcher->futures.count - 1)];
    if (future->round != matcher->round && matcher->next.count < MOST_PARTIAL_MATCHES) {
        *future = (struct future){hash, matcher->round, matcher->next.count};
        *ARRAY_PUSH(&matcher->next) = partial;
        return;
    }
    if (future->round == matcher->round)
        matcher->next.items[future->partial].latest_start =
            MAX(matcher->next.items[future->partial].latest_start, partial.latest_start);
    else
        matcher->has_overflowed = true;
    capture_release(partial.capture, &matcher->layout);
}

/* None that is less preferred than one that ends the match. */
static void list_successors(struct matcher *matcher, const struct partial_match *partial,
                            const struct held_row *row) {
    const struct column_list *follow = &position_at(matcher, partial->position)->follow;
    matcher->successors.count = 0;
    ARRAY_EACH (index, follow) {
        const struct automaton_position *next = position_at(matcher, *index);
        bool holds = next->kind == TAKES_ANY_ROW ||
                     (matcher->dependent_steps >> next->step & 1
                          ? matcher->host.holds(matcher->host.context, next->step, partial, row)
                          : row->steps_met >> next->step & 1);
        if (holds == (next->kind == AWAITS_ABSENCE))
            continue;
        matcher->successors.items[matcher->successors.count++] = *index;
        if (next->accepts)
            return;
    }
}

/* Takes over the hold on its capture. Returns the last row of the match that it has become, or 0.
 */
static uint64_t extend(struct matcher *matcher, const struct partial_match *partial,
                       struct held_row *row) {
    list_successors(matcher, partial, row);
    if (matcher->successors.count == 0)
        capture_release(partial->capture, &matcher->layout);
    for (size_t i = 0; i < matcher->successors.count; i++) {
        struct partial_match longer = *partial;
        const struct automaton_position *position =
            position_at(matcher, longer.position = matcher->successors.items[i]);
        if (i + 1 < matcher->successors.count)
            capture_share(longer.capture);
        if (position->kind == TAKES_STEP || position->kind == LOOKS_AHEAD)
            longer.capture = capture_add(longer.capture, &matcher->layout, position->step, row);
        if (position->kind == TAKES_STEP || position->kind == TAKES_ANY_ROW) {
            longer.last_row = row->number;
            longer.end = row->time;
        }
        if (position->accepts && position->follow.count > 0)
            capture_share(longer.capture);
        if (position->follow.count > 0)
            go_on(matcher, longer);
        if (position->accepts) {
            longer.is_done = true;
            *ARRAY_PUSH(&matcher->next) = longer;
            return longer.last_row;
        }
    }
    return 0;
}

static void advance(struct matcher *matcher, struct search *search, struct held_row *row) {
    uint64_t used_up = 0;
    matcher->round++;
    matcher->next.count = 0;
    if (matcher_may_start(matcher, row->steps_met))
        *ARRAY_PUSH(&search->partials) = (struct partial_match){
            .first_row = row->number, .start = row->time, .latest_start = row->time};
    ARRAY_EACH (partial, &search->partials) {
        if (partial->first_row <= used_up)
            capture_release(partial->capture, &matcher->layout);
        else if (partial->is_done)
            *ARRAY_PUSH(&matcher->next) = *partial;
        else
            used_up = MAX(used_up, extend(matcher, partial, row));
    }
    struct partial_matches old = search->partials;
    search->partials = matcher->next;
    matcher->next = old;
}

static void forget_rows(struct search *search, uint64_t last_row, timestamp before) {
    for (; search->first_recent < search->recent.count; search->first_recent++) {
        struct held_row *row = search->recent.items[search->first_recent];
        if (row->number > last_row && row->time >= before)
            break;
        row_release(row);
    }
    if (2 * search->first_recent >= search->recent.count) {
        ARRAY_REMOVE(&search->recent, 0, search->first_recent);
        search->first_recent = 0;
    }
}

static void drop_partials(const struct matcher *matcher, struct search *search) {
    ARRAY_EACH (partial, &search->partials)
        capture_release(partial->capture, &matcher->layout);
    search->partials.count = 0;
}

static void announce(struct matcher *matcher, struct search *search,
                     const struct partial_match *match) {
    matcher->host.take_match(matcher->host.context, match);
    forget_rows(search, match->last_row, TIME_NONE);
    capture_release(match->capture, &matcher->layout);
}

/* Gives out the matches that nothing can beat any more. */
static void conclude(struct matcher *matcher, struct search *search) {
    bool has_match = false, has_stale = false;
    ARRAY_EACH (partial, &search->partials) {
        has_match |= partial->is_done;
        has_stale |= partial->is_stale;
    }
    if (has_match && has_stale) {
        drop_partials(matcher, search);
        for (size_t i = search->first_recent; i < search->recent.count; i++)
            advance(matcher, search, search->recent.items[i]);
    }
    size_t sure = 0;
    for (; sure < search->partials.count && search->partials.items[sure].is_done; sure++)
        announce(matcher, search, &search->partials.items[sure]);
    ARRAY_REMOVE(&search->partials, 0, sure);
    if (search->partials.count == 0)
        forget_rows(search, UINT64_MAX, TIME_NONE);
}

void matcher_pass_time(struct matcher *matcher, struct search *search, timestamp now) {
    timestamp earliest = now - longest_match(matcher);
    uint64_t used_up = 0;
    size_t kept = 0;
    if (search->partials.count == 0 || search->partials.items[0].start >= earliest)
        return;
    ARRAY_EACH (partial, &search->partials) {
        bool is_over = partial->start < earliest;
        if (partial->first_row > used_up && is_over &&
            (partial->is_done || position_at(matcher, partial->position)->awaits)) {
            used_up = partial->last_row;
            announce(matcher, search, partial);
        } else if (partial->first_row <= used_up || partial->latest_start < earliest) {
            capture_release(partial->capture, &matcher->layout);
        } else {
            partial->is_stale = is_over;
            search->partials.items[kept++] = *partial;
        }
    }
    search->partials.count = kept;
    forget_rows(search, 0, earliest);
    conclude(matcher, search);
}

void matcher_take_row(struct matcher *matcher, struct search *search, struct held_row *row) {
    make_room_for_futures(matcher);
    if (matcher->successors.capacity == 0)
        ARRAY_RESIZE(&matcher->successors, matcher->automaton.positions.count);
    matcher_pass_time(matcher, search, row->time);
    row->number = ++search->rows;
    advance(matcher, search, row);
    if (keeps_recent_rows(matcher))
        *ARRAY_PUSH(&search->recent) = row;
    else
        row_release(row);
    conclude(matcher, search);
}

timestamp matcher_next_due(const struct matcher *matcher, const struct search *search) {
    timestamp start = TIME_NEVER;
    for (size_t i = 0; matcher->within.given && i < search->partials.count; i++) {
        const struct partial_match *partial = &search->partials.items[i];
        start = MIN(start, partial->is_stale ? partial->latest_start : partial->start);
        if (!partial->is_stale)
            break;
    }
    return start == TIME_NEVER ? start : start + matcher->within.length + 1;
}

void search_transfer(const struct matcher *matcher, struct search *search, struct codec *codec) {
    bool is_loading = codec_is_loading(codec);
    CODEC_VALUE(codec, search->rows);
    CODEC_VALUE(codec, search->first_recent);
    CODEC_ARRAY(codec, &search->partials);
    ARRAY_EACH (partial, &search->partials)
        partial->capture =
            capture_transfer(is_loading ? NULL : partial->capture, &matcher->layout, codec);
    CODEC_ARRAY(codec, &search->recent);
    for (size_t i = search->first_recent; i < search->recent.count; i++)
        search->recent.items[i] = row_transfer(is_loading ? NULL : search->recent.items[i], codec);
}

void search_free(const struct matcher *matcher, struct search *search) {
    drop_partials(matcher, search);
    forget_rows(search, UINT64_MAX, TIME_NONE);
    ARRAY_FREE(&search->partials);
    ARRAY_FREE(&search->recent);
}

void matcher_free(struct matcher *matcher) {
    automaton_free(&matcher->automaton);
    ARRAY_FREE(&matcher->layout.figures);
    ARRAY_FREE(&matcher->next);
    ARRAY_FREE(&matcher->successors);
    ARRAY_FREE(&matcher->futures);
}
