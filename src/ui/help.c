/* The keys and the : line's commands, from their own tables. */
#include "screen.h"

enum { KEYS_WIDTH = 18, HELP_WIDTH = 80 };

static struct buffer list_lines(void) {
    struct buffer lines = {0};
    const char *keys, *help;
    for (size_t i = 0; action_help(i, &keys, &help); i++)
        buffer_printf(&lines, "%s\t%s\n", keys, help);
    buffer_add_string(&lines, "\n\tAfter : Tab completes, and Up brings back a line.\n");
    command_line_list(&lines);
    return lines;
}

int help_line_count(void) {
    struct buffer lines = list_lines();
    int count = (int)slice_count(buffer_slice(&lines), '\n');
    buffer_free(&lines);
    return count;
}

void help_draw(const struct frame *frame) {
    struct area area = frame->body;
    area.width = MIN(area.width, HELP_WIDTH);
    area.height = MIN(area.height, help_line_count() + BORDERS);
    area.x += (frame->body.width - area.width) / 2;
    area.y += (frame->body.height - area.height) / 2;
    struct box box = box_draw(frame->canvas, area, "Keys", true);
    box_remark(&box, "▲ critical  ◆ warning  ● info  ○ pending  ✓ resolved");
    struct buffer lines = list_lines();
    struct slice rest = buffer_slice(&lines);
    for (int row = -frame->ui->scroll; row < box.inside.height && rest.size > 0; row++) {
        struct slice help = slice_cut(&rest, '\n'), keys = slice_cut(&help, '\t');
        struct pen pen = pen_on(frame->canvas, box.inside, row < 0 ? box.inside.height : row);
        pen_printf(&pen, STYLE_ACCENT, "%-*.*s", keys.size ? KEYS_WIDTH : 0, SLICE_ARGS(keys));
        pen_printf(&pen, keys.size ? STYLE_PLAIN : STYLE_STRONG, "%.*s", SLICE_ARGS(help));
    }
    if (rest.size > 0)
        pen_text(&(struct pen){frame->canvas, area.x + 2, area.y + area.height - 1,
                               area.x + area.width - 2},
                 STYLE_FAINT, " ↓ for more ");
    buffer_free(&lines);
}
