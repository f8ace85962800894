/* The two lines at the top. */
#include "screen.h"

#include <stdio.h>

enum { MOST_SEGMENTS = 10, WIDEST_FEED_NAME = 24 };

/* Where a line is too short for all its segments, the least important go. */
struct segment {
    char text[120];
    enum style style;
    int importance;
};

struct segments {
    struct segment items[MOST_SEGMENTS];
    size_t count;
};

#define ADD_SEGMENT(segments, its_importance, its_style, ...)                                      \
    do {                                                                                           \
        struct segment *added = &(segments)->items[(segments)->count++];                           \
        *added = (struct segment){.style = (its_style), .importance = (its_importance)};           \
        snprintf(added->text, sizeof added->text, __VA_ARGS__);                                    \
    } while (0)

static int width_from(const struct canvas *canvas, const struct segments *segments, int least) {
    int width = 0;
    ARRAY_EACH (segment, segments)
        width += segment->importance >= least ? canvas_measure(canvas, segment->text) + 2 : 0;
    return width;
}

static void draw_segments(struct pen *pen, const struct segments *segments) {
    int least = 0;
    while (least < MOST_SEGMENTS && width_from(pen->canvas, segments, least) > pen_room(pen))
        least++;
    ARRAY_EACH (segment, segments)
        if (segment->importance >= least)
            pen_printf(pen, segment->style, "  %s", segment->text);
}

static void add_state(struct segments *segments, const struct feed_view *feed, bool is_paused) {
    if (is_paused)
        ADD_SEGMENT(segments, 10, STYLE_WARNING, "‖ paused");
    else if (feed->state == FEED_READING || feed->state == FEED_SORTING)
        ADD_SEGMENT(segments, 10, STYLE_ACCENT, "▶ %s %s", feed_state_name(feed->state),
                    percent_label(feed->progress).text);
    else if (feed->state == FEED_REPLAYING)
        ADD_SEGMENT(segments, 10, STYLE_GOOD, "▶ replay %s", feed->pace);
    else if (feed->state == FEED_DOWN)
        ADD_SEGMENT(segments, 10, STYLE_CRITICAL, "▲ down");
    else if (feed->state == FEED_IDLE)
        ADD_SEGMENT(segments, 10, STYLE_WARNING, "○ idle %s",
                    duration_label(round_down(feed->age, SECOND)).text);
    else if (feed->state == FEED_AT_REST && feed->age > MINUTE)
        ADD_SEGMENT(segments, 10, STYLE_PLAIN, "■ at rest, %s old",
                    duration_label(round_down(feed->age, MINUTE)).text);
    else
        ADD_SEGMENT(segments, 10, feed->state == FEED_LIVE ? STYLE_GOOD : STYLE_PLAIN, "%s %s",
                    feed->state == FEED_LIVE ? "●" : "■", feed_state_name(feed->state));
}

static void draw_status(const struct frame *frame, struct pen *pen) {
    const struct view *view = frame->view;
    const struct feed_view *feed = &view->feeds.items[view->feed];
    struct segments segments = {0};
    pen_left(pen, MIN(canvas_measure(pen->canvas, feed->name), MIN(WIDEST_FEED_NAME, pen->end / 5)),
             0, STYLE_STRONG, feed->name);
    if (view->feeds.count > 1)
        pen_printf(pen, STYLE_FAINT, " %zu/%zu", view->feed + 1, view->feeds.count);
    if (view->is_looking_back)
        ADD_SEGMENT(&segments, 10, STYLE_WARNING, "◀ %s, %s back",
                    moment_label(view, view->moment).text,
                    span_label(view, round_down(view->now - view->moment, SECOND)).text);
    add_state(&segments, feed, frame->ui->request.is_paused);
    uint64_t firing_elsewhere = 0;
    ARRAY_EACH (other, &view->feeds)
        firing_elsewhere += other == feed ? 0 : other->firing;
    if (firing_elsewhere > 0)
        ADD_SEGMENT(&segments, 9, STYLE_WARNING, "◆ %s in other feeds",
                    count_label(firing_elsewhere).text);
    if (feed->rate >= 0.2 && (feed->state == FEED_LIVE || feed->state == FEED_REPLAYING))
        ADD_SEGMENT(&segments, 5, STYLE_PLAIN, "%s rows/s",
                    feed->rate < 10 ? number_label(feed->rate, 2).text
                                    : count_label((uint64_t)round(feed->rate)).text);
    else
        ADD_SEGMENT(&segments, 5, STYLE_PLAIN, "%s row%s", count_label(feed->counts.rows).text,
                    feed->counts.rows == 1 ? "" : "s");
    if (view->has_rows) {
        bool is_today = feed->state == FEED_LIVE || feed->state == FEED_IDLE;
        ADD_SEGMENT(&segments, 4, STYLE_PLAIN, "%s device%s", count_label(feed->devices).text,
                    feed->devices == 1 ? "" : "s");
        if (view->is_timed && !view->is_looking_back)
            ADD_SEGMENT(&segments, feed->state == FEED_AT_REST ? 6 : 3, STYLE_PLAIN, "%s",
                        timestamp_label(view->now, !is_today && pen->end >= 100 ? "%F %T"
                                                   : feed->state == FEED_AT_REST && feed->age > DAY
                                                       ? "%F %R"
                                                       : "%T")
                            .text);
    }
    ADD_SEGMENT(&segments, feed->counts.late ? 7 : 0,
                feed->counts.late ? STYLE_WARNING : STYLE_FAINT, "late %s",
                count_label(feed->counts.late).text);
    ADD_SEGMENT(&segments, feed->counts.rejected ? 8 : 0,
                feed->counts.rejected ? STYLE_WARNING : STYLE_FAINT, "rejected %s",
                count_label(feed->counts.rejected).text);
    draw_segments(pen, &segments);
}

static void draw_inference(const struct view *view, struct pen *pen) {
    if (view->window) {
        pen_text(pen, STYLE_FAINT, "window: ");
        pen_text(pen, STYLE_PLAIN, view->window);
        if (view->coarse_span.end > view->coarse_span.start)
            pen_printf(pen, STYLE_WARNING, ", but the figures cover %s",
                       period_label(view, view->coarse_span).text);
        pen->x += 2;
    }
    ARRAY_EACH (fact, &view->inferred) {
        pen_printf(pen, STYLE_FAINT, "%s: ", fact->label);
        pen_text(pen, STYLE_PLAIN, fact->text);
        if (fact->remark && pen->end >= 110)
            pen_printf(pen, STYLE_FAINT, " (%s)", fact->remark);
        pen->x += 2;
    }
}

void header_draw(const struct frame *frame) {
    struct pen pen = {frame->canvas, 1, 0, frame->canvas->width};
    pen_text(&pen, STYLE_ACCENT, "feedtop  ");
    if (frame->view->feeds.count > 0)
        draw_status(frame, &pen);
    draw_inference(frame->view, &(struct pen){frame->canvas, 1, 1, frame->canvas->width});
}
