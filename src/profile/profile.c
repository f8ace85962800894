#include "feedtop/base/deadlines.h"
#include "feedtop/stat/lanes.h"
#include "panes.h"

/* With more open at once, rows are coming in no order, and the earliest window is let go. */
enum { MOST_OPEN_WINDOWS = 256 };
enum { ROWS_AHEAD = 16 };
/* How long past a window's end a quiet device may still add to it, unless the window is shorter. */
#define QUIET_GRACE MINUTE

struct device {
    struct window *current; /* the open window or the pane of the last row, or NULL */
    struct {
        timestamp clock, heard;
        timestamp first_end; /* of its open windows */
        timestamp forgotten_until;
        uint64_t pane_rows; /* under a sliding window of rows */
        uint32_t open_count;
        bool is_known;
    } state;
    struct history history, panes;
    uint32_t usual_rows; /* of its last tumbling window, which saves growing the next by steps */
};

struct profile {
    struct window_grid grid;
    timestamp span; /* 0 where time does not cut the windows */
    int64_t pane_size;
    struct profile_policy policy;
    struct window_listener listener;

    struct shape shape;
    struct slot_vectors vectors;
    ARRAY(struct device) devices;
    struct sharing sharing;
    ARRAY(struct summary *) full; /* within add_steady_rows */
    struct deadlines quiet;
    uint64_t rows;
    timestamp retired_until;
};

struct profile *profile_new(struct window_grid grid, struct profile_policy policy,
                            struct window_listener listener) {
    struct profile *profile = NEW(struct profile);
    *profile = (struct profile){.grid = grid,
                                .span = window_spec_span(grid.spec),
                                .pane_size = window_spec_pane(grid.spec).size,
                                .policy = policy,
                                .listener = listener,
                                .retired_until = TIME_NONE};
    return profile;
}

/* A quiet device's clock is taken to run on with the feed's, but never to be ahead of it. */
static timestamp quiet_deadline(const struct profile *profile, const struct device *device,
                                timestamp end) {
    timestamp by_own_clock = device->state.heard + MAX(end - device->state.clock, 0);
    return MAX(end, by_own_clock) + MIN(QUIET_GRACE, profile->span / 2);
}

static void close_window(struct profile *profile, uint32_t id, struct window *window) {
    struct device *device = &profile->devices.items[id];
    window->revision += window->was_closed;
    window->is_open = false;
    window->was_closed = true;
    device->state.open_count--;
    device->current = NULL;
    device->usual_rows = profile->grid.spec.kind == WINDOW_SESSION
                             ? 0
                             : (uint32_t)MIN(window->summary.rows, BLOCK_ROWS);
    uint64_t step = (uint64_t)profile->grid.spec.step;
    if (step > 0 && profile->span)
        panes_fill_timed(&device->panes, window);
    if (step > 0 && !profile->span)
        panes_fill_counted(&device->panes, window, step);
    device->state.pane_rows -= MIN(step, device->state.pane_rows);
    if (profile->listener.on_close)
        profile->listener.on_close(profile->listener.context, id, window,
                                   profile->policy.kept_windows > 0 && step == 0);
    if (step > 0)
        summary_free(&window->summary);
    if (window->summary.has_lost_estimates)
        summary_compact(&window->summary);
}

static void age(struct profile *profile, struct device *device) {
    timestamp dropped_until =
        history_age(&device->history, profile->policy, profile->span ? profile->span : SECOND);
    device->state.forgotten_until = MAX(device->state.forgotten_until, dropped_until);
    if (profile->grid.spec.step > 0 && profile->span) {
        const struct history *history = &device->history;
        size_t first_open = history_search(history, device->state.first_end - 1),
               first_whole = first_open - MIN(first_open, profile->policy.whole_windows);
        panes_age(&device->panes, history->count ? history->items[0].period.start : TIME_NEVER,
                  first_whole < history->count ? history->items[first_whole].period.start
                                               : TIME_NEVER);
    }
    device->current = NULL;
}

