#include "screen.h"

#include <stdio.h>

enum { WIDEST_KEY = 24, WIDEST_RULE = 20 };

void alert_pane_draw(const struct frame *frame, struct area area, bool has_focus) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, "Alerts", has_focus);
    char text[80];
    snprintf(text, sizeof text, "%s firing",
             view->firing ? count_label(view->firing).text : "none");
    box_subtitle(&box, view->firing ? STYLE_WARNING : STYLE_GOOD, text);
    const struct {
        uint64_t count;
        const char *what;
    } others[] = {{view->pending, "pending"}, {view->muted, "muted"}, {view->past, "past"}};
    TABLE_EACH (other, others) {
        snprintf(text, sizeof text, "%s %s", count_label(other->count).text, other->what);
        if (other->count > 0)
            box_subtitle(&box, STYLE_FAINT, text);
    }
    if (frame->ui->request.screen == SCREEN_ALERTS)
        box_show_filter(&box, frame);
    box_show_range(&box, view->first_alert, view->alerts.count, view->alert_count);

    int time_width = 0, key_width = 0, rule_width = 0;
    ARRAY_EACH (alert, &view->alerts) {
        time_width = MAX(time_width, (int)strlen(clock_label(view, alert->since).text));
        key_width = MAX(key_width, MIN(canvas_measure(frame->canvas, alert->key),
                                       MIN(WIDEST_KEY, area.width / 6)));
        rule_width = MAX(rule_width, MIN(canvas_measure(frame->canvas, alert->rule),
                                         MIN(WIDEST_RULE, area.width / 7)));
    }
    for (int row = 0; row < (int)view->alerts.count; row++) {
        const struct alert_view *alert = &view->alerts.items[row];
        bool is_loud = alert->state == ALERT_FIRING && !alert->is_muted;
        bool is_selected = (has_focus || frame->ui->request.screen == SCREEN_ALERTS) &&
                           view->first_alert + (size_t)row == view->alert_cursor;
        enum style style = is_loud ? severity_style(alert->severity) : STYLE_FAINT,
                   plain = is_loud ? STYLE_PLAIN : STYLE_FAINT;
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        if (is_selected)
            pen_text(&(struct pen){frame->canvas, pen.x - 1, pen.y, pen.x}, STYLE_ACCENT, "›");
        pen_left(&pen, 1, 1, style,
                 alert->state == ALERT_OVER      ? "✓"
                 : alert->state == ALERT_PENDING ? "○"
                                                 : severity_mark(alert->severity));
        pen_left(&pen, time_width, 2, STYLE_FAINT, clock_label(view, alert->since).text);
        pen_left(&pen, rule_width, 2, is_selected && !*alert->key ? STYLE_SELECTED : style,
                 alert->rule);
        pen_left(&pen, key_width, key_width ? 2 : 0, is_selected ? STYLE_SELECTED : plain,
                 alert->key);
        pen_text(&pen, STYLE_ACCENT,
                 alert->is_muted                      ? "muted  "
                 : alert->state == ALERT_ACKNOWLEDGED ? "acknowledged  "
                 : alert->state == ALERT_PENDING      ? "pending  "
                                                      : "");
        if (alert->shared)
            pen_printf(&pen, is_loud ? STYLE_STRONG : STYLE_FAINT, "%s: ", alert->shared);
        pen_text(&pen, plain, alert->message);
        snprintf(text, sizeof text, "  %s %s",
                 alert->state == ALERT_OVER      ? "lasted"
                 : alert->state == ALERT_PENDING ? "so far"
                                                 : "for",
                 duration_label(round_down(alert->lasted, SECOND)).text);
        if (alert->lasted >= SECOND && view->is_timed && pen_room(&pen) >= (int)strlen(text))
            pen_text(&pen, STYLE_FAINT, text);
    }
}

static void alerts_plan(const struct frame *frame, struct view_request *request) {
    request->room.alerts = MAX(frame->body.height - 2, 0);
}

static void alerts_draw(const struct frame *frame) {
    alert_pane_draw(frame, frame->body, false);
    if (frame->view->alert_count == 0)
        pen_text(&(struct pen){frame->canvas, 2, frame->body.y + 1, frame->body.width - 2},
                 STYLE_FAINT,
                 *frame->ui->request.filters[FILTER_ALERTS]
                     ? "No alert matches. Esc clears the filter."
                     : "Nothing has fired. Add a rule with :alert temp > 80");
}

const struct alert_view *alert_under_cursor(const struct press *press) {
    const struct view *view = press->frame.view;
    size_t line =
        MIN((size_t)press->ui->request.alert_cursor, view->alert_count - 1) - view->first_alert;
    return view->has_rows && line < view->alerts.count ? &view->alerts.items[line] : NULL;
}

void open_incident(const struct press *press) {
    const struct alert_view *alert = alert_under_cursor(press);
    if (alert)
        ui_command(press->ui, COMMAND_OPEN_ALERT, "")->target = alert->target;
    drill_down(press->ui, alert ? SCREEN_INCIDENT : SCREEN_ALERTS);
}

void alert_pane_click(const struct press *press, struct area area) {
    const struct view *view = press->frame.view;
    size_t line = (size_t)(press->keystroke.y - area.y - 1);
    if (line < view->alerts.count && view->first_alert + line == view->alert_cursor)
        open_incident(press);
    else if (line < view->alerts.count)
        press->ui->request.alert_cursor = (int)(view->first_alert + line);
}

static void alerts_click(const struct press *press) {
    alert_pane_click(press, press->frame.body);
}

const struct screen_kind screen_alerts = {
    .name = "Alerts",
    .tab = SCREEN_ALERTS,
    .hints = "Enter|its cause|a|acknowledge|m|mute|/|filter|[ ]|time|Esc|back",
    .filter = FILTER_ALERTS,
    .plan = alerts_plan,
    .draw = alerts_draw,
    .open = open_incident,
    .click = alerts_click,
};
