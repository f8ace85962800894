/* What the lessons' pictures are made of. All is in whole cells, to be seen from afar. */
#pragma once

#include "lesson.h"

/* A line of `area` from a column on. It is cut off at the area's edges. */
struct pen pen_at(struct canvas *canvas, struct area area, int x, int row);
void put_in(struct canvas *canvas, struct area area, int x, int row, uint32_t character,
            enum style style);

/* The latest values, one to a column or two, with room at the left for a scale. */
struct plot {
    struct canvas *canvas;
    struct area area;
    int margin, spacing, ahead; /* so many columns stay free at the right */
    size_t first;               /* of the events in view */
    double low, high;
};

/* Its scale holds `level` too, unless that is NaN or far off. */
struct plot plot_begin(const struct run *run, struct plot plot, double level);
int plot_x(const struct plot *plot, size_t event);
/* It may lie outside the area. */
int plot_row(const struct plot *plot, double value);
void plot_level(const struct plot *plot, double value, const char *name, enum style style);
void plot_value(const struct plot *plot, size_t event, double value, uint32_t mark,
                enum style style);

/* Event time, from left to right. It scrolls to keep the newest in view. */
struct axis {
    struct canvas *canvas;
    struct area area; /* without the margin */
    timestamp start, gap;
    int cells_per_gap;
};

struct axis axis_begin(const struct run *run, struct axis axis, int gaps_ahead);
int axis_x(const struct axis *axis, timestamp time);
/* The ticks are a multiple of `step` apart. */
void axis_draw(const struct axis *axis, const struct stream *stream, int row, timestamp step);
/* [=12=] from one column to another, or [-12-> while it is open. */
void axis_draw_span(const struct axis *axis, int row, int from, int to, const char *label,
                    bool is_open);

/* A name, a bar and a figure. */
void bar_row_draw(struct pen pen, int name_width, const char *name, double share,
                  const char *figure, enum style style);
