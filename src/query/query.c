#include "state.h"

struct query *query_new(void) {
    struct query *query = NEW(struct query);
    query->moment = query->end = query->mark.moment = query->pass.moment = TIME_NEVER;
    query->focus = ROW_RATE;
    query->fault = query->guest = query->mark.device.device = NO_ID;
    return query;
}

static void release(struct query *query) {
    ARRAY_FREE(&query->columns);
    ARRAY_FREE(&query->figures);
    ARRAY_FREE(&query->past_trouble);
    ARRAY_FREE(&query->ranked);
    ARRAY_FREE(&query->next_ranked);
    ARRAY_FREE(&query->order);
    ARRAY_FREE(&query->next_order);
    ARRAY_FREE(&query->roster.devices);
    ARRAY_FREE(&query->heat.cells);
    ARRAY_FREE(&query->next_heat.cells);
    device_filter_free(&query->filter);
    device_filter_free(&query->alert_filter);
}

static void want_again(struct buffer *wanted, const struct buffer *chosen) {
    if (wanted->size == 0)
        buffer_add(wanted, buffer_slice(chosen));
}

void query_restart(struct query *query) {
    release(query);
    want_again(&query->wanted_device, &query->device_name);
    want_again(&query->wanted_column, &query->column_name);
    query->roster = (struct roster){0};
    query->heat = query->next_heat = (struct heat_grid){0};
    query->has_begun = query->has_chosen_focus = query->has_moved = query->pass.is_running =
        query->pass.is_filtering = false;
    query->focus = ROW_RATE;
    query->fault = query->guest = NO_ID;
    query->cursor = query->first_device = query->first_column = 0;
}

/* A device that never sent the column in focus shows the first one that it has. */
static void answer_chart(const struct answer *answer) {
    const struct subject *subject = answer->present;
    struct recent recent = recent_of(subject, answer->device);
    uint32_t column = charted_column(answer);
    for (size_t i = 0; column != ROW_RATE && i < answer->query->columns.count &&
                       (is_text_column(subject, column) || !has_sent(subject, &recent, column));
         i++)
        column = answer->query->columns.items[i];
    column = is_text_column(subject, column) ? ROW_RATE : column;
    answer->view->chart_name = column_title(subject, column, &answer->view->arena);
    answer->view->chart =
        chart_of(answer, answer->device, column, chart_period(answer, answer->device),
                 answer->request->room.chart_points);
}

static void answer_overview(const struct answer *answer) {
    answer_devices(answer);
    answer_trending(answer);
    answer_alerts(answer, NO_ID);
    if (answer->device != NO_ID)
        answer_columns(answer, spark_period(answer, answer->request->room.column_points), false);
    if (answer->device != NO_ID && answer->request->room.chart_points > 0)
        answer_chart(answer);
}

static void answer_device(const struct answer *answer) {
    if (answer->device == NO_ID)
        return;
    answer_columns(answer, chart_period(answer, answer->device), true);
    answer_alerts(answer, answer->device);
}

static void answer_all_alerts(const struct answer *answer) {
    answer_alerts(answer, NO_ID);
}

static void list_words(const struct answer *answer) {
    enum { DEVICES_OFFERED = 2000 };
    const struct subject *subject = answer->present;
    struct buffer words = {0};
    ARRAY_EACH (column, &subject->schema->columns)
        buffer_printf(&words, "c%s\n", column->name);
    for (uint32_t id = 0; id < MIN(subject->devices->by_id.count, DEVICES_OFFERED); id++)
        buffer_printf(&words, "d%.*s\n", SLICE_ARGS(names_get(subject->devices, id)));
    struct buffer functions = {0};
    expr_list_functions(&functions);
    for (struct slice rest = buffer_slice(&functions); rest.size > 0;) {
        struct slice name = slice_cut(&rest, ' ');
        buffer_printf(&words, "f%.*s\n", SLICE_ARGS(name));
    }
    buffer_free(&functions);
    answer->view->words = buffer_finish(&words, &answer->view->arena);
}

static void remember_choices(const struct answer *answer) {
    struct query *query = answer->query;
    query->device_name.size = query->column_name.size = 0;
    if (query->has_moved && answer->device != NO_ID)
        buffer_add(&query->device_name, names_get(answer->present->devices, answer->device));
    if (query->has_chosen_focus && query->focus != ROW_RATE)
        buffer_add_string(&query->column_name,
                          answer->present->schema->columns.items[query->focus].name);
}

