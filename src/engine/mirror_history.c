/*
 * A mirror's panes. Stored windows give the past, and the log's rows give the finer panes of late.
 * A row is taken from the log unless a window that was read has it already.
 */
#include "feedtop/pipeline/pipeline_parts.h"
#include "mirror.h"

/* So many stored figures are read before the first screen, and about so many for each tier after
 * it. */
enum { FIRST_FIGURES = 150000, TIER_FIGURES = 150000, BYTES_PER_FIGURE = 130 };
enum {
    FEWEST_WINDOWS = 3,
    MOST_RECENT_WINDOWS = 200,
    MOST_TIER_WINDOWS = 400,
    LEAST_TIER_WINDOWS = 60,
    SPARE_PANES = 100
};

struct staged_device {
    struct window_list windows;
    uint64_t as_of; /* of its last window */
};

struct staging {
    struct feed *feed;
    struct staged_windows *staged;
};

static void stage_window(void *context, struct stored_window *stored) {
    const struct staging *staging = context;
    struct staged_windows *staged = staging->staged;
    if (stored->window.first_row >= staged->before_row) {
        summary_free(&stored->window.summary);
        return;
    }
    uint32_t id = mirror_device(staging->feed, stored->key);
    ARRAY_RESIZE(&staged->devices, MAX(staged->devices.count, (size_t)id + 1));
    struct staged_device *device = &staged->devices.items[id];
    window_list_add(&device->windows, stored->window, staged->slides);
    if (staged->before_row != UINT64_MAX &&
        ARRAY_LAST(&device->windows).period.start == stored->window.period.start)
        device->as_of = MAX(device->as_of, stored->as_of);
}

static timestamp stage_range(struct feed *feed, struct staged_windows *staged,
                             struct window_range range, timestamp deadline) {
    const struct schema *schema = &feed->reader->schema;

    ARRAY_EACH (edition, &feed->mirror->editions)
        staged->slides = edition->id == range.edition
                             ? edition->window.step > 0 && range.span <= SPAN_CLOSED
                             : staged->slides;
    return store_read_windows(
        feed->mirror->store, range,
        (struct window_reader){schema, profile_shape_for(feed->pipeline->panes, schema),
                               stage_window, &(struct staging){feed, staged}, deadline});
}

void staged_windows_free(struct staged_windows *staged) {
    ARRAY_EACH (device, &staged->devices)
        window_list_free(&device->windows);
    ARRAY_FREE(&staged->devices);
}

static void begin_staging(struct feed *feed, struct staged_windows *staged) {
    staged_windows_free(staged);
    staged->before_row = UINT64_MAX;
}

/* The lists keep their periods, but no longer own their summaries. */
static void splice(struct feed *feed, struct staged_windows *staged, struct period period) {
    struct pipeline *pipeline = feed->pipeline;
    size_t longest = 0;
    ARRAY_RESIZE(&staged->devices, pipeline->devices.by_id.count);
    ARRAY_EACH (device, &staged->devices) {
        uint32_t id = (uint32_t)(device - staged->devices.items);
        profile_splice(pipeline->panes, id, period, device->windows.items, device->windows.count);
        longest = MAX(longest, profile_timeline(pipeline->panes, id).count);
        ARRAY_EACH (window, &device->windows)
            window->summary = (struct summary){.times = window->summary.times};
    }
    profile_keep(pipeline->panes,
                 longest + MAX(SPARE_PANES, FIRST_FIGURES / (staged->devices.count *
                                                                 pipeline->schema->columns.count +
                                                             FIRST_FIGURES / 1000)));
    pipeline->state.version++;
}

static bool is_in_a_window(const struct staged_windows *staged, uint32_t id, uint64_t number,
                           timestamp time) {
    const struct staged_device *device =
        id < staged->devices.count ? &staged->devices.items[id] : NULL;
    return device && device->windows.count > 0 && number <= device->as_of &&
           time <= ARRAY_LAST(&device->windows).summary.times.end;
}

static void show_block(struct feed *feed, const struct row_block *block,
                       const struct staged_windows *staged, bool is_in_windows) {
    struct mirror *mirror = feed->mirror;
    struct pipeline *pipeline = feed->pipeline;
    struct batch *batch = &mirror->batch;
    store_read_block(mirror->store, block->id, pipeline->schema, batch, &mirror->numbers);
    mirror->fresh_rows.count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        uint32_t device = mirror_device(feed, batch->keys[row].slice);
        timestamp time = batch->times[row], heard = MIN(block->latest, mirror->standing.clock);
        batch->standings[row] = (struct standing){
            device, false, MAX(time, profile_timeline(pipeline->panes, device).clock),
            llabs(time - heard) < HOUR ? MIN(time, heard) : heard};
        if (!is_in_windows && (time >= mirror->recent_from || !staged->devices.items) &&
            !is_in_a_window(staged, device, mirror->numbers.items[row], time))
            *ARRAY_PUSH(&mirror->fresh_rows) = row;
    }
    batch->devices = pipeline->devices.by_id.count;
    traits_take_rows(&pipeline->traits, pipeline->schema, (struct rows){batch, 0, batch->rows});
    trending_columns_add(&pipeline->trending, feed->settings, pipeline->schema, batch,
                         pipeline_scope(pipeline).half_life);
    batch_gather(batch, batch, pipeline->schema, mirror->fresh_rows.items,
                 mirror->fresh_rows.count);
    if (batch->rows > 0)
        profile_add(pipeline->panes, pipeline->schema, (struct rows){batch, 0, batch->rows});
}

