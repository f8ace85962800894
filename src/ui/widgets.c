#include "feedtop/ui/widgets.h"

#include <stdio.h>

struct box box_draw(struct canvas *canvas, struct area area, const char *name, bool has_focus) {
    struct box box = {.title.canvas = canvas, .frame = area};
    if (area.width < 4 || area.height < 2)
        return box;
    int right = area.x + area.width - 1, bottom = area.y + area.height - 1;
    enum style edge = has_focus ? STYLE_BAND : STYLE_FAINT;
    canvas_fill(canvas, area, U'│', edge);
    canvas_fill(canvas, (struct area){area.x + 1, area.y, area.width - 2, area.height}, U'─', edge);
    canvas_fill(canvas, (struct area){area.x + 1, area.y + 1, area.width - 2, area.height - 2}, ' ',
                STYLE_PLAIN);
    canvas_put(canvas, area.x, area.y, U'╭', edge);
    canvas_put(canvas, right, area.y, U'╮', edge);
    canvas_put(canvas, area.x, bottom, U'╰', edge);
    canvas_put(canvas, right, bottom, U'╯', edge);
    box.inside = (struct area){area.x + 2, area.y + 1, area.width - 4, area.height - 2};
    box.title = (struct pen){canvas, area.x + 1, area.y, right - 1};
    pen_printf(&box.title, has_focus ? STYLE_ACCENT : STYLE_STRONG, has_focus ? "›%s " : " %s ",
               name);
    return box;
}

void box_subtitle(struct box *box, enum style style, const char *text) {
    pen_text(&box->title, STYLE_FAINT, box->title.canvas->is_ascii ? "- " : "· ");
    pen_printf(&box->title, style, "%s ", text);
}

void box_remark(struct box *box, const char *text) {
    struct pen pen = box->title;
    pen.x = pen.end - canvas_measure(pen.canvas, text) - 2;
    if (pen.x > box->title.x)
        pen_printf(&pen, STYLE_FAINT, " %s ", text);
}

void box_note(struct box *box, const char *text) {
    struct box bottom = *box;
    bottom.title.x = box->frame.x + 1;
    bottom.title.y += box->frame.height - 1;
    box_remark(pen_room(&box->title) > canvas_measure(box->title.canvas, text) + 2 ? box : &bottom,
               text);
}

void box_show_range(struct box *box, size_t first, size_t shown, size_t count) {
    char text[160];
    snprintf(text, sizeof text, "%s–%s of %s", count_label(first + 1).text,
             count_label(first + shown).text, count_label(count).text);
    if (shown < count && shown > 0)
        box_remark(box, text);
}

void sparkline_draw(struct pen *pen, int width, struct series series, enum style style) {
    size_t shown = MIN(series.count, (size_t)MAX(width, 0));
    const struct point *points = series.points + (series.count - shown);
    /* Scaled by the extremes, so that noise in the means looks as small as it is. */
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < shown; i++) {
        low = fmin(low, points[i].min);
        high = fmax(high, points[i].max);
    }
    for (size_t i = 0; i < shown; i++) {
        int x = pen->x + width - (int)(shown - i);
        double height = high > low ? share_of_scale(points[i].mean, low, high) : low == 0 ? 0 : 0.4;
        if (x < pen->end && isfinite(points[i].mean))
            canvas_put(pen->canvas, x, pen->y, U'▁' + (uint32_t)CLAMP(height * 7, 0, 6), style);
        else if (x < pen->end && points[i].missing > 0)
            canvas_put(pen->canvas, x, pen->y, pen->canvas->is_ascii ? '?' : U'·', STYLE_WARNING);
    }
    pen->x += width;
}

void bar_draw(struct pen *pen, int width, double share, double usual, enum style style) {
    int eighths = (int)ceil(CLAMP(share, 0, 1) * width * 8 - 0.1),
        shaded = (int)round(CLAMP(usual, 0, 1) * width);
    for (int i = 0; i < MIN(width, pen_room(pen)); i++, eighths -= 8) {
        if (eighths >= 8 || (eighths > 0 && (pen->canvas->is_ascii || i < shaded - 1)))
            canvas_put(pen->canvas, pen->x + i, pen->y, U'█', style);
        else if (eighths > 0)
            canvas_put(pen->canvas, pen->x + i, pen->y, U'█' + (uint32_t)(8 - eighths), style);
        else if (i < shaded)
            canvas_put(pen->canvas, pen->x + i, pen->y, U'░', STYLE_FAINT);
    }
    pen->x += width;
}

struct label value_label(double value, int digits) {
    return isfinite(value) ? figure_label(value, digits, false) : (struct label){"–"};
}

struct label clock_label(const struct view *view, timestamp time) {
    struct label label;
    if (view->is_timed)
        return timestamp_label(time, round_down(time, DAY) == round_down(view->now, DAY)
                                         ? "%H:%M:%S"
                                     : llabs(view->now - time) < 300 * DAY ? "%b %d %H:%M"
                                                                           : "%Y-%m-%d");
    snprintf(label.text, sizeof label.text, "row %.26s",
             count_label((uint64_t)MAX(time / SECOND, 0)).text);
    return label;
}

struct label moment_label(const struct view *view, timestamp time) {
    if (!view->is_timed || round_down(time, DAY) == round_down(view->now, DAY))
        return clock_label(view, time);
    return timestamp_label(time, llabs(view->now - time) < 300 * DAY ? "%b %d %T" : "%F %R");
}

struct label span_label(const struct view *view, timestamp span) {
    struct label label = duration_label(span);
    if (!view->is_timed)
        snprintf(label.text, sizeof label.text, "%.26s rows",
                 count_label((uint64_t)MAX(span / SECOND, 0)).text);
    return label;
}

struct label period_label(const struct view *view, struct period period) {
    struct label label;
    snprintf(label.text, sizeof label.text, "%.18s to %.24s",
             span_label(view, period.end - period.start).text, moment_label(view, period.end).text);
    return label;
}

/* Less than this is shown as none. */
#define LEAST_SHARE 0.00005

struct label share_label(double share) {
    struct label label = percent_label(share < LEAST_SHARE ? 0 : share);
    if (share >= LEAST_SHARE && share < 0.0995)
        snprintf(label.text, sizeof label.text, "%.*f%%", share < 0.00995 ? 2 : 1, 100 * share);
    return label;
}

struct label lift_label(const struct trending_view *item) {
    struct label label;
    double lift = item->share / item->usual_share;
    if (item->usual_share < LEAST_SHARE || lift >= 999.5)
        return item->share < LEAST_SHARE ? (struct label){"–"} : (struct label){"new"};
    snprintf(label.text, sizeof label.text, "%.*f×", lift < 9.95, lift);
    return label;
}

enum style tone_style(enum tone tone) {
    static const enum style styles[] = {STYLE_PLAIN, STYLE_FAINT, STYLE_WARNING, STYLE_CRITICAL};
    return styles[tone];
}

enum style severity_style(enum severity severity) {
    static const enum style styles[] = {STYLE_PLAIN, STYLE_ACCENT, STYLE_WARNING, STYLE_CRITICAL};
    return styles[severity];
}

const char *severity_mark(enum severity severity) {
    static const char *const marks[] = {" ", "●", "◆", "▲"};
    return marks[severity];
}

const char *direction_arrow(enum direction direction) {
    static const char *const arrows[] = {" ", "→", "↗", "↘"};
    return arrows[direction];
}

const char *direction_word(enum direction direction) {
    static const char *const words[] = {"", "flat", "rise", "fall"};
    return words[direction];
}
