/* The wide view: one cell for each device and column. */
#include "screen.h"

#include <stdio.h>

static int name_width(const struct frame *frame) {
    return CLAMP(frame->view->longest_name, 6, frame->body.width / 4);
}

/* With few devices the columns go on in further blocks below, each under its own headings. */
static int block_height(const struct frame *frame) {
    return (int)MIN(frame->view->matching, 1000) + 2;
}

static int least_alerts_height(const struct frame *frame) {
    return frame->body.height >= 30 ? 4 + BORDERS : frame->body.height >= 16 ? 2 + BORDERS : 0;
}

static struct area take_alerts(const struct frame *frame, struct area *body) {
    int blocks = 0, least = least_alerts_height(frame);
    ARRAY_EACH (heading, &frame->view->headings)
        blocks += heading->starts_block;
    return area_take_bottom(
        body,
        least ? MAX(body->height - BORDERS - MAX(blocks, 1) * block_height(frame) + 1, least) : 0);
}

static void wide_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    int room = body.height - least_alerts_height(frame) - BORDERS;
    request->room.lines = (room + 1) / block_height(frame); /* blocks */
    request->room.devices = MAX(room - 1, 0);
    request->room.alerts = MAX(take_alerts(frame, &body).height - BORDERS, 0);
    request->room.columns =
        MAX(body.width - 2 - DEVICE_MARKS_WIDTH - name_width(frame) - 1, 1); /* in cells */
}

static void draw_cell(struct pen *pen, const struct heading_view *heading, enum style style,
                      const char *text) {
    pen->x += heading->is_text;
    (heading->is_text ? pen_left : pen_right)(pen, heading->width - 1 - heading->is_text, 0, style,
                                              text);
}

static void draw_device(const struct frame *frame, struct pen *pen,
                        const struct device_view *device, bool is_selected, size_t first,
                        size_t end) {
    device_name_draw(pen, name_width(frame), device->name, device->severity, is_selected);
    for (size_t i = first; i < end; i++) {
        const struct heading_view *heading = &frame->view->headings.items[i];
        const struct figure_view *cell = &device->figures[i];
        enum style style = is_selected && heading->is_focus ? STYLE_SELECTED
                           : cell->text || cell->tone       ? tone_style(cell->tone)
                                                            : STYLE_FAINT;
        draw_cell(pen, heading, style, cell->text ? cell->text : "–");
        pen_left(pen, 1, 0, cell->tone >= TONE_NOTABLE ? tone_style(cell->tone) : STYLE_FAINT,
                 cell->tone >= TONE_NOTABLE        ? "!"
                 : cell->direction >= DIRECTION_UP ? direction_arrow(cell->direction)
                                                   : "");
    }
}

/* Returns the heading that starts the next. */
static size_t draw_block(const struct frame *frame, struct area area, size_t first) {
    const struct view *view = frame->view;
    struct pen pen = pen_on(frame->canvas, area_take_top(&area, 1), 0);
    size_t end = first;
    pen.x += DEVICE_MARKS_WIDTH;
    pen_left(&pen, name_width(frame), 1, STYLE_FAINT, "device");
    for (; end < view->headings.count && (end == first || !view->headings.items[end].starts_block);
         end++) {
        const struct heading_view *heading = &view->headings.items[end];
        draw_cell(&pen, heading, heading->is_focus ? STYLE_ACCENT : STYLE_FAINT, heading->name);
        pen.x++;
    }
    for (int row = 0; row < MIN((int)view->devices.count, area.height); row++) {
        pen = pen_on(frame->canvas, area, row);
        draw_device(frame, &pen, &view->devices.items[row],
                    view->first_device + (size_t)row == view->cursor, first, end);
    }
    return end;
}

static void wide_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct area body = frame->body;
    alert_pane_draw(frame, take_alerts(frame, &body), false);
    struct box box = box_draw(frame->canvas, body, "All columns", false);
    if (!view->focus)
        return;
    box_subtitle(&box, STYLE_STRONG, view->focus);
    box_subtitle(&box, STYLE_PLAIN, view->order);
    box_show_filter(&box, frame);
    char text[160];
    snprintf(text, sizeof text, "columns %zu–%zu of %zu", view->first_column + 1,
             view->first_column + view->headings.count, view->column_count);
    if (view->headings.count < view->column_count)
        box_subtitle(&box, STYLE_FAINT, text);
    box_show_range(&box, view->first_device, view->devices.count, view->matching);
    box.inside =
        (struct area){box.inside.x - 1, box.inside.y, box.inside.width + 2, box.inside.height};
    no_device_draw(frame, box.inside);
    for (size_t first = 0; first < view->headings.count && view->devices.count > 0;)
        first = draw_block(frame, area_take_top(&box.inside, block_height(frame)), first);
}

static void wide_click(const struct press *press) {
    const struct view *view = press->frame.view;
    click_on_line(press, TURN_DEVICE,
                  (press->keystroke.y - press->frame.body.y - 2) % block_height(&press->frame),
                  (int)(view->cursor - view->first_device), view->devices.count);
}

const struct screen_kind screen_wide = {
    .name = "All columns",
    .tab = SCREEN_OVERVIEW,
    .hints = "Enter|charts|h l|column|v|figure|w|layout|/|filter|< >|sort|[ ]|time",
    .down = TURN_DEVICE,
    .across = TURN_COLUMN,
    .plan = wide_plan,
    .draw = wide_draw,
    .open = open_device,
    .click = wide_click,
};
