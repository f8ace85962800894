/* Columns by how much they differ: between two spans, and from other devices. */
#include "screen.h"

#include <stdio.h>

enum { WIDEST_NAME = 22, SPREAD_WIDTH = 2 * FIGURE_WIDTH + 2, SHIFT_WIDTH = 9 };

static void draw_side(struct pen *pen, struct side_view side, int digits, enum style style,
                      bool has_spread) {
    pen_right(pen, FIGURE_WIDTH, 0, isnan(side.mean) ? STYLE_FAINT : style,
              side.missing == 1 ? "missing" : value_label(side.mean, digits).text);
    pen_left(pen, has_spread ? 2 : 0, 0, STYLE_FAINT, isfinite(side.sd + side.missing) ? " ±" : "");
    pen_left(pen, has_spread ? FIGURE_WIDTH : 0, 1, STYLE_FAINT,
             isfinite(side.sd + side.missing) ? value_label(side.sd, 2).text : "");
}

/* What does not vary has its change in percent. */
static void draw_shift(struct pen *pen, double shift, double from, double to) {
    char text[64] = "";
    bool is_large = fabs(shift) >= WORTH_A_LOOK && isfinite(shift);
    double percent = 100 * (to - from) / fabs(from);
    if (isfinite(shift))
        snprintf(text, sizeof text, "%+.*f sd%s", fabs(shift) < 9.95,
                 fabs(shift) < 0.05 ? 0 : shift,
                 !is_large   ? " "
                 : shift > 0 ? "↑"
                             : "↓");
    else if (isinf(shift) && fabs(percent) < 1e5)
        snprintf(text, sizeof text, "%+.*f%% ", fabs(percent) < 9.95, percent);
    else if (isinf(shift))
        snprintf(text, sizeof text, "%s ", shift > 0 ? "higher" : "lower");
    pen_right(pen, SHIFT_WIDTH, 2, is_large ? STYLE_WARNING : STYLE_FAINT, text);
}

static void draw_change(struct pen *pen, const struct change_view *change, bool has_peers,
                        bool has_spreads) {
    enum style style = change->weight >= WORTH_A_LOOK ? STYLE_WARNING : STYLE_PLAIN;
    if (change->is_text) {
        if (*change->other.top)
            pen_printf(pen, STYLE_FAINT, "%s → ", change->other.top);
        pen_text(pen, *change->own.top || change->own.missing == 1 ? style : STYLE_FAINT,
                 *change->own.top          ? change->own.top
                 : change->own.missing < 1 ? "see the rows for its items"
                                           : "missing");
        return;
    }
    int digits = digits_for(change->other.mean, change->other.sd);
    draw_side(pen, change->other, digits, STYLE_PLAIN, true);
    draw_side(pen, change->own, digits, style, has_spreads);
    draw_shift(pen, change->shift, change->other.mean, change->own.mean);
    if (has_peers) {
        draw_side(pen, change->peers, digits, STYLE_PLAIN, false);
        draw_shift(pen, change->peer_shift, change->peers.mean, change->own.mean);
    }
    if (fabs(change->own.missing - change->other.missing) >= 0.05)
        pen_printf(pen, style, "%.0f→%s missing", 100 * change->other.missing,
                   percent_label(change->own.missing).text);
}

void change_table_draw(const struct frame *frame, struct area inside, const char *const headings[2],
                       bool has_peers) {
    const struct view *view = frame->view;
    int name_width = 6;
    ARRAY_EACH (change, &view->changes)
        name_width = MAX(name_width, MIN(canvas_measure(frame->canvas, change->name),
                                         MIN(WIDEST_NAME, inside.width / 5)));
    bool has_spreads = !has_peers || inside.width >= 100;
    struct pen pen = pen_on(frame->canvas, area_take_top(&inside, 1), 0);
    pen.x += 2 + name_width + 1;
    for (int side = 0; side < 2; side++) {
        int width = side == 1 && !has_spreads ? FIGURE_WIDTH : SPREAD_WIDTH,
            indent = MAX(FIGURE_WIDTH - canvas_measure(frame->canvas, headings[side]), 0);
        pen.x += indent;
        pen_left(&pen, width - indent, 1, STYLE_FAINT, headings[side]);
    }
    pen_right(&pen, SHIFT_WIDTH, 2, STYLE_FAINT, "change ");
    pen_right(&pen, FIGURE_WIDTH, 1, STYLE_FAINT, has_peers ? "peers" : "");
    pen_right(&pen, SHIFT_WIDTH, 2, STYLE_FAINT, has_peers ? "gap " : "");
    for (int row = 0; row < (int)view->changes.count; row++) {
        bool is_selected = view->first_line + (size_t)row == view->line_cursor;
        pen = pen_on(frame->canvas, inside, row);
        pen_text(&pen, STYLE_ACCENT, is_selected ? "› " : "  ");
        pen_left(&pen, name_width, 1, is_selected ? STYLE_STRONG : STYLE_PLAIN,
                 view->changes.items[row].name);
        draw_change(&pen, &view->changes.items[row], has_peers, has_spreads);
    }
}
