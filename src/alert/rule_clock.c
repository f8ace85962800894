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
    timestamp after = MAX(device->last_time, device->ticked_at), due = TIME_NEVER;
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
    if (rule->hold > 0)
        deadlines_set_if_sooner(&rule->deadlines, device,
                                rule->waits.items[device].since + rule->hold);
}

static void tick(struct checker *checker, uint32_t id, timestamp time, size_t before) {
    ((struct rule *)checker->state)->devices.items[id].ticked_at = time;
    rule_judge_tick(checker, id, time, before);
}

/* Whether some device has a tick before `clock`. It stays queued. */
static bool find_due(struct rule *rule, timestamp clock, uint32_t *id) {
    timestamp queued;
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
    if (standing.is_late || standing.device >= rule->devices.count ||
        !may_owe_ticks(rule, standing.device, time))
        return;
    struct timed_device *device = &rule->devices.items[standing.device];
    device->is_overdue |= rule->span > 0 && time - device->last_time > patience(rule, device);
    for (timestamp due; (due = next_tick(rule, standing.device)) < time;)
        tick(checker, standing.device, due, row);
}

static inline void hear(struct rule *rule, struct standing standing, timestamp time) {
    struct timed_device *device = &rule->devices.items[standing.device];
    timestamp gap = CLAMP(time - device->last_time, 0, rule->span);
    if (device->segment > 0)
        device->usual_gap += device->usual_gap ? (gap - device->usual_gap) / 8 : gap;
    if (!device->is_listed && rule->span > 0)
        *ARRAY_PUSH(&rule->reporting) = standing.device;
    *device = (struct timed_device){time,          standing.feed_clock,    device->usual_gap,
                                    TIME_NONE,     rule->progress.segment, false,
                                    rule->span > 0};
}

/* Hears the rows from `first` on, up to one before which there may be a tick. */
static size_t hear_segment(struct rule *rule, const struct batch *batch, size_t first) {
    timestamp start = batch->standings[first].feed_clock,
              longest = rule->hold ? rule->hold : TIME_NEVER;
    size_t row = first;
    for (uint32_t id; row < batch->rows; row++) {
        struct standing standing = batch->standings[row];
        timestamp clock = standing.feed_clock, time = batch_rule_time(batch, row);
        if (standing.device >= rule->devices.count)
            ARRAY_RESIZE(&rule->devices, (size_t)standing.device + 1);
        if (row > first &&
            (clock - start >= longest || (is_sweep_due(rule, clock) && sweep(rule, clock)) ||
             (clock > deadlines_next(&rule->deadlines) && find_due(rule, clock, &id)) ||
             (!standing.is_late && may_owe_ticks(rule, standing.device, time))))
            break;
        if (!standing.is_late)
            hear(rule, standing, time);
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
    for (struct rows rows = {batch, 0, 0}; rows.first < batch->rows; rows.first = rows.end) {
        rule->progress.segment++;
        catch_up(checker, batch, rows.first);
        rows.end = hear_segment(rule, batch, rows.first);
        rule_judge_rows(checker, rows);
        last_rows_keep(&rule->last_rows, schema, rows, rule->devices.count);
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
    return MIN(deadlines_next(&rule->deadlines), rule->reporting.count > 0 ? sweep_at : TIME_NEVER);
}
