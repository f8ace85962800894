/*
 * The `stuck` watch: a value that usually varies has frozen. A *rest* is a run of one value. It is
 * reported once it is too long to be chance, and several times the longest before.
 */
#include "column_alerts.h"
#include "feedtop/data/incident.h"
#include "unusual.h"

/* By sensitivity: normal, low, high. */
static const struct {
    uint32_t least_repeats, times_longest;
    double chance;
    timestamp trial; /* long enough to have seen whether it ever rests at zero */
} limits[] = {{11, 4, 1e-10, 8 * DAY}, {35, 8, 1e-20, TIME_NEVER}, {5, 2, 1e-7, DAY}};

/* A value varies once it has moved this often, to something other than what it had just left. */
enum { LEAST_MOVES = 16 };
enum { NO_LIMIT = 0, LONGEST_EXACT = 10, DIGITS = 6 };

struct history {
    double last;
    uint32_t changes;
    uint32_t repeats; /* of the rest that it is in */
    uint8_t moves;    /* up to LEAST_MOVES */
    bool is_plain;    /* it varies and is in no rest, so a change only has to be counted */
    bool has_value, has_fallen, has_idled, was_stuck;
    uint32_t limit, longest;
    float before_last;
    float rests, rested; /* how many there were, and their repeats */
    float standby;       /* a level at which it has rested for long, or NaN */
    uint32_t longest_standby;
    int32_t first_hour; /* of its first value, since the epoch */
    timestamp start;    /* of the rest's first repeat */
};

/* Devices on which a column froze at about the same time. */
struct wave {
    timestamp start;
    size_t devices;
};

struct watched_column {
    ARRAY(struct history) by_device;
    struct wave wave; /* the latest */
};

/* A column of the batch at hand that is watched. */
struct lane {
    uint32_t index;
    const double *values;
    struct watched_column *column;
};

struct stuck {
    ARRAY(struct watched_column) columns;
    ARRAY(struct lane) lanes;
    uint32_t schema_version; /* that they were chosen from, plus one */
    struct column_alerts alerts;
};

static bool counts(const struct column *column) {
    return column->role == ROLE_VALUE && column->type == COLUMN_NUMBER &&
           (column->is_counter || column->look == LOOK_COUNTER);
}

/* Nothing is flowing, which is no fault of the sensor's. */
static bool is_idle(const struct column *column, const struct history *history) {
    return history->last == 0 || !history->has_fallen || counts(column);
}

/* On the high side, while there are few to go by. */
static double share_of_repeats(const struct history *history) {
    double repeats = history->rested + 2 * sqrtf(history->rested) + 1;
    return repeats / (repeats + history->changes + 1);
}

/* The chance that a rest goes on for another row. Few rests say little, so it leans on the share.
 */
static double persistence(const struct history *history) {
    double share = share_of_repeats(history);
    return MAX(share, (history->rested - history->rests + 4 * share) / (history->rested + 4));
}

/* The longest earlier rest that this one is to be compared with. */
static uint32_t longest_like(const struct history *history) {
    return (float)history->last == history->standby
               ? MAX(history->longest, history->longest_standby)
               : history->longest;
}

static uint32_t limit_of(const struct checker *checker, const struct column *column,
                         const struct history *history, timestamp now) {
    __auto_type given = limits[checker->settings->sensitivity];
    if (history->moves < LEAST_MOVES ||
        (is_idle(column, history) &&
         (history->has_idled || now - history->first_hour * HOUR < given.trial)))
        return NO_LIMIT;
    double repeats = MAX(log(given.chance) / log(persistence(history)),
                         (double)given.times_longest * longest_like(history));
    return (uint32_t)CLAMP(repeats, (double)given.least_repeats, (double)UINT32_MAX);
}

static bool is_firing(const struct history *history) {
    return history->limit != NO_LIMIT && history->repeats >= history->limit;
}

