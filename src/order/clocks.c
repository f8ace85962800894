#include "feedtop/order/clocks.h"

/* A step is "far" when it is this many usual gaps long, and at least LEAST_FAR. */
enum { FAR_GAPS = 6, LATE_ROWS_TO_SET_BACK = 3 };
#define LEAST_FAR (10 * SECOND)
/* One device alone never takes the feed's clock further than this. */
#define LONGEST_LONE_LEAP (365 * DAY)

struct device_clock {
    timestamp now;
    timestamp jump; /* a time far ahead that awaits the next row, or TIME_NONE */
    timestamp feed_at_jump;
    timestamp last_late;
    timestamp usual_gap;
    uint32_t late_run;
    bool is_set;
};

/* Clocks that are far from the feed's. It goes over to them once the rest have stopped reporting.
 */
struct leap {
    bool is_pending, is_seconded;
    timestamp start, latest;
    uint32_t proposer, opponent;
};

struct clocks {
    ARRAY(struct device_clock) devices;
    struct {
        size_t device_count;
        timestamp now, expected, usual_gap;
        struct leap leap;
    } feed;
};

struct clocks *clocks_new(void) {
    struct clocks *clocks = NEW(struct clocks);
    clocks->feed.now = clocks->feed.expected = TIME_NONE;
    return clocks;
}

static inline timestamp far_for(timestamp usual_gap) {
    return MAX(LEAST_FAR, FAR_GAPS * usual_gap);
}

static inline void learn_gap(timestamp *usual, timestamp gap) {
    *usual = *usual == 0 ? MIN(gap, 2 * MONTH) : *usual + (MIN(gap, far_for(*usual)) - *usual) / 16;
}

static inline void step_to(struct clocks *clocks, struct device_clock *device, timestamp time) {
    if (time <= device->now)
        return;
    learn_gap(&device->usual_gap, time - device->now);
    learn_gap(&clocks->feed.usual_gap, time - device->now);
    device->now = time;
}

static inline bool is_jump(const struct clocks *clocks, const struct device_clock *device,
                           timestamp time) {
    timestamp trusted = MAX(device->now, MAX(clocks->feed.now, clocks->feed.expected));
    return time - trusted > far_for(MAX(device->usual_gap, clocks->feed.usual_gap));
}

/* If the others have gone on meanwhile, it was no gap, and must not stretch what counts as far. */
static void take_jump(struct clocks *clocks, struct device_clock *device, timestamp jump) {
    if (clocks->feed.now - device->feed_at_jump > clocks->feed.usual_gap / 2 &&
        jump - clocks->feed.now > far_for(clocks->feed.usual_gap))
        device->now = jump;
    else
        step_to(clocks, device, jump);
}

static void weigh_leap(struct clocks *clocks, uint32_t id, timestamp since, timestamp time) {
    struct leap *leap = &clocks->feed.leap;
    timestamp far = far_for(clocks->feed.usual_gap);
    if (!leap->is_pending || (llabs(time - leap->latest) > far && !leap->is_seconded))
        *leap =
            (struct leap){.is_pending = true, .start = since, .proposer = id, .opponent = NO_ID};
    leap->latest = time;
    leap->is_seconded |= id != leap->proposer;
    timestamp distance = leap->start - clocks->feed.now;
    bool is_credible = leap->is_seconded || (distance > 0 && distance < LONGEST_LONE_LEAP);
    if (clocks->feed.device_count == 1 || (is_credible && time - leap->start >= far / 2)) {
        /* Only as far as where the rows resumed, so that the outage can be told from what followed.
         */
        clocks->feed.now = leap->start;
        leap->is_pending = false;
    }
}

/* A device in step with the feed stops a leap, unless it stands alone against several. */
static void oppose_leap(struct leap *leap, uint32_t id) {
    leap->is_pending = leap->is_seconded && (leap->opponent == NO_ID || leap->opponent == id);
    leap->opponent = id;
}

/* The device's clock shows `time`, and has been in that region `since`. */
static inline void move_feed(struct clocks *clocks, uint32_t id, timestamp since, timestamp time) {
    timestamp far = far_for(clocks->feed.usual_gap), now = clocks->feed.now;
    if (now != TIME_NONE &&
        (time < now - MAX(far, JITTER) || time > MAX(now, clocks->feed.expected) + far)) {
        weigh_leap(clocks, id, since, time);
        return;
    }
    clocks->feed.now = MAX(now, time);
    if (clocks->feed.leap.is_pending)
        oppose_leap(&clocks->feed.leap, id);
}

