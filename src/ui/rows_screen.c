/* The raw lines, and the records that were rejected, with their causes. */
#include "feedtop/base/utf8.h"
#include "screen.h"

#include <stdio.h>

static struct area take_rejects(const struct frame *frame, struct area *body) {
    size_t count = frame->view->rejects.count;
    return area_take_bottom(
        body, count ? (int)MIN(2 * count, (size_t)body->height / 6 * 2) + BORDERS : 0);
}

static bool has_header(const struct view *view) {
    return view->raw_header && *view->raw_header;
}

/* The lines above the rows. */
static int head_height(const struct view *view) {
    return (view->raw_feed != NULL) + has_header(view);
}

static void rows_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    take_rejects(frame, &body);
    request->room.raw_rows = MAX(body.height - BORDERS - head_height(frame->view), 0);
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

static struct slice skip_characters(const char *text, int count) {
    struct slice rest = slice_of(text);
    while (count-- > 0 && rest.size > 0)
        utf8_take(&rest);
    return rest;
}

static void draw_marking(struct pen *pen, enum style style, struct slice text,
                         struct slice wanted) {
    for (size_t at = 0; wanted.size > 0 && at + wanted.size <= text.size;) {
        if (!slice_equal_folded(slice_first(slice_from(text, at), wanted.size), wanted)) {
            at++;
            continue;
        }
        pen_printf(pen, style, "%.*s", (int)at, text.data);
        pen_printf(pen, STYLE_SELECTED, "%.*s", (int)wanted.size, text.data + at);
        text = slice_from(text, at + wanted.size);
        at = 0;
    }
    pen_printf(pen, style, "%.*s", SLICE_ARGS(text));
}

static int number_width(const struct view *view) {
    int width = 0;
    ARRAY_EACH (line, &view->raw_rows)
        width = MAX(width, (int)strlen(line->label));
    return width;
}

void raw_rows_draw(const struct frame *frame, struct area inside, int indent) {
    const struct view *view = frame->view;
    const char *wanted =
        frame->ui->request.screen == SCREEN_ROWS ? frame->ui->request.filters[FILTER_ROWS] : "";
    for (int row = 0; row < MIN((int)view->raw_rows.count, inside.height); row++) {
        struct pen pen = pen_on(frame->canvas, inside, row);
        bool is_selected = (size_t)row == view->raw_cursor && view->is_looking_back;
        pen.x--;
        pen_text(&pen, STYLE_ACCENT, is_selected ? "›" : " ");
        pen_right(&pen, number_width(view), 2, is_selected ? STYLE_ACCENT : STYLE_FAINT,
                  view->raw_rows.items[row].label);
        draw_marking(&pen, is_selected ? STYLE_STRONG : STYLE_PLAIN,
                     skip_characters(view->raw_rows.items[row].text, indent), slice_of(wanted));
    }
    struct pen pen = pen_on(frame->canvas, inside, 0);
    if (view->raw_rows.count == 0)
        pen_text(&pen, STYLE_FAINT,
                 view->raw_progress < 1 ? "Searching…"
                 : *wanted              ? "No row matches. Esc clears the filter."
                           : "No rows are at hand. A stream keeps only its last 8 MB.");
}

static void rows_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct area body = frame->body;
    draw_rejects(frame, take_rejects(frame, &body));
    struct box box = box_draw(frame->canvas, body, "Rows", false);
    char text[80];
    box_show_raw_origin(&box, view);
    if (frame->ui->request.is_of_device && view->selected && !view->raw_lacks_device)
        box_subtitle(&box, STYLE_STRONG, view->selected);
    box_subtitle(&box, STYLE_PLAIN,
                 view->is_looking_back ? clock_label(view, view->moment).text : "the latest");
    box_show_filter(&box, frame);
    snprintf(text, sizeof text, "searching, %s", percent_label(view->raw_progress).text);
    if (view->raw_progress < 1)
        box_remark(&box, text);
    struct pen pen = pen_on(frame->canvas, area_take_top(&box.inside, view->raw_feed != NULL), 0);
    if (view->raw_feed)
        pen_printf(&pen, STYLE_WARNING, "%s keeps no raw rows. These are from %s, before any step.",
                   view->feeds.items[view->feed].name, view->raw_feed);
    pen = pen_on(frame->canvas, area_take_top(&box.inside, has_header(view)), 0);
    pen.x += number_width(view) + 2;
    if (has_header(view))
        pen_printf(&pen, STYLE_FAINT, "%.*s",
                   SLICE_ARGS(skip_characters(view->raw_header, frame->ui->scroll)));
    raw_rows_draw(frame, box.inside, frame->ui->is_helping ? 0 : frame->ui->scroll);
}

static void rows_click(const struct press *press) {
    const struct view *view = press->frame.view;
    click_on_line(press, TURN_LINE,
                  press->keystroke.y - press->frame.body.y - 1 - head_height(view),
                  (int)view->raw_cursor, view->raw_rows.count);
}

const struct screen_kind screen_rows = {
    .name = "Rows",
    .tab = SCREEN_ROWS,
    .shows_without_rows = true,
    .hints = "/|search|T|device or all|h l|sideways|[ ]|time|g G|first, latest|Esc|back",
    .filter = FILTER_ROWS,
    .down = TURN_LINE,
    .plan = rows_plan,
    .draw = rows_draw,
    .click = rows_click,
};
