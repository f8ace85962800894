#include "pipeline_parts.h"

/* A late row can revise this many closed windows of its device, and the newest two in whole. */
enum { REVISABLE_WINDOWS = 100, WHOLE_WINDOWS = 2 };

/* While live rows wait to be put in order, their wait is checked this often. */
#define LATENESS_TICK (100 * MILLISECOND)

static struct slice key_of(const struct pipeline *pipeline, uint32_t device) {
    return device != NO_ID && pipeline->plan.schema->key.count > 0
               ? names_get(&pipeline->devices, device)
               : (struct slice){0};
}

static bool emits(const struct pipeline *pipeline, enum emitted what) {
    return pipeline->plan.printer && (pipeline->plan.printer->output->emitted & what);
}

static void on_window(void *context, uint32_t device, struct window *window, bool is_kept) {
    struct pipeline *pipeline = context;
    if (!emits(pipeline, EMIT_WINDOWS))
        return;
    if (is_kept)
        print_window(pipeline->plan.printer, key_of(pipeline, device), window,
                     pipeline->closed.shape);
    else
        closed_windows_add(&pipeline->closed, key_of(pipeline, device), window);
    /* A wave of windows can be far more text than memory should hold. The feed reports a failure.
     */
    printer_flush(pipeline->plan.printer, false, &pipeline->plan.printer->output->failure);
}

struct pipeline *pipeline_new(struct pipeline_plan plan) {
    struct pipeline *pipeline = NEW(struct pipeline);
    pipeline->plan = plan;
    pipeline->clocks = clocks_new();
    pipeline->state.first_time = pipeline->state.now = TIME_NONE;
    if (plan.feed->lateness > 0 && plan.schema->time_basis == TIME_FROM_ROWS)
        pipeline->reorder = reorder_new(plan.feed->lateness);
    if (plan.checks_alerts)
        pipeline->alerts =
            alerts_new(plan.settings, plan.feed, (struct scope){plan.schema, plan.zone, true});
    if (emits(pipeline, EMIT_WINDOWS) || (plan.is_shown && plan.window.kind == WINDOW_ALL)) {
        struct window_grid grid = {plan.window, plan.zone,
                                   moment_instant(plan.feed->align, plan.zone)};
        struct profile_policy policy = {
            WHOLE_WINDOWS,
            plan.expects_live_rows && window_spec_span(plan.window) ? REVISABLE_WINDOWS : 0, false};
        pipeline->windows =
            profile_new(grid, policy, (struct window_listener){on_window, pipeline});
        pipeline->closed =
            (struct closed_windows){plan.pool, plan.printer, profile_shape(pipeline->windows)};
    }
    if (plan.is_shown)
        pipeline_prepare_screen(pipeline);
    return pipeline;
}

static void assign_devices(struct pipeline *pipeline, struct batch *batch) {
    size_t known = names_count(&pipeline->devices);
    bool has_key = pipeline->plan.schema->key.count > 0;
    uint32_t only = has_key ? NO_ID : names_add(&pipeline->devices, text_of(slice_of("")));
    for (size_t row = 0; row < batch->rows; row++)
        batch->standings[row].device =
            has_key ? names_add(&pipeline->devices, batch->keys[row]) : only;
    pipeline->state.devices_version += names_count(&pipeline->devices) - known;
    pipeline->state.totals.news += names_count(&pipeline->devices) - known;
    for (size_t row = 0;
         pipeline->plan.measures_pace && row < batch->rows && pipeline->pace.rows < PACE_ROWS;
         row++)
        pace_observe(&pipeline->pace, batch->standings[row].device, batch->times[row]);
}

static void announce(struct pipeline *pipeline, const struct alert_event *event,
                     const struct batch *batch) {
    struct pipeline_totals *totals = &pipeline->state.totals;
    totals->news++;
    if (event->is_firing)
        totals->worst = MAX(totals->worst, event->severity);
    if (pipeline->plan.is_shown)
        book_enter(&pipeline->book, event, key_of(pipeline, event->device));
    if (emits(pipeline, EMIT_ALERTS))
        print_alert(pipeline->plan.printer, key_of(pipeline, event->device), event, batch);
}

/* Windows, rows and alerts come out in the order of the rows that caused them. */
static void profile_and_announce(struct pipeline *pipeline, const struct batch *batch,
                                 const struct alert_events *events) {
    size_t event = 0;
    for (struct rows rows = {batch, 0, 0}; rows.end < batch->rows; rows.first = rows.end) {
        rows.end = emits(pipeline, EMIT_ROWS) ? rows.first + 1
                   : event < events->count    ? events->items[event].row + 1
                                              : batch->rows;
        if (pipeline->windows)
            profile_add(pipeline->windows, pipeline->plan.schema, rows);
        closed_windows_print(&pipeline->closed);
        if (emits(pipeline, EMIT_ROWS))
            print_row(pipeline->plan.printer, key_of(pipeline, batch->standings[rows.first].device),
                      batch, rows.first);
        for (; event < events->count && events->items[event].row < rows.end; event++)
            announce(pipeline, &events->items[event], batch);
    }
}

