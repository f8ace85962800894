/*
 * The `stuck` watch: a value that usually varies has frozen. A *rest* is a run of one value. It is
 * reported once it is too long to be chance, and several times the longest before.
 */
#include "column_alerts.h"
#include "feedtop/data/coordinates.h"

/* By sensitivity: normal, low, high. */
static const struct {
    uint32_t least_repeats, times_longest;
    double chance;
    timestamp trial; /* long enough to have seen whether it ever rests at zero */
} limits[] = {{11, 4, 1e-10, 8 * DAY}, {35, 8, 1e-20, TIME_NEVER}, {5, 2, 1e-7, DAY}};

/* A value varies once it has moved this often, to something other than what it had just left. */
enum { LEAST_MOVES = 16, NO_LIMIT = 0, DIGITS = 6 };

struct history {
    double last;
    uint32_t changes;
    uint32_t repeats; /* of the rest that it is in */
    uint8_t moves;    /* up to LEAST_MOVES */
    bool is_plain;    /* it varies and is in no rest, so a change only has to be counted */
    bool has_value, has_idled, was_stuck;
    uint32_t limit, longest;
    float before_last;
    float rests, rested; /* how many there were, and their repeats */
    float standby;       /* a level at which it has rested for long, or NaN */
    uint32_t longest_standby;
    timestamp first_time;
};

struct histories {
    struct history *items; /* by device */
    size_t count, capacity;
};

struct stuck {
    ARRAY(struct histories) columns;
    struct column_alerts alerts;
};

/* Nothing is flowing, which is no fault of the sensor's. */
static bool is_idle(const struct column *column, const struct history *history) {
    return history->last == 0 || column->is_counter || column->look == LOOK_COUNTER;
}

static double share_of_repeats(const struct history *history) {
    return (history->rested + 1) / (history->rested + (double)history->changes + 2);
}

/* The chance that a rest goes on for another row. Few rests say little, so it leans on the share.
 */
static double persistence(const struct history *history) {
    double share = share_of_repeats(history);
    return MAX(share, (history->rested - history->rests + 4 * share) / (history->rested + 4));
}

static uint32_t limit_of(const struct checker *checker, const struct column *column,
                         const struct history *history, timestamp now) {
    __auto_type given = limits[checker->settings->sensitivity];
    if (history->moves < LEAST_MOVES ||
        (is_idle(column, history) &&
         (history->has_idled || now - history->first_time < given.trial)))
        return NO_LIMIT;
    double longest = (float)history->last == history->standby
                         ? MAX(history->longest, history->longest_standby)
                         : history->longest;
    double repeats =
        MAX(log(given.chance) / log(persistence(history)), (double)given.times_longest * longest);
    return (uint32_t)CLAMP(repeats, (double)given.least_repeats, (double)UINT32_MAX);
}

static bool is_firing(const struct history *history) {
    return history->limit != NO_LIMIT && history->repeats >= history->limit;
}

/* One rest that was reported is a fault, and only a second is a habit. */
static void end_rest(const struct checker *checker, const struct column *column,
                     struct history *history) {
    bool is_long = history->repeats >= limits[checker->settings->sensitivity].least_repeats;
    if (is_idle(column, history)) {
        history->has_idled |= is_long;
    } else if ((float)history->last == history->standby) {
        history->longest_standby = MAX(history->longest_standby, history->repeats);
    } else if (is_long && (history->changes == 0 || (is_firing(history) && !history->was_stuck))) {
        history->standby = (float)history->last;
        history->longest_standby = history->repeats;
    } else {
        history->longest = MAX(history->longest, history->repeats);
        history->rested += (float)history->repeats;
        history->rests++;
    }
    history->was_stuck |= is_firing(history);
    history->repeats = 0;
    history->limit = NO_LIMIT;
}

static struct turn describe_rest(struct checker *checker, const struct history *history, size_t row,
                                 uint32_t column) {
    struct label rows = count_label((uint64_t)history->repeats + 1);
    const char *usual = history->longest == 0
                            ? "usually never the same"
                            : arena_printf(&checker->arena, "usually %s at most",
                                           count_label((uint64_t)history->longest + 1).text);
    return (struct turn){row, column, true,
                         arena_printf(&checker->arena, "stuck at %s for %s rows, %s",
                                      number_label(history->last, DIGITS).text, rows.text, usual),
                         arena_printf(&checker->arena, "stuck for %s rows, %s", rows.text, usual)};
}

