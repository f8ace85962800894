/* The selected device's columns. */
#include "state.h"

enum { LISTED_ITEMS = 6 };

static struct column_view describe(const struct answer *answer, struct reckoning *reckoning,
                                   uint32_t column, struct period period, bool is_charted) {
    const struct subject *subject = reckoning->subject;
    const struct recent *recent = &reckoning->recent;
    struct arena *arena = &answer->view->arena;
    struct column_view view = {column_title(subject, column, arena),
                               .is_focus = column == answer->query->focus,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN};
    view.is_text = is_text_column(subject, column);
    view.coarse_span = coarse_span_of(subject, recent);
    int points = answer->request->room.column_points;
    if (!view.is_text && is_charted) {
        view.chart = chart_of(answer, answer->device, column, period, points);
        chart_add_spread(answer, column, period, &view);
        if (view.chart.has_cursor)
            view.at_cursor = reading_at_cursor(answer, column, period, &view.chart);
    } else if (!view.is_text) {
        view.chart.series = series_of(subject, recent, column, period, points, arena);
    }
    if (column == ROW_RATE) {
        view.last = figure_value(figure_named("rate", ROW_RATE), reckoning);
        return view;
    }
    const struct figures *figures = &reckoning_figures(reckoning)[column];
    view.severity = column_severity(subject, answer->device, column);
    view.missing = recent_missing(subject, recent, column);
    view.distinct = figures->distinct;
    view.top = describe_top_items(figures, LISTED_ITEMS, arena);
    if (view.is_text)
        return view;
    struct moments moments = recent_moments(subject, recent, column);
    view.last = last_value(subject, recent, column);
    view.mean = moments_mean(&moments);
    view.sd = moments_sd(&moments);
    view.skew = to_hundredths(moments_skew(&moments));
    view.direction = direction_of(&moments);
    if (moments.count > 0) {
        view.min = moments.min;
        view.max = moments.max;
    }
    if (moments.count > 0 && !is_shown_as_rate(subject, column)) {
        view.sum = moments_sum(&moments);
        view.p50 = figures->p50;
        view.p95 = figures->p95;
        view.p99 = figures->p99;
    }
    return view;
}

void answer_columns(const struct answer *answer, struct period period, bool is_charted) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    size_t room = (size_t)answer->request->room.columns, focus = 0;
    if (room == 0)
        return;
    struct reckoning reckoning = reckoning_begin(answer->subject, answer->device);
    struct recent present = recent_of(answer->present, answer->device);
    struct period window = {window_spec_span(answer->subject->window)
                                ? answer->subject->now - window_length(answer->subject)
                                : recent_span(&reckoning.recent).start,
                            answer->subject->now};
    struct vantage vantage = vantage_on(answer, answer->subject, answer->device, ROW_RATE, window);
    struct reckoning detailed = reckoning_begin(&vantage.subject, vantage.device);
    struct column_list sent = {0};
    uint32_t fault = is_charted || query->has_chosen_focus
                         ? NO_ID
                         : trouble_of(answer->subject, answer->device).column;
    ARRAY_EACH (column, &query->columns) {
        if (*column == (fault != NO_ID ? fault : query->focus))
            focus = sent.count;
        if (*column == ROW_RATE || has_sent(answer->subject, &present, *column))
            *ARRAY_PUSH(&sent) = *column;
    }
    focus = MIN(focus, MAX(sent.count, (size_t)1) - 1);
    view->column_count = sent.count;
    view->first_column = query->first_column =
        scroll_to_show(query->first_column, focus, room, sent.count);
    VIEW_RESERVE(view, columns, room);
    for (size_t i = view->first_column; i < MIN(view->first_column + room, sent.count); i++)
        VIEW_ADD(view, columns) = describe(
            answer,
            is_in_detail(answer, answer->device, sent.items[i], window) ? &detailed : &reckoning,
            sent.items[i], period, is_charted);
    ARRAY_FREE(&sent);
    reckoning_end(&reckoning);
    reckoning_end(&detailed);
}