static void close_until(struct profile *profile, uint32_t id, timestamp until) {
    struct device *device = &profile->devices.items[id];
    struct history *history = &device->history;
    size_t index = history_search(history, device->state.first_end - 1);
    device->state.first_end = TIME_NEVER;
    for (; index < history->count && device->state.first_end == TIME_NEVER &&
           device->state.open_count > 0;
         index++) {
        struct window *window = &history->items[index];
        if (window->is_open && window->period.end <= until)
            close_window(profile, id, window);
        else if (window->is_open)
            device->state.first_end = window->period.end;
    }
    age(profile, device);
}

static void watch_for_quiet(struct profile *profile, uint32_t id) {
    const struct device *device = &profile->devices.items[id];
    if (device->state.first_end != TIME_NEVER)
        deadlines_set_if_sooner(&profile->quiet, id,
                                quiet_deadline(profile, device, device->state.first_end));
}

void profile_advance(struct profile *profile, timestamp feed_clock) {
    uint32_t id;
    timestamp due;
    while (deadlines_take(&profile->quiet, feed_clock, &id, &due)) {
        struct device *device = &profile->devices.items[id];
        if (!device->state.is_known)
            continue;
        if (device->state.first_end != TIME_NEVER &&
            quiet_deadline(profile, device, device->state.first_end) <= due)
            close_until(profile, id, device->state.first_end);
        watch_for_quiet(profile, id);
    }
}

timestamp profile_next_due(const struct profile *profile) {
    return deadlines_next(&profile->quiet);
}

static struct window *mark_open(struct profile *profile, uint32_t id, size_t index) {
    struct device *device = &profile->devices.items[id];
    struct window *window = &device->history.items[index];
    device->state.open_count += !window->is_open;
    device->state.first_end = MIN(device->state.first_end, window->period.end);
    window->is_open = true;
    watch_for_quiet(profile, id);
    return window;
}

static void insert_window(struct profile *profile, struct device *device, size_t index,
                          struct period period) {
    timestamp forgotten = device->state.forgotten_until;
    history_insert(&device->history, index,
                   (struct window){.period = period,
                                   .first_row = profile->rows,
                                   .is_partial = profile->grid.spec.step
                                                     ? period.end <= forgotten
                                                     : period.start < forgotten});
}

static struct window *open_tumbling(struct profile *profile, uint32_t id, timestamp time) {
    struct device *device = &profile->devices.items[id];
    size_t index = history_search(&device->history, time);
    if (index == device->history.count || device->history.items[index].period.start > time)
        insert_window(profile, device, index, window_grid_period(&profile->grid, time));
    return mark_open(profile, id, index);
}

/* Opens every window that holds `time`, and returns their pane. */
static struct window *open_sliding(struct profile *profile, uint32_t id, timestamp time) {
    struct device *device = &profile->devices.items[id];
    for (struct period period = window_grid_sliding(&profile->grid, time); period.end > time;
         period = window_grid_sliding(&profile->grid, period.start - 1)) {
        size_t index = history_search(&device->history, period.end - 1);
        if (index == device->history.count || device->history.items[index].period.end != period.end)
            insert_window(profile, device, index, period);
        mark_open(profile, id, index);
    }
    return panes_at(&device->panes, &profile->grid, time, profile->rows);
}

/* A late row can move a session's start back, or join two into one. */
static struct window *open_session(struct profile *profile, uint32_t id, timestamp time) {
    struct device *device = &profile->devices.items[id];
    struct history *history = &device->history;
    struct period own = {time, time + profile->span};
    size_t index = history_search(history, time);
    if (index == history->count || history->items[index].period.start >= own.end)
        insert_window(profile, device, index, own);
    struct window *session = &history->items[index], *next = session + 1;
    session->period =
        (struct period){MIN(session->period.start, own.start), MAX(session->period.end, own.end)};
    if (index + 1 < history->count && next->period.start < session->period.end) {
        summary_merge(&session->summary, &next->summary);
        summary_free(&next->summary);
        session->period.end = next->period.end;
        device->state.open_count -= next->is_open;
        ARRAY_REMOVE(history, index + 1, 1);
    }
    return mark_open(profile, id, index);
}

