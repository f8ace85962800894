#include "feedtop/pattern/join.h"

#include "feedtop/base/heap.h"
#include "join_columns.h"
#include "step.h"

enum { BATCH_ROWS = 2048, MILESTONE_TURNS = 4096, ROWS_AHEAD = 8 };

struct join {
    const struct feed_settings *feed;
    struct scope scope;
    struct side_rows stores[SIDE_COUNT];
    struct join_columns columns;
    bool is_with_itself;
    struct expr *condition; /* or NULL */

    struct heap waits; /* left rows, by when each can be decided */
    /* A left row whose nearest is an earlier one is decided only after its own time. Those that are
     * decided meanwhile wait behind it. */
    struct heap undecided, decided;
    uint64_t turns;
    timestamp passed; /* all that was due before this has been done */
    timestamp forced; /* taken for settled, for want of memory */
    struct pairs candidates, made;
    struct batch trial, rows;
};

struct join *join_new(const struct settings *settings, const struct feed_settings *feed,
                      const struct references *references) {
    struct join *join = NEW(struct join);
    *join = (struct join){.feed = feed,
                          .scope = {&join->columns.schema, .references = references},
                          .columns = {settings, feed, join->stores},
                          .is_with_itself = feed_joined(settings, feed, SIDE_LEFT) ==
                                            feed_joined(settings, feed, SIDE_RIGHT),
                          .passed = TIME_NONE,
                          .forced = TIME_NONE};
    TABLE_EACH (store, join->stores)
        side_open(store);
    return join;
}

void join_begin_side(struct join *join, enum join_side side, struct scope scope) {
    join->stores[side].schema = scope.schema;
    if (side != SIDE_LEFT)
        return;
    join->scope.zone = join->feed->zone ? join->feed->zone : scope.zone;
    join->condition =
        join->feed->when.text ? expr_new(join->feed->when, EXPR_PAIR_CONDITION, join->scope) : NULL;
}

const struct schema *join_schema(struct join *join) {
    join_columns_adapt(&join->columns);
    return &join->columns.schema;
}

bool join_check(struct join *join, bool is_lenient, struct error *error) {
    const struct feed_settings *feed = join->feed;
    struct scope scope = join->scope;
    for (enum join_side side = 0; side < SIDE_COUNT; side++) {
        struct scope own = {join->stores[side].schema, .is_lenient = is_lenient};
        const char *name = feed_joined(join->columns.settings, feed, side)->name;
        if (!own.schema || own.schema->columns.count == 0)
            continue;
        if (own.schema->time_basis == TIME_ABSENT && !is_lenient)
            return error_at(error, feed->place,
                            "feed \"%s\" has no time, so it cannot be joined; name its time, or "
                            "make it a table",
                            name);
        for (size_t part = 0; part < feed->by.count; part++) {
            struct word by = join_by_name(feed, part, side);
            uint32_t column;
            if (!step_require(own, by, &column, error))
                return error_at(error, by.place,
                                "feed \"%s\" has no column \"%s\"; where the names differ, write "
                                "by: {LEFT: RIGHT}",
                                name, by.text);
            if (column != NO_ID && own.schema->columns.items[column].role == ROLE_TIME)
                return error_at(error, by.place,
                                "\"%s\" is the time; for equal times, write within: 0s", by.text);
        }
    }
    scope.is_lenient = is_lenient;
    if (join_schema(join)->columns.count == COLUMN_LIMIT)
        return error_at(error, feed->place,
                        "the join would have more than 4,096 columns; choose fewer with keep, in "
                        "the feeds that it joins");
    return !feed->when.text || expr_check(feed->when, EXPR_PAIR_CONDITION, scope, error);
}

void join_take(struct join *join, enum join_side side, const struct batch *batch, bool in_order) {
    side_add(&join->stores[side], batch, in_order);
}

void join_advance_side(struct join *join, enum join_side side, timestamp clock) {
    join->stores[side].clock = MAX(join->stores[side].clock, clock);
}

struct join_side_status join_side_status(const struct join *join, enum join_side side) {
    const struct side_rows *store = &join->stores[side];
    return (struct join_side_status){
        store->clock, store->end > store->first ? side_row(store, store->end - 1)->turn : TIME_NONE,
        store->end - store->next};
}

