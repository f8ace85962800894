/* Making and freeing a pipeline. */
#include "feedtop/format/reader.h"
#include "feedtop/pipeline/pipeline_parts.h"
#include "recorder.h"

/* A late row can revise this many closed windows of its device, and the newest two in whole. */
enum { REVISABLE_WINDOWS = 100, WHOLE_WINDOWS = 2 };

static struct scope scope_over(const struct pipeline_plan *plan, const struct schema *schema) {
    struct window_spec window =
        window_spec_span(plan->window) ? plan->window : plan->natural_window;
    timestamp span = window.kind == WINDOW_ROWS ? window.size * SECOND : window_spec_span(window);
    return (struct scope){schema, plan->zone, true, span / 2, plan->feed->align, plan->references};
}

struct scope pipeline_scope(const struct pipeline *pipeline) {
    return scope_over(&pipeline->plan, pipeline->schema);
}

static struct window_grid grid_of(const struct pipeline_plan *plan) {
    return (struct window_grid){plan->window, plan->zone,
                                moment_instant(plan->feed->align, plan->zone)};
}

static void prepare_windows(struct pipeline *pipeline) {
    const struct pipeline_plan *plan = &pipeline->plan;

    struct profile_policy policy = {
        WHOLE_WINDOWS,
        plan->expects_live_rows && window_spec_span(plan->window) ? REVISABLE_WINDOWS : 0, false};
    pipeline->windows =
        profile_new(grid_of(plan), policy, (struct window_listener){pipeline_on_window, pipeline});
    profile_share_work(pipeline->windows, plan->sharing);
    if (plan->store)
        pipeline->recorder = recorder_new((struct recorded_feed){
            plan->store, plan->feed->name, pipeline->schema, plan->window, plan->natural_window});
    pipeline->closed = (struct closed_windows){
        plan->sharing, pipeline_emits(pipeline, EMIT_WINDOWS) ? plan->printer : NULL,
        pipeline->recorder, pipeline->schema, profile_shape(pipeline->windows)};
}

void pipeline_expect_late_rows(struct pipeline *pipeline) {
    if (pipeline->windows && window_spec_span(pipeline->plan.window) &&
        !pipeline->state.totals.has_thinned)
        profile_keep(pipeline->windows, REVISABLE_WINDOWS);
}

struct pipeline *pipeline_new(struct pipeline_plan plan) {
    struct pipeline *pipeline = NEW(struct pipeline);
    pipeline->plan = plan;
    pipeline->steps = steps_new(plan.settings, plan.feed, scope_over(&plan, plan.schema));
    pipeline->schema = pipeline->window_rows.input = steps_schema(pipeline->steps, STAGE_DERIVE);
    pipeline->clocks = clocks_new();
    pipeline->unfiltered.clocks =
        steps_has_stage(pipeline->steps, STAGE_FILTER) ? clocks_new() : NULL;
    pipeline->state.first_time = pipeline->state.now = TIME_NONE;
    if (plan.feed->lateness > 0 && plan.schema->time_basis == TIME_FROM_ROWS)
        pipeline->reorder = reorder_new(plan.feed->lateness);
    if (plan.checks_alerts)
        pipeline->alerts = alerts_new(plan.settings, plan.feed, pipeline_scope(pipeline));
    if (pipeline_emits(pipeline, EMIT_WINDOWS) || plan.has_window_heirs || plan.store ||
        (plan.is_shown && plan.window.kind == WINDOW_ALL))
        prepare_windows(pipeline);
    if (plan.is_shown)
        pipeline_prepare_screen(pipeline);
    if (plan.observer)
        pipeline->observed = plan.observer->begin(
            plan.observer->context,
            (struct observed_feed){plan.feed, pipeline->schema, grid_of(&plan)});
    return pipeline;
}

