/* Pieces that several screens have. */
#include "screen.h"

#include <stdio.h>

void device_name_draw(struct pen *pen, int width, const char *name, enum severity severity,
                      bool is_selected) {
    pen_text(pen, STYLE_ACCENT, is_selected ? "›" : " ");
    pen_left(pen, DEVICE_MARKS_WIDTH - 1, 0, severity_style(severity), severity_mark(severity));
    pen_left(pen, width, 1, is_selected ? STYLE_SELECTED : severity_style(severity), name);
}

void no_device_draw(const struct frame *frame, struct area inside) {
    const struct view *view = frame->view;
    struct pen pen = pen_on(frame->canvas, inside, 0);
    if (view->matching == 0 && view->has_rows)
        pen_text(&pen, STYLE_FAINT,
                 view->is_unfinished ? " Going through the devices…"
                 : *frame->ui->request.filters[FILTER_DEVICES]
                     ? " No device matches. Esc clears the filter."
                     : " No device had reported yet.");
}

void box_show_filter(struct box *box, const struct frame *frame) {
    const char *filter = frame->ui->request.filters[screens[frame->ui->request.screen]->filter];
    if (*filter)
        pen_printf(&box->title, STYLE_WARNING, "/%s ", filter);
    if (*filter && frame->view->filter_fault)
        pen_text(&box->title, STYLE_WARNING, "(not applied) ");
}

void box_show_period(struct box *box, const struct view *view, struct period period) {
    char text[160];
    snprintf(text, sizeof text, "%s to %s", span_label(view, period.end - period.start).text,
             period.end > view->now ? "the latest" : clock_label(view, period.end).text);
    box_subtitle(box, STYLE_PLAIN, text);
}

void box_show_trending_time(struct box *box, const struct view *view) {
    if (!view->trending_until || view->moment - view->trending_until < SECOND)
        return;
    char text[80];
    snprintf(text, sizeof text, "up to %s", moment_label(view, view->trending_until).text);
    if (pen_room(&box->title) > (int)strlen(text) + 2)
        box_subtitle(box, STYLE_PLAIN, text);
    else
        box_note(box, text);
}

void box_show_raw_origin(struct box *box, const struct view *view) {
    if (view->raw_feed)
        pen_printf(&box->title, STYLE_WARNING, "of %s, the source ", view->raw_feed);
    if (view->raw_lacks_device)
        pen_printf(&box->title, STYLE_WARNING, "(all: none names %s) ", view->selected);
}

void timed_chart_draw(const struct frame *frame, struct area area, const struct chart *chart,
                      struct period period) {
    struct pen axis = pen_on(frame->canvas, area_take_bottom(&area, 1), 0);
    axis.x += CHART_SCALE_WIDTH;
    chart_draw(frame->canvas, area, chart);
    time_axis_draw(axis, period, frame->view->is_timed);
}