void join_visit_waiting(const struct join *join, enum join_side side,
                        void (*visit)(void *context, const struct batch *batch, size_t row),
                        void *context) {
    const struct side_rows *store = &join->stores[side];
    for (uint64_t serial = store->first; serial < store->end; serial++)
        if (side_row(store, serial)->time + join->feed->within.length >= join->passed)
            visit(context, &side_segment(store, serial)->batch, serial % SEGMENT_ROWS);
}

static bool have_same_key(const struct join *join, const uint64_t *serials) {
    const struct side_rows *left = &join->stores[SIDE_LEFT], *right = &join->stores[SIDE_RIGHT];
    for (size_t part = 0; part < left->by.count; part++)
        if (!cells_match(batch_values(&side_segment(left, serials[SIDE_LEFT])->batch, left->schema,
                                      left->by.items[part]),
                         serials[SIDE_LEFT] % SEGMENT_ROWS,
                         batch_values(&side_segment(right, serials[SIDE_RIGHT])->batch,
                                      right->schema, right->by.items[part]),
                         serials[SIDE_RIGHT] % SEGMENT_ROWS))
            return false;
    return true;
}

/* A right row can be the nearest only for the left rows since the right one of its key before it.
 */
static timestamp earliest_of_use(const struct join *join, enum join_side side,
                                 const struct stored_row *row) {
    const struct side_rows *right = &join->stores[SIDE_RIGHT];
    timestamp earliest = row->time - join->feed->within.length;
    if (side == SIDE_LEFT || join->feed->match == MATCH_ALL)
        return earliest;
    if (join->feed->match == MATCH_LATEST)
        return row->time;
    uint64_t serial = *side_bucket(right, row->hash);
    const struct stored_row *before = serial >= right->first ? side_row(right, serial) : NULL;
    return !join->condition && before && before->hash == row->hash && before->time <= row->time &&
                   !(join->is_with_itself && before->time == row->time)
               ? MAX(earliest, before->time)
               : earliest;
}

/* Lists the other side's rows that have the same key and a time near enough, the latest first. */
static void find_candidates(struct join *join, enum join_side side, const struct stored_row *row) {
    const struct side_rows *other = &join->stores[!side];
    enum join_match match = join->feed->match;
    timestamp earliest = earliest_of_use(join, side, row);
    timestamp latest =
        row->time + (match == MATCH_LATEST && side == SIDE_LEFT ? 0 : join->feed->within.length);
    struct pair pair = {.turn = row->turn};
    pair.serials[side] = join->stores[side].next;
    for (uint64_t serial = *side_bucket(other, row->hash); serial >= other->first;) {
        const struct stored_row *found = side_row(other, pair.serials[!side] = serial);
        if (found->turn + other->slack < earliest)
            return;
        serial = found->earlier;
        if (found->hash != row->hash || found->time < earliest || found->time > latest ||
            (join->is_with_itself && pair.serials[SIDE_LEFT] == pair.serials[SIDE_RIGHT]) ||
            !have_same_key(join, pair.serials))
            continue;
        pair.time = MAX(row->time, found->time);
        *ARRAY_PUSH(&join->candidates) = pair;
        if (match != MATCH_ALL && side == SIDE_LEFT && !join->condition && found->time <= row->time)
            earliest = found->time + 1;
    }
}

static void reverse(struct pair *pairs, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        struct pair swapped = pairs[i];
        pairs[i] = pairs[count - 1 - i];
        pairs[count - 1 - i] = swapped;
    }
}

static void wait_until(struct join *join, uint64_t serial, timestamp time, timestamp turn) {
    heap_push(&join->waits, MAX(MIN(time, turn + MOST_SLACK + join->feed->within.length), turn),
              serial);
}

static void take_turn(struct join *join, enum join_side side) {
    struct side_rows *own = &join->stores[side];
    const struct stored_row *row = side_next(own);
    size_t first = join->candidates.count;
    if (own->next + ROWS_AHEAD < own->hashed) {
        __builtin_prefetch(side_bucket(own, row[ROWS_AHEAD].hash));
        __builtin_prefetch(side_bucket(&join->stores[!side], row[ROWS_AHEAD].hash));
    }
    if (row->hash != 0)
        find_candidates(join, side, row);
    if (join->candidates.count > first + 1)
        reverse(join->candidates.items + first, join->candidates.count - first);
    if (side == SIDE_LEFT && join->feed->result != RESULT_MATCHED)
        wait_until(join, own->next, row->time + join->feed->within.length, row->turn);
    side_admit(own);
}

