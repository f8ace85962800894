/* The overview: the device table, the selected device's columns, trending items and alerts. */
#include "screen.h"

enum { WIDEST_NAME = 22, TRENDING_LEAST_WIDTH = 70, SHARE_WIDTH = 6, LIFT_WIDTH = 5 };
/* All that a trending item's line has besides its name and its bar. */
enum { ITEM_FIGURES_WIDTH = SHARE_WIDTH + LIFT_WIDTH + 1 };

static int longest_item(const struct frame *frame) {
    int longest = 4;
    ARRAY_EACH (item, &frame->view->trending)
        longest = MAX(longest, canvas_measure(frame->canvas, item->text));
    return longest;
}

/* It widens for long items, in steps so that it keeps still as they come and go. */
static int trending_width(const struct frame *frame) {
    int usual = CLAMP(frame->body.width * 36 / 100, 28, 60),
        wanted = (longest_item(frame) + 3) / 4 * 4 + ITEM_FIGURES_WIDTH + 4;
    return MAX(usual, MIN(wanted, frame->body.width * 45 / 100));
}

void overview_layout(const struct frame *frame, struct area panes[PANE_COUNT]) {
    const struct view *view = frame->view;
    struct area rest = frame->body;
    int height = rest.height,
        alerts = height >= 30   ? 6
                 : height >= 18 ? 3
                                : 1,
        middle = height >= 30   ? 7
                 : height >= 16 ? 4
                                : 0;
    int devices = view->feeds.count ? (int)MIN(view->feeds.items[view->feed].devices, 1000) : 1000;
    if (devices == 1 && view->column_count > 0 && !view->trending_column)
        middle = MIN(middle, (int)view->column_count);
    /* What a short table leaves goes to the columns, then to the alerts. */
    int spare =
        MAX(height - (MAX(devices, 1) + 1 + BORDERS) - (middle + BORDERS) - (alerts + BORDERS), 0);
    if (middle > 0) {
        int more = CLAMP((int)view->column_count - middle, 0, spare);
        middle += more;
        spare -= more;
    }
    int chart =
        spare >= 6 ? spare - CLAMP((int)MIN(view->alert_count, 1000) - alerts, 0, spare / 4) : 0;
    panes[PANE_ALERTS] =
        area_take_bottom(&rest, height >= 10 ? alerts + spare - chart + BORDERS : 0);
    panes[PANE_CHART] = area_take_bottom(&rest, chart);
    panes[PANE_COLUMNS] = area_take_bottom(&rest, middle ? middle + BORDERS : 0);
    panes[PANE_TRENDING] = (struct area){0};
    if (view->trending_column && rest.width >= TRENDING_LEAST_WIDTH)
        panes[PANE_TRENDING] = area_take_right(&panes[PANE_COLUMNS], trending_width(frame));
    panes[PANE_DEVICES] = rest;
}

struct column_widths {
    int name, spark;
    bool has_spread;
};

static struct column_widths column_widths(const struct frame *frame, int room) {
    struct column_widths widths = {.name = 6};
    ARRAY_EACH (column, &frame->view->columns)
        widths.name = MAX(widths.name, MIN(canvas_measure(frame->canvas, column->name),
                                           MIN(WIDEST_NAME, room / 3)));
    widths.spark = room - (2 + widths.name + 1 + FIGURE_WIDTH + 1 + 4 + 2 + 2);
    widths.has_spread = widths.spark >= 2 * FIGURE_WIDTH + 3 + 10;
    widths.spark = MAX(widths.spark - (widths.has_spread ? 2 * FIGURE_WIDTH + 3 : 0), 0);
    return widths;
}

static void draw_column(struct pen *pen, const struct column_view *column,
                        struct column_widths widths) {
    int digits = digits_for(column->mean, column->sd);
    if (column->is_focus && column->severity)
        pen_text(&(struct pen){pen->canvas, pen->x - 1, pen->y, pen->x}, STYLE_ACCENT, "›");
    pen_left(pen, 1, 1, column->severity ? severity_style(column->severity) : STYLE_ACCENT,
             column->severity   ? severity_mark(column->severity)
             : column->is_focus ? "›"
                                : "");
    pen_left(pen, widths.name, 1, column->is_focus ? STYLE_STRONG : STYLE_PLAIN, column->name);
    pen_right(pen, FIGURE_WIDTH, 1,
              column->is_text || column->missing == 1 ? STYLE_FAINT : STYLE_PLAIN,
              column->is_text ? "" : value_label(column->last, digits).text);
    pen_right(pen, 4, 2, column->missing >= 0.1 ? STYLE_WARNING : STYLE_FAINT,
              isnan(column->missing) ? "" : percent_label(column->missing).text);
    if (column->is_text) {
        pen_text(pen, STYLE_PLAIN, column->top);
        return;
    }
    if (widths.has_spread) {
        pen_right(pen, FIGURE_WIDTH, 0, STYLE_PLAIN,
                  isnan(column->mean) ? "" : value_label(column->mean, digits).text);
        pen_left(pen, 2, 0, STYLE_FAINT, isnan(column->sd) ? "" : " ±");
        pen_left(pen, FIGURE_WIDTH, 1, STYLE_FAINT,
                 isnan(column->sd) ? "" : value_label(column->sd, 2).text);
    }
    sparkline_draw(pen, widths.spark, column->chart.series, STYLE_DATA);
    pen_printf(pen, column->direction == DIRECTION_FLAT ? STYLE_FAINT : STYLE_STRONG, " %s",
               column->direction == DIRECTION_FLAT && pen->canvas->is_ascii
                   ? "-"
                   : direction_arrow(column->direction));
}

