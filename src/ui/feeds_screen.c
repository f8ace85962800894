/* Each feed's state, and all that was inferred about the current one. */
#include "screen.h"

enum { NAME_WIDTH = 18, STATE_WIDTH = 9, COUNT_WIDTH = 9, LABEL_WIDTH = 8 };

static void feeds_plan(const struct frame *frame, struct view_request *request) {
    request->room = (struct view_room){0};
}

static struct pen next_line(const struct frame *frame, struct area inside, int *line) {
    int row = (*line)++ - (frame->ui->is_helping ? 0 : frame->ui->scroll);
    return pen_on(frame->canvas, inside, row < 0 ? inside.height : row);
}

static void draw_feed(struct pen *pen, const struct feed_view *feed, bool is_current) {
    uint64_t counts[] = {feed->counts.rows, feed->devices, feed->firing, feed->counts.late,
                         feed->counts.rejected};
    pen_left(pen, 2, 0, STYLE_ACCENT, is_current ? "›" : "");
    pen_left(pen, NAME_WIDTH, 1, is_current ? STYLE_STRONG : STYLE_PLAIN, feed->name);
    pen_left(pen, STATE_WIDTH, 0, STYLE_PLAIN, feed_state_name(feed->state));
    TABLE_EACH (count, counts)
        pen_right(pen, COUNT_WIDTH, 0, count >= &counts[2] && *count ? STYLE_WARNING : STYLE_PLAIN,
                  *count < 1000000 ? count_label(*count).text
                                   : number_label((double)*count, 3).text);
}

static void feeds_draw(const struct frame *frame) {
    static const char *const headings[] = {"rows", "devices", "firing", "late", "rejected"};
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, frame->body, "Feeds", false);
    int line = 0, text_width = 0;
    struct pen pen = next_line(frame, box.inside, &line);
    pen_left(&pen, 2 + NAME_WIDTH, 1, STYLE_FAINT, "  feed");
    pen_left(&pen, STATE_WIDTH, 0, STYLE_FAINT, "state");
    TABLE_EACH (heading, headings)
        pen_right(&pen, COUNT_WIDTH, 0, STYLE_FAINT, *heading);
    for (size_t i = 0; i < view->feeds.count; i++) {
        pen = next_line(frame, box.inside, &line);
        draw_feed(&pen, &view->feeds.items[i], i == view->feed);
    }
    line++;
    ARRAY_EACH (fact, &view->facts)
        text_width = MAX(text_width,
                         MIN(canvas_measure(frame->canvas, fact->text), box.inside.width * 3 / 5));
    ARRAY_EACH (fact, &view->facts) {
        pen = next_line(frame, box.inside, &line);
        pen.x += 2;
        pen_left(&pen, LABEL_WIDTH, 1, STYLE_FAINT, fact->label);
        pen_left(&pen, text_width, 2, STYLE_PLAIN, fact->text);
        pen_text(&pen, STYLE_FAINT, fact->remark ? fact->remark : "");
    }
    if (line > box.inside.height)
        box_remark(&box, "↑ ↓ for more");
}

const struct screen_kind screen_feeds = {"Feeds", '8', false, "Esc|back", feeds_plan, feeds_draw};
