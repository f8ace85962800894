#include "screen.h"

#include <stdio.h>

enum {
    MOST_HEADINGS = 64,

    GAP = 1,

    TEXT_WIDTH = 24,
    LEAST_SPARK = 12,
    MOST_SPARK = 120
};

struct table_widths {
    int name, spark;
    int figures[MOST_HEADINGS]; /* 0 for one that is left out */
    size_t count;
};

/* Widths come from the headings and not from the figures, so that the columns keep still. */
static struct table_widths table_widths(const struct frame *frame, int room) {
    const struct view *view = frame->view;
    struct table_widths widths = {.name = CLAMP(view->longest_name, 6, room / 3),
                                  .count = MIN(view->headings.count, MOST_HEADINGS)};
    widths.spark = room - DEVICE_MARKS_WIDTH - widths.name - 2 * GAP;
    for (size_t i = 0; i < widths.count; i++) {
        const struct heading_view *heading = &view->headings.items[i];
        widths.figures[i] =
            heading->is_text ? TEXT_WIDTH
                             : MAX(FIGURE_WIDTH, MIN(canvas_measure(frame->canvas, heading->name) +
                                                         2 * ((int)i == view->sorted_heading),
                                                     TEXT_WIDTH));
        widths.spark -= widths.figures[i] + GAP;
    }
    for (size_t left = widths.count;
         widths.spark < (view->has_chosen_figures ? 0 : LEAST_SPARK) && left > 1; left--) {
        size_t least = SIZE_MAX;
        for (size_t i = 0; i < widths.count; i++)
            if (widths.figures[i] && (int)i != view->sorted_heading &&
                (least == SIZE_MAX ||
                 view->headings.items[i].importance < view->headings.items[least].importance))
                least = i;
        widths.spark += widths.figures[least] + GAP;
        widths.figures[least] = 0;
    }
    widths.spark = CLAMP(widths.spark, 0, MOST_SPARK);
    return widths;
}

int device_table_spark_width(const struct frame *frame, struct area area) {
    return table_widths(frame, area.width - 3).spark;
}

static void draw_cell(struct pen *pen, const struct heading_view *heading, int width,
                      enum style style, const char *text) {
    if (heading->is_text || heading->is_trend) {
        pen->x++;
        pen_left(pen, width - 1, GAP, style, text);
    } else {
        pen_right(pen, width, GAP, style, text);
    }
}

static void draw_headings(const struct view *view, struct pen *pen,
                          const struct table_widths *widths) {
    char text[200];
    pen->x += DEVICE_MARKS_WIDTH;
    pen_left(pen, widths->name, GAP, STYLE_FAINT, "device");
    for (size_t i = 0; i < widths->count; i++) {
        bool is_sorted = (int)i == view->sorted_heading;
        snprintf(text, sizeof text, "%s%s",
                 !is_sorted            ? ""
                 : view->is_descending ? "↓ "
                                       : "↑ ",
                 view->headings.items[i].name);
        if (widths->figures[i])
            draw_cell(pen, &view->headings.items[i], widths->figures[i],
                      is_sorted ? STYLE_ACCENT : STYLE_FAINT, text);
    }
    timestamp span = view->spark_step * widths->spark;
    pen->x += GAP;
    if (widths->spark >= LEAST_SPARK)
        pen_printf(pen, STYLE_FAINT, "last %s", span_label(view, span).text);
}

static void draw_device(const struct view *view, struct pen *pen, const struct table_widths *widths,
                        const struct device_view *device, bool is_selected) {

    enum style style = severity_style(device->severity);
    int start = pen->x + DEVICE_MARKS_WIDTH;
    device_name_draw(pen, widths->name, device->name, device->severity, is_selected);
    for (size_t i = 0; i < widths->count; i++) {
        const struct figure_view *figure = &device->figures[i];
        char trend[32];
        snprintf(trend, sizeof trend, "%s %s",
                 figure->direction == DIRECTION_FLAT && pen->canvas->is_ascii
                     ? "-"
                     : direction_arrow(figure->direction),
                 direction_word(figure->direction));
        bool is_quiet = !figure->text || figure->direction == DIRECTION_FLAT;
        if (widths->figures[i])
            draw_cell(pen, &view->headings.items[i], widths->figures[i],
                      is_quiet ? STYLE_FAINT : tone_style(figure->tone),
                      !figure->text       ? "–"
                      : figure->direction ? trend
                                          : figure->text);
    }
    if (is_selected)
        canvas_restyle(pen->canvas, (struct area){start, pen->y, MIN(pen->x, pen->end) - start, 1},
                       STYLE_SELECTED);
    pen->x += GAP;
    sparkline_draw(pen, widths->spark, device->spark, device->severity ? style : STYLE_BAND);
}

void device_table_draw(const struct frame *frame, struct area area, const char *name,
                       bool has_focus) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, name, has_focus);
    if (!view->focus)
        return;
    box_subtitle(&box, STYLE_STRONG, view->focus);
    box_subtitle(&box, STYLE_PLAIN, view->order);
    box_show_filter(&box, frame);
    box_show_range(&box, view->first_device, view->devices.count, view->matching);
    box.inside.x--;
    box.inside.width++;
    struct table_widths widths = table_widths(frame, box.inside.width);
    struct pen pen = pen_on(frame->canvas, area_take_top(&box.inside, 1), 0);
    draw_headings(view, &pen, &widths);
    for (int row = 0; row < MIN((int)view->devices.count, box.inside.height); row++) {
        pen = pen_on(frame->canvas, box.inside, row);
        draw_device(view, &pen, &widths, &view->devices.items[row],
                    view->first_device + (size_t)row == view->cursor &&
                        (has_focus || frame->ui->request.screen == SCREEN_OVERVIEW));
    }
    no_device_draw(frame, box.inside);
}
