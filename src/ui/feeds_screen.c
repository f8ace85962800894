/* Each feed's state, and the pipeline, sinks and columns of the current one. */
#include "screen.h"

#include <stdio.h>

enum { WIDEST_NAME = 24, LABEL_WIDTH = 8, FIGURE_COUNT = 9 };

/* They are listed in the order in which they give way on a narrow screen: the last first. */
static const struct {
    const char *name;
    int width;
} headings[FIGURE_COUNT] = {{"state", 8},    {"rows", 7},    {"rows/s", 7},
                            {"lag", 7},      {"firing", 7},  {"late", 6},
                            {"rejected", 9}, {"devices", 8}, {"clock", 21}};

static void feeds_plan(const struct frame *frame, struct view_request *request) {
    request->room = (struct view_room){0};
}

static struct pen next_line(const struct frame *frame, struct area inside, int *line) {
    int row = (*line)++ - (frame->ui->is_helping ? 0 : frame->ui->scroll);
    return pen_on(frame->canvas, inside, row < 0 ? inside.height : row);
}

static struct label short_count(uint64_t count) {
    return count < 100000    ? count_label(count)
           : count < 1000000 ? number_label((double)count, 6)
                             : number_label((double)count, 3);
}

static void draw_figures(struct pen *pen, const struct label texts[FIGURE_COUNT],
                         enum style style) {
    for (size_t i = 0; i < FIGURE_COUNT && pen_room(pen) >= headings[i].width; i++) {
        bool is_trouble = style == STYLE_PLAIN &&
                          slice_among(slice_of(headings[i].name), "firing late rejected") &&
                          strcmp(texts[i].text, "0") != 0;
        (i == 0 ? pen_left : pen_right)(pen, headings[i].width, 0,
                                        is_trouble ? STYLE_WARNING : style, texts[i].text);
    }
}

static void draw_feed(struct pen *pen, const struct feed_view *feed, int name_width,
                      bool is_current) {
    struct label none = {"–"},
                 texts[FIGURE_COUNT] = {
                     none,
                     short_count(feed->counts.rows),
                     value_label(feed->rate, 3),
                     feed->lag == TIME_NONE ? none
                                            : duration_label(round_down(MAX(feed->lag, 0), SECOND)),
                     short_count(feed->firing),
                     short_count(feed->counts.late),
                     short_count(feed->counts.rejected),
                     short_count(feed->devices),
                     feed->clock == TIME_NONE ? none : timestamp_label(feed->clock, "%F %T"),
                 };
    snprintf(texts[0].text, sizeof texts[0].text, "%s", feed_state_name(feed->state));
    int indent = MIN(2 * feed->depth, name_width / 2);
    pen_left(pen, 2, 0, STYLE_ACCENT, is_current ? "›" : "");
    pen_right(pen, indent, 0, STYLE_FAINT, "╰ ");
    pen_left(pen, name_width - indent, 2, is_current ? STYLE_STRONG : STYLE_PLAIN, feed->name);
    draw_figures(pen, texts, STYLE_PLAIN);
}

static void draw_table(const struct frame *frame, struct area inside, int *line) {
    const struct view *view = frame->view;
    struct label names[FIGURE_COUNT];
    int name_width = 4;
    ARRAY_EACH (feed, &view->feeds)
        name_width =
            MAX(name_width, MIN(canvas_measure(frame->canvas, feed->name) + 2 * feed->depth,
                                MIN(WIDEST_NAME, inside.width / 6)));
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        snprintf(names[i].text, sizeof names[i].text, "%s", headings[i].name);
    struct pen pen = next_line(frame, inside, line);
    pen_left(&pen, 2 + name_width, 2, STYLE_FAINT, "  feed");
    draw_figures(&pen, names, STYLE_FAINT);
    for (size_t i = 0; i < view->feeds.count; i++) {
        pen = next_line(frame, inside, line);
        draw_feed(&pen, &view->feeds.items[i], name_width, i == view->feed);
    }
}

static void feeds_draw(const struct frame *frame) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, frame->body, "Feeds", false);
    int line = 0, text_width = 0;
    draw_table(frame, box.inside, &line);
    ARRAY_EACH (fact, &view->facts)
        if (fact->remark && *fact->remark)
            text_width = MAX(text_width,
                             MIN(canvas_measure(frame->canvas, fact->text), box.inside.width / 2));
    ARRAY_EACH (fact, &view->facts) {
        line += !fact->text;
        struct pen pen = next_line(frame, box.inside, &line);
        if (!fact->text) {
            pen_text(&pen, STYLE_STRONG, fact->label);
            continue;
        }
        pen.x += 2;
        pen_left(&pen, LABEL_WIDTH, 1, STYLE_FAINT, fact->label);
        pen_left(&pen, fact->remark && *fact->remark ? text_width : pen_room(&pen), 2, STYLE_PLAIN,
                 fact->text);
        pen_text(&pen, STYLE_FAINT, fact->remark ? fact->remark : "");
    }
    if (line > box.inside.height)
        box_remark(&box, "↑ ↓ for more");
}

const struct screen_kind screen_feeds = {
    .name = "Feeds",
    .tab = SCREEN_FEEDS,
    .shows_without_rows = true,
    .hints = "j k|scroll|:|change a setting|Esc|back",
    .across = TURN_FEED,
    .plan = feeds_plan,
    .draw = feeds_draw,
};
