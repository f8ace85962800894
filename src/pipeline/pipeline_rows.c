/* The way of a row through a pipeline, and on to the feeds that are made from it. */
#include "feedtop/data/incident.h"
#include "feedtop/pipeline/pipeline_parts.h"
#include "recorder.h"

/* While live rows wait to be put in order, their wait is checked this often. */
#define LATENESS_TICK (100 * MILLISECOND)
/* A pivoted row waits for more of its metrics until the source has been idle this long. */
#define PIVOT_PATIENCE SECOND
/* The longest that a live sink waits for a watch's next alert. */
#define LONGEST_LULL (5 * MINUTE)
enum { MOST_WAITING_WINDOW_ROWS = 1024 };

static struct slice key_of(const struct pipeline *pipeline, uint32_t device) {
    return device != NO_ID && pipeline->schema->key.count > 0
               ? names_get(&pipeline->devices, device)
               : (struct slice){0};
}

static void pass_on_windows(struct pipeline *pipeline) {
    struct batch *batch = &pipeline->window_rows.batch;
    if (batch->rows == 0)
        return;
    window_rows_adapt(&pipeline->window_rows);
    batch_reserve(batch, &pipeline->window_rows.schema, 0);
    ARRAY_EACH (heir, &pipeline->heirs)
        if ((*heir)->plan.takes_windows)
            pipeline_apply(*heir, batch, false);
    batch_clear(batch);
}

void pipeline_pass_on_closed(struct pipeline *pipeline) {
    closed_windows_print(&pipeline->closed);
    pass_on_windows(pipeline);
}

void pipeline_on_window(void *context, uint32_t device, struct window *window, bool is_kept) {
    struct pipeline *pipeline = context;
    /* A row is never taken back, so a revision makes none. */
    if (pipeline->plan.has_window_heirs && window->revision == 0)
        window_rows_add(&pipeline->window_rows, device, key_of(pipeline, device), window,
                        pipeline->closed.shape);
    if (pipeline->window_rows.batch.rows == MOST_WAITING_WINDOW_ROWS)
        pass_on_windows(pipeline);
    if (pipeline->closed.printer || pipeline->recorder)
        closed_windows_add(&pipeline->closed, key_of(pipeline, device), window,
                           profile_rows(pipeline->windows), is_kept);
    if (pipeline->closed.printer)
        printer_flush(pipeline->plan.printer,
                      false); /* a wave of windows can be more than memory should hold */
}

static struct alert_event with_detail(struct pipeline *pipeline, struct slice key,
                                      struct alert_event event) {
    event.detail = inspector_look(pipeline->inspector, key, &event);
    pipeline->detailed.size = 0;
    buffer_printf(&pipeline->detailed, "%s | %s", event.message, event.detail ? event.detail : "");
    event.message_with_detail = buffer_string(&pipeline->detailed);
    return event;
}

static bool gathers_incidents(const struct pipeline *pipeline) {
    return pipeline->alerts && (pipeline->plan.is_shown || pipeline->courier);
}

/*
 * A watch has already waited several rows to be sure, so its message can wait for the other devices
 * to have their turn. A rule's cannot.
 */
static struct alert_event with_traits(struct pipeline *pipeline, struct alert_event event) {
    event.traits = traits_of(&pipeline->traits, pipeline->schema, &pipeline->devices, &event);
    event.span = incident_span(pipeline->plan.natural_window);
    if (event.settings && !event.settings->when.text && event.device != NO_ID &&
        names_count(&pipeline->devices) >= INCIDENT_ALERTS)
        event.lull = MIN(window_spec_span(pipeline->plan.natural_window) / 12, LONGEST_LULL);
    return event;
}

void pipeline_announce(struct pipeline *pipeline, struct slice key,
                       const struct alert_event *event) {
    struct pipeline_totals *totals = &pipeline->state.totals;
    struct alert_event whole = pipeline->inspector ? with_detail(pipeline, key, *event) : *event;
    whole = gathers_incidents(pipeline) ? with_traits(pipeline, whole) : whole;
    event = &whole;
    totals->news++;
    if (event->is_firing)
        totals->worst = MAX(totals->worst, event->severity);
    if (pipeline->plan.is_shown)
        book_enter(&pipeline->book, event, key);
    if (pipeline_emits(pipeline, EMIT_ALERTS))
        print_alert(pipeline->plan.printer, key, event);
    if (pipeline->observed)
        pipeline->plan.observer->take_alert(pipeline->observed, key, event);
    if (pipeline->courier)
        courier_take_alert(pipeline->courier, key, event);
    if (pipeline->recorder)
        recorder_take_alert(pipeline->recorder, key, event);
}