/* Of two that are equally near, the earlier time wins. Of two at one time, it is the last one
 * before the left row, or the first after it. */
static bool is_better(const struct join *join, const struct stored_row *left, uint64_t serial) {
    const struct side_rows *right = &join->stores[SIDE_RIGHT];
    if (left->partner < right->first)
        return true;
    timestamp own = side_row(right, serial)->time, rival = side_row(right, left->partner)->time;
    if (llabs(own - left->time) != llabs(rival - left->time))
        return llabs(own - left->time) < llabs(rival - left->time);
    return own != rival ? own < rival : (serial > left->partner) == (own <= left->time);
}

static void take_match(struct join *join, struct pair pair) {
    struct stored_row *left = side_row(&join->stores[SIDE_LEFT], pair.serials[SIDE_LEFT]);
    if (join->feed->match == MATCH_ALL || join->feed->result == RESULT_UNMATCHED) {
        left->is_decided = true;
        if (join->feed->result != RESULT_UNMATCHED)
            *ARRAY_PUSH(&join->made) = pair;
    } else if (!left->is_decided && is_better(join, left, pair.serials[SIDE_RIGHT])) {
        left->partner = pair.serials[SIDE_RIGHT];
        timestamp distance =
            llabs(side_row(&join->stores[SIDE_RIGHT], left->partner)->time - left->time);
        wait_until(join, pair.serials[SIDE_LEFT],
                   left->time + (join->feed->match == MATCH_NEAREST ? distance : 0), pair.turn);
        if (join->feed->match == MATCH_NEAREST && pair.time == left->time && distance > 0)
            heap_push(&join->undecided, left->time, pair.serials[SIDE_LEFT]);
    }
}

/* NULL if it, or its partner, had to be let go. */
static struct stored_row *left_row(const struct join *join, uint64_t serial) {
    struct stored_row *left =
        serial >= join->stores[SIDE_LEFT].first ? side_row(&join->stores[SIDE_LEFT], serial) : NULL;
    return left && (left->partner == NO_ROW || left->partner >= join->stores[SIDE_RIGHT].first)
               ? left
               : NULL;
}

static void release_decided(struct join *join, timestamp turn) {
    for (const struct stored_row *left;
         join->undecided.entries.count > 0 &&
         (!(left = left_row(join, join->undecided.entries.items[0].value)) || left->is_decided);)
        heap_pop(&join->undecided);
    while (join->decided.entries.count > 0 &&
           heap_first_time(&join->decided) <= heap_first_time(&join->undecided)) {
        struct heap_entry entry = heap_pop(&join->decided);
        const struct stored_row *left = left_row(join, entry.value);
        if (left)
            *ARRAY_PUSH(&join->made) =
                (struct pair){{entry.value, left->partner}, entry.time, turn};
    }
}

static void end_waits(struct join *join, timestamp before, size_t most_rows) {
    while (heap_first_time(&join->waits) < before && join->made.count < most_rows) {
        struct heap_entry wait = heap_pop(&join->waits);
        struct stored_row *left = left_row(join, wait.value);
        if (left && !left->is_decided) {
            left->is_decided = true;
            heap_push(
                &join->decided,
                left->partner == NO_ROW
                    ? left->time + join->feed->within.length
                    : MAX(left->time, side_row(&join->stores[SIDE_RIGHT], left->partner)->time),
                wait.value);
        }
        release_decided(join, wait.time);
    }
}

static void judge_candidates(struct join *join, timestamp settled) {
    for (size_t first = 0; first < join->candidates.count; first += BATCH_ROWS) {
        const struct pair *pairs = join->candidates.items + first;
        size_t count = MIN(join->candidates.count - first, BATCH_ROWS);
        if (join->condition)
            join_columns_gather(&join->columns, pairs, count, expr_columns(join->condition),
                                &join->trial);
        const double *holds =
            join->condition ? expr_evaluate(join->condition, &join->trial).numbers : NULL;
        for (size_t i = 0; i < count; i++) {
            if (holds && holds[i] != 1)
                continue;
            end_waits(join, MIN(pairs[i].turn, settled), SIZE_MAX);
            take_match(join, pairs[i]);
        }
    }
    join->candidates.count = 0;
}

