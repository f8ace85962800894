#include "feedtop/ui/widgets.h"

#include <stdio.h>

struct plot {
    struct area area;
    int across, down; /* dots to a cell */
    double low, high;
    uint8_t *line, *band; /* by cell */
};

static int level_of(const struct plot *plot, double value) {
    int top = plot->area.height * plot->down - 1;
    double share = plot->high > plot->low ? share_of_scale(value, plot->high, plot->low) : 0.5;
    return (int)CLAMP(round(share * (double)top), 0, (double)top);
}

static void stroke(const struct plot *plot, uint8_t *layer, int x, int from, int to) {
    for (int y = MIN(from, to); y <= MAX(from, to); y++)
        layer[y / plot->down * plot->area.width + x / plot->across] |=
            braille_dot(x % plot->across, y % plot->down);
}

static struct point between(struct point a, struct point b, double share) {
    return (struct point){a.min + (b.min - a.min) * share, a.mean + (b.mean - a.mean) * share,
                          a.max + (b.max - a.max) * share, 0};
}

/* Points are joined across the gaps that are usual for the series, and not across an outage. */
static void trace(const struct plot *plot, const struct point *points, int count, int longest_gap) {
    for (int x = 0, last = -1; x < count; x++) {
        if (!isfinite(points[x].mean)) {
            last = points[x].missing > 0 ? -1 : last;
            continue;
        }
        int from = last >= 0 && x - last <= longest_gap ? last : x,
            before = level_of(plot, points[from].mean);
        for (int at = MIN(from + 1, x); at <= x; at++) {
            struct point point = at == x ? points[x]
                                         : between(points[from], points[x],
                                                   (double)(at - from) / (double)(x - from));
            int level = level_of(plot, point.mean);
            stroke(plot, plot->band, at, level_of(plot, point.max), level_of(plot, point.min));
            stroke(plot, plot->line, at, before + COMPARE(level, before), level);
            before = level;
        }
        last = x;
    }
}

static enum severity alarm_at(const struct plot *plot, const struct chart *chart, int cell) {
    enum severity worst = SEVERITY_NONE;
    for (int at = cell * plot->across;
         chart->alarms && at >= 0 && at < MIN((cell + 1) * plot->across, (int)chart->series.count);
         at++)
        worst = MAX(worst, chart->alarms[at]);
    return worst;
}

static void paint(struct canvas *canvas, const struct plot *plot, const struct chart *chart) {
    enum { EVERY_OTHER_DOT = 0x01 | 0x10 | 0x04 | 0x80 };
    for (int y = 0; y < plot->area.height; y++) {
        for (int x = 0; x < plot->area.width; x++) {
            uint32_t line = plot->line[y * plot->area.width + x],
                     band = plot->band[y * plot->area.width + x];
            if (line)
                canvas_put(canvas, plot->area.x + x, plot->area.y + y,
                           !canvas->is_ascii ? BRAILLE + line
                           : line == 1       ? '\''
                           : line == 2       ? '-'
                           : line == 4       ? '_'
                                             : '*',
                           alarm_at(plot, chart, x) ? severity_style(alarm_at(plot, chart, x))
                                                    : STYLE_DATA);
            else if (band & (canvas->is_ascii ? 0xFF : EVERY_OTHER_DOT))
                canvas_put(canvas, plot->area.x + x, plot->area.y + y,
                           canvas->is_ascii ? ':' : BRAILLE + (band & EVERY_OTHER_DOT),
                           STYLE_FAINT);
        }
    }
}

/* Where the ends would read the same, the upper levels say how far they are above the lowest. */
static struct label level_label(const struct plot *plot, double share) {
    double half = plot->high / 2 - plot->low / 2, size = fmax(fabs(plot->high), fabs(plot->low));
    int digits = half > 0 ? (int)CLAMP(ceil(log10(size / half / 2)) + 2, 3, 6) : 4;
    struct label label = figure_label(plot->low * (1 - share) + plot->high * share, digits, false);
    if (half > 0 && share > 0 &&
        strcmp(figure_label(plot->low, digits, false).text,
               figure_label(plot->high, digits, false).text) == 0)
        snprintf(label.text, sizeof label.text, "+%.*s", FIGURE_WIDTH - 1,
                 figure_label(2 * half * share, 2 * half * share < 0.001 ? 1 : 2, false).text);
    return label;
}

