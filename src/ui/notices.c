/* What is said at the bottom of the screen. None of it is cut off while there is room. */
#include "screen.h"

#include <stdio.h>

enum { MARK_WIDTH = 3 };

/* While a filter is being typed, its fault is shown with the line instead. */
static const char *notice_of(const struct frame *frame, char *text, size_t size) {
    const struct ui *ui = frame->ui;
    if (!frame->view->filter_fault || ui->prompt.sign == '/' ||
        !*ui->request.filters[screens[ui->request.screen]->filter])
        return frame->view->notice ? frame->view->notice : "";
    snprintf(text, size, "The filter is not applied: %s", frame->view->filter_fault);
    return text;
}

int notice_height(const struct frame *frame) {
    char text[sizeof frame->ui->message];
    return MIN(
        paragraph_height(notice_of(frame, text, sizeof text), frame->canvas->width - MARK_WIDTH),
        MAX(frame->canvas->height / 4, 1));
}

void notice_draw(const struct frame *frame) {
    char text[sizeof frame->ui->message];
    struct area area = {MARK_WIDTH, frame->body.y + frame->body.height,
                        frame->canvas->width - MARK_WIDTH, notice_height(frame)};
    if (area.height > 0)
        pen_text(&(struct pen){frame->canvas, 1, area.y, MARK_WIDTH}, STYLE_WARNING, "◆");
    paragraph_draw(frame->canvas, area, STYLE_WARNING, notice_of(frame, text, sizeof text));
}

void message_draw(struct canvas *canvas, int bottom, enum style style, const char *text) {
    int height = CLAMP(paragraph_height(text, canvas->width - 2), 1, bottom);
    canvas_fill(canvas, (struct area){0, bottom - height, canvas->width, height}, ' ', STYLE_PLAIN);
    paragraph_draw(canvas, (struct area){1, bottom - height, canvas->width - 2, height}, style,
                   text);
}
