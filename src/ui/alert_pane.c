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
        pen_left(&pen, rule_width, 2, style, alert->rule);
        pen_left(&pen, key_width, 2, is_selected ? STYLE_SELECTED : plain, alert->key);
        pen_text(&pen, STYLE_ACCENT,
                 alert->is_muted                      ? "muted  "
                 : alert->state == ALERT_ACKNOWLEDGED ? "acknowledged  "
                 : alert->state == ALERT_PENDING      ? "pending  "
                                                      : "");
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
}

const struct screen_kind screen_alerts = {
    "Alerts", '3', true, "a|acknowledge|m|mute|/|filter|Esc|back", alerts_plan, alerts_draw};
