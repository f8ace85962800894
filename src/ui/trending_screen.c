/* The items of a text column that are rising and falling, each with its history. */
#include "screen.h"

#include <stdio.h>

enum { FIGURES_WIDTH = 2 + 7 + 7 + 8 + 2, LEAST_CHART_HEIGHT = 8 };

static struct area take_chart(const struct frame *frame, struct area *body) {
    int unused = body->height - (int)CLAMP(frame->view->line_count, 1, 1000) - 1 - BORDERS;
    return area_take_bottom(body, body->height >= 16 && frame->view->trending_column
                                      ? MAX(unused, MAX(LEAST_CHART_HEIGHT, body->height / 3))
                                      : 0);
}

static int name_width(const struct frame *frame) {
    return MAX(frame->body.width / 4, 8);
}

static int history_width(const struct frame *frame) {
    return MAX(frame->body.width - 4 - 1 - name_width(frame) - FIGURES_WIDTH, 0);
}

static void trending_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    take_chart(frame, &body);
    request->room = (struct view_room){.trending = MAX(body.height - BORDERS - 1, 0),
                                       .spark_points = history_width(frame),
                                       .chart_points = chart_points(frame->canvas, body.width - 4),
                                       .cells = MAX(body.width - 4 - CHART_SCALE_WIDTH, 1)};
}

static void draw_item(const struct frame *frame, struct pen *pen, const struct trending_view *item,
                      bool is_selected) {
    enum style style = item->direction == DIRECTION_UP     ? STYLE_WARNING
                       : item->direction == DIRECTION_DOWN ? STYLE_ACCENT
                                                           : STYLE_PLAIN;
    pen->x--;
    pen_text(pen, STYLE_ACCENT, is_selected ? "›" : " ");
    pen_left(pen, 2, 0, style,
             item->direction == DIRECTION_UP     ? "↑"
             : item->direction == DIRECTION_DOWN ? "↓"
                                                 : "");
    pen_left(pen, name_width(frame), 1, is_selected ? STYLE_SELECTED : style, item->text);
    pen_right(pen, 7, 0, STYLE_PLAIN, share_label(item->share).text);
    pen_right(pen, 7, 0, STYLE_FAINT, share_label(item->usual_share).text);
    pen_right(pen, 8, 2, style == STYLE_PLAIN ? STYLE_FAINT : style, lift_label(item).text);
    for (size_t i = 0; i < item->history.count; i++) /* from zero, so that noise looks small */
        item->history.points[i].min *= 0;
    sparkline_draw(pen, history_width(frame), item->history,
                   style == STYLE_PLAIN ? STYLE_BAND : style);
}

static void trending_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct area body = frame->body, chart = take_chart(frame, &body);
    struct box box = box_draw(frame->canvas, body, "Trending", false);
    struct pen pen = pen_on(frame->canvas, area_take_top(&box.inside, 1), 0);
    if (!view->trending_column) {
        pen_text(&pen, STYLE_FAINT,
                 "No column has categories or words. Choose one with :trending NAME.");
        return;
    }
    box_subtitle(&box, STYLE_STRONG, view->trending_column);
    box_show_trending_time(&box, view);
    box_show_filter(&box, frame);
    box_show_range(&box, view->first_line, view->trending.count, view->line_count);
    pen_left(&pen, 2 + name_width(frame), 1, STYLE_FAINT, view->line_count ? "  item" : "  none");
    pen_printf(&pen, STYLE_FAINT, "%7s%7s%8s  %s", "share", "usual", "lift",
               view->chart.series.count
                   ? span_label(view, view->chart_period.end - view->chart_period.start).text
                   : "");
    for (int row = 0; row < MIN((int)view->trending.count, box.inside.height); row++) {
        pen = pen_on(frame->canvas, box.inside, row);
        draw_item(frame, &pen, &view->trending.items[row],
                  view->first_line + (size_t)row == view->line_cursor);
    }
    box = box_draw(frame->canvas, chart, view->chart_name ? view->chart_name : "No item", false);
    box_subtitle(&box, STYLE_FAINT, "percent of all");
    pen = pen_on(frame->canvas, box.inside, 0);
    if (view->chart.series.count > 0)
        timed_chart_draw(frame, box.inside, &view->chart, view->chart_period);
    else if (view->chart_name)
        pen_text(&pen, STYLE_FAINT, "Only the whole feed's items have a history. T shows those.");
}

static void trending_open(const struct press *press) {
    const struct view *view = press->frame.view;
    if (view->screen != SCREEN_TRENDING || !view->chart_name)
        return;
    snprintf(press->ui->request.filters[FILTER_ROWS], TYPED_SIZE, "%s",
             view->item_condition ? view->item_condition : view->chart_name);
    drill_down(press->ui, SCREEN_ROWS);
}

static void trending_click(const struct press *press) {
    const struct view *view = press->frame.view;
    click_on_line(press, TURN_LINE, press->keystroke.y - press->frame.body.y - 2,
                  (int)(view->line_cursor - view->first_line), view->trending.count);
}

const struct screen_kind screen_trending = {
    .name = "Trending",
    .tab = SCREEN_TRENDING,
    .hints = "Enter|its rows|Tab|column|T|device or all|h l|cursor|+ -|zoom|/|filter",
    .filter = FILTER_ITEMS,
    .down = TURN_LINE,
    .across = TURN_CURSOR,
    .plan = trending_plan,
    .draw = trending_draw,
    .open = trending_open,
    .click = trending_click,
};