static void draw_scale(struct canvas *canvas, struct area area, const struct plot *plot) {
    int last = area.height - 1;
    for (int row = 0; row <= last; row++) {
        bool is_labelled = plot->high > plot->low
                               ? row == 0 || row == last || (last >= 4 && row == last / 2)
                               : plot->high == plot->low && row == (last + 1) / 2;
        struct pen pen = pen_on(canvas, area, row);
        double share = row == 0 ? 1 : row == last ? 0 : 1 - (row + 0.5) / area.height;
        pen_right(&pen, CHART_SCALE_WIDTH - 1, 0, STYLE_FAINT,
                  is_labelled ? level_label(plot, plot->high > plot->low ? share : 0).text : "");
        pen_text(&pen, STYLE_FAINT, is_labelled ? "┤" : "│");
    }
}

/* It never hides an end of the scale, but points to its line from the next row. */
static void name_limit(struct canvas *canvas, struct area scale, const struct plot *plot,
                       const struct limit *limit, int row) {
    int inward = row == 0 && limit->value != plot->high                 ? 1
                 : row == scale.height - 1 && limit->value != plot->low ? -1
                                                                        : 0;
    if (inward != 0 && scale.height < 3)
        return;
    struct pen pen = pen_on(canvas, scale, row + inward);
    canvas_fill(canvas, (struct area){scale.x, pen.y, CHART_SCALE_WIDTH - 1, 1}, ' ', STYLE_PLAIN);
    pen_right(&pen, CHART_SCALE_WIDTH - 1, 0, severity_style(limit->severity),
              figure_label(limit->value, 4, false).text);
    pen_text(&pen, inward ? severity_style(limit->severity) : STYLE_FAINT,
             inward > 0   ? "↗"
             : inward < 0 ? "↘"
                          : "┤");
}

static void draw_limits(struct canvas *canvas, struct area scale, const struct plot *plot,
                        const struct chart *chart) {
    ARRAY_EACH (limit, &chart->limits) {
        if (!(limit->value >= plot->low && limit->value <= plot->high))
            continue;
        int row = level_of(plot, limit->value) / plot->down;
        name_limit(canvas, scale, plot, limit, row);
        canvas_fill(canvas, (struct area){plot->area.x, plot->area.y + row, plot->area.width, 1},
                    U'╌', STYLE_FAINT);
    }
}

static bool has_line(const struct plot *plot, int x, int y) {
    return plot->line && plot->line[y * plot->area.width + x];
}

/* An alert is a bar along the top, from the mark of its severity on. */
static void draw_marks(struct canvas *canvas, const struct plot *plot, const struct chart *chart) {
    for (int x = 0; x < plot->area.width; x++) {
        enum severity severity = alarm_at(plot, chart, x);
        struct pen pen = {canvas, plot->area.x + x, plot->area.y, plot->area.x + x + 1};
        bool begins = severity > alarm_at(plot, chart, x - 1);
        if (severity && (begins || !has_line(plot, x, 0)))
            pen_text(&pen, severity_style(severity), begins ? severity_mark(severity) : "▔");
    }
    int x = (int)chart->cursor / plot->across;
    for (int y = 0; chart->has_cursor && x < plot->area.width && y < plot->area.height; y++) {
        if (!has_line(plot, x, y) && !(y == 0 && alarm_at(plot, chart, x)))
            canvas_put(canvas, plot->area.x + x, plot->area.y + y, U'┊', STYLE_STRONG);
    }
    double mean = chart->has_cursor ? chart->series.points[chart->cursor].mean : NAN;
    if (isfinite(mean) && x < plot->area.width)
        canvas_put(canvas, plot->area.x + x, plot->area.y + level_of(plot, mean) / plot->down, U'●',
                   STYLE_STRONG);
}

void histogram_draw(struct canvas *canvas, struct area area, const struct chart *chart) {
    double *counts = NEW_ARRAY(double, (size_t)MAX(area.height, 1)), most = 0;
    for (int step = 0; chart->bins && step < CHART_BINS * area.height; step++)
        most = fmax(most,
                    counts[area.height - 1 - step / CHART_BINS] += chart->bins[step / area.height]);
    for (int row = 0; row < area.height && most > 0; row++) {
        struct pen pen = pen_on(canvas, area, row);
        pen_text(&pen, STYLE_FAINT, "│");
        /* Even one value among thousands is to be seen. */
        bar_draw(&pen, area.width - 1,
                 counts[row] < 0.3 * area.height ? 0 : fmax(counts[row] / most, 0.02), 0,
                 STYLE_BAND);
    }
    free(counts);
}