struct pipeline_plan pipeline_plan_heir(const struct pipeline *parent,
                                        const struct feed_settings *feed, bool takes_windows) {
    struct pipeline_plan plan = parent->plan;
    plan.feed = feed;
    plan.takes_windows = takes_windows;
    plan.schema = takes_windows ? &parent->window_rows.schema : parent->schema;
    plan.zone = feed->zone ? feed->zone : plan.zone;
    plan.measures_pace = false;
    plan.expects_live_rows |= takes_windows; /* a quiet device's window closes after the others' */
    if (takes_windows && window_spec_span(plan.window) > 0) {
        timestamp step = window_spec_span((struct window_spec){
            plan.window.kind, plan.window.step ? plan.window.step : plan.window.size});
        plan.window = plan.natural_window = window_of_pace(pace_window_holding(10 * step));
    }
    plan.window = feed->window.kind ? feed->window : plan.window;
    return plan;
}

void pipeline_connect(struct pipeline *pipeline, struct pipeline *parent, struct courier *courier) {
    pipeline->courier = courier;
    if (parent)
        *ARRAY_PUSH(&parent->heirs) = pipeline;
    steps_adapt(pipeline->steps);
    if (pipeline->plan.has_window_heirs)
        window_rows_adapt(&pipeline->window_rows);
}

void pipeline_add_outlet(struct pipeline *pipeline, struct outlet outlet) {
    *ARRAY_PUSH(&pipeline->outlets) = outlet;
    outlet.begin(outlet.context, pipeline);
}

void pipeline_inspect(struct pipeline *pipeline, bool writes_reports, bool is_live) {
    const struct pipeline_plan *plan = &pipeline->plan;
    pipeline->inspector =
        inspector_new((struct inspector_plan){plan->settings,
                                              {plan->feed, pipeline->schema, grid_of(plan)},
                                              pipeline_scope(pipeline),
                                              writes_reports,
                                              is_live});
}

void pipeline_count_skipped(struct pipeline *pipeline, size_t rows) {
    pipeline->state.skipped += rows;
}

bool pipeline_check(struct pipeline *pipeline, bool is_lenient, struct error *error) {
    const struct feed_settings *feed = pipeline->plan.feed;
    bool is_fine = steps_check(pipeline->steps, is_lenient, error);
    if (pipeline->plan.has_window_heirs)
        window_rows_adapt(&pipeline->window_rows);
    if (is_fine && !is_lenient && window_spec_span(feed->window) > 0 &&
        pipeline->schema->time_basis == TIME_ABSENT)
        return error_at(error, feed->place,
                        "feed \"%s\" has no time, so write a window such as \"100 rows\"",
                        feed->name);
    return is_fine;
}

struct pipeline_totals pipeline_totals(const struct pipeline *pipeline) {
    struct pipeline_totals totals = pipeline->state.totals;
    totals.filtered = steps_filtered(pipeline->steps) + pipeline->state.skipped;
    totals.warning = steps_warning(pipeline->steps);
    totals.fault = steps_fault(pipeline->steps);
    return totals;
}

timestamp pipeline_pace(const struct pipeline *pipeline, bool is_over) {
    return is_over || pipeline->pace.rows == PACE_ROWS
               ? MAX(pace_window(&pipeline->pace), 10 * SECOND)
               : 0;
}

void pipeline_free(struct pipeline *pipeline) {
    if (!pipeline)
        return;
    if (pipeline->reorder)
        reorder_free(pipeline->reorder);
    if (pipeline->unfiltered.clocks)
        clocks_free(pipeline->unfiltered.clocks);
    batch_free(&pipeline->released);
    names_free(&pipeline->devices);
    names_free(&pipeline->unfiltered.devices);
    clocks_free(pipeline->clocks);
    pace_free(&pipeline->pace);
    alerts_free(pipeline->alerts);
    closed_windows_free(&pipeline->closed);
    window_rows_free(&pipeline->window_rows);
    profile_free(pipeline->windows);
    profile_free(pipeline->panes);
    book_free(&pipeline->book);
    trending_columns_free(&pipeline->trending);
    steps_free(pipeline->steps);
    ARRAY_FREE(&pipeline->outposts);
    ARRAY_FREE(&pipeline->heirs);
    ARRAY_FREE(&pipeline->outlets);
    inspector_free(pipeline->inspector);
    recorder_free(pipeline->recorder);
    names_free(&pipeline->resumed_rules);
    buffer_free(&pipeline->detailed);
    traits_free(&pipeline->traits);
    free(pipeline);
}