static void take_change(struct history *history, double value) {
    if (history->moves < LEAST_MOVES && (float)value != history->before_last)
        history->moves++;
    history->before_last = (float)history->last;
    history->last = value;
    history->changes++;
    history->is_plain = history->moves == LEAST_MOVES;
}

__attribute__((noinline)) static void take_value(struct checker *checker, const struct batch *batch,
                                                 size_t row, uint32_t index,
                                                 struct history *history) {
    struct stuck *stuck = checker->state;
    const struct column *column = &checker->scope.schema->columns.items[index];
    double value = batch->columns.items[index].numbers[row];
    if (!history->has_value) {
        *history = (struct history){value, .has_value = true, .before_last = NAN, .standby = NAN,
                                    .first_time = batch_rule_time(batch, row)};
    } else if (value != history->last) {
        if (is_firing(history))
            *ARRAY_PUSH(&stuck->alerts.turns) = (struct turn){row, index};
        if (history->repeats > 0)
            end_rest(checker, column, history);
        take_change(history, value);
    } else if (history->repeats < UINT32_MAX) {
        history->is_plain = false;
        if (++history->repeats == limits[checker->settings->sensitivity].least_repeats)
            history->limit = limit_of(checker, column, history, batch_rule_time(batch, row));
        if (history->repeats == history->limit)
            *ARRAY_PUSH(&stuck->alerts.turns) = describe_rest(checker, history, row, index);
    }
}

static void take_column(struct checker *checker, const struct batch *batch, uint32_t column) {
    struct histories *histories = &((struct stuck *)checker->state)->columns.items[column];
    const double *values = batch->columns.items[column].numbers;
    const struct standing *standings = batch->standings;
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        if (isnan(values[row]) || standings[row].is_late)
            continue;
        if (standings[row].device >= histories->count)
            ARRAY_RESIZE(histories, (size_t)standings[row].device + 1);
        struct history *history = &histories->items[standings[row].device];
        if (history->is_plain && values[row] != history->last) {
            history->last = values[row];
            history->changes += history->changes < UINT32_MAX;
        } else {
            take_value(checker, batch, row, column, history);
        }
    }
}

/* A position that stands still is parked, and a log repeats whatever was asked for again. */
static void stuck_observe(struct checker *checker, const struct batch *batch) {
    struct stuck *stuck = checker->state;
    const struct schema *schema = checker->scope.schema;
    if (schema_is_of_a_log(schema))
        return;
    struct coordinates position = coordinates_of(schema);
    ARRAY_RESIZE(&stuck->columns, schema->columns.count);
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        const struct column *column = &schema->columns.items[index];
        if (column->role == ROLE_VALUE && column->type == COLUMN_NUMBER &&
            column->look != LOOK_ID && index != position.latitude && index != position.longitude)
            take_column(checker, batch, index);
    }
    column_alerts_raise(&stuck->alerts, checker, batch,
                        (struct alert_wording){"changing again", "still stuck"});
}

static void stuck_forget(struct checker *checker, uint32_t device) {
    struct stuck *stuck = checker->state;
    ARRAY_EACH (histories, &stuck->columns)
        if (device < histories->count)
            histories->items[device] = (struct history){0};
    column_alerts_forget(&stuck->alerts, device);
}

static void stuck_transfer(struct checker *checker, struct codec *codec) {
    struct stuck *stuck = checker->state;
    CODEC_COUNT(codec, &stuck->columns);
    ARRAY_EACH (histories, &stuck->columns)
        CODEC_ARRAY(codec, histories);
    column_alerts_transfer(&stuck->alerts, codec);
}

static void stuck_free(struct checker *checker) {
    struct stuck *stuck = checker->state;
    ARRAY_EACH (histories, &stuck->columns)
        ARRAY_FREE(histories);
    ARRAY_FREE(&stuck->columns);
    column_alerts_free(&stuck->alerts);
}

const struct checker_kind watch_stuck = {
    .name = "stuck",
    .state_size = sizeof(struct stuck),
    .observe = stuck_observe,
    .forget = stuck_forget,
    .transfer = stuck_transfer,
    .free = stuck_free,
};