/* Returns whether the row is late. */
static bool take_old_row(struct clocks *clocks, uint32_t id, timestamp time) {
    struct device_clock *device = &clocks->devices.items[id];
    device->late_run = device->late_run > 0 && time > device->last_late ? device->late_run + 1 : 1;
    device->last_late = time;
    device->jump = TIME_NONE;
    if (device->late_run < LATE_ROWS_TO_SET_BACK)
        return true;
    device->late_run = 0;
    device->now = time;
    move_feed(clocks, id, time, time);
    return false;
}

__attribute__((always_inline)) static inline bool take_row(struct clocks *clocks, uint32_t id,
                                                           timestamp time) {
    struct device_clock *device = &clocks->devices.items[id];
    if (!device->is_set) {
        *device = (struct device_clock){.now = time, .jump = TIME_NONE, .is_set = true};
        clocks->feed.device_count++;
    }
    if (time < device->now - JITTER)
        return take_old_row(clocks, id, time);
    device->late_run = 0;
    timestamp since = time, jump = device->jump;
    bool confirms = jump != TIME_NONE && time >= jump - JITTER && time - device->now > jump - time;
    if (confirms)
        take_jump(clocks, device, since = jump);
    bool jumps = is_jump(clocks, device, time);
    device->jump = jumps ? time : TIME_NONE;
    if (jumps)
        device->feed_at_jump = clocks->feed.now;
    else
        step_to(clocks, device, time);
    if (!jumps || confirms)
        move_feed(clocks, id, since, device->now);
    return false;
}

/*
 * Nearly every row moves its device on, close to the feed's clock, while nothing is in doubt. This
 * takes a run of those with the feed's clock in a register, and returns the first other row.
 */
static size_t take_steady_rows(struct clocks *clocks, struct batch *batch, size_t row) {
    timestamp now = clocks->feed.now, usual_gap = clocks->feed.usual_gap;
    if (now == TIME_NONE || clocks->feed.expected != TIME_NONE || clocks->feed.leap.is_pending)
        return row;
    for (size_t rows = batch->rows;
         row < rows && batch->standings[row].device < clocks->devices.count; row++) {
        struct standing *standing = &batch->standings[row];
        struct device_clock *device = &clocks->devices.items[standing->device];
        timestamp time = batch->times[row], gap = time - device->now;
        if (!device->is_set || device->jump != TIME_NONE || gap <= 0 ||
            llabs(time - now) > LEAST_FAR)
            break;
        learn_gap(&device->usual_gap, gap);
        learn_gap(&usual_gap, gap);
        device->late_run = 0;
        standing->is_late = false;
        standing->device_clock = device->now = time;
        standing->feed_clock = now = MAX(now, time);
    }
    clocks->feed.now = now;
    clocks->feed.usual_gap = usual_gap;
    return row;
}

__attribute__((always_inline)) static inline size_t take_rows(struct clocks *clocks,
                                                              struct batch *batch, bool follows) {
    size_t late = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        if (!follows && (row = take_steady_rows(clocks, batch, row)) == batch->rows)
            break;
        struct standing *standing = &batch->standings[row];
        if (standing->device >= clocks->devices.count)
            ARRAY_RESIZE(&clocks->devices, (size_t)standing->device + 1);
        if (follows)
            clocks->feed.now = standing->feed_clock;
        standing->is_late = take_row(clocks, standing->device, batch->times[row]);
        standing->device_clock = clocks->devices.items[standing->device].now;
        if (follows)
            clocks->feed.now = standing->feed_clock;
        standing->feed_clock = clocks->feed.now;
        clocks->feed.expected = TIME_NONE;
        late += standing->is_late;
    }
    return late;
}

size_t clocks_advance(struct clocks *clocks, struct batch *batch) {
    return take_rows(clocks, batch, false);
}
size_t clocks_follow(struct clocks *clocks, struct batch *batch) {
    return take_rows(clocks, batch, true);
}

timestamp clocks_now(const struct clocks *clocks) {
    return clocks->feed.now;
}

timestamp clocks_device_now(const struct clocks *clocks, uint32_t device) {
    return clocks->devices.items[device].now;
}

timestamp clocks_run_on(struct clocks *clocks, timestamp idle) {
    if (clocks->feed.now != TIME_NONE)
        clocks->feed.expected = clocks->feed.now + idle;
    return clocks->feed.expected;
}

void clocks_forget(struct clocks *clocks, uint32_t device) {
    clocks->devices.items[device].is_set = false;
    clocks->feed.device_count--;
}

void clocks_transfer(struct clocks *clocks, struct codec *codec) {
    CODEC_ARRAY(codec, &clocks->devices);
    CODEC_VALUE(codec, clocks->feed);
}

void clocks_free(struct clocks *clocks) {
    ARRAY_FREE(&clocks->devices);
    free(clocks);
}
