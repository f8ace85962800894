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
/* Says which of `count` items are in view, if not all are. */
void box_show_range(struct box *box, size_t first, size_t shown, size_t count);

/* One cell a point, and the newest points if there are too many. A missing value is a dot. */
void sparkline_draw(struct pen *pen, int width, struct series series, enum style style);
/* `share` is solid, and the rest of `usual` is shaded. */
void bar_draw(struct pen *pen, int width, double share, double usual, enum style style);

/* A line of means in a band from min to max. It has two points to a cell, or one in ASCII. */
void chart_draw(struct canvas *canvas, struct area area, struct series series);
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
enum style severity_style(enum severity severity);
const char *severity_mark(enum severity severity);
const char *direction_arrow(enum direction direction);
const char *direction_word(enum direction direction);
