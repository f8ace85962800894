/* Devices by time. A cell's shade says the same as its colour. */
#include "screen.h"

#include <stdio.h>

enum { LEVELS = STYLE_HOTTEST - STYLE_COLDEST + 1, WIDEST_NAME = 24, FOOT_LINES = 2 };

static int name_width(const struct frame *frame) {
    if (frame->view->heatmap.has_columns)
        return MIN(WIDEST_NAME, frame->body.width / 6);
    int band = frame->view->heatmap.band > 1
                   ? (int)strlen(count_label(frame->view->heatmap.band).text) + 2
                   : 0;
    return CLAMP(frame->view->longest_name, 4, MIN(WIDEST_NAME, frame->body.width / 6)) + band;
}

static struct area plot_of(const struct frame *frame) {
    int left = 1 + DEVICE_MARKS_WIDTH + name_width(frame) + 1;
    return (struct area){left, frame->body.y + 1, MAX(frame->body.width - left - 2, 0),
                         MAX(frame->body.height - BORDERS - FOOT_LINES, 0)};
}

static void heatmap_plan(const struct frame *frame, struct view_request *request) {
    request->room =
        (struct view_room){.devices = plot_of(frame).height, .cells = plot_of(frame).width};
}

static void put_level(struct canvas *canvas, int x, int y, int level) {
    static const uint32_t shades[LEVELS] = {U'░', U'░', U'▒', U'▒', U'▓', U'▓', U'█', U'█'};
    canvas_put(canvas, x, y, canvas->is_ascii ? (uint32_t) ".:-=+*#@"[level] : shades[level],
               (enum style)(STYLE_COLDEST + level));
}

static void draw_cells(struct canvas *canvas, const struct heatmap_view *heatmap,
                       const struct heat_row *row, struct area area) {
    for (int x = 0; x < MIN((int)heatmap->cells, area.width); x++) {
        double share =
            row->high > row->low ? share_of_scale(row->values[x], row->low, row->high) : NAN;
        share = isnan(share) ? 0 : heatmap->seeks_lowest ? 1 - share : share;
        for (int y = area.y; y < area.y + area.height && !isnan(row->values[x]); y++)
            put_level(
                canvas, area.x + x, y,
                (int)CLAMP(share * LEVELS, heatmap->is_share && share > 0 ? 2 : 0, LEVELS - 1));
    }
}

static struct label heat_label(const struct heatmap_view *heatmap, double value) {
    return heatmap->is_share && !isnan(value) ? percent_label(value) : value_label(value, 4);
}

static void draw_legend(const struct frame *frame, struct pen pen) {
    const struct view *view = frame->view;
    const struct heatmap_view *heatmap = &view->heatmap;
    if (heatmap->cursor_row >= heatmap->rows.count)
        return;
    const struct heat_row *row = &heatmap->rows.items[heatmap->cursor_row];
    pen_printf(&pen, STYLE_FAINT, "%s ",
               heat_label(heatmap, heatmap->seeks_lowest ? row->high : row->low).text);
    for (int level = 0; level < LEVELS && pen_room(&pen) > 0; level++)
        put_level(pen.canvas, pen.x++, pen.y, level);
    pen_printf(&pen, STYLE_FAINT, " %s%s   ",
               heat_label(heatmap, heatmap->seeks_lowest ? row->low : row->high).text,
               row->is_clipped ? " and beyond" : "");
    double value = row->values[heatmap->cursor_cell];
    pen_text(&pen, STYLE_STRONG, heatmap->pointed_name);
    pen_printf(&pen, STYLE_FAINT, ", %s: ", period_label(view, heatmap->pointed_period).text);
    pen_text(&pen, STYLE_STRONG, isnan(value) ? "no value" : heat_label(heatmap, value).text);
    if (heatmap->band > 1)
        pen_printf(&pen, STYLE_FAINT, ", the %s of %s",
                   heatmap->seeks_lowest ? "lowest" : "highest", count_label(row->devices).text);
}

