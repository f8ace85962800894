/*
 * A rule between a device's rows. It is evaluated when its `for` runs out and, once the device is
 * overdue, at each moment at which a row leaves one of its windows. Rows are still evaluated many
 * at a time: a batch is cut into segments only where such a tick has to come between two rows.
 */
#include "rule.h"

/* Overdue devices are looked for this many times in a window's length. */
enum { SWEEPS_PER_SPAN = 20 };
/* A row this far ahead is a wrong clock, and tells of no outage. */
#define LONGEST_OUTAGE (365 * DAY)

static bool is_pending(const struct rule *rule, uint32_t id) {
    return rule->hold > 0 && id < rule->phases.count && rule->phases.items[id] == PHASE_PENDING;
}

static inline timestamp patience(const struct rule *rule, const struct timed_device *device) {
    return CLAMP(2 * device->usual_gap, MIN(rule->span / SWEEPS_PER_SPAN, MINUTE), rule->span / 2);
}

static timestamp next_tick(const struct rule *rule, uint32_t id) {
    const struct timed_device *device = &rule->devices.items[id];
    timestamp after = device->ticked_at, due = TIME_NEVER;
    if (is_pending(rule, id) && rule->waits.items[id].since + rule->hold > after)
        due = rule->waits.items[id].since + rule->hold;
    if (device->is_overdue)
        due = MIN(due, expr_next_change(rule->when, id, after));
    return device->is_overdue && rule->clear ? MIN(due, expr_next_change(rule->clear, id, after))
                                             : due;
}

/* A quiet device's clock is taken to run on with the feed's, but never to be ahead of it. */
static timestamp on_feed_clock(const struct timed_device *device, timestamp time) {
    return time == TIME_NEVER ? time : MAX(time, device->heard + (time - device->last_time));
}

void rule_schedule(struct rule *rule, uint32_t device) {
    timestamp due = rule->waits.items[device].since + rule->hold;
    if (rule->hold > 0 &&
        (rule->waits_in_line.count == 0 || ARRAY_LAST(&rule->waits_in_line).time <= due))
        *ARRAY_PUSH(&rule->waits_in_line) = (struct heap_entry){due, device};
    else if (rule->hold > 0)
        deadlines_set_if_sooner(&rule->deadlines, device, due);
}

static inline timestamp first_in_line(const struct rule *rule) {
    return rule->waits_in_line.count > 0
               ? rule->waits_in_line.items[rule->progress.waits_served].time
               : TIME_NEVER;
}

static inline timestamp first_deadline(const struct rule *rule) {
    return MIN(first_in_line(rule), deadlines_next(&rule->deadlines));
}

static void serve_line(struct rule *rule, timestamp clock) {
    while (first_in_line(rule) < clock) {
        struct heap_entry wait = rule->waits_in_line.items[rule->progress.waits_served++];
        uint32_t id = (uint32_t)wait.value;
        if (is_pending(rule, id) && rule->waits.items[id].since + rule->hold == wait.time)
            deadlines_set_if_sooner(&rule->deadlines, id, wait.time);
        if (2 * rule->progress.waits_served >= rule->waits_in_line.count) {
            ARRAY_REMOVE(&rule->waits_in_line, 0, rule->progress.waits_served);
            rule->progress.waits_served = 0;
        }
    }
}

static void tick(struct checker *checker, uint32_t id, timestamp time, size_t before) {
    ((struct rule *)checker->state)->devices.items[id].ticked_at = time;
    rule_judge_tick(checker, id, time, before);
}

/* Whether some device has a tick before `clock`. It stays queued. */
static bool find_due(struct rule *rule, timestamp clock, uint32_t *id) {
    timestamp queued;
    serve_line(rule, clock);
    while (deadlines_take(&rule->deadlines, clock - 1, id, &queued)) {
        timestamp due = on_feed_clock(&rule->devices.items[*id], next_tick(rule, *id));
        deadlines_set(&rule->deadlines, *id, due);
        if (due <= queued)
            return true;
    }
    return false;
}

/* Returns whether any device has become overdue. */
static bool sweep(struct rule *rule, timestamp clock) {
    timestamp step = MAX(rule->span / SWEEPS_PER_SPAN, 1);
    size_t kept = 0, count = rule->reporting.count;
    rule->progress.sweep_at = round_down(clock, step) + step;
    ARRAY_EACH (id, &rule->reporting) {
        struct timed_device *device = &rule->devices.items[*id];
        device->is_overdue =
            device->segment > 0 &&
            on_feed_clock(device, device->last_time + patience(rule, device)) < clock;
        device->is_listed = device->segment > 0 && !device->is_overdue;
        if (device->is_overdue)
            deadlines_set(&rule->deadlines, *id, TIME_NONE);
        if (device->is_listed)
            rule->reporting.items[kept++] = *id;
    }
    rule->reporting.count = kept;
    return kept < count;
}

static inline bool is_sweep_due(const struct rule *rule, timestamp clock) {
    return rule->span > 0 &&
           (clock >= rule->progress.sweep_at || clock < rule->progress.sweep_at - rule->span);
}

static void run_ticks(struct checker *checker, timestamp clock, size_t before) {
    struct rule *rule = checker->state;
    for (uint32_t id; find_due(rule, clock, &id);)
        tick(checker, id, next_tick(rule, id), before);
}

