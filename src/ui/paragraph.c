/* Text that takes as many lines as it needs. */
#include "feedtop/base/utf8.h"
#include "feedtop/ui/widgets.h"

/* It breaks after a word, unless one word fills the line. */
static struct slice take_line(struct slice *rest, int width) {
    struct slice line = {rest->data, 0}, words = line;
    for (struct slice left = *rest; left.size > 0;) {
        const char *start = left.data;
        words = utf8_take(&left) == ' ' ? line : words;
        width -= (int)utf8_visible_width(slice_between(start, left.data));
        if (width < 0 && line.size > 0) {
            line = words.size > 0 ? words : line;
            break;
        }
        line = slice_between(rest->data, left.data);
    }
    *rest = slice_trim(slice_from(*rest, line.size));
    return line;
}

int paragraph_height(const char *text, int width) {
    int height = 0;
    for (struct slice rest = slice_of(text); rest.size > 0; height++)
        take_line(&rest, width);
    return height;
}

void paragraph_draw(struct canvas *canvas, struct area area, enum style style, const char *text) {
    struct slice rest = slice_of(text);
    for (int row = 0; row < area.height; row++) {
        struct pen pen = pen_on(canvas, area, row);
        struct slice line = row + 1 < area.height ? take_line(&rest, area.width) : rest;
        pen_printf(&pen, style, "%.*s", SLICE_ARGS(line));
    }
}
