/*
 * The part of the `source` watch that goes by rows: one device's clock is far from the feed's,
 * while most others keep in step with it. The rest is in health.c.
 */
#include "checker.h"

/* By sensitivity: normal, low, high. */
const timestamp clock_tolerances[3] = {5 * MINUTE, HOUR, 90 * SECOND};

enum { ROWS_TO_CONVINCE = 3 };

struct suspect {
    timestamp time, feed_clock; /* at its last row that was off */
    uint64_t in_step, off;      /* the feed's counts then */
    uint32_t rows;              /* in a row */
};

struct source_watch {
    ARRAY(struct suspect) devices;
    struct {
        uint64_t rows, off;
        size_t suspects;
    } feed;
};

static void raise_for(struct checker *checker, const struct batch *batch, size_t row,
                      bool is_firing) {
    struct standing standing = batch->standings[row];
    timestamp offset = batch->times[row] - standing.feed_clock;
    const char *message =
        is_firing
            ? arena_printf(&checker->arena, "its clock is %s %s the other devices'",
                           duration_label(llabs(offset)).text, offset > 0 ? "ahead of" : "behind")
            : "its clock is right again";
    checker_raise(checker, (struct alert_event){.device = standing.device,
                                                .is_firing = is_firing,
                                                .time = standing.feed_clock,
                                                .message = message,
                                                .part = PART_CLOCK,
                                                .row = row});
}

/* Rows that are catching up on a backlog have the right times, and so have all after an outage. */
static bool keeps_its_distance(const struct source_watch *watch, const struct suspect *suspect,
                               timestamp time, timestamp feed_clock) {
    timestamp step = time - suspect->time, feed_step = feed_clock - suspect->feed_clock;
    uint64_t in_step = watch->feed.rows - watch->feed.off - suspect->in_step;
    return feed_step > 0 && step >= 0 && step <= 2 * feed_step &&
           llabs(time - feed_clock) > 2 * feed_step && in_step >= watch->feed.off - suspect->off;
}

static void take_row_that_is_off(struct checker *checker, const struct batch *batch, size_t row) {
    struct source_watch *watch = checker->state;
    struct standing standing = batch->standings[row];
    ARRAY_RESIZE(&watch->devices, MAX(watch->devices.count, (size_t)standing.device + 1));
    struct suspect *suspect = &watch->devices.items[standing.device];
    watch->feed.off++;
    watch->feed.suspects += suspect->rows == 0;
    if (suspect->rows == ROWS_TO_CONVINCE ||
        (suspect->rows > 0 && batch->times[row] == suspect->time &&
         standing.feed_clock == suspect->feed_clock))
        return;
    bool goes_on = keeps_its_distance(watch, suspect, batch->times[row], standing.feed_clock);
    *suspect =
        (struct suspect){batch->times[row], standing.feed_clock, watch->feed.rows - watch->feed.off,
                         watch->feed.off, goes_on ? suspect->rows + 1 : 1};
    if (suspect->rows == ROWS_TO_CONVINCE)
        raise_for(checker, batch, row, true);
}

static void source_forget(struct checker *checker, uint32_t device) {
    struct source_watch *watch = checker->state;
    if (device >= watch->devices.count)
        return;
    watch->feed.suspects -= watch->devices.items[device].rows > 0;
    watch->devices.items[device] = (struct suspect){0};
}

/* A clock that was reported has to come well within the tolerance, or one near it would flap. */
static void take_row_in_step(struct checker *checker, const struct batch *batch, size_t row,
                             bool is_close) {
    const struct source_watch *watch = checker->state;
    uint32_t device = batch->standings[row].device;
    bool is_firing =
        device < watch->devices.count && watch->devices.items[device].rows == ROWS_TO_CONVINCE;
    if (is_firing && is_close)
        raise_for(checker, batch, row, false);
    if (!is_firing || is_close)
        source_forget(checker, device);
}

static void source_observe(struct checker *checker, const struct batch *batch) {
    struct source_watch *watch = checker->state;
    timestamp tolerance = clock_tolerances[checker->settings->sensitivity];
    if (checker->scope.schema->time_basis != TIME_FROM_ROWS)
        return;
    for (size_t row = 0; row < batch->rows; row++) {
        timestamp distance = llabs(batch->times[row] - batch->standings[row].feed_clock);
        watch->feed.rows++;
        if (distance > tolerance && batch->standings[row].feed_clock != TIME_NONE)
            take_row_that_is_off(checker, batch, row);
        else if (watch->feed.suspects > 0)
            take_row_in_step(checker, batch, row, distance <= tolerance / 2);
    }
}

static void source_transfer(struct checker *checker, struct codec *codec) {
    struct source_watch *watch = checker->state;
    CODEC_ARRAY(codec, &watch->devices);
    CODEC_VALUE(codec, watch->feed);
}

static void source_free(struct checker *checker) {
    ARRAY_FREE(&((struct source_watch *)checker->state)->devices);
}

const struct checker_kind watch_source = {
    .name = "source",
    .state_size = sizeof(struct source_watch),
    .observe = source_observe,
    .forget = source_forget,
    .transfer = source_transfer,
    .free = source_free,
};