/* A device's row can show that time has passed before the feed's clock does. */
static inline bool may_owe_ticks(const struct rule *rule, uint32_t id, timestamp time) {
    const struct timed_device *device = &rule->devices.items[id];
    timestamp gap = time - device->last_time;
    if (device->segment == 0 || gap > LONGEST_OUTAGE)
        return false;
    if (rule->span > 0 && (device->is_overdue || gap > patience(rule, device)))
        return true;
    return rule->hold > 0 && gap > rule->hold &&
           (device->segment == rule->progress.segment || is_pending(rule, id));
}

static void catch_up(struct checker *checker, const struct batch *batch, size_t row) {
    struct rule *rule = checker->state;
    struct standing standing = batch->standings[row];
    timestamp time = batch_rule_time(batch, row);
    if (is_sweep_due(rule, standing.feed_clock))
        sweep(rule, standing.feed_clock);
    run_ticks(checker, standing.feed_clock, row);
    if (standing.is_late || !may_owe_ticks(rule, standing.device, time))
        return;
    struct timed_device *device = &rule->devices.items[standing.device];
    device->is_overdue |= rule->span > 0 && time - device->last_time > patience(rule, device);
    for (timestamp due; (due = next_tick(rule, standing.device)) < time;)
        tick(checker, standing.device, due, row);
}

static void list_device(struct checker *checker, const struct batch *batch, size_t row) {
    struct rule *rule = checker->state;
    uint32_t id = batch->standings[row].device;
    struct timed_device *device = &rule->devices.items[id];
    if (device->segment == 0)
        last_rows_keep_key(&rule->last_rows, id,
                           checker->scope.schema->key.count ? batch->keys[row].slice
                                                            : (struct slice){0});
    if (!device->is_listed && rule->span > 0)
        *ARRAY_PUSH(&rule->reporting) = id;
    device->is_listed = true;
    device->is_overdue = false;
}

static inline void hear(struct checker *checker, const struct batch *batch, size_t row,
                        timestamp time) {
    struct rule *rule = checker->state;
    struct timed_device *device = &rule->devices.items[batch->standings[row].device];
    timestamp gap = CLAMP(time - device->last_time, 0, rule->span);
    if (device->segment > 0)
        device->usual_gap += device->usual_gap ? (gap - device->usual_gap) / 8 : gap;
    if (device->segment == 0 || device->is_overdue || !device->is_listed)
        list_device(checker, batch, row);
    device->last_time = device->ticked_at = time;
    device->heard = batch->standings[row].feed_clock;
    device->segment = rule->progress.segment;
}

static timestamp next_look(const struct rule *rule, timestamp end) {
    return MIN(MIN(end, first_deadline(rule) + 1),
               rule->span > 0 ? rule->progress.sweep_at : TIME_NEVER);
}

/* Hears the rows from `first` on, up to one before which there may be a tick. */
static size_t hear_segment(struct checker *checker, const struct batch *batch, size_t first) {
    struct rule *rule = checker->state;
    timestamp start = batch->standings[first].feed_clock,
              end = rule->hold ? start + rule->hold : TIME_NEVER, look_at = next_look(rule, end);
    size_t row = first;
    for (uint32_t id; row < batch->rows; row++) {
        struct standing standing = batch->standings[row];
        timestamp clock = standing.feed_clock, time = batch_rule_time(batch, row);
        if (row > first && (clock >= look_at || clock < start)) {
            if (clock >= end || clock < start ||
                (is_sweep_due(rule, clock) && sweep(rule, clock)) || find_due(rule, clock, &id))
                break;
            look_at = next_look(rule, end);
        }
        if (standing.is_late)
            continue;
        if (row > first && may_owe_ticks(rule, standing.device, time))
            break;
        hear(checker, batch, row, time);
        start = clock;
    }
    return row;
}

void rule_observe_in_time(struct checker *checker, const struct batch *batch) {
    struct rule *rule = checker->state;
    const struct schema *schema = checker->scope.schema;
    /* A message or a sink may show any column. */
    bool needs_all = checker->settings->message.text || checker->settings->notify.count > 0;
    last_rows_want(&rule->last_rows, schema, needs_all ? NULL : expr_columns(rule->when));
    if (rule->clear)
        last_rows_want(&rule->last_rows, schema, expr_columns(rule->clear));
    ARRAY_RESIZE(&rule->devices, MAX(rule->devices.count, batch->devices));
    for (struct rows rows = {batch, 0, 0}; rows.first < batch->rows; rows.first = rows.end) {
        rule->progress.segment++;
        catch_up(checker, batch, rows.first);
        rows.end = hear_segment(checker, batch, rows.first);
        rule_judge_rows(checker, rows);
        last_rows_keep(&rule->last_rows, schema, rows);
    }
}

void rule_advance(struct checker *checker, timestamp feed_clock) {
    struct rule *rule = checker->state;
    if (rule->span > 0)
        sweep(rule, feed_clock);
    rule->progress.advanced_to = feed_clock;
    run_ticks(checker, feed_clock + 1, 0);
}

timestamp rule_next_due(const struct checker *checker) {
    const struct rule *rule = checker->state;
    timestamp sweep_at = MIN(rule->progress.sweep_at, rule->progress.advanced_to + SECOND);
    return MIN(first_deadline(rule), rule->reporting.count > 0 ? sweep_at : TIME_NEVER);
}
