/* What a pipeline keeps only for the screen: panes, which are parts of windows, and trending items.
 */
#include "feedtop/data/incident.h"
#include "feedtop/pipeline/pipeline_parts.h"

enum { PANES_PER_WINDOW = 6, MOST_PANES_PER_WINDOW = 48, MOST_PANES = 1024, FEWEST_PANES = 64 };
/* All devices' histories share about this much, down to FEWEST_PANES each. */
enum { HISTORY_MEMORY = 8 * 1024 * 1024 };

static struct window_spec pane_spec(const struct pipeline_plan *plan, size_t *per_window) {
    struct window_spec window =
        plan->window.kind == WINDOW_ALL ? plan->natural_window : plan->window;
    timestamp span = window_spec_span(window), natural = window_spec_span(plan->natural_window);
    *per_window = window.kind == WINDOW_ROWS     ? MOST_PANES_PER_WINDOW
                  : span % PANES_PER_WINDOW == 0 ? PANES_PER_WINDOW
                                                 : PANES_PER_WINDOW - 1;
    if (window.kind == WINDOW_ROWS) {
        int64_t rows = (window.size - 1) / (int64_t)*per_window + 1;
        *per_window = (size_t)((window.size - 1) / rows + 1);
        return (struct window_spec){WINDOW_ROWS, rows};
    }
    /* A window that is long for its feed gets more panes, or its charts would be a few steps. */
    while (2 * *per_window <= MOST_PANES_PER_WINDOW && span / (timestamp)*per_window > natural / 2)
        *per_window *= 2;
    return (struct window_spec){WINDOW_TIME, MAX(span / (timestamp)*per_window, 1)};
}

void pipeline_prepare_screen(struct pipeline *pipeline) {
    struct window_grid grid = {.spec = pane_spec(&pipeline->plan, &pipeline->panes_per_window),
                               .align = 0};
    struct profile_policy policy = {pipeline->panes_per_window + 1, MOST_PANES, true};
    pipeline->panes = profile_new(grid, policy, (struct window_listener){0});
}

void pipeline_feed_screen(struct pipeline *pipeline, const struct batch *batch) {
    const struct schema *schema = pipeline->schema;
    size_t pane_size = sizeof(struct window) + schema->columns.count * sizeof(struct tallied);
    size_t affordable = MOST_PANES;
    while (affordable > FEWEST_PANES &&
           affordable * pane_size * names_count(&pipeline->devices) > HISTORY_MEMORY)
        affordable /= 2;
    profile_keep_at_most(pipeline->panes, MAX(affordable, 3 * pipeline->panes_per_window));
    profile_add(pipeline->panes, schema, (struct rows){batch, 0, batch->rows});
    trending_columns_add(&pipeline->trending, pipeline->plan.feed, schema, batch,
                         pipeline_scope(pipeline).half_life);
    ARRAY_RESIZE(&pipeline->outposts, schema->columns.count);
    for (uint32_t column = 0; column < schema->columns.count; column++) {
        const struct column *described = &schema->columns.items[column];
        if (described->type != COLUMN_NUMBER || described->role != ROLE_VALUE ||
            described->look == LOOK_ID || !feed_has_source(pipeline->plan.feed))
            continue;
        for (size_t row = 0; row < batch->rows; row++)
            outposts_observe(&pipeline->outposts.items[column],
                             batch->columns.items[column].numbers[row]);
    }
}

double pipeline_missing_code(const struct pipeline *pipeline, struct column_list *columns) {
    double first = NAN;
    ARRAY_EACH (outposts, &pipeline->outposts) {
        uint64_t count;
        double code = outposts_code(outposts, &count);
        first = isnan(first) ? code : first;
        if (code == first)
            *ARRAY_PUSH(columns) = (uint32_t)(outposts - pipeline->outposts.items);
    }
    return first;
}

void pipeline_obey(struct pipeline *pipeline, const struct view_command *command) {
    (command->kind == COMMAND_MUTE ? book_toggle_mute
                                   : book_toggle_acknowledgement)(&pipeline->book, command->target);
    pipeline->state.version++;
}

void pipeline_inherit(struct pipeline *pipeline, const struct pipeline *old) {
    book_inherit(&pipeline->book, &old->book);
}

struct subject pipeline_subject(const struct pipeline *pipeline) {
    const struct pipeline_plan *plan = &pipeline->plan;
    return (struct subject){
        .settings = plan->feed,
        .schema = pipeline->schema,
        .zone = plan->zone,
        .references = plan->references,
        .window = plan->window,
        .usual_window = window_spec_span(plan->natural_window),
        .incident_span = incident_span(plan->natural_window),
        .pane = pipeline->panes ? profile_grid(pipeline->panes).spec : plan->window,
        .panes_per_window = pipeline->panes_per_window,
        .panes = pipeline->panes,
        .whole = plan->window.kind == WINDOW_ALL ? pipeline->windows : NULL,
        .devices = &pipeline->devices,
        .book = &pipeline->book,
        .alerts = pipeline->alerts,
        .trending = &pipeline->trending,
        .half_life = pipeline_scope(pipeline).half_life,
        .first_time = pipeline->state.first_time,
        .now = pipeline->state.now,
        .version = pipeline->state.version,
        .devices_version = pipeline->state.devices_version,
        .retired = pipeline->state.totals.retired,
    };
}
