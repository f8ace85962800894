#include "feedtop/ui/canvas.h"

#include "feedtop/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

/* The screens are written in Unicode, and these stand in where the terminal has only ASCII. */
static const struct {
    uint32_t character;
    char ascii;
} stand_ins[] = {
    {U'─', '-'}, {U'│', '|'}, {U'╭', '+'},  {U'╮', '+'}, {U'╰', '+'}, {U'╯', '+'}, {U'┤', '+'},
    {U'·', '.'}, {U'…', '~'}, {U'–', '-'},  {U'×', 'x'}, {U'›', '>'}, {U'▲', '!'}, {U'◆', '*'},
    {U'●', 'o'}, {U'○', 'o'}, {U'■', '#'},  {U'▶', '>'}, {U'‖', '='}, {U'✓', '+'}, {U'↑', '^'},
    {U'↓', 'v'}, {U'↗', '/'}, {U'↘', '\\'}, {U'→', '>'}, {U'←', '<'}, {U'▁', '_'}, {U'▂', '.'},
    {U'▃', ','}, {U'▄', '-'}, {U'▅', '='},  {U'▆', '+'}, {U'▇', '*'}, {U'█', '#'}, {U'░', '.'},
    {U'±', '~'}, {U'◀', '<'}, {U'├', '+'},  {U'╌', '.'}, {U'┊', '|'}, {U'▔', '^'}, {U'┴', '+'},
};

void canvas_reset(struct canvas *canvas, int width, int height) {
    canvas->width = MAX(width, 0);
    canvas->height = MAX(height, 0);
    canvas->cells = memory_resize(canvas->cells, (size_t)canvas->width * (size_t)canvas->height,
                                  sizeof *canvas->cells);
    for (size_t i = 0; i < (size_t)canvas->width * (size_t)canvas->height; i++)
        canvas->cells[i] = (struct cell){.character = ' '};
}

static uint32_t shown_as(const struct canvas *canvas, uint32_t character) {
    if (!canvas->is_ascii || character < 0x80)
        return character;
    TABLE_EACH (stand_in, stand_ins)
        if (stand_in->character == character)
            return (uint32_t)stand_in->ascii;
    return '?';
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t character, enum style style) {
    if (!area_holds((struct area){0, 0, canvas->width, canvas->height}, x, y))
        return;
    struct cell *cell = canvas_cell(canvas, x, y);
    /* Half of a wide character cannot stay. */
    if (cell->character == 0 && x > 0)
        cell[-1].character = ' ';
    if (x + 1 < canvas->width && cell[1].character == 0)
        cell[1].character = ' ';
    *cell = (struct cell){shown_as(canvas, character), 0, style};
}

void canvas_restyle(struct canvas *canvas, struct area area, enum style style) {
    for (int y = MAX(area.y, 0); y < MIN(area.y + area.height, canvas->height); y++)
        for (int x = MAX(area.x, 0); x < MIN(area.x + area.width, canvas->width); x++)
            canvas_cell(canvas, x, y)->style = style;
}

void canvas_fill(struct canvas *canvas, struct area area, uint32_t character, enum style style) {
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_put(canvas, x, y, character, style);
}

static int measure_visible(const struct canvas *canvas, struct slice visible) {
    int width = 0;
    while (visible.size > 0)
        width += utf8_width(shown_as(canvas, utf8_take(&visible)));
    return width;
}

int canvas_measure(const struct canvas *canvas, const char *text) {
    struct buffer visible = {0};
    utf8_add_visible(&visible, slice_of(text));
    int width = measure_visible(canvas, buffer_slice(&visible));
    buffer_free(&visible);
    return width;
}

static void pen_character(struct pen *pen, enum style style, uint32_t character, int width,
                          int start) {
    if (width == 0 && pen->x > start)
        canvas_cell(pen->canvas, pen->x - 1, pen->y)->mark = character;
    for (int i = 0; i < width; i++)
        canvas_put(pen->canvas, pen->x + i, pen->y, character, style);
    if (width == 2)
        canvas_cell(pen->canvas, pen->x + 1, pen->y)->character = 0;
    pen->x += width;
}

void pen_text(struct pen *pen, enum style style, const char *text) {
    int start = pen->x, end = MIN(pen->end, pen->canvas->width);
    if (pen->x < 0 || pen->x >= end || pen->y < 0 || pen->y >= pen->canvas->height)
        return;
    struct buffer visible = {0};
    utf8_add_visible(&visible, slice_of(text));
    bool is_cut = measure_visible(pen->canvas, buffer_slice(&visible)) > end - pen->x;
    for (struct slice rest = buffer_slice(&visible); rest.size > 0;) {
        uint32_t character = shown_as(pen->canvas, utf8_take(&rest));
        int width = utf8_width(character);
        if (pen->x + width > end - is_cut)
            break;
        pen_character(pen, style, character, width, start);
    }
    if (is_cut) {
        pen_character(pen, style, U'…', 1, start);
        pen->x = end;
    }
    buffer_free(&visible);
}

void pen_printf(struct pen *pen, enum style style, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_text(pen, style, text);
}

void pen_left(struct pen *pen, int width, int gap, enum style style, const char *text) {
    pen_text(&(struct pen){pen->canvas, pen->x, pen->y, MIN(pen->x + width, pen->end)}, style,
             text);
    pen->x += width + gap;
}

void pen_right(struct pen *pen, int width, int gap, enum style style, const char *text) {
    int indent = MAX(width - canvas_measure(pen->canvas, text), 0);
    pen->x += indent;
    pen_left(pen, width - indent, gap, style, text);
}

void canvas_print(const struct canvas *canvas, struct buffer *out) {
    for (int y = 0; y < canvas->height; y++) {
        int end = canvas->width;
        while (end > 0 && canvas_cell(canvas, end - 1, y)->character == ' ')
            end--;
        for (const struct cell *cell = canvas_cell(canvas, 0, y);
             cell < canvas_cell(canvas, end, y); cell++) {
            if (cell->character)
                utf8_add(out, cell->character);
            if (cell->mark)
                utf8_add(out, cell->mark);
        }
        buffer_add_char(out, '\n');
    }
}

void canvas_free(struct canvas *canvas) {
    free(canvas->cells);
    canvas->cells = NULL;
}

struct area area_take_top(struct area *area, int height) {
    struct area strip = {area->x, area->y, area->width, CLAMP(height, 0, area->height)};
    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

struct area area_take_bottom(struct area *area, int height) {
    height = CLAMP(height, 0, area->height);
    area->height -= height;
    return (struct area){area->x, area->y + area->height, area->width, height};
}

struct area area_take_right(struct area *area, int width) {
    width = CLAMP(width, 0, area->width);
    area->width -= width;
    return (struct area){area->x + area->width, area->y, width, area->height};
}
