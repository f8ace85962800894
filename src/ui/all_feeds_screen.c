/* Several feeds at once, each with its worst devices and its gravest alert. */
#include "screen.h"

#include <stdio.h>

enum { LEAST_HEIGHT = 5 };

static int feeds_shown(const struct frame *frame) {
    return CLAMP((int)MIN(frame->view->feeds.count, 1000), 1, frame->body.height / LEAST_HEIGHT);
}

static void all_feeds_plan(const struct frame *frame, struct view_request *request) {
    int height = frame->body.height / feeds_shown(frame);
    request->room = (struct view_room){.feeds = feeds_shown(frame),
                                       .devices = MAX(height - BORDERS - 2, 1),
                                       .alerts = 1,
                                       .spark_points = MAX(frame->body.width / 2, 1)};
}

static void draw_feed(const struct frame *frame, struct area area, bool is_current) {
    const struct view *view = frame->view;
    const struct feed_view *feed = &view->feeds.items[view->feed];
    device_table_draw(frame, area, feed->name, is_current);
    struct pen pen = {frame->canvas, area.x + 2, area.y + area.height - 2, area.x + area.width - 2};
    const struct alert_view *alert =
        view->alerts.count > 0 && view->firing > 0 ? view->alerts.items : NULL;
    pen_printf(&pen, STYLE_FAINT, "%s, %s rows, ", feed_state_name(feed->state),
               count_label(feed->counts.rows).text);
    pen_printf(&pen, alert ? STYLE_WARNING : STYLE_GOOD, "%s firing  ",
               alert ? count_label(view->firing).text : "none");
    if (alert)
        pen_printf(&pen, severity_style(alert->severity), "%s %s%s%s",
                   severity_mark(alert->severity), alert->key, *alert->key ? ": " : "",
                   alert->message);
}

static void all_feeds_draw(const struct frame *frame) {
    struct area body = frame->body;
    size_t left = frame->view->parts.count;
    ARRAY_EACH (part, &frame->view->parts) {
        struct frame own = {frame->ui, frame->canvas, *part ? *part : frame->view, frame->body};
        draw_feed(&own, area_take_top(&body, body.height / (int)left--), !*part);
    }
}

const struct screen_kind screen_all_feeds = {
    .name = "All feeds",
    .tab = SCREEN_OVERVIEW,
    .shows_without_rows = true,
    .hints = "Enter|charts|h l|column|w|layout|/|filter|< >|sort",
    .down = TURN_DEVICE,
    .across = TURN_COLUMN,
    .plan = all_feeds_plan,
    .draw = all_feeds_draw,
    .open = open_device,
};