static struct window *open_timed_window(struct profile *profile, uint32_t id, timestamp time) {
    struct device *device = &profile->devices.items[id];
    struct window_spec spec = profile->grid.spec;
    if (device->state.open_count >= MOST_OPEN_WINDOWS + (spec.step ? 2 * spec.size / spec.step : 0))
        close_until(profile, id, device->state.first_end);
    return (spec.kind == WINDOW_SESSION ? open_session
            : spec.step                 ? open_sliding
                                        : open_tumbling)(profile, id, time);
}

static inline void add_timed(struct profile *profile, uint32_t id, size_t row, timestamp time) {
    struct device *device = &profile->devices.items[id];
    if (!device->current || time < device->current->period.start ||
        time >= device->current->period.end || profile->grid.spec.kind == WINDOW_SESSION) {
        device->current = open_timed_window(profile, id, time);
        summary_expect_rows(&device->current->summary, &profile->vectors, device->usual_rows);
    }
    summary_add_row(&device->current->summary, &profile->vectors, row, time);
    if (device->current->summary.raw_rows == BLOCK_ROWS)
        summary_fold(&device->current->summary);
}

static void add_counted(struct profile *profile, uint32_t id, size_t row, timestamp time) {
    struct device *device = &profile->devices.items[id];
    struct window_spec spec = profile->grid.spec;
    struct window opened = {.period = {time, time}, .first_row = profile->rows};
    if (spec.step > 0 && device->state.pane_rows++ % (uint64_t)profile->pane_size == 0)
        history_insert(&device->panes, device->panes.count, opened);
    if (device->state.open_count == 0) {
        opened.is_open = true;
        opened.is_partial = spec.kind == WINDOW_ALL && device->state.forgotten_until != TIME_NONE;
        history_insert(&device->history, device->history.count, opened);
        device->state.open_count = 1;
    }
    struct window *window =
        spec.step > 0 ? &ARRAY_LAST(&device->panes) : &ARRAY_LAST(&device->history);
    window->period =
        (struct period){MIN(window->period.start, time), MAX(window->period.end, time)};
    summary_add_row(&window->summary, &profile->vectors, row, time);
    if (spec.kind == WINDOW_ROWS &&
        (spec.step > 0 ? device->state.pane_rows : window->summary.rows) == (uint64_t)spec.size) {
        close_window(profile, id, &ARRAY_LAST(&device->history));
        age(profile, device);
    }
}

static void meet_device(struct profile *profile, uint32_t id) {
    ARRAY_RESIZE(&profile->devices, MAX(profile->devices.count, (size_t)id + 1));
    struct device *device = &profile->devices.items[id];
    device->state.is_known = true;
    device->state.first_end = TIME_NEVER;
    device->state.forgotten_until = profile->retired_until;
}

__attribute__((noinline)) static void add_row(struct profile *profile, const struct batch *batch,
                                              size_t row) {
    struct standing standing = batch->standings[row];
    if (standing.device >= profile->devices.count ||
        !profile->devices.items[standing.device].state.is_known)
        meet_device(profile, standing.device);
    struct device *device = &profile->devices.items[standing.device];
    bool has_advanced = standing.device_clock > device->state.clock;
    device->state.clock = standing.device_clock;
    device->state.heard = standing.feed_clock;
    profile->rows++;
    if (standing.feed_clock >= profile_next_due(profile))
        profile_advance(profile, standing.feed_clock);
    if (standing.device_clock >= device->state.first_end && has_advanced)
        close_until(profile, standing.device, standing.device_clock);
    (profile->span ? add_timed : add_counted)(profile, standing.device, row, batch->times[row]);
}

/* A thousand devices' rows do not fit the cache, so each one's place is fetched ahead of need. */
static inline void fetch_ahead(const struct device *devices, const struct standing *standings,
                               const struct slot_vectors *vectors, size_t row) {
    const struct window *window = devices[standings[row + ROWS_AHEAD].device].current;
    if (window)
        summary_fetch_row(&window->summary);
    if (vectors->texts.count > 0 &&
        (window = devices[standings[row + ROWS_AHEAD / 2].device].current))
        summary_fetch_items(&window->summary, vectors, row + ROWS_AHEAD / 2);
    for (size_t slot = 0; row % 8 == 0 && slot < vectors->numbers.count; slot++)
        __builtin_prefetch(&vectors->numbers.items[slot][row + ROWS_AHEAD]);
}

