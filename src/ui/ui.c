#include "screen.h"

#include <stdarg.h>
#include <stdio.h>

enum { HEADER_LINES = 2, SMALLEST_WIDTH = 24, SMALLEST_HEIGHT = 7 };

const struct screen_kind *const screens[SCREEN_COUNT] = {
    &screen_overview, &screen_device,    &screen_alerts,   &screen_heatmap,
    &screen_trending, &screen_rows,      &screen_map,      &screen_feeds,
    &screen_wide,     &screen_all_feeds, &screen_incident, &screen_compare};

void ui_say(struct ui *ui, bool is_fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ui->message, sizeof ui->message, format, arguments);
    va_end(arguments);
    ui->is_message_a_fault = is_fault;
}

struct frame frame_of(const struct ui *ui, const struct canvas *canvas, const struct view *view) {
    static const struct view nothing;
    struct frame frame = {ui, (struct canvas *)canvas, view ? view : &nothing};
    frame.body = (struct area){0, HEADER_LINES, canvas->width,
                               MAX(canvas->height - HEADER_LINES - 1 - notice_height(&frame), 0)};
    return frame;
}

static void draw_wait(const struct frame *frame) {
    static const char *const messages[] = {
        [FEED_WAITING] = "Waiting for the first row",
        [FEED_READING] = "Reading",
        [FEED_SORTING] = "Putting the rows in time order",
        [FEED_AT_REST] = "No rows yet",
        [FEED_LIVE] = "No rows yet",
        [FEED_IDLE] = "No rows yet",
        [FEED_DOWN] = "The source is down, and is being tried again",
        [FEED_REPLAYING] = "Starting",
        [FEED_ENDED] = "The input ended with no rows",
    };
    const struct feed_view *feed = frame->view->feeds.count
                                       ? &frame->view->feeds.items[frame->view->feed]
                                       : &(struct feed_view){.state = FEED_READING};
    struct area area = frame->body;
    if (frame->view->alerts.count > 0 && area.height >= 2 * (BORDERS + 1))
        alert_pane_draw(frame, area_take_bottom(&area, BORDERS + 1), false);
    struct box box = box_draw(frame->canvas, area, screens[frame->ui->request.screen]->name, false);
    struct pen pen =
        pen_on(frame->canvas, box.inside, box.inside.height / 2 - (box.inside.height > 2));
    pen.x += MAX((pen_room(&pen) - (int)strlen(messages[feed->state])) / 2, 0);
    pen_text(&pen, STYLE_PLAIN, messages[feed->state]);
    pen = pen_on(frame->canvas, box.inside, box.inside.height / 2 + 1);
    pen.x += box.inside.width / 4;
    if (feed->state == FEED_SORTING)
        bar_draw(&pen, box.inside.width / 2, feed->progress, 1, STYLE_DATA);
}

void ui_draw(const struct ui *ui, struct canvas *canvas, const struct view *view) {
    struct frame frame = frame_of(ui, canvas, view);
    const struct screen_kind *screen = screens[ui->request.screen];
    canvas_reset(canvas, canvas->width, canvas->height);
    if (canvas->width < SMALLEST_WIDTH || canvas->height < SMALLEST_HEIGHT) {
        pen_text(&(struct pen){canvas, 0, 0, canvas->width}, STYLE_PLAIN, "Too small. q quits.");
        return;
    }
    header_draw(&frame);
    notice_draw(&frame);
    if (!screen->shows_without_rows && !frame.view->has_rows)
        draw_wait(&frame);
    else if (frame.view->screen != ui->request.screen)
        box_draw(canvas, frame.body, screen->name, false);
    else
        screen->draw(&frame);
    key_bar_draw(&frame);
    if (ui->is_helping)
        help_draw(&frame);
}

bool ui_prepare_request(struct ui *ui, const struct canvas *canvas, const struct view *view,
                        const struct view_request *last) {
    struct view_request *request = &ui->request;
    struct frame frame = frame_of(ui, canvas, view);
    request->room = (struct view_room){0};
    screens[request->screen]->plan(&frame, request);
    if (last->serial != 0 && view_requests_same(request, last))
        return false;
    request->serial = last->serial + 1;
    return true;
}