static uint64_t series_count(const struct feed *feed) {
    uint64_t columns = 0;
    ARRAY_EACH (column, &feed->reader->schema.columns)
        columns += column->role == ROLE_VALUE;
    return CLAMP(feed->mirror->standing.devices, 1, UINT32_MAX) * MAX(columns, 1);
}

/* The start of a window, so that none lies across it. */
static timestamp boundary_after(const struct mirror *mirror, timestamp time) {
    timestamp first = TIME_NEVER;
    ARRAY_EACH (edition, &mirror->editions)
        for (timestamp span = SPAN_OPEN; span <= SPAN_CLOSED; span += SECOND)
            first = MIN(first, store_first_start(
                                   mirror->store,
                                   (struct window_range){edition->id, span, {time, TIME_NEVER}}));
    return first == TIME_NEVER ? time : first;
}

/* A window that is open, or was closed early, ends with the pane of its last row. */
static void make_way_for_panes(const struct feed *feed, struct staged_windows *staged) {
    struct window_spec pane = profile_grid(feed->pipeline->panes).spec;
    ARRAY_EACH (device, &staged->devices) {
        struct window *last = device->windows.count > 0 && pane.kind == WINDOW_TIME
                                  ? &ARRAY_LAST(&device->windows)
                                  : NULL;
        if (last)
            last->period.end = MAX(round_down(last->summary.times.end, pane.size) + pane.size,
                                   last->period.start + 1);
    }
}

static void read_windows_since(struct feed *feed, struct staged_windows *staged, timestamp from,
                               uint64_t log_from) {
    struct mirror *mirror = feed->mirror;
    begin_staging(feed, staged);
    ARRAY_EACH (edition, &mirror->editions) {
        staged->before_row = edition == &ARRAY_LAST(&mirror->editions) ? log_from : UINT64_MAX;
        stage_range(feed, staged,
                    (struct window_range){edition->id, SPAN_CLOSED, {from, TIME_NEVER}},
                    TIME_NEVER);
        stage_range(feed, staged,
                    (struct window_range){edition->id, SPAN_OPEN, {TIME_NONE, TIME_NEVER}},
                    TIME_NEVER);
    }
    make_way_for_panes(feed, staged);
    splice(feed, staged, (struct period){from, TIME_NEVER});
}

void mirror_read_recent(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    const struct edition *edition = &ARRAY_LAST(&mirror->editions);
    struct log_extent log = store_log_extent(mirror->store, edition->id);
    struct staged_windows staged = {0};
    struct row_blocks blocks = {0};
    bool is_first = mirror->recent_from == TIME_NEVER,
         has_gap = !is_first && mirror->applied < log.from;
    if (is_first || has_gap) {
        timestamp earliest =
            mirror->standing.clock - (timestamp)CLAMP(FIRST_FIGURES / series_count(feed),
                                                      FEWEST_WINDOWS, MOST_RECENT_WINDOWS) *
                                         edition->grain;
        timestamp wanted =
            is_first ? TIME_NONE : feed->pipeline->state.now - FEWEST_WINDOWS * edition->grain;
        timestamp from = boundary_after(
            mirror, MAX(MAX(earliest, wanted), store_closed_from(mirror->store, edition)));
        read_windows_since(feed, &staged, from,
                           (has_gap && log.open_as_of == log.until ? log.until : log.from) + 1);
        mirror->recent_from = wanted < earliest ? from : MIN(from, mirror->recent_from);
        if (wanted < earliest)
            mirror_plan_older(feed);
    }
    store_list_log(mirror->store, edition->id, mirror->applied, &blocks);
    ARRAY_EACH (block, &blocks)
        show_block(feed, block, &staged, has_gap && log.open_as_of == log.until);
    mirror->applied = log.until;
    ARRAY_FREE(&blocks);
    staged_windows_free(&staged);
}

static int64_t reach_of(const struct feed *feed) {
    return (int64_t)CLAMP(TIER_FIGURES / series_count(feed), FEWEST_WINDOWS, MOST_TIER_WINDOWS);
}

void mirror_plan_older(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    mirror->ranges.count = mirror->ranges_read = 0;
    begin_staging(feed, &mirror->older);
    if (series_count(feed) * 3 * LEAST_TIER_WINDOWS * BYTES_PER_FIGURE > feed->plan->memory)
        return;
    ARRAY_EACH (edition, &mirror->editions)
        store_plan_history(mirror->store, edition,
                           (struct history_wish){mirror->recent_from, mirror->standing.clock,
                                                 mirror->focus, reach_of(feed)},
                           &mirror->ranges);
}

void mirror_read_older(struct feed *feed, timestamp deadline) {
    struct mirror *mirror = feed->mirror;
    for (; mirror->ranges_read < mirror->ranges.count; mirror->ranges_read++) {
        struct window_range *range = &mirror->ranges.items[mirror->ranges_read];
        range->starts.start = stage_range(feed, &mirror->older, *range, deadline);
        if (range->starts.start < range->starts.end)
            return;
    }
    splice(feed, &mirror->older, (struct period){TIME_NONE, mirror->recent_from});
    staged_windows_free(&mirror->older);
    mirror->ranges.count = 0;
    feed->pipeline->state.totals.news++;
}

void mirror_look_at(struct feed *feed, timestamp moment) {
    struct mirror *mirror = feed->mirror;
    if (!feed->pipeline || moment == TIME_NEVER ||
        llabs(moment - mirror->focus) < reach_of(feed) * ARRAY_LAST(&mirror->editions).grain / 3)
        return;
    mirror->focus = moment;
    mirror_plan_older(feed);
    mirror_read_alerts(feed);
}