/* Moves the moment, by the commands first and then by the keys. */
static void take_steps(struct answer *answer) {
    struct query *query = answer->query;
    if (answer->request->screen != answer->previous->screen)
        query->line = query->first_line = query->line_name.size = 0;
    obey_commands(answer);
    turn_sibling(answer);
    if (answer->request->screen == SCREEN_INCIDENT || answer->request->screen == SCREEN_COMPARE)
        query->line = turn_along(query->line, turns_of(answer, TURN_LINE), COLUMN_LIMIT + 1);
    answer->device = selected_device(answer);
    turn_time(answer);
}

static void describe_moment(const struct answer *answer) {
    const struct query *query = answer->query;
    const struct subject *subject = answer->subject;
    const struct device_filter *filter =
        answer->request->screen == SCREEN_ALERTS ? &query->alert_filter : &query->filter;
    struct view *view = answer->view;
    view->has_rows = true;
    view->is_timed = subject->schema->time_basis != TIME_ABSENT;
    view->is_looking_back = query->moment != TIME_NEVER;
    view->now = zone_to_local(subject->zone, MIN(answer->present->now, answer->asking.horizon));
    view->moment = zone_to_local(subject->zone, subject->now);
    view->window = arena_printf(&view->arena, "%s", window_spec_label(subject->window).text);
    if (answer->device != NO_ID && shows_figures_of_window(answer->request->screen)) {
        struct recent recent = recent_of(subject, answer->device);
        view->coarse_span = coarse_span_of(subject, &recent);
    }
    view->remark =
        query->remark.size > 0 ? slice_copy(&view->arena, buffer_slice(&query->remark)).data : NULL;
    view->remark_serial = query->remark_serial;
    view->filter_fault =
        filter->fault.status ? arena_printf(&view->arena, "%s", error_cause(&filter->fault)) : NULL;
}

/* A rule that sets a level for a counter is about its reading, so its charts show that. */
static struct column_list limited_columns(const struct limits *limits) {
    struct column_list columns = {0};
    ARRAY_EACH (limit, limits)
        *ARRAY_PUSH(&columns) = limit->column;
    return columns;
}

void query_answer(struct query *query, const struct subject *subject, struct asking asking,
                  struct view *view) {
    static answerer *const answerers[SCREEN_COUNT] = {
        [SCREEN_OVERVIEW] = answer_overview, [SCREEN_DEVICE] = answer_device,
        [SCREEN_ALERTS] = answer_all_alerts, [SCREEN_HEATMAP] = answer_heatmap,
        [SCREEN_TRENDING] = answer_trending, [SCREEN_MAP] = answer_map,
        [SCREEN_WIDE] = answer_wide,         [SCREEN_ALL_FEEDS] = answer_overview,
        [SCREEN_INCIDENT] = answer_incident, [SCREEN_COMPARE] = answer_comparison,
    };
    struct subject present = *subject, then = *subject;
    struct book book = {0};
    struct answer answer = {query,          &then,           &present, {0},
                            asking.request, asking.previous, asking,   view};
    if (subject->alerts)
        alerts_list_limits(subject->alerts, &answer.limits);
    take_steps(&answer);
    then.now = MIN(MIN(query->moment, asking.horizon), subject->now);
    then.lookback = subject->now - then.now;
    if (then.lookback > 0) {
        book = book_as_of(subject->book, then.now);
        then.book = &book;
        then.alerts = NULL;
        then.whole = NULL;
    }
    choose_columns(&answer);
    view->selected_device = answer.device = answer_order(&answer);
    view->selected =
        answer.device != NO_ID ? device_name(subject, answer.device, &view->arena) : NULL;
    query->has_begun = true;
    if (asking.request->screen == SCREEN_DEVICE || asking.request->screen == SCREEN_INCIDENT)
        present.raw_counters = then.raw_counters = limited_columns(&answer.limits);
    if (answerers[asking.request->screen] && !asking.only_moves &&
        !(asking.is_only_work && view->is_unfinished))
        answerers[asking.request->screen](&answer);
    if (asking.request->wants_words)
        list_words(&answer);
    describe_moment(&answer);
    remember_choices(&answer);
    ARRAY_FREE(&present.raw_counters);
    ARRAY_FREE(&answer.limits);
    book_free_copy(&book);
}

timestamp query_moment(const struct query *query) {
    return query->moment;
}

void query_go_to(struct query *query, timestamp moment) {
    centre_on(query, moment, 0);
}

void query_free(struct query *query) {
    if (!query)
        return;
    release(query);
    struct buffer *texts[] = {&query->wanted_device, &query->wanted_column, &query->device_name,
                              &query->column_name,   &query->remark,        &query->line_name};
    TABLE_EACH (text, texts)
        buffer_free(*text);
    free(query);
}
