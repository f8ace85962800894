/* One device: a chart for each column, on a shared time axis. */
#include "screen.h"

#include <stdio.h>

enum { LEAST_CHART_HEIGHT = 6, TEXT_HEIGHT = 2, MOST_ALERTS = 3, HISTOGRAM_LEAST_WIDTH = 70 };

static int histogram_width(const struct frame *frame) {
    return frame->body.width >= HISTOGRAM_LEAST_WIDTH ? frame->body.width / 9 : 0;
}

static struct area take_alerts(const struct frame *frame, struct area *body) {
    int rows = (int)MIN(frame->view->alert_count, body->height >= 30 ? MOST_ALERTS : 1);
    return area_take_bottom(body, rows > 0 && body->height >= 16 ? rows + 2 : 0);
}

static void add_figure(struct pen *pen, const char *name, enum style style, const char *value) {
    if (pen_room(pen) < (int)(strlen(name) + strlen(value)) + 3)
        return;
    pen_printf(pen, STYLE_FAINT, "  %s ", name);
    pen_text(pen, style, value);
}

static void draw_reading(struct pen *pen, struct point point, int digits) {
    if (isnan(point.mean) && isnan(point.missing))
        return;
    add_figure(pen, "at cursor", STYLE_STRONG,
               !isnan(point.mean)   ? value_label(point.mean, digits).text
               : point.missing == 1 ? "missing"
                                    : "no row");
    if (point.max > point.min)
        pen_printf(pen, STYLE_FAINT, " (%s to %s)", value_label(point.min, digits).text,
                   value_label(point.max, digits).text);
}

static void draw_heading(const struct view *view, struct pen *pen,
                         const struct column_view *column) {
    char text[160];
    int digits = digits_for(column->mean, column->sd);
    pen_text(pen, STYLE_ACCENT, column->is_focus ? "› " : "  ");
    pen_text(pen, column->is_focus ? STYLE_ACCENT : STYLE_STRONG, column->name);
    if (column->coarse_span.end > column->coarse_span.start)
        add_figure(pen, "over", STYLE_WARNING, period_label(view, column->coarse_span).text);
    if (column->chart.has_cursor)
        draw_reading(pen, column->at_cursor, digits);
    if (!column->is_text && (!column->chart.has_cursor || isnan(column->at_cursor.mean)))
        add_figure(pen, "last", STYLE_STRONG, value_label(column->last, digits).text);
    if (column->direction >= DIRECTION_UP)
        pen_printf(pen, STYLE_STRONG, " %s %s", direction_arrow(column->direction),
                   direction_word(column->direction));
    if (column->missing > 0)
        add_figure(pen, "missing", column->missing >= 0.1 ? STYLE_WARNING : STYLE_PLAIN,
                   percent_label(column->missing).text);
    ARRAY_EACH (limit, &column->chart.limits)
        if (limit->value < column->chart.low || limit->value > column->chart.high)
            add_figure(pen, "limit", STYLE_PLAIN, value_label(limit->value, 4).text);
    snprintf(text, sizeof text, column->gaps > 1 ? "%s, up to %s" : "%.0s%s",
             count_label(column->gaps).text, span_label(view, column->longest_gap).text);
    if (column->gaps > 0)
        add_figure(pen, column->gaps > 1 ? "gaps" : "a gap of", STYLE_WARNING, text);
    if (column->is_text && column->distinct > 0)
        add_figure(pen, "distinct", STYLE_PLAIN, count_label(column->distinct).text);
    const struct {
        const char *name;
        double value;
        int digits;
    } figures[] = {
        {"mean", column->mean, digits}, {"sd", column->sd, 3},        {"min", column->min, digits},
        {"max", column->max, digits},   {"p50", column->p50, digits}, {"p95", column->p95, digits},
        {"p99", column->p99, digits},   {"skew", column->skew, 2},    {"sum", column->sum, 4},
    };
    TABLE_EACH (figure, figures)
        if (isfinite(figure->value))
            add_figure(pen, figure->name, STYLE_PLAIN,
                       number_label(figure->value, figure->digits).text);
}

static void device_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    request->room.alerts = MAX(take_alerts(frame, &body).height - 2, 0);
    request->room.columns = MAX(
        (body.height - 3) / (body.height >= 30 ? LEAST_CHART_HEIGHT : LEAST_CHART_HEIGHT - 1), 1);
    request->room.column_points =
        chart_points(frame->canvas, body.width - 4 - histogram_width(frame));
    request->room.cells = MAX(body.width - 4 - histogram_width(frame) - CHART_SCALE_WIDTH, 1);
}

static void device_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct area body = frame->body;
    alert_pane_draw(frame, take_alerts(frame, &body), false);
    struct box box =
        box_draw(frame->canvas, body, view->selected ? view->selected : "No device", false);
    char text[160];
    if (!view->selected) {
        no_device_draw(frame, box.inside);
        return;
    }
    box_show_period(&box, view, view->chart_period);
    snprintf(text, sizeof text,
             view->is_looking_back              ? "figures of %s to the cursor"
             : strcmp(view->window, "all") == 0 ? "figures of %s"
                                                : "figures of the last %s",
             view->window);
    box_subtitle(&box, STYLE_FAINT, text);
    box_show_range(&box, view->first_column, view->columns.count, view->column_count);

    int charts = 0, room = box.inside.height - 1;
    ARRAY_EACH (column, &view->columns) {
        charts += !column->is_text;
        room -= column->is_text ? TEXT_HEIGHT : 0;
    }
    ARRAY_EACH (column, &view->columns) {
        struct area area =
            area_take_top(&box.inside, column->is_text ? TEXT_HEIGHT : room / MAX(charts, 1));
        room -= column->is_text ? 0 : area.height;
        charts -= !column->is_text;
        struct pen pen = pen_on(frame->canvas, area_take_top(&area, 1), 0);
        draw_heading(view, &pen, column);
        pen = pen_on(frame->canvas,
                     column->is_text ? area : area_take_top(&box.inside, charts == 0), 0);
        pen.x += CHART_SCALE_WIDTH;
        if (column->is_text) {
            pen_text(&pen, STYLE_PLAIN, column->top);
        } else {
            histogram_draw(frame->canvas, area_take_right(&area, histogram_width(frame)),
                           &column->chart);
            chart_draw(frame->canvas, area, &column->chart);
            pen.end -= histogram_width(frame);
            time_axis_draw(pen, view->chart_period, view->is_timed);
        }
    }
}

static void device_click(const struct press *press) {
    struct area body = press->frame.body;
    click_on_time(press, (struct area){body.x + 2 + CHART_SCALE_WIDTH, body.y + 1,
                                       press->ui->request.room.cells, body.height - BORDERS});
}

const struct screen_kind screen_device = {
    .name = "Device",
    .tab = SCREEN_DEVICE,
    .hints = "Enter|rows|h l|cursor|+ -|zoom|[ ]|time|j k|column|J K|device|c|compare|Esc|back",
    .down = TURN_COLUMN,
    .across = TURN_CURSOR,
    .plan = device_plan,
    .draw = device_draw,
    .open = open_device_rows,
    .click = device_click,
};