static void fold_one(void *context, size_t index) {
    summary_fold(((struct summary **)context)[index]);
}

/* Adds rows for as long as they close nothing and fit their devices' windows. Returns the next. */
static size_t add_steady_rows(struct profile *profile, struct rows rows, size_t row) {
    const struct slot_vectors vectors = profile->vectors;
    const struct standing *standings = rows.batch->standings;
    const timestamp *times = rows.batch->times, due = profile_next_due(profile);
    struct device *devices = profile->devices.items;
    size_t first = row;
    for (; row < rows.end; row++) {
        struct device *device = &devices[standings[row].device];
        struct window *window = device->current;
        timestamp time = times[row], clock = standings[row].device_clock,
                  heard = standings[row].feed_clock;
        if (row + ROWS_AHEAD < rows.end)
            fetch_ahead(devices, standings, &vectors, row);
        if (!window || heard >= due || clock >= device->state.first_end ||
            time < window->period.start || time >= window->period.end ||
            window->summary.raw_rows == BLOCK_ROWS)
            break;
        device->state.clock = clock;
        device->state.heard = heard;
        summary_add_row(&window->summary, &vectors, row, time);
        if (window->summary.raw_rows == BLOCK_ROWS)
            *ARRAY_PUSH(&profile->full) = &window->summary;
    }
    sharing_run(profile->sharing, fold_one, profile->full.items, profile->full.count);
    profile->full.count = 0;
    profile->rows += row - first;
    return row;
}

void profile_share_work(struct profile *profile, struct sharing sharing) {
    profile->sharing = sharing;
}

void profile_add(struct profile *profile, const struct schema *schema, struct rows rows) {
    uint32_t highest = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        highest = MAX(highest, rows.batch->standings[row].device);
    bool may_be_steady = profile->span && profile->grid.spec.kind != WINDOW_SESSION &&
                         highest < profile->devices.count;
    shape_update(&profile->shape, schema);
    slot_vectors_bind(&profile->vectors, &profile->shape, rows.batch);
    for (size_t row = rows.first; row < rows.end; row++) {
        if (may_be_steady)
            row = add_steady_rows(profile, rows, row);
        if (row < rows.end)
            add_row(profile, rows.batch, row);
    }
}

struct closing {
    struct window *window;
    struct slice key;
    uint32_t device;
    timestamp start;
};

static int compare_closings(const void *a, const void *b) {
    const struct closing *x = a, *y = b;
    return x->start != y->start ? COMPARE(x->start, y->start)
                                : slice_compare_natural(x->key, y->key);
}

void profile_finish(struct profile *profile, const struct names *keys) {
    ARRAY(struct closing) closings = {0};
    for (uint32_t id = 0; id < profile->devices.count; id++) {
        profile->devices.items[id].state.first_end = TIME_NEVER;
        ARRAY_EACH (window, &profile->devices.items[id].history)
            if (window->is_open)
                *ARRAY_PUSH(&closings) = (struct closing){
                    window, names_get(keys, id), id,
                    profile->grid.spec.kind == WINDOW_ALL ? 0 : window->period.start};
    }
    ARRAY_SORT(&closings, compare_closings);
    ARRAY_EACH (closing, &closings)
        close_window(profile, closing->device, closing->window);
    ARRAY_FREE(&closings);
}

void profile_forget(struct profile *profile, uint32_t id) {
    if (id >= profile->devices.count)
        return;
    struct device *device = &profile->devices.items[id];
    ARRAY_EACH (window, &device->history) {
        if (window->is_open)
            close_window(profile, id, window);
        profile->retired_until = MAX(profile->retired_until, window->period.end);
    }
    history_free(&device->history);
    history_free(&device->panes);
    *device = (struct device){0};
}