/* One rest that was reported is a fault, and only a second is a habit. */
static void end_rest(const struct checker *checker, const struct column *column,
                     struct history *history) {
    bool is_long = history->repeats >= limits[checker->settings->sensitivity].least_repeats;
    if (is_idle(column, history) && history->changes > 0) {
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

static struct column_turn describe_rest(struct checker *checker, const struct history *history,
                                        size_t row, uint32_t column) {
    struct buffer value = {0};
    number_print(&value, history->last);
    const char *length = arena_printf(&checker->arena, "for %s rows, usually %s%s",
                                      count_label((uint64_t)history->repeats + 1).text,
                                      longest_like(history) > 0 ? "1–" : "",
                                      count_label((uint64_t)longest_like(history) + 1).text);
    struct column_turn turn = {row, column, true,
                               arena_printf(&checker->arena, "at %s %s",
                                            value.size > LONGEST_EXACT
                                                ? number_label(history->last, DIGITS).text
                                                : buffer_string(&value),
                                            length),
                               arena_printf(&checker->arena, "unchanged %s", length)};
    buffer_free(&value);
    return turn;
}

static inline void count_change(struct history *history, double value) {
    history->last = value;
    history->changes += history->changes < UINT32_MAX;
}

static void take_change(struct history *history, double value) {
    if (history->moves < LEAST_MOVES && (float)value != history->before_last)
        history->moves++;
    history->has_fallen |= value < history->last;
    history->before_last = (float)history->last;
    count_change(history, value);
    history->is_plain = history->moves == LEAST_MOVES && history->has_fallen;
}

/* Whether a rest that has lasted until `now` began at about that time. */
static bool began_at(const struct history *history, timestamp start, timestamp now) {
    return llabs(history->start - start) <= (now - history->start) / 4;
}

static void report(struct checker *checker, const struct batch *batch, size_t row, uint32_t index) {
    struct stuck *stuck = checker->state;
    struct watched_column *column = &stuck->columns.items[index];
    struct history *history = &column->by_device.items[batch->standings[row].device];
    if (!began_at(history, column->wave.start, batch_rule_time(batch, row)))
        column->wave = (struct wave){history->start};
    column->wave.devices++;
    history->limit = history->repeats;
    *ARRAY_PUSH(&stuck->alerts.turns) = describe_rest(checker, history, row, index);
}

/* Returns whether it is in a rest that may come to be reported. */
__attribute__((noinline)) static bool take_value(struct checker *checker, const struct batch *batch,
                                                 size_t row, uint32_t index,
                                                 struct history *history) {
    struct stuck *stuck = checker->state;
    const struct column *column = &checker->scope.schema->columns.items[index];
    double value = batch->columns.items[index].numbers[row];
    timestamp now = batch_rule_time(batch, row);
    if (!history->has_value) {
        *history = (struct history){value, .has_value = true, .before_last = NAN, .standby = NAN,
                                    .first_hour = (int32_t)(now / HOUR)};
    } else if (value != history->last) {
        if (is_firing(history))
            *ARRAY_PUSH(&stuck->alerts.turns) = (struct column_turn){row, index};
        if (history->repeats > 0)
            end_rest(checker, column, history);
        take_change(history, value);
    } else if (history->repeats < UINT32_MAX) {
        history->is_plain = false;
        history->start = ++history->repeats == 1 ? now : history->start;
        if (history->repeats == limits[checker->settings->sensitivity].least_repeats)
            history->limit = limit_of(checker, column, history, now);
        if (history->repeats == history->limit)
            report(checker, batch, row, index);
    }
    return history->repeats < history->limit;
}

static const struct history *history_of(const struct lane *lane, uint32_t device) {
    return device < lane->column->by_device.count ? &lane->column->by_device.items[device] : NULL;
}

/*
 * A coarse sensor takes long to be found stuck by itself. It is enough that it has never rested for
 * so long, if it froze along with another of the device's, or with the same one on many devices.
 */
static void look_for_company(struct checker *checker, const struct batch *batch, size_t row) {
    const struct stuck *stuck = checker->state;
    uint32_t device = batch->standings[row].device;
    timestamp now = batch_rule_time(batch, row), froze_at = TIME_NONE;
    ARRAY_EACH (lane, &stuck->lanes) {
        const struct history *history = history_of(lane, device);
        froze_at = history && is_firing(history) ? MAX(froze_at, history->start) : froze_at;
    }
    ARRAY_EACH (lane, &stuck->lanes) {
        const struct history *history = history_of(lane, device);
        struct wave wave = lane->column->wave;
        if (history && history->repeats < history->limit &&
            history->repeats > longest_like(history) && !isnan(lane->values[row]) &&
            (began_at(history, froze_at, now) ||
             (wave.devices >= INCIDENT_ALERTS && began_at(history, wave.start, now))))
            report(checker, batch, row, lane->index);
    }
}

static void take_row(struct checker *checker, const struct batch *batch, size_t row) {
    struct stuck *stuck = checker->state;
    uint32_t device = batch->standings[row].device;
    bool has_suspect = false;
    ARRAY_EACH (lane, &stuck->lanes) {
        struct watched_column *column = lane->column;
        double value = lane->values[row];
        if (isnan(value))
            continue;
        if (device >= column->by_device.count)
            ARRAY_RESIZE(&column->by_device, (size_t)device + 1);
        struct history *history = &column->by_device.items[device];
        if (history->is_plain && value != history->last)
            count_change(history, value);
        else
            has_suspect |= take_value(checker, batch, row, lane->index, history);
    }
    if (has_suspect)
        look_for_company(checker, batch, row);
}

/* A position or a state may well stand still, and a log repeats whatever was asked for again. */
static void choose_columns(struct stuck *stuck, const struct schema *schema) {
    bool is_log = schema_is_of_a_log(schema);
    stuck->schema_version = schema->version + 1;
    stuck->lanes.count = 0;
    ARRAY_RESIZE(&stuck->columns, schema->columns.count);
    for (uint32_t index = 0; index < schema->columns.count && !is_log; index++)
        if (unusual_watches_column(&schema->columns.items[index]) ||
            counts(&schema->columns.items[index]))
            *ARRAY_PUSH(&stuck->lanes) = (struct lane){index, NULL, &stuck->columns.items[index]};
}

static void stuck_observe(struct checker *checker, const struct batch *batch) {
    struct stuck *stuck = checker->state;
    if (stuck->schema_version != checker->scope.schema->version + 1)
        choose_columns(stuck, checker->scope.schema);
    ARRAY_EACH (lane, &stuck->lanes)
        lane->values = batch->columns.items[lane->index].numbers;
    for (size_t row = 0; row < batch->rows && stuck->lanes.count > 0; row++)
        if (!batch->standings[row].is_late)
            take_row(checker, batch, row);
    column_alerts_raise(&stuck->alerts, checker, batch,
                        (struct alert_wording){"changing again", "still unchanged"});
}

static void stuck_forget(struct checker *checker, uint32_t device) {
    struct stuck *stuck = checker->state;
    ARRAY_EACH (column, &stuck->columns)
        if (device < column->by_device.count)
            column->by_device.items[device] = (struct history){0};
    column_alerts_forget(&stuck->alerts, device);
}

static void stuck_transfer(struct checker *checker, struct codec *codec) {
    struct stuck *stuck = checker->state;
    stuck->schema_version = codec_is_loading(codec) ? 0 : stuck->schema_version;
    CODEC_COUNT(codec, &stuck->columns);
    ARRAY_EACH (column, &stuck->columns) {
        CODEC_ARRAY(codec, &column->by_device);
        CODEC_VALUE(codec, column->wave);
    }
    column_alerts_transfer(&stuck->alerts, codec);
}

static void stuck_free(struct checker *checker) {
    struct stuck *stuck = checker->state;
    ARRAY_EACH (column, &stuck->columns)
        ARRAY_FREE(&column->by_device);
    ARRAY_FREE(&stuck->lanes);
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
