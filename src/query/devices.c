/* The rows of the device table that are in view. */
#include "state.h"

void describe_order(const struct answer *answer) {
    const struct query *query = answer->query;
    struct view *view = answer->view;
    VIEW_RESERVE(view, headings, query->figures.count);
    ARRAY_EACH (figure, &query->figures) {
        bool is_chosen = answer->subject->settings->show.count > 0;
        struct heading_view heading = figure_heading(
            *figure, answer->subject, is_chosen || figure->column != query->focus, &view->arena);
        if (is_chosen)
            heading.importance = -(int)view->headings.count;
        VIEW_ADD(view, headings) = heading;
    }
    view->sorted_heading = query->sort >= SORT_BY_FIGURE ? (int)(query->sort - SORT_BY_FIGURE) : -1;
    view->is_descending = query->is_descending;
    view->has_chosen_figures = answer->subject->settings->show.count > 0;
    view->longest_name = (int)query->roster.longest_name;
    view->focus = column_title(answer->subject, query->focus, &view->arena);
    if (query->sort == SORT_WORST_FIRST)
        view->order = query->is_descending ? "best first" : "worst first";
    else if (query->sort == SORT_BY_NAME)
        view->order = "by name";
    else
        view->order = arena_printf(&view->arena, "by %s",
                                   answer->request->screen == SCREEN_OVERVIEW
                                       ? view->headings.items[view->sorted_heading].name
                                       : figure_heading(query->figures.items[view->sorted_heading],
                                                        answer->subject, true, &view->arena)
                                             .name);
}

void answer_devices(const struct answer *answer) {
    struct query *query = answer->query;
    const struct subject *subject = answer->subject;
    struct view *view = answer->view;
    size_t room = (size_t)answer->request->room.devices;

    struct period period = spark_period(answer, answer->request->room.spark_points);
    view->spark_step = (period.end - period.start) / MAX(answer->request->room.spark_points, 1);
    describe_order(answer);
    view->first_device = query->first_device =
        scroll_to_show(query->first_device, query->cursor, room, query->order.count);
    VIEW_RESERVE(view, devices, room);
    for (size_t i = query->first_device; i < MIN(query->first_device + room, query->order.count);
         i++) {
        uint32_t device = query->order.items[i].device;
        struct reckoning reckoning = reckoning_begin(subject, device);
        struct figure_view *figures =
            ARENA_NEW(&view->arena, struct figure_view, query->figures.count);
        for (size_t f = 0; f < query->figures.count; f++)
            figures[f] = figure_view(query->figures.items[f], &reckoning, &view->arena);
        uint32_t column = charted_column(answer);
        bool has_line = column == ROW_RATE || has_sent(subject, &reckoning.recent, column);
        struct series spark =
            series_of(subject, &reckoning.recent, column, period,
                      has_line ? answer->request->room.spark_points : 0, &view->arena);
        VIEW_ADD(view, devices) =
            (struct device_view){device_name(subject, device, &view->arena),
                                 worst_severity(subject, device), figures, spark};
        reckoning_end(&reckoning);
    }
}
