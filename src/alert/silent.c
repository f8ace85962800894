/*
 * The `silent` watch: a device with a regular cadence is quiet for far longer. Silence is measured
 * on the feed's clock, from when the device was last heard, so a skewed clock is not mistaken for
 * it. A gap that comes round again, such as a night or a weekend, is waited out.
 */
#include "checker.h"
#include "feedtop/base/deadlines.h"
#include "feedtop/stat/cadence.h"
#include "feedtop/stat/rests.h"

/* By sensitivity: normal, low, high. */
static const struct {
    float gaps, times_longest;
    timestamp least;
} limits[] = {{6, 2, 5 * SECOND}, {20, 7, 30 * SECOND}, {3, 1, 2 * SECOND}};

enum { LEAST_PUT_OFF = 8 };

struct device {
    struct cadence cadence;
    timestamp last_time, heard;
    timestamp limit, fired_at;
    bool is_known, is_silent, had_long_gap;
};

struct silent {
    ARRAY(struct device) devices;
    ARRAY(struct rests) rests; /* by device, up to the last that has had one */
    struct deadlines deadlines;
    struct {
        timestamp clock;   /* at the last row */
        timestamp resumed; /* silences count from here at the earliest */
        timestamp fired_at, quiet_since;
        uint64_t rows, judged_at_rows, put_off;
        bool is_silent;
    } feed;
};

static inline timestamp limit_of(const struct checker *checker, const struct device *device) {
    enum sensitivity sensitivity = checker->settings->sensitivity;
    float limit = MAX(limits[sensitivity].gaps * device->cadence.usual,
                      limits[sensitivity].times_longest * device->cadence.longest);
    return MAX((timestamp)MIN(limit, 1e16F), limits[sensitivity].least);
}

static timestamp quiet_since(const struct silent *silent, const struct device *device,
                             timestamp now) {
    timestamp since = MAX(device->heard, silent->feed.resumed);
    /* The feed's clock may have been waiting to catch up with this device's. */
    return device->last_time <= now ? MAX(since, device->last_time) : since;
}

static timestamp slack_of(const struct device *device) {
    return (timestamp)(2 * device->cadence.usual);
}

/* How long the device usually rests, if it is time for that; or 0. */
static timestamp expected_rest(const struct silent *silent, uint32_t id) {
    const struct device *device = &silent->devices.items[id];
    return id < silent->rests.count
               ? rests_expect(&silent->rests.items[id], device->heard, slack_of(device))
               : 0;
}

static inline bool is_watched(const struct device *device) {
    return device->is_known && !device->is_silent && cadence_is_regular(&device->cadence);
}

/* Whether nearly all the watched devices, and more than one, have missed a report. */
static bool is_whole_feed_overdue(const struct silent *silent, timestamp now) {
    size_t watched = 0, overdue = 0;
    ARRAY_EACH (device, &silent->devices) {
        watched += is_watched(device);
        overdue +=
            is_watched(device) && (float)(now - device->heard) > 1.5F * device->cadence.usual;
    }
    return overdue > 1 && 10 * overdue >= 9 * watched;
}

static void fire(struct checker *checker, uint32_t id, timestamp due, size_t row) {
    struct silent *silent = checker->state;
    struct device *device = &silent->devices.items[id];
    struct alert_event event = {.device = id, .is_firing = true, .time = due, .row = row};
    if (due - silent->feed.clock >= device->limit / 2 &&
        silent->feed.judged_at_rows != silent->feed.rows) {
        silent->feed.judged_at_rows = silent->feed.rows;
        silent->feed.is_silent = is_whole_feed_overdue(silent, due);
    }
    if (silent->feed.is_silent) {
        silent->feed.fired_at = due;
        silent->feed.quiet_since = silent->feed.clock;
        event.device = NO_ID;
        event.message = arena_printf(&checker->arena, "no row from any device for %s",
                                     duration_label(due - silent->feed.clock).text);
    } else {
        device->is_silent = true;
        device->fired_at = due;
        timestamp rest = expected_rest(silent, id);
        event.message = arena_printf(
            &checker->arena, "no row for %s, usually %s %s",
            duration_label(due - device->heard).text, rest ? "back within" : "every",
            duration_label(rest ? rest : (timestamp)(device->cadence.usual * 1.001F)).text);
    }
    checker_raise(checker, event);
}

/* In a healthy fleet every deadline gets put off, and all at once is cheaper than one by one. */
static void put_off_all(struct silent *silent) {
    timestamp *queued = silent->deadlines.queued.items;
    for (size_t id = 0; id < silent->deadlines.queued.count; id++)
        queued[id] =
            MAX(queued[id], silent->devices.items[id].heard + silent->devices.items[id].limit);
    deadlines_queue_again(&silent->deadlines);
    silent->feed.put_off = 0;
}

static void fire_due(struct checker *checker, timestamp now, size_t row) {
    struct silent *silent = checker->state;
    uint32_t id;
    timestamp queued;
    while (deadlines_take(&silent->deadlines, now, &id, &queued)) {
        const struct device *device = &silent->devices.items[id];
        if (!is_watched(device) || silent->feed.is_silent)
            continue;
        timestamp due = quiet_since(silent, device, now) + device->limit;
        if (due <= queued)
            due = MAX(due, device->heard + expected_rest(silent, id) / 4 * 5 + device->limit);
        if (due > queued)
            deadlines_set(&silent->deadlines, id, due);
        else
            fire(checker, id, due, row);
        if (++silent->feed.put_off > LEAST_PUT_OFF + silent->devices.count / 32)
            put_off_all(silent);
    }
}

