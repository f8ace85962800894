/* The raw lines, and the records that were rejected, with their causes. */
#include "screen.h"

static struct area take_rejects(const struct frame *frame, struct area *body) {
    uint64_t count =
        frame->view->feeds.count ? frame->view->feeds.items[frame->view->feed].counts.rejected : 0;
    return area_take_bottom(body,
                            count ? (int)MIN(2 * count, (uint64_t)body->height / 4 * 2) + 2 : 0);
}

static void rows_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    take_rejects(frame, &body);
    request->room.raw_rows = MAX(body.height - 2, 0);
}

static void draw_rejects(const struct frame *frame, struct area area) {
    struct box box = box_draw(frame->canvas, area, "Rejected", false);
    box_subtitle(&box, STYLE_FAINT, "newest first");
    ARRAY_EACH (reject, &frame->view->rejects) {
        struct pen pen = pen_on(frame->canvas, area_take_top(&box.inside, 1), 0);
        pen_printf(&pen, STYLE_WARNING, "%s  ", reject->remark);
        pen_text(&pen, STYLE_FAINT, reject->label);
        pen = pen_on(frame->canvas, area_take_top(&box.inside, 1), 0);
        pen_printf(&pen, STYLE_PLAIN, "  %s", reject->text);
    }
}

static void rows_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct area body = frame->body;
    draw_rejects(frame, take_rejects(frame, &body));
    struct box box = box_draw(frame->canvas, body, "Rows", false);
    box_subtitle(&box, view->is_looking_back ? STYLE_WARNING : STYLE_PLAIN,
                 view->is_looking_back ? clock_label(view, view->chart_period.end).text
                                       : "the latest");
    if (frame->ui->request.filter[0])
        pen_printf(&box.title, STYLE_WARNING, "/%s ", frame->ui->request.filter);
    int count = MIN((int)view->raw_rows.count, box.inside.height), number_width = 0;
    ARRAY_EACH (line, &view->raw_rows)
        number_width = MAX(number_width, (int)strlen(line->label));
    for (int row = 0; row < count; row++) {
        struct pen pen = pen_on(frame->canvas, box.inside, count - 1 - row);
        pen_right(&pen, number_width, 2, STYLE_FAINT, view->raw_rows.items[row].label);
        pen_text(&pen, STYLE_PLAIN, view->raw_rows.items[row].text);
    }
    struct pen pen = pen_on(frame->canvas, box.inside, 0);
    if (count == 0)
        pen_text(&pen, STYLE_FAINT,
                 "No lines here. A compressed or converted file shows only its live ones.");
}

const struct screen_kind screen_rows = {"Rows",    '6',      false, "/|filter|[ ]|time|Esc|back",
                                        rows_plan, rows_draw};