static void draw_columns(const struct frame *frame, struct area area) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, view->selected ? view->selected : "No device",
                              frame->ui->pane == PANE_COLUMNS);
    struct column_widths widths = column_widths(frame, box.inside.width);
    box_subtitle(&box, STYLE_FAINT,
                 widths.has_spread ? "last, missing, mean ±sd" : "last, missing");
    box_show_range(&box, view->first_column, view->columns.count, view->column_count);
    for (int row = 0; row < (int)view->columns.count; row++) {
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        draw_column(&pen, &view->columns.items[row], widths);
    }
}

static void draw_trending(const struct frame *frame, struct area area) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, "Trending", frame->ui->pane == PANE_TRENDING);
    box_subtitle(&box, STYLE_PLAIN, view->trending_column);
    box_show_trending_time(&box, view);
    box_remark(&box, "share, × usual");
    int name_width = MIN(longest_item(frame), box.inside.width - ITEM_FIGURES_WIDTH);
    double largest = 0;
    ARRAY_EACH (item, &view->trending)
        largest = fmax(largest, fmax(item->share, item->usual_share));
    for (int row = 0; row < (int)view->trending.count; row++) {
        const struct trending_view *item = &view->trending.items[row];
        enum style style = item->direction == DIRECTION_UP ? STYLE_WARNING : STYLE_PLAIN;
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        pen_left(&pen, name_width, pen_room(&pen) > name_width + ITEM_FIGURES_WIDTH, style,
                 item->text);
        bar_draw(&pen, MAX(pen_room(&pen) - ITEM_FIGURES_WIDTH, 0), item->share / largest,
                 item->usual_share / largest, style == STYLE_PLAIN ? STYLE_BAND : style);
        pen_right(&pen, SHARE_WIDTH, 0, STYLE_PLAIN, share_label(item->share).text);
        style = item->direction == DIRECTION_FLAT ? STYLE_FAINT : style;
        pen_right(&pen, LIFT_WIDTH, 0, style, lift_label(item).text);
        pen_text(&pen, style,
                 item->direction == DIRECTION_UP     ? "↑"
                 : item->direction == DIRECTION_DOWN ? "↓"
                                                     : "");
    }
}

/* A few devices leave room for a chart of the column in focus. */
static void draw_chart(const struct frame *frame, struct area area) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, view->selected ? view->selected : "No device",
                              frame->ui->pane == PANE_CHART);
    if (view->chart.series.count == 0)
        return;
    box_subtitle(&box, STYLE_PLAIN, view->chart_name);
    box_remark(&box, "mean, min to max");
    timed_chart_draw(frame, box.inside, &view->chart, view->chart_period);
}

static void overview_plan(const struct frame *frame, struct view_request *request) {
    struct area panes[PANE_COUNT];
    overview_layout(frame, panes);
    request->room = (struct view_room){
        .devices = MAX(panes[PANE_DEVICES].height - BORDERS - 1, 0),
        .spark_points = device_table_spark_width(frame, panes[PANE_DEVICES]),
        .columns = MAX(panes[PANE_COLUMNS].height - BORDERS, 0),
        .column_points = column_widths(frame, panes[PANE_COLUMNS].width - 4).spark,
        .chart_points =
            panes[PANE_CHART].height ? chart_points(frame->canvas, panes[PANE_CHART].width - 4) : 0,
        .trending = MAX(panes[PANE_COLUMNS].height - BORDERS, 0),
        .alerts = MAX(panes[PANE_ALERTS].height - BORDERS, 0),
    };
}

static void overview_draw(const struct frame *frame) {
    struct area panes[PANE_COUNT];
    overview_layout(frame, panes);
    device_table_draw(frame, panes[PANE_DEVICES], "Devices", frame->ui->pane == PANE_DEVICES);
    draw_columns(frame, panes[PANE_COLUMNS]);
    if (frame->view->trending_column)
        draw_trending(frame, panes[PANE_TRENDING]);
    draw_chart(frame, panes[PANE_CHART]);
    alert_pane_draw(frame, panes[PANE_ALERTS], frame->ui->pane == PANE_ALERTS);
}

static void overview_open(const struct press *press) {
    if (press->ui->pane == PANE_ALERTS)
        open_incident(press);
    else
        drill_down(press->ui, press->ui->pane == PANE_TRENDING ? SCREEN_TRENDING : SCREEN_DEVICE);
}

static void overview_click(const struct press *press) {
    const struct view *view = press->frame.view;
    struct area panes[PANE_COUNT];
    enum pane pane = 0;
    overview_layout(&press->frame, panes);
    while (pane < PANE_COUNT && !area_holds(panes[pane], press->keystroke.x, press->keystroke.y))
        pane++;
    if (pane == PANE_COUNT)
        return;
    int line = press->keystroke.y - panes[pane].y - 1;
    press->ui->pane = pane;
    if (pane == PANE_ALERTS)
        alert_pane_click(press, panes[pane]);
    if (pane == PANE_DEVICES)
        click_on_line(press, TURN_DEVICE, line - 1, (int)(view->cursor - view->first_device),
                      view->devices.count);
    for (size_t i = 0; pane == PANE_COLUMNS && i < view->columns.count; i++)
        if (view->columns.items[i].is_focus)
            click_on_line(press, TURN_COLUMN, line, (int)i, view->columns.count);
}

const struct screen_kind screen_overview = {
    .name = "Overview",
    .hints =
        "Enter|open|Tab|pane|/|filter|h l|column|< >|sort|w|wide|[ ]|time|c|compare|Space|pause",
    .down = TURN_DEVICE,
    .across = TURN_COLUMN,
    .plan = overview_plan,
    .draw = overview_draw,
    .open = overview_open,
    .click = overview_click,
};
