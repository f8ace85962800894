/* Two devices or times side by side, on one scale. */
#include "screen.h"

static struct area take_table(const struct frame *frame, struct area *body) {
    return area_take_bottom(
        body, MIN(body->height / 2, (int)CLAMP(frame->view->line_count, 3, 1000) + 1 + BORDERS));
}

static void compare_plan(const struct frame *frame, struct view_request *request) {
    struct area body = frame->body;
    request->room.lines = MAX(take_table(frame, &body).height - BORDERS - 1, 0);
    request->room.chart_points = chart_points(frame->canvas, body.width / 2 - 4);
}

static void compare_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    const struct comparison_view *comparison = &view->comparison;
    struct area left = frame->body, table = take_table(frame, &left),
                right = area_take_right(&left, left.width / 2);
    struct box box = box_draw(frame->canvas, table, "Differences", false);
    if (!comparison->names[0])
        return;
    left.width = right.width;
    bool are_times = strcmp(comparison->names[0], comparison->names[1]) == 0;
    struct label ends[] = {clock_label(view, comparison->periods[0].end),
                           clock_label(view, comparison->periods[1].end)};
    box_subtitle(&box, STYLE_FAINT, "mean ±sd, the greatest first");
    box_show_range(&box, view->first_line, view->changes.count, view->line_count);
    change_table_draw(frame, box.inside,
                      (const char *[]){are_times ? ends[0].text : comparison->names[0],
                                       are_times ? ends[1].text : comparison->names[1]},
                      false);
    for (int side = 0; side < 2; side++) {
        box = box_draw(frame->canvas, side ? right : left, comparison->names[side], side == 1);
        box_show_period(&box, view, comparison->periods[side]);
        box_note(&box, view->chart_name);
        timed_chart_draw(frame, box.inside, &comparison->charts[side], comparison->periods[side]);
    }
}

const struct screen_kind screen_compare = {
    .name = "Compare",
    .tab = SCREEN_DEVICE,
    .hints = "j k|column|h l|device|[ ]|time|+ -|span|c|mark|Esc|back",
    .down = TURN_LINE,
    .across = TURN_DEVICE,
    .plan = compare_plan,
    .draw = compare_draw,
    .open = open_device,
};