/* How long after its turn a row may still be needed. A nearest pair may wait as long again. */
static timestamp keeping_time(const struct join *join) {
    timestamp slack = MAX(join->stores[SIDE_LEFT].slack, join->stores[SIDE_RIGHT].slack);
    return slack + join->feed->within.length * (join->feed->match == MATCH_NEAREST ? 2 : 1);
}

static uint64_t forget_rows(struct join *join, timestamp grace) {
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        side_forget(&join->stores[side], join->passed - keeping_time(join) - grace);
    return join->stores[SIDE_LEFT].memory + join->stores[SIDE_RIGHT].memory;
}

/* Lets the oldest rows go without waiting for the other side, or for `within` to pass. */
static void shed_rows(struct join *join) {
    struct side_rows *larger =
        &join->stores[join->stores[SIDE_RIGHT].memory > join->stores[SIDE_LEFT].memory];
    timestamp oldest = larger->segments.items[0]->rows[SEGMENT_ROWS - 1].turn + 1;
    join->forced = MAX(join->forced, oldest);
    side_forget(larger, oldest);
}

struct join_progress join_work(struct join *join, struct join_limits limits) {
    struct join_progress progress = {&join->rows};
    join_columns_adapt(&join->columns);
    progress.has_shed =
        forget_rows(join, limits.grace) > limits.memory && forget_rows(join, 0) > limits.memory;
    if (progress.has_shed)
        shed_rows(join);
    uint64_t turns_before = join->turns;
    timestamp turn = TIME_NONE;
    bool is_held = false;
    join->made.count = 0;
    while (!is_held && !progress.is_at_milestone && join->candidates.count < BATCH_ROWS) {
        enum join_side side =
            side_next_turn(&join->stores[SIDE_RIGHT]) < side_next_turn(&join->stores[SIDE_LEFT]);
        turn = side_next_turn(&join->stores[side]);
        is_held = turn >= MAX(limits.turns[side], join->forced);
        if (!is_held)
            take_turn(join, side);
        progress.is_at_milestone = !is_held && ++join->turns % MILESTONE_TURNS == 0;
    }
    judge_candidates(join, limits.settled);
    timestamp reached = MIN(turn, limits.settled);
    end_waits(join, reached, is_held ? BATCH_ROWS : SIZE_MAX);
    join->passed = MAX(join->passed, MIN(reached, heap_first_time(&join->waits)));
    join_columns_gather(&join->columns, join->made.items, join->made.count, NULL, &join->rows);
    /* A row may be made ahead of the slower side, but the clock stays with that. */
    for (size_t row = 0; row < join->rows.rows; row++)
        join->rows.standings[row].feed_clock =
            MIN(join->rows.standings[row].feed_clock, limits.settled);
    progress.has_worked = join->turns > turns_before || join->made.count > 0 || progress.has_shed;
    progress.clock = join->passed;
    progress.due = MIN(turn, heap_first_time(&join->waits));
    return progress;
}

void join_transfer(struct join *join, struct codec *codec) {
    if (!codec_is_loading(codec))
        join_columns_adapt(&join->columns);
    TABLE_EACH (side, join->stores)
        codec->truncated |= codec_present(codec, side->schema) != (side->schema != NULL);
    if (codec->truncated)
        return;
    TABLE_EACH (side, join->stores)
        side_transfer(side, codec);
    schema_transfer(&join->columns.schema, codec);
    CODEC_ARRAY(codec, &join->columns.origins);
    CODEC_ARRAY(codec, &join->waits.entries);
    CODEC_ARRAY(codec, &join->undecided.entries);
    CODEC_ARRAY(codec, &join->decided.entries);
    CODEC_VALUE(codec, join->turns);
    CODEC_VALUE(codec, join->passed);
    CODEC_VALUE(codec, join->forced);
    if (codec_is_loading(codec) && join->passed == TIME_NEVER) /* its input had ended */
        join->passed = MAX(join->stores[SIDE_LEFT].clock, join->stores[SIDE_RIGHT].clock);
}

void join_free(struct join *join) {
    TABLE_EACH (store, join->stores)
        side_close(store);
    join_columns_free(&join->columns);
    expr_free(join->condition);
    batch_free(&join->trial);
    batch_free(&join->rows);
    ARRAY_FREE(&join->waits.entries);
    ARRAY_FREE(&join->undecided.entries);
    ARRAY_FREE(&join->decided.entries);
    ARRAY_FREE(&join->candidates);
    ARRAY_FREE(&join->made);
    free(join);
}
