/* A grid of cells in memory, apart from any terminal. Drawing is clipped, and text is made safe. */
#pragma once

#include "feedtop/base/buffer.h"

/* What a cell means. The terminal decides how that looks. */
enum style {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_STRONG,
    STYLE_ACCENT,
    STYLE_DATA,
    STYLE_BAND,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_CRITICAL,
    STYLE_SELECTED,
    STYLE_COLDEST, /* the heatmap's levels run from here to the hottest */
    STYLE_HOTTEST = STYLE_COLDEST + 7,
    STYLE_COUNT,
};

struct cell {
    uint32_t character; /* 0 for the second half of a wide one */
    uint32_t mark;      /* a combining character, or 0 */
    enum style style;
};

struct canvas {
    int width, height;
    bool is_ascii;
    struct cell *cells;
};

struct area {
    int x, y, width, height;
};

/* Writes from left to right, up to `end`. Text that does not fit ends in an ellipsis. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
};

/* Blanks it at this size. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_put(struct canvas *canvas, int x, int y, uint32_t character, enum style style);
void canvas_restyle(struct canvas *canvas, struct area area, enum style style);
void canvas_fill(struct canvas *canvas, struct area area, uint32_t character, enum style style);
/* The cells that `text` takes on this canvas. */
int canvas_measure(const struct canvas *canvas, const char *text);
/* Every line, without the blanks at its end. */
void canvas_print(const struct canvas *canvas, struct buffer *out);
void canvas_free(struct canvas *canvas);

static inline struct cell *canvas_cell(const struct canvas *canvas, int x, int y) {
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

static inline struct pen pen_on(struct canvas *canvas, struct area area, int row) {
    return (struct pen){canvas, area.x, area.y + row,
                        row < area.height ? area.x + area.width : area.x};
}

static inline int pen_room(const struct pen *pen) {
    return pen->end - pen->x;
}

void pen_text(struct pen *pen, enum style style, const char *text);
void pen_printf(struct pen *pen, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fill exactly `width` cells, and leave `gap` after them. */
void pen_left(struct pen *pen, int width, int gap, enum style style, const char *text);
void pen_right(struct pen *pen, int width, int gap, enum style style, const char *text);

/* These cut a strip off `area`, and return it. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_right(struct area *area, int width);

static inline bool area_holds(struct area area, int x, int y) {
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