static void apply_in_order(struct pipeline *pipeline, struct batch *batch) {
    if (batch->rows == 0)
        return;
    assign_devices(pipeline, batch);
    pipeline->state.totals.late += clocks_advance(pipeline->clocks, batch);
    pipeline->state.totals.rows += batch->rows;
    pipeline->state.now = clocks_now(pipeline->clocks);
    if (pipeline->state.first_time == TIME_NONE || pipeline->state.first_time > pipeline->state.now)
        pipeline->state.first_time = MIN(batch->times[0], pipeline->state.now);
    pipeline->state.version++;
    profile_and_announce(pipeline, batch,
                         pipeline->alerts ? alerts_observe(pipeline->alerts, batch)
                                          : &(struct alert_events){0});
    if (pipeline->plan.is_shown)
        pipeline_feed_screen(pipeline, batch);
    pipeline_limit_memory(pipeline);
}

void pipeline_apply(struct pipeline *pipeline, struct batch *batch, bool is_live) {
    if (is_live && pipeline->reorder) {
        reorder_pass(pipeline->reorder, batch, pipeline->plan.schema, &pipeline->released);
        batch = &pipeline->released;
    }
    apply_in_order(pipeline, batch);
    /* A sparse file may end before the feed's clock has been sure enough to follow its last rows.
     */
    if (!is_live && batch->rows > 0 && batch->times[batch->rows - 1] - pipeline->state.now < MONTH)
        pipeline->state.now = MAX(pipeline->state.now, batch->times[batch->rows - 1]);
}

static void release_waiting_rows(struct pipeline *pipeline, timestamp idle) {
    if (!pipeline->reorder)
        return;
    reorder_release(pipeline->reorder, idle, pipeline->plan.schema, &pipeline->released);
    apply_in_order(pipeline, &pipeline->released);
}

timestamp pipeline_idle(struct pipeline *pipeline, timestamp idle) {
    release_waiting_rows(pipeline, idle);
    if (pipeline->reorder && !reorder_is_empty(pipeline->reorder))
        return idle + LATENESS_TICK;
    timestamp lateness = pipeline->reorder ? pipeline->plan.feed->lateness : 0;
    timestamp now = clocks_run_on(pipeline->clocks, MAX(idle - lateness, 0)), due = TIME_NEVER;
    if (now == TIME_NONE || pipeline->plan.schema->time_basis == TIME_ABSENT)
        return TIME_NEVER;
    pipeline->state.version += now / SECOND != pipeline->state.now / SECOND;
    pipeline->state.now = now;
    if (pipeline->windows) {
        profile_advance(pipeline->windows, now);
        closed_windows_print(&pipeline->closed);
        due = profile_next_due(pipeline->windows);
    }
    if (pipeline->alerts) {
        const struct alert_events *events = alerts_advance(pipeline->alerts, now);
        ARRAY_EACH (event, events)
            announce(pipeline, event, NULL);
        pipeline->state.version += events->count;
        due = MIN(due, alerts_next_due(pipeline->alerts));
    }
    return due == TIME_NEVER ? due : idle + (due - now);
}

void pipeline_finish(struct pipeline *pipeline) {
    release_waiting_rows(pipeline, TIME_NEVER);
    if (pipeline->windows)
        profile_finish(pipeline->windows, &pipeline->devices);
    closed_windows_print(&pipeline->closed);
}

struct pipeline_totals pipeline_totals(const struct pipeline *pipeline) {
    return pipeline->state.totals;
}

timestamp pipeline_pace(const struct pipeline *pipeline, bool is_over) {
    return is_over || pipeline->pace.rows == PACE_ROWS
               ? MAX(pace_window(&pipeline->pace), 10 * SECOND)
               : 0;
}

void pipeline_transfer(struct pipeline *pipeline, struct codec *codec) {
    CODEC_VALUE(codec, pipeline->state);
    names_transfer(&pipeline->devices, codec);
    clocks_transfer(pipeline->clocks, codec);
    pace_transfer(&pipeline->pace, codec);
    book_transfer(&pipeline->book, codec);
    if (pipeline->reorder)
        reorder_transfer(pipeline->reorder, codec);
    if (pipeline->alerts)
        alerts_transfer(pipeline->alerts, codec);
    if (pipeline->windows)
        profile_transfer(pipeline->windows, codec);
    if (pipeline->panes)
        profile_transfer(pipeline->panes, codec);
    size_t count = codec_count(codec, pipeline->trending.count);
    for (size_t i = 0; i < MIN(count, pipeline->trending.count); i++)
        trending_transfer(pipeline->trending.items[i].trending, codec);
}

struct pipeline *pipeline_freeze(struct pipeline *pipeline) {
    struct codec saving = {.mode = CODEC_SAVE};
    pipeline_transfer(pipeline, &saving);
    struct pipeline *copy = pipeline_new(pipeline->plan);
    pipeline_transfer(copy,
                      &(struct codec){.mode = CODEC_LOAD, .unread = buffer_slice(&saving.saved)});
    buffer_free(&saving.saved);
    return copy;
}

void pipeline_free(struct pipeline *pipeline) {
    if (!pipeline)
        return;
    if (pipeline->reorder)
        reorder_free(pipeline->reorder);
    batch_free(&pipeline->released);
    names_free(&pipeline->devices);
    clocks_free(pipeline->clocks);
    pace_free(&pipeline->pace);
    alerts_free(pipeline->alerts);
    closed_windows_free(&pipeline->closed);
    profile_free(pipeline->windows);
    profile_free(pipeline->panes);
    book_free(&pipeline->book);
    ARRAY_EACH (column, &pipeline->trending)
        trending_free(column->trending);
    ARRAY_FREE(&pipeline->trending);
    free(pipeline);
}
