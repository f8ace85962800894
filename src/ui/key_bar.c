/* The bottom of the screen: the tabs, the screen's own keys, and any message. */
#include "feedtop/base/utf8.h"
#include "screen.h"

enum { NAMED_TABS_WIDTH = 78, SPACED_TABS_WIDTH = 100 };

static int tab_width(const struct canvas *canvas, enum screen_id screen) {
    return canvas->width < NAMED_TABS_WIDTH
               ? 2
               : (int)strlen(screens[screen]->name) + 3 + (canvas->width >= SPACED_TABS_WIDTH);
}

enum screen_id key_bar_screen_at(const struct canvas *canvas, int x) {
    for (enum screen_id screen = 0; screen < SCREEN_TABS; screen++)
        if ((x -= tab_width(canvas, screen)) < 0)
            return screen;
    return SCREEN_COUNT;
}

void hints_draw(struct pen *pen, const char *hints, int reserved) {
    for (struct slice rest = slice_of(hints); rest.size > 0;) {
        struct slice key = slice_cut(&rest, '|'), meaning = slice_cut(&rest, '|');
        if (pen_room(pen) - reserved < (int)(utf8_visible_width(key) + meaning.size) + 3)
            return;
        pen_printf(pen, STYLE_ACCENT, " %.*s", SLICE_ARGS(key));
        pen_printf(pen, STYLE_FAINT, " %.*s ", SLICE_ARGS(meaning));
    }
}

static void draw_tabs(const struct frame *frame) {
    struct canvas *canvas = frame->canvas;
    struct pen pen = {canvas, 0, canvas->height - 1, canvas->width};
    for (enum screen_id screen = 0; screen < SCREEN_TABS; screen++) {
        bool is_current = screen == screens[frame->ui->request.screen]->tab;
        int start = pen.x++;
        pen_printf(&pen, STYLE_ACCENT, "%d", screen + 1);
        if (canvas->width >= NAMED_TABS_WIDTH)
            pen_printf(&pen, STYLE_PLAIN, " %s", screens[screen]->name);
        pen.x = start + tab_width(canvas, screen);
        if (is_current)
            canvas_restyle(canvas,
                           (struct area){start + (canvas->width < SPACED_TABS_WIDTH), pen.y,
                                         pen.x - start - (canvas->width < SPACED_TABS_WIDTH), 1},
                           STYLE_SELECTED);
    }
    pen.x++;
    pen.end++; /* the last hint needs no space after it */
    hints_draw(&pen, "?|help|:|command|y|copy", 0);
}

void key_bar_draw(const struct frame *frame) {
    const struct ui *ui = frame->ui;
    struct pen edge = {frame->canvas, 2, frame->body.y + frame->body.height - 1,
                       frame->canvas->width - 2};
    int always = (int)strlen(" q quit ");
    hints_draw(&edge, frame->view->is_looking_back ? "n|now" : "", always);
    hints_draw(&edge, ui->has_mark && ui->request.screen != SCREEN_COMPARE ? "c|compare" : "",
               always);
    hints_draw(&edge, frame->view->feeds.count > 1 ? "f|feed" : "", always);
    hints_draw(&edge, screens[ui->request.screen]->hints, always);
    hints_draw(&edge, "q|quit", 0);
    if (ui->prompt.sign)
        prompt_draw(frame);
    else if (*ui->message)
        message_draw(frame->canvas, frame->canvas->height,
                     ui->is_message_a_fault ? STYLE_WARNING : STYLE_STRONG, ui->message);
    else if (frame->view->remark && frame->view->remark_serial > ui->serial_at_last_key)
        message_draw(frame->canvas, frame->canvas->height, STYLE_WARNING, frame->view->remark);
    else
        draw_tabs(frame);
}