static void announce(struct pipeline *pipeline, const struct alert_event *event) {
    pipeline_announce(pipeline, key_of(pipeline, event->device), event);
}

void pipeline_announce_all(struct pipeline *pipeline, const struct alert_events *events) {
    ARRAY_EACH (event, events)
        announce(pipeline, event);
    pipeline->state.version += events->count;
}

/* Windows, rows and alerts come out in the order of the rows that caused them. */
static void profile_and_announce(struct pipeline *pipeline, const struct batch *batch,
                                 const struct alert_events *events) {
    bool prints_rows = pipeline_emits(pipeline, EMIT_ROWS),
         delivers_rows = pipeline->courier && courier_takes_rows(pipeline->courier);
    size_t event = 0;
    for (struct rows rows = {batch, 0, 0}; rows.end < batch->rows; rows.first = rows.end) {
        rows.end = prints_rows || delivers_rows ? rows.first + 1
                   : event < events->count      ? events->items[event].row + 1
                                                : batch->rows;
        if (pipeline->windows)
            profile_add(pipeline->windows, pipeline->schema, rows);
        closed_windows_print(&pipeline->closed);
        if (pipeline->recorder)
            recorder_take_rows(pipeline->recorder, rows);
        if (gathers_incidents(pipeline))
            traits_take_rows(&pipeline->traits, pipeline->schema, rows);
        if (pipeline->inspector)
            inspector_take_rows(pipeline->inspector, rows);
        if (prints_rows)
            print_row(pipeline->plan.printer, key_of(pipeline, batch->standings[rows.first].device),
                      batch, rows.first);
        if (delivers_rows)
            courier_take_row(pipeline->courier,
                             key_of(pipeline, batch->standings[rows.first].device), batch,
                             rows.first);
        for (; event < events->count && events->items[event].row < rows.end; event++)
            announce(pipeline, &events->items[event]);
    }
}

/* Returns how many devices are new. */
static size_t assign_devices(const struct pipeline *pipeline, struct names *devices,
                             enum stage after, struct batch *batch) {
    const struct feed_settings *feed = pipeline->plan.feed;
    size_t known = names_count(devices);
    bool has_key = steps_schema(pipeline->steps, after)->key.count > 0 &&
                   !(feed->is_table && feed_has_source(feed));
    uint32_t only = has_key ? NO_ID : names_add(devices, text_of(slice_of("")));
    if (has_key)
        names_add_all(devices, batch->keys, batch->rows, &batch->standings->device,
                      sizeof *batch->standings / sizeof(uint32_t));
    for (size_t row = 0; row < batch->rows && !has_key; row++)
        batch->standings[row].device = only;
    batch->devices = devices->by_id.count;
    return names_count(devices) - known;
}

static bool follows_parent(const struct pipeline *pipeline) {
    return !feed_has_source(pipeline->plan.feed) && !pipeline->plan.takes_windows;
}

/*
 * A sequence's match, or the nearest row of a join, is known only some time after its own. So their
 * windows and rules go by a clock that much behind. With no bound on it, a file's windows wait for
 * their own devices.
 */
static timestamp held_back(const struct pipeline *pipeline, timestamp clock) {
    const struct feed_settings *feed = pipeline->plan.feed;
    if (clock == TIME_NONE || !(feed->sequence.text || feed->match == MATCH_NEAREST))
        return clock;
    return feed->within.given                 ? clock - feed->within.length
           : pipeline->plan.expects_live_rows ? clock
                                              : MIN(clock, pipeline->state.first_time);
}

/* The clocks that see every row. */
static struct clocks *leading_clocks(const struct pipeline *pipeline) {
    return pipeline->unfiltered.clocks ? pipeline->unfiltered.clocks : pipeline->clocks;
}