/* Gives every device its full limit again, from `now`. */
static void restart_all(struct checker *checker, timestamp now) {
    struct silent *silent = checker->state;
    silent->feed.resumed = now;
    for (uint32_t id = 0; id < silent->devices.count; id++) {
        struct device *device = &silent->devices.items[id];
        device->heard = MIN(device->heard, now);
        if (is_watched(device))
            deadlines_set_if_sooner(&silent->deadlines, id, now + device->limit);
    }
}

static void resolve(struct checker *checker, uint32_t id, size_t row, timestamp time,
                    timestamp quiet_for) {
    const char *message = arena_printf(&checker->arena, "reporting again after %s",
                                       duration_label(MAX(quiet_for, 0)).text);
    checker_raise(checker,
                  (struct alert_event){.device = id, .time = time, .message = message, .row = row});
}

/* One long gap is an outage, and only a second in a row is a new rhythm. */
static inline void learn_gap(const struct checker *checker, struct device *device, timestamp gap) {
    bool is_long = gap > device->limit && cadence_is_regular(&device->cadence);
    if (!is_long || device->had_long_gap)
        cadence_observe(&device->cadence, gap);
    device->had_long_gap = is_long;
    device->limit = limit_of(checker, device);
}

static void learn_rest(struct silent *silent, uint32_t id, timestamp now) {
    const struct device *device = &silent->devices.items[id];
    if (!cadence_is_regular(&device->cadence) || now - device->heard > MONTH)
        return;
    ARRAY_RESIZE(&silent->rests, MAX(silent->rests.count, (size_t)id + 1));
    rests_learn(&silent->rests.items[id], (struct rest){device->heard, now - device->heard},
                slack_of(device));
}

static void hear(struct checker *checker, struct standing standing, size_t row, timestamp time) {
    struct silent *silent = checker->state;
    struct device *device = &silent->devices.items[standing.device];
    timestamp now = standing.feed_clock;
    /* A device that reports seldom does not end the silence of all the others. */
    if (silent->feed.is_silent &&
        (!cadence_is_regular(&device->cadence) ||
         (float)(silent->feed.fired_at - device->heard) > device->cadence.usual)) {
        silent->feed.is_silent = false;
        resolve(checker, NO_ID, row, MAX(now, silent->feed.fired_at),
                MAX(now, silent->feed.fired_at) - silent->feed.quiet_since);
        restart_all(checker, now);
    }
    if (device->is_silent) {
        device->is_silent = false;
        resolve(checker, standing.device, row, MAX(now, device->fired_at),
                MAX(now, device->fired_at) - device->heard);
    }
    if (now - device->heard > device->limit)
        learn_rest(silent, standing.device, now);
    if (device->is_known && time > device->last_time && !standing.is_late)
        learn_gap(checker, device, time - device->last_time);
    if (!standing.is_late)
        device->last_time = time;
    device->is_known = true;
    device->heard = now;
    if (device->limit > 0)
        deadlines_set_if_sooner(&silent->deadlines, standing.device, now + device->limit);
}

static void silent_observe(struct checker *checker, const struct batch *batch) {
    struct silent *silent = checker->state;
    for (size_t row = 0; row < batch->rows && checker->scope.schema->time_basis != TIME_ABSENT;
         row++) {
        struct standing standing = batch->standings[row];
        if (standing.device >= silent->devices.count)
            ARRAY_RESIZE(&silent->devices, (size_t)standing.device + 1);
        if (standing.feed_clock < silent->feed.clock || silent->feed.rows == 0)
            restart_all(checker, standing.feed_clock);
        if (standing.feed_clock > deadlines_next(&silent->deadlines))
            fire_due(checker, standing.feed_clock - 1, row);
        hear(checker, standing, row, batch_rule_time(batch, row));
        silent->feed.clock = standing.feed_clock;
        silent->feed.rows++;
    }
}

static void silent_advance(struct checker *checker, timestamp feed_clock) {
    fire_due(checker, feed_clock, 0);
}

static timestamp silent_next_due(const struct checker *checker) {
    return deadlines_next(&((const struct silent *)checker->state)->deadlines);
}

static void silent_forget(struct checker *checker, uint32_t device) {
    struct silent *silent = checker->state;
    if (device < silent->devices.count)
        silent->devices.items[device] = (struct device){0};
    if (device < silent->rests.count)
        silent->rests.items[device] = (struct rests){0};
}

static void silent_transfer(struct checker *checker, struct codec *codec) {
    struct silent *silent = checker->state;
    CODEC_ARRAY(codec, &silent->devices);
    CODEC_ARRAY(codec, &silent->rests);
    CODEC_VALUE(codec, silent->feed);
    deadlines_transfer(&silent->deadlines, codec);
}

static void silent_free(struct checker *checker) {
    struct silent *silent = checker->state;
    ARRAY_FREE(&silent->devices);
    ARRAY_FREE(&silent->rests);
    deadlines_free(&silent->deadlines);
}

const struct checker_kind watch_silent = {
    .name = "silent",
    .state_size = sizeof(struct silent),
    .observe = silent_observe,
    .advance = silent_advance,
    .next_due = silent_next_due,
    .forget = silent_forget,
    .transfer = silent_transfer,
    .free = silent_free,
};