/* A few devices get several lines each. */
static int row_height(const struct frame *frame) {
    return CLAMP(plot_of(frame).height / (int)MAX(frame->view->heatmap.rows.count, 1), 1, 12);
}

static void heatmap_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    const struct heatmap_view *heatmap = &view->heatmap;
    struct box box = box_draw(frame->canvas, frame->body, "Heatmap", false);
    struct area plot = plot_of(frame);
    if (heatmap->measure) {
        box_subtitle(&box, STYLE_STRONG, heatmap->measure);
        pen_text(&box.title, STYLE_STRONG,
                 heatmap->is_share       ? "missing "
                 : heatmap->seeks_lowest ? "lows "
                                         : "highs ");
        box_show_period(&box, view, view->chart_period);
        if (!heatmap->has_columns)
            box_subtitle(&box, STYLE_PLAIN, view->order);
    }
    box_show_filter(&box, frame);
    no_device_draw(frame, box.inside);
    if (!heatmap->measure)
        return;
    box_show_range(&box, view->first_device, heatmap->rows.count * heatmap->band,
                   heatmap->row_count);
    for (size_t index = 0; index < heatmap->rows.count && plot.height > 0; index++) {
        const struct heat_row *row = &heatmap->rows.items[index];
        struct area area = area_take_top(&plot, row_height(frame));
        area.height -= area.height >= 4; /* a line between them */
        struct pen pen = {frame->canvas, 1, area.y, plot.x};
        char name[256];
        snprintf(name, sizeof name, row->devices > 1 ? "%s +%s" : "%s%.0s", row->name,
                 count_label(row->devices - 1).text);
        device_name_draw(&pen, name_width(frame), name, row->severity,
                         index == heatmap->cursor_row);
        draw_cells(frame->canvas, heatmap, row, area);
        if (row->is_text)
            pen_text(&(struct pen){frame->canvas, area.x, area.y, area.x + area.width}, STYLE_FAINT,
                     "is text; v shows where it is missing");
        if (index == heatmap->cursor_row && (int)heatmap->cursor_cell < area.width)
            canvas_put(frame->canvas, area.x + (int)heatmap->cursor_cell, area.y,
                       frame->canvas->is_ascii ? 'X' : U'╋', STYLE_SELECTED);
    }
    time_axis_draw((struct pen){frame->canvas, plot.x, plot.y, plot.x + plot.width},
                   view->chart_period, view->is_timed);
    draw_legend(frame, (struct pen){frame->canvas, box.inside.x, plot.y + 1,
                                    box.inside.x + box.inside.width});
}

static void heatmap_open(const struct press *press) {
    if (press->frame.view->heatmap.measure && press->frame.view->heatmap.pointed != NO_ID)
        ui_command(press->ui, COMMAND_SELECT, "")->target.device =
            press->frame.view->heatmap.pointed;
    open_device(press);
}

static void heatmap_click(const struct press *press) {
    const struct heatmap_view *heatmap = &press->frame.view->heatmap;
    struct area plot = plot_of(&press->frame);
    int line = (press->keystroke.y - plot.y) / row_height(&press->frame);
    click_on_time(press, plot);
    if (press->keystroke.y >= plot.y && line != (int)heatmap->cursor_row)
        click_on_line(press, TURN_DEVICE, line, (int)heatmap->cursor_row, heatmap->rows.count);
}

const struct screen_kind screen_heatmap = {
    .name = "Heatmap",
    .tab = SCREEN_HEATMAP,
    .hints =
        "Enter|charts|h l|cursor|v|highs, lows, missing, rate|Tab|column|+ -|zoom|w|bands|/|filter",
    .down = TURN_DEVICE,
    .across = TURN_CURSOR,
    .plan = heatmap_plan,
    .draw = heatmap_draw,
    .open = heatmap_open,
    .click = heatmap_click,
};