static void meet_rows(struct pipeline *pipeline, struct batch *batch) {
    struct names *devices =
        pipeline->unfiltered.clocks ? &pipeline->unfiltered.devices : &pipeline->devices;
    size_t fresh = assign_devices(pipeline, devices, STAGE_SHAPE, batch);
    pipeline->state.devices_version += fresh;
    pipeline->state.totals.news += fresh;
    uint64_t late = (follows_parent(pipeline) ? clocks_follow
                                              : clocks_advance)(leading_clocks(pipeline), batch);
    /* A quiet device's window closes after the others', and is no less good for that. */
    for (size_t row = 0; pipeline->plan.takes_windows && row < batch->rows; row++)
        batch->standings[row].is_late = false;
    pipeline->state.totals.late += pipeline->plan.takes_windows ? 0 : late;
    pipeline->state.now = clocks_now(leading_clocks(pipeline));
    for (size_t row = 0; !feed_has_source(pipeline->plan.feed) && row < batch->rows; row++)
        batch->standings[row].feed_clock = held_back(pipeline, batch->standings[row].feed_clock);
    for (size_t row = 0;
         pipeline->plan.measures_pace && row < batch->rows && pipeline->pace.rows < PACE_ROWS;
         row++)
        pace_observe(&pipeline->pace, batch->standings[row].device, batch->times[row]);
}

static void apply_kept(struct pipeline *pipeline, struct batch *batch) {
    if (pipeline->unfiltered.clocks) {
        pipeline->state.devices_version +=
            assign_devices(pipeline, &pipeline->devices, STAGE_FILTER, batch);
        clocks_follow(pipeline->clocks, batch);
    }
    batch = steps_run(pipeline->steps, STAGE_DERIVE, batch);
    pipeline->state.totals.rows += batch->rows;
    if (pipeline->state.first_time == TIME_NONE || pipeline->state.first_time > pipeline->state.now)
        pipeline->state.first_time = MIN(batch->times[0], pipeline->state.now);
    if (pipeline->plan.has_window_heirs)
        window_rows_meet_devices(&pipeline->window_rows, batch);
    profile_and_announce(pipeline, batch,
                         pipeline->alerts
                             ? alerts_observe(pipeline->alerts, batch, pipeline->plan.sharing)
                             : &(struct alert_events){0});
    if (pipeline->plan.is_shown)
        pipeline_feed_screen(pipeline, batch);
    if (pipeline->observed)
        pipeline->plan.observer->take_rows(pipeline->observed, batch);
    ARRAY_EACH (outlet, &pipeline->outlets)
        outlet->take_rows(outlet->context, batch);
    pass_on_windows(pipeline);
    ARRAY_EACH (heir, &pipeline->heirs)
        if (!(*heir)->plan.takes_windows)
            pipeline_apply(*heir, batch, false);
}

static void apply_shaped(struct pipeline *pipeline, struct batch *batch) {
    if (batch->rows == 0) {
        pipeline_limit_memory(pipeline);
        return;
    }
    meet_rows(pipeline, batch);
    pipeline_note_texts(pipeline, batch);
    pipeline->state.version++;
    batch = steps_run(pipeline->steps, STAGE_FILTER, batch);
    if (batch->rows > 0)
        apply_kept(pipeline, batch);
    pipeline_limit_memory(pipeline);
}

void pipeline_apply(struct pipeline *pipeline, struct batch *batch, bool is_live) {
    if (is_live && pipeline->reorder) {
        reorder_pass(pipeline->reorder, batch, pipeline->plan.schema, &pipeline->released);
        batch = &pipeline->released;
    }
    apply_shaped(pipeline, steps_run(pipeline->steps, STAGE_SHAPE, batch));
    /* A sparse file may end before the feed's clock has been sure enough to follow its last rows.
     */
    if (!is_live && batch->rows > 0 && batch->times[batch->rows - 1] - pipeline->state.now < MONTH)
        pipeline->state.now = MAX(pipeline->state.now, batch->times[batch->rows - 1]);
}

/* Lets go of the rows whose wait is over. Returns how much longer any others wait, or 0. */
static timestamp release_rows(struct pipeline *pipeline, timestamp idle) {
    if (pipeline->reorder && idle > 0) {
        reorder_release(pipeline->reorder, idle, pipeline->plan.schema, &pipeline->released);
        apply_shaped(pipeline, steps_run(pipeline->steps, STAGE_SHAPE, &pipeline->released));
        if (!reorder_is_empty(pipeline->reorder))
            return LATENESS_TICK;
    }
    if (!steps_hold_rows(pipeline->steps) || idle == 0)
        return 0;
    if (idle < PIVOT_PATIENCE)
        return PIVOT_PATIENCE - idle;
    apply_shaped(pipeline, steps_release_rows(pipeline->steps));
    return 0;
}

