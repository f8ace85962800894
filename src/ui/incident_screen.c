/* One alert: what is wrong, since when, who else has it, what changed, and what the rows say. */
#include "screen.h"

#include <stdio.h>

struct incident_layout {
    struct area alert, changes, rows;
};

static struct incident_layout lay_out(const struct frame *frame) {
    struct incident_layout layout = {frame->body};
    int height = frame->body.height, most_changes = MAX((int)MIN(frame->view->line_count, 1000), 3);
    layout.rows = area_take_bottom(&layout.alert, height >= 16 ? height * 2 / 7 : 0);
    layout.changes = area_take_bottom(
        &layout.alert, height >= 11 ? MIN(height * 2 / 7, most_changes + 1 + BORDERS) : 0);
    return layout;
}

static struct area chart_area(struct area alert) {
    return (struct area){alert.x + 2, alert.y + 3, alert.width - 4, MAX(alert.height - 4, 0)};
}

static void incident_plan(const struct frame *frame, struct view_request *request) {
    struct incident_layout layout = lay_out(frame);
    request->room =
        (struct view_room){.lines = MAX(layout.changes.height - BORDERS - 1, 0),
                           .raw_rows = MAX(layout.rows.height - BORDERS, 0),
                           .chart_points = chart_points(frame->canvas, layout.alert.width - 4),
                           .cells = MAX(layout.alert.width - 4 - CHART_SCALE_WIDTH, 1)};
}

static void draw_story(const struct frame *frame, struct box *box) {
    const struct view *view = frame->view;
    const struct incident_view *incident = &view->incident;
    const struct alert_view *alert = &incident->alert;
    struct pen pen = pen_on(frame->canvas, box->inside, 0);
    if (!incident->is_found) {
        pen_text(&pen, STYLE_FAINT, "This alert has not fired, or is too old to be listed.");
        return;
    }
    char text[200];
    if (*alert->key)
        box_subtitle(box, STYLE_STRONG, alert->key);
    snprintf(text, sizeof text, "%s %s", alert->state == ALERT_OVER ? "at" : "since",
             moment_label(view, alert->since).text);
    box_subtitle(box, STYLE_PLAIN, text);
    snprintf(text, sizeof text, "%s %s", alert->state == ALERT_OVER ? "lasted" : "for",
             span_label(view, round_down(alert->lasted, SECOND)).text);
    if (alert->lasted >= SECOND)
        box_subtitle(box, alert->state == ALERT_OVER ? STYLE_GOOD : STYLE_WARNING, text);
    if (alert->is_muted || alert->state == ALERT_ACKNOWLEDGED)
        box_subtitle(box, STYLE_ACCENT, alert->is_muted ? "muted" : "acknowledged");
    pen_printf(&pen, severity_style(alert->severity), "%s %s", severity_mark(alert->severity),
               alert->message);
    pen = pen_on(frame->canvas, box->inside, 1);
    if (incident->siblings > 0) {
        pen_printf(&pen, STYLE_STRONG,
                   "  Also on %s other%s%s%s: ", count_label(incident->siblings).text,
                   incident->siblings == 1 ? "" : "s", *incident->shared ? ", sharing " : "",
                   incident->shared);
        pen_text(&pen, STYLE_PLAIN, incident->sibling_names);
    } else if (view->feeds.items[view->feed].devices > 1) {
        pen_text(&pen, STYLE_FAINT,
                 alert->target.device == NO_ID ? "  It is about the whole feed."
                                               : "  No other device had it then.");
    }
}

/* Columns may differ in how finely their history is kept, so it is the selected one's. */
static void show_span(struct box *box, const struct view *view) {
    size_t line = view->line_cursor - view->first_line;
    if (line >= view->changes.count)
        return;
    struct period span = view->changes.items[line].span;
    char text[160];
    if (span.end - span.start > 1)
        snprintf(text, sizeof text, "means of the %s from %s",
                 span_label(view, span.end - span.start).text, moment_label(view, span.start).text);
    else
        snprintf(text, sizeof text, "values at %s", moment_label(view, span.start).text);
    box_subtitle(box, STYLE_FAINT, text);
}

static void incident_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct incident_layout layout = lay_out(frame);
    struct box box = box_draw(frame->canvas, layout.alert,
                              view->incident.is_found ? view->incident.alert.rule : "Alert", false);
    draw_story(frame, &box);
    if (view->chart_name) {
        box_remark(&box, view->chart_name);
        timed_chart_draw(frame, chart_area(layout.alert), &view->chart, view->chart_period);
    }
    box = box_draw(frame->canvas, layout.changes, "What changed", false);
    show_span(&box, view);
    box_show_range(&box, view->first_line, view->changes.count, view->line_count);
    change_table_draw(frame, box.inside, (const char *[]){"before", "then"},
                      view->feeds.items[view->feed].devices > 2);
    box = box_draw(frame->canvas, layout.rows, "Rows", false);
    box_show_raw_origin(&box, view);
    if (view->raw_header && *view->raw_header)
        box_subtitle(&box, STYLE_FAINT, view->raw_header);
    raw_rows_draw(frame, box.inside, 0);
}

static void incident_click(const struct press *press) {
    struct incident_layout layout = lay_out(&press->frame);
    struct area plot = chart_area(layout.alert);
    const struct view *view = press->frame.view;
    click_on_time(press, area_take_right(&plot, plot.width - CHART_SCALE_WIDTH));
    click_on_line(press, TURN_LINE, press->keystroke.y - layout.changes.y - 2,
                  (int)(view->line_cursor - view->first_line), view->changes.count);
}

const struct screen_kind screen_incident = {
    .name = "Alert",
    .tab = SCREEN_ALERTS,
    .hints = "Enter|charts|6|rows|j k|column|h l|others|a|ack|m|mute|[ ]|time|Esc|back",
    .down = TURN_LINE,
    .across = TURN_SIBLING,
    .plan = incident_plan,
    .draw = incident_draw,
    .open = open_device,
    .click = incident_click,
};