void profile_keep_at_most(struct profile *profile, size_t windows) {
    bool shrinks = windows < profile->policy.kept_windows;
    profile->policy.kept_windows = MIN(windows, profile->policy.kept_windows);
    for (size_t id = 0; shrinks && id < profile->devices.count; id++)
        age(profile, &profile->devices.items[id]);
}

void profile_keep(struct profile *profile, size_t windows) {
    profile->policy.kept_windows = windows;
}

void profile_begin_after(struct profile *profile, timestamp time) {
    profile->retired_until = time + 1;
}

uint64_t profile_rows(const struct profile *profile) {
    return profile->rows;
}

void profile_number_rows_after(struct profile *profile, uint64_t rows) {
    profile->rows = rows;
}

void profile_visit_open(const struct profile *profile,
                        void (*visit)(void *context, uint32_t device, const struct window *window),
                        void *context) {
    for (uint32_t id = 0; id < profile->devices.count; id++) {
        const struct device *device = &profile->devices.items[id];
        ARRAY_EACH (window, &device->history) {
            struct window filled = *window;
            if (window->is_open && profile->grid.spec.step > 0)
                panes_fill_so_far(&device->panes, &filled, profile->span > 0);
            if (window->is_open && filled.summary.rows > 0)
                visit(context, id, &filled);
            if (window->is_open && profile->grid.spec.step > 0)
                summary_free(&filled.summary);
        }
    }
}

void profile_splice(struct profile *profile, uint32_t id, struct period period,
                    struct window *windows, size_t count) {
    if (id >= profile->devices.count || !profile->devices.items[id].state.is_known)
        meet_device(profile, id);
    struct device *device = &profile->devices.items[id];
    history_splice(&device->history, period, windows, count);
    device->current = NULL;
    device->state.open_count = 0;
    device->state.first_end = TIME_NEVER;
    ARRAY_EACH (window, &device->history) {
        device->state.open_count += window->is_open;
        device->state.first_end = window->is_open && profile->span
                                      ? MIN(device->state.first_end, window->period.end)
                                      : device->state.first_end;
    }
    if (device->history.count > 0 &&
        ARRAY_LAST(&device->history).summary.times.end > device->state.clock)
        device->state.clock = device->state.heard = ARRAY_LAST(&device->history).summary.times.end;
}

void profile_transfer(struct profile *profile, struct codec *codec) {
    CODEC_VALUE(codec, profile->rows);
    CODEC_VALUE(codec, profile->retired_until);
    CODEC_VALUE(codec, profile->policy.kept_windows);
    shape_transfer(&profile->shape, codec);
    deadlines_transfer(&profile->quiet, codec);
    CODEC_COUNT(codec, &profile->devices);
    ARRAY_EACH (device, &profile->devices) {
        CODEC_VALUE(codec, device->state);
        history_transfer(&device->history, codec);
        history_transfer(&device->panes, codec);
    }
}

void profile_free(struct profile *profile) {
    if (!profile)
        return;
    ARRAY_EACH (device, &profile->devices) {
        history_free(&device->history);
        history_free(&device->panes);
    }
    ARRAY_FREE(&profile->devices);
    ARRAY_FREE(&profile->full);
    ARRAY_FREE(&profile->vectors.numbers);
    ARRAY_FREE(&profile->vectors.texts);
    shape_free(&profile->shape);
    deadlines_free(&profile->quiet);
    free(profile);
}

struct timeline profile_timeline(const struct profile *profile, uint32_t id) {
    if (id >= profile->devices.count)
        return (struct timeline){0};
    const struct device *device = &profile->devices.items[id];
    return (struct timeline){device->history.items, device->history.count, device->state.clock,
                             device->state.heard};
}

const struct shape *profile_shape(const struct profile *profile) {
    return &profile->shape;
}

const struct shape *profile_shape_for(struct profile *profile, const struct schema *schema) {
    shape_update(&profile->shape, schema);
    return &profile->shape;
}

struct window_grid profile_grid(const struct profile *profile) {
    return profile->grid;
}