/* Takes the matches that the parent's clock completes. Returns when it next may complete one. */
static timestamp complete_matches(struct pipeline *pipeline, timestamp now) {
    timestamp due = TIME_NEVER;
    struct batch *matches =
        pipeline->plan.feed->sequence.text ? steps_advance(pipeline->steps, now, &due) : NULL;
    if (matches)
        apply_shaped(pipeline, matches);
    return due;
}

/* Returns when that next may close a window or raise an event. */
static timestamp advance(struct pipeline *pipeline, timestamp now) {
    timestamp due = TIME_NEVER;
    if (pipeline->windows) {
        profile_advance(pipeline->windows, now);
        pipeline_pass_on_closed(pipeline);
        due = profile_next_due(pipeline->windows);
    }
    if (pipeline->alerts) {
        pipeline_announce_all(pipeline, alerts_advance(pipeline->alerts, now));
        due = MIN(due, alerts_next_due(pipeline->alerts));
    }
    return due;
}

/*
 * `idle` is 0 between two rows, where the clock stops just short of the last, since more of that
 * time may come. Returns how long it is until more is due.
 */
static timestamp pass_time(struct pipeline *pipeline, timestamp parent_now, timestamp idle) {
    timestamp wait = release_rows(pipeline, idle), now = parent_now;
    if (wait > 0)
        return wait;
    if (!follows_parent(pipeline) || steps_hold_rows(pipeline->steps)) {
        timestamp lateness = pipeline->reorder ? pipeline->plan.feed->lateness : 0;
        now = idle > 0 ? clocks_run_on(leading_clocks(pipeline), MAX(idle - lateness, 0))
                       : clocks_now(leading_clocks(pipeline)) - 1;
    }
    if (now <= TIME_NONE || (idle > 0 && pipeline->schema->time_basis == TIME_ABSENT))
        return TIME_NEVER;
    pipeline->state.version += now / SECOND != pipeline->state.now / SECOND;
    pipeline->state.now = idle > 0 ? now : MAX(pipeline->state.now, now + 1);
    timestamp shown = pipeline->state.now, due = complete_matches(pipeline, now);
    wait = due == TIME_NEVER ? due : due - now;
    pipeline->state.now = shown;
    if ((now = held_back(pipeline, now)) <= TIME_NONE)
        return wait;
    due = advance(pipeline, now);
    wait = MIN(wait, due == TIME_NEVER ? due : due - now);
    ARRAY_EACH (outlet, &pipeline->outlets)
        if (outlet->advance)
            outlet->advance(outlet->context, now, idle > 0);
    ARRAY_EACH (heir, &pipeline->heirs)
        wait = MIN(wait, pass_time(*heir, now, idle));
    return wait;
}

void pipeline_release_rows(struct pipeline *pipeline) {
    release_rows(pipeline, TIME_NEVER);
    ARRAY_EACH (heir, &pipeline->heirs)
        pipeline_release_rows(*heir);
}

void pipeline_catch_up(struct pipeline *pipeline) {
    pass_time(pipeline, clocks_now(leading_clocks(pipeline)) - 1, 0);
}

timestamp pipeline_pass_time(struct pipeline *pipeline, timestamp now, timestamp idle) {
    return pass_time(pipeline, now, idle);
}

timestamp pipeline_idle(struct pipeline *pipeline, timestamp idle) {
    timestamp wait = pass_time(pipeline, TIME_NONE, idle);
    return wait == TIME_NEVER ? wait : idle + wait;
}

static void finish(struct pipeline *pipeline, timestamp parent_now) {
    complete_matches(pipeline, parent_now);
    complete_matches(pipeline, TIME_NEVER);
    release_rows(pipeline, TIME_NEVER);
    timestamp now = follows_parent(pipeline) ? parent_now : clocks_now(leading_clocks(pipeline));
    if (now != TIME_NONE && (follows_parent(pipeline) || pipeline->unfiltered.clocks))
        advance(pipeline, now);
    pipeline->state.now = MAX(pipeline->state.now, now);
    if (pipeline->recorder) /* a later run may add to them */
        pipeline_expect_late_rows(pipeline);
    if (pipeline->windows)
        profile_finish(pipeline->windows, &pipeline->devices);
    pipeline_pass_on_closed(pipeline);
    ARRAY_EACH (heir, &pipeline->heirs)
        finish(*heir, now);
}

void pipeline_finish(struct pipeline *pipeline) {
    finish(pipeline, pipeline->state.now);
}
