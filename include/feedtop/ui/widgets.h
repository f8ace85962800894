/* Drawing as pure functions of plain data. */
#pragma once

#include "feedtop/ui/canvas.h"
#include "feedtop/view/view.h"

struct box {
    struct area inside;
    struct pen title; /* goes on after the name */
    struct area frame;
};

struct box box_draw(struct canvas *canvas, struct area area, const char *name, bool has_focus);
/* Adds " · text" to the title. */
void box_subtitle(struct box *box, enum style style, const char *text);
/* Right-aligned on the top edge, if it fits. */
void box_remark(struct box *box, const char *text);
/* The same, but on the bottom edge if it does not fit. */
void box_note(struct box *box, const char *text);
/* Says which of `count` items are in view, if not all are. */
void box_show_range(struct box *box, size_t first, size_t shown, size_t count);

/* Keys and their meanings, with a bar between each two, as far as they fit before `reserved` cells.
 */
void hints_draw(struct pen *pen, const char *hints, int reserved);

int paragraph_height(const char *text, int width);
/* Breaks the lines between words. Only the last line of the area is ever cut. */
void paragraph_draw(struct canvas *canvas, struct area area, enum style style, const char *text);

/* One cell a point, and the newest points if there are too many. A missing value is a dot. */
void sparkline_draw(struct pen *pen, int width, struct series series, enum style style);
/* `share` is solid, and the rest of `usual` is shaded. */
void bar_draw(struct pen *pen, int width, double share, double usual, enum style style);

/* A braille cell has two columns of four dots. */
enum { BRAILLE = 0x2800 };
static inline uint8_t braille_dot(int column, int row) {
    return (uint8_t)(row == 3 ? 0x40 << column : 1 << (3 * column + row));
}

/* A line of means in a band from min to max. It has two points to a cell, or one in ASCII. */
void chart_draw(struct canvas *canvas, struct area area, const struct chart *chart);
/* The chart's bins as bars, level with its scale. */
void histogram_draw(struct canvas *canvas, struct area area, const struct chart *chart);
/* The cells at a chart's left that its scale takes. */
enum { CHART_SCALE_WIDTH = 8 };
static inline int chart_points(const struct canvas *canvas, int width) {
    return MAX(width - CHART_SCALE_WIDTH, 0) * (canvas->is_ascii ? 1 : 2);
}

/* Round times along the bottom of the charts. */
void time_axis_draw(struct pen pen, struct period period, bool is_timed);

/* For people: a dash where there is no value. */
struct label value_label(double value, int digits);
struct label clock_label(const struct view *view, timestamp time);
/* The same with its time of day, however long ago it is. */
struct label moment_label(const struct view *view, timestamp time);
/* A length of time, or of rows in a feed with none. */
struct label span_label(const struct view *view, timestamp span);
/* "2d to May 10 00:00" */
struct label period_label(const struct view *view, struct period period);
/* An item's share, with enough digits for its lift to be worked out from it. */
struct label share_label(double share);
/* Its share over its usual one. */
struct label lift_label(const struct trending_view *item);
enum style tone_style(enum tone tone);
enum style severity_style(enum severity severity);
const char *severity_mark(enum severity severity);
const char *direction_arrow(enum direction direction);
const char *direction_word(enum direction direction);