void chart_draw(struct canvas *canvas, struct area area, const struct chart *chart) {
    struct series series = chart->series;
    if (area.width <= CHART_SCALE_WIDTH || area.height < 1)
        return;
    struct plot plot = {area_take_right(&area, area.width - CHART_SCALE_WIDTH),
                        canvas->is_ascii ? 1 : 2,
                        canvas->is_ascii ? 3 : 4,
                        INFINITY,
                        -INFINITY,
                        NULL,
                        NULL};
    int count = (int)MIN(series.count, (size_t)(plot.area.width * plot.across)), present = 0;
    for (int x = 0; x < count; x++) {
        plot.low = fmin(plot.low, series.points[x].min);
        plot.high = fmax(plot.high, series.points[x].max);
        present += isfinite(series.points[x].mean) != 0;
    }
    plot.low = chart->high > chart->low ? chart->low : plot.low;
    plot.high = chart->high > chart->low ? chart->high : plot.high;
    draw_scale(canvas, area, &plot);
    draw_limits(canvas, area, &plot, chart);
    if (present > 0) {
        plot.line = NEW_ARRAY(uint8_t, (size_t)(plot.area.width * plot.area.height));
        plot.band = NEW_ARRAY(uint8_t, (size_t)(plot.area.width * plot.area.height));
        trace(&plot, series.points, count, 3 * count / present);
        paint(canvas, &plot, chart);
    }
    draw_marks(canvas, &plot, chart);
    free(plot.line);
    free(plot.band);
    for (int x = 0; x < count; x++)
        if (series.points[x].missing == 1)
            canvas_put(canvas, plot.area.x + x / plot.across, plot.area.y + plot.area.height - 1,
                       U'×', STYLE_WARNING);
}

static const struct tick_step {
    timestamp length;
    const char *format;
} tick_steps[] = {
    {SECOND, "%H:%M:%S"},      {5 * SECOND, "%H:%M:%S"}, {15 * SECOND, "%H:%M:%S"},
    {30 * SECOND, "%H:%M:%S"}, {MINUTE, "%H:%M"},        {2 * MINUTE, "%H:%M"},
    {5 * MINUTE, "%H:%M"},     {15 * MINUTE, "%H:%M"},   {30 * MINUTE, "%H:%M"},
    {HOUR, "%H:%M"},           {3 * HOUR, "%H:%M"},      {6 * HOUR, "%H:%M"},
    {12 * HOUR, "%H:%M"},      {DAY, "%b %d"},           {2 * DAY, "%b %d"},
    {WEEK, "%b %d"},           {2 * WEEK, "%b %d"},      {MONTH, "%b %Y"},
    {3 * MONTH, "%b %Y"},      {6 * MONTH, "%b %Y"},     {12 * MONTH, "%Y"},
    {24 * MONTH, "%Y"},        {60 * MONTH, "%Y"},       {240 * MONTH, "%Y"},
    {12000 * MONTH, "%Y"},
};

void time_axis_draw(struct pen pen, struct period period, bool is_timed) {
    enum { LEAST_TICK_SPACING = 11 };
    int left = pen.x, width = pen_room(&pen);
    if (width <= 0 || period.end <= period.start)
        return;
    double cells_per_microsecond = width / (double)(period.end - period.start);
    const struct tick_step *step = tick_steps;
    while (step + 1 < tick_steps + COUNT_OF(tick_steps) &&
           (double)step->length * cells_per_microsecond < LEAST_TICK_SPACING)
        step++;
    struct window_grid grid = {.spec = {WINDOW_TIME, step->length}, .align = TIME_NONE};
    if (!is_timed)
        grid.spec.size =
            SECOND *
            (timestamp)pow(10,
                           fmax(ceil(log10(LEAST_TICK_SPACING / cells_per_microsecond / 1e6)), 0));
    else if (step->length >= MONTH)
        grid.spec = (struct window_spec){WINDOW_MONTHS, step->length / MONTH};
    for (timestamp tick = window_grid_period(&grid, period.start - 1).end; tick < period.end;
         tick = window_grid_period(&grid, tick).end) {
        struct label label =
            is_timed ? timestamp_label(tick, step->length < DAY && tick % DAY == 0 ? "%b %d"
                                                                                   : step->format)
                     : count_label((uint64_t)MAX(tick / SECOND, 0));
        pen.x = left + (int)((double)(tick - period.start) * cells_per_microsecond);
        if (pen_room(&pen) > (int)strlen(label.text))
            pen_printf(&pen, STYLE_FAINT, "%s%s", pen.canvas->is_ascii ? "|" : "╵", label.text);
    }
}
