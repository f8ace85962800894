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
    snprintf(text, sizeof text, "%s past", count_label(view->past).text);
    if (view->past)
        box_subtitle(&box, STYLE_FAINT, text);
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
        enum style style = alert->is_firing ? severity_style(alert->severity) : STYLE_FAINT,
                   plain = alert->is_firing ? STYLE_PLAIN : STYLE_FAINT;
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        pen_left(&pen, 1, 1, style, alert->is_firing ? severity_mark(alert->severity) : "✓");
        pen_left(&pen, time_width, 2, STYLE_FAINT, clock_label(view, alert->since).text);
        pen_left(&pen, rule_width, 2, style, alert->rule);
        pen_left(&pen, key_width, 2, plain, alert->key);
        pen_text(&pen, plain, alert->message);
        snprintf(text, sizeof text, "  %s %s", alert->is_firing ? "for" : "lasted",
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

const struct screen_kind screen_alerts = {"Alerts",    '3',        true, "/|filter|Esc|back",
                                          alerts_plan, alerts_draw};
