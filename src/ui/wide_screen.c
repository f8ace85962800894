/* The wide view: one cell for each device and column. */
#include "screen.h"

#include <stdio.h>

static int name_width(const struct frame *frame) {
    return CLAMP(frame->view->longest_name, 6, frame->body.width / 4);
}

static struct area take_alerts(const struct frame *frame, struct area *body) {
    int devices = (int)MIN(frame->view->matching, 1000),
        spare = body->height - devices - 1 - 2 * BORDERS;
    return area_take_bottom(
        body, body->height >= 16 ? MAX(spare, body->height >= 30 ? 4 : 2) + BORDERS : 0);
}

static void wide_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    request->room.alerts = MAX(take_alerts(frame, &body).height - BORDERS, 0);
    request->room.devices = MAX(body.height - BORDERS - 1, 0);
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
                        const struct device_view *device, bool is_selected) {
    device_name_draw(pen, name_width(frame), device->name, device->severity, is_selected);
    for (size_t i = 0; i < frame->view->headings.count; i++) {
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
    struct pen pen = pen_on(frame->canvas, area_take_top(&box.inside, 1), 0);
    pen.x += DEVICE_MARKS_WIDTH;
    pen_left(&pen, name_width(frame), 1, STYLE_FAINT, "device");
    ARRAY_EACH (heading, &view->headings) {
        draw_cell(&pen, heading, heading->is_focus ? STYLE_ACCENT : STYLE_FAINT, heading->name);
        pen.x++;
    }
    for (int row = 0; row < MIN((int)view->devices.count, box.inside.height); row++) {
        pen = pen_on(frame->canvas, box.inside, row);
        draw_device(frame, &pen, &view->devices.items[row],
                    view->first_device + (size_t)row == view->cursor);
    }
    no_device_draw(frame, box.inside);
}

static void wide_click(const struct press *press) {
    const struct view *view = press->frame.view;
    click_on_line(press, TURN_DEVICE, press->keystroke.y - press->frame.body.y - 2,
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
