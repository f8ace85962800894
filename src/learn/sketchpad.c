#include "sketchpad.h"

/* A level further off than so many times the range of the values would squash them flat. */
enum { FURTHEST_LEVEL = 3 };

struct pen pen_at(struct canvas *canvas, struct area area, int x, int row) {
    struct pen pen = pen_on(canvas, area, row);
    pen.end = x < 0 || row < 0 ? pen.x : pen.end;
    pen.x += MAX(x, 0);
    return pen;
}

void put_in(struct canvas *canvas, struct area area, int x, int row, uint32_t character,
            enum style style) {
    if (area_holds(area, area.x + x, area.y + row))
        canvas_put(canvas, area.x + x, area.y + row, character, style);
}

/* The scale goes by the events to come too, so that it keeps still. */
struct plot plot_begin(const struct run *run, struct plot plot, double level) {
    size_t room = (size_t)MAX((plot.area.width - plot.margin - plot.ahead) / plot.spacing, 1);
    plot.first = run->taken - MIN(run->taken, room);
    plot.low = plot.high = NAN;
    for (size_t i = plot.first; i < MIN(plot.first + room, run->stream.events.count); i++) {
        double value = is_reading(run_event(run, i)->value) ? run_event(run, i)->value : NAN;
        plot.low = fmin(plot.low, value);
        plot.high = fmax(plot.high, value);
    }
    double reach = FURTHEST_LEVEL * (plot.high - plot.low);
    if (!(reach > 0) || (level > plot.low - reach && level < plot.high + reach)) {
        plot.low = fmin(plot.low, level);
        plot.high = fmax(plot.high, level);
    }
    for (int row = 0; row < plot.area.height; row++) {
        struct pen pen = pen_on(plot.canvas, plot.area, row);
        bool is_end = row == 0 || row == plot.area.height - 1;
        pen_right(&pen, plot.margin - 2, 1, STYLE_PLAIN,
                  is_end ? short_label(row == 0 ? plot.high : plot.low).text : "");
        pen_text(&pen, STYLE_FAINT, "│");
    }
    return plot;
}

int plot_x(const struct plot *plot, size_t event) {
    return plot->margin + (int)(event - plot->first) * plot->spacing;
}

int plot_row(const struct plot *plot, double value) {
    double share = plot->high > plot->low ? share_of_scale(value, plot->high, plot->low) : 0.5;
    return (int)round(fmax(fmin(share, 2), -1) * (plot->area.height - 1));
}

void plot_level(const struct plot *plot, double value, const char *name, enum style style) {
    int row = plot_row(plot, value);
    struct pen pen = pen_at(plot->canvas, plot->area, 0, row);
    for (int x = 0; x < plot->area.width; x++)
        put_in(plot->canvas, plot->area, x, row, x < plot->margin ? ' ' : U'╌', style);
    struct label label = label_printf("%s %s", name, short_label(value).text);
    bool fits = canvas_measure(plot->canvas, label.text) <= plot->margin - 2;
    pen_right(&pen, plot->margin - 2, 1, style, fits ? label.text : short_label(value).text);
    pen_text(&pen, STYLE_FAINT, "┤");
}

void plot_value(const struct plot *plot, size_t event, double value, uint32_t mark,
                enum style style) {
    put_in(plot->canvas, plot->area, plot_x(plot, event),
           is_reading(value) ? plot_row(plot, value) : plot->area.height - 1,
           is_reading(value) ? mark
           : isnan(value)    ? U'×'
                             : U'↓',
           is_reading(value) ? style : STYLE_WARNING);
}

struct axis axis_begin(const struct run *run, struct axis axis, int gaps_ahead) {
    axis.gap = run->stream.gap;
    axis.start = round_down(
        MAX(run_event(run, 0)->time,
            run_now(run) - (axis.area.width / axis.cells_per_gap - gaps_ahead) * axis.gap),
        axis.gap);
    return axis;
}

int axis_x(const struct axis *axis, timestamp time) {
    return (int)CLAMP(floor((double)(time - axis->start) / (double)axis->gap * axis->cells_per_gap),
                      -1000.0, 1000.0);
}

void axis_draw(const struct axis *axis, const struct stream *stream, int row, timestamp step) {
    enum { LABEL_ROOM = 10 };
    step *= (LABEL_ROOM - 1) / (step / axis->gap * axis->cells_per_gap) + 1;
    for (timestamp tick = round_down(axis->start - 1, step) + step;
         axis_x(axis, tick) < axis->area.width; tick += step) {
        struct pen pen = pen_at(axis->canvas, axis->area, axis_x(axis, tick), row);
        struct label time = stream_time_label(stream, tick);
        if (pen_room(&pen) > (int)strlen(time.text))
            pen_printf(&pen, STYLE_PLAIN, "│%s", time.text);
    }
}

void axis_draw_span(const struct axis *axis, int row, int from, int to, const char *label,
                    bool is_open) {
    enum style style = is_open ? STYLE_ACCENT : STYLE_DATA;
    int width = canvas_measure(axis->canvas, label);
    to = MAX(to, from + 2);
    for (int x = MAX(from, 0); x <= MIN(to, axis->area.width); x++)
        put_in(axis->canvas, axis->area, x, row,
               x == from ? '['
               : x < to  ? (is_open ? '-' : '=')
               : is_open ? '>'
                         : ']',
               style);
    from = MAX(from, -1);
    to = MIN(to, axis->area.width);
    struct pen pen = pen_at(axis->canvas, axis->area, (from + to + 1 - width) / 2, row);
    if (width < to - from)
        pen_text(&pen, STYLE_STRONG, label);
}

void bar_row_draw(struct pen pen, int name_width, const char *name, double share,
                  const char *figure, enum style style) {
    enum { FIGURE_ROOM = 7 };
    pen_left(&pen, name_width, 1, style == STYLE_DATA ? STYLE_PLAIN : STYLE_STRONG, name);
    pen_right(&pen, FIGURE_ROOM, 1, STYLE_STRONG, figure);
    bar_draw(&pen, pen_room(&pen), isfinite(share) ? share : 0, 0, style);
}
