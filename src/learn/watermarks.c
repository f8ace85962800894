/* Rows that arrive out of order: waiting for them, and revising a window when that was not enough.
 */
#include "feedtop/order/reorder.h"
#include "sketchpad.h"
#include "window_lane.h"

enum { LATENESS, SIZE };
enum { MARGIN = 14, LINES_BELOW = 4 };

struct arrival {
    timestamp time;
    enum { WAITING, COUNTED, LATE } fate;
};

struct state {
    struct reorder *reorder;
    struct batch released;
    struct window_lane lane;
    ARRAY(struct arrival) arrivals; /* by event */
    size_t waiting;
};

static void write_script(struct stream *stream, struct random *random) {
    static const int minutes[] = {0,  1,  3,  2,  5,  4,  6,  7,  8,  9,  3,  10, 11, 9,
                                  12, 13, 15, 16, 14, 17, 18, 19, 20, 12, 21, 22, 23, 24};
    TABLE_EACH (minute, minutes)
        stream_add(stream, *minute, NULL, 1 + random_below(random, 9));
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  sales:\n%s"
                  "    window: %s\n"
                  "    lateness: %s   # for live rows; a file is simply sorted\n",
                  source.lines, run->settings[SIZE].label.text, run->settings[LATENESS].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    const struct feed_settings *feed = rig_feed(&run->rig);
    state->reorder = feed->lateness > 0 ? reorder_new(feed->lateness) : NULL;

    window_lane_begin(&state->lane, &run->rig.schema, feed->window);
}

static void tell_of_arrival(struct run *run, const struct event *event, bool is_behind) {
    const struct state *state = run->state;
    const struct seen_window *window = &state->lane.news;
    struct label time = stream_time_label(&run->stream, event->time),
                 start = stream_time_label(&run->stream, window->period.start);
    if (ARRAY_LAST(&state->arrivals).fate == LATE)
        tell(run,
             "The row of %s comes after its window has closed. It is not dropped: the window opens "
             "again, and will be sent once more.",
             time.text);
    else if (state->lane.has_news && window->revision > 0)
        tell(run,
             "The window of %s is sent again with %s, as revision %u. Whoever reads our output has "
             "to replace the old count.",
             start.text, amount_label(window->rows, "row").text, window->revision);
    else if (is_behind)
        tell(run,
             "The row of %s is out of order, but its window is still open. So it costs nothing, "
             "and no count has to be corrected.",
             time.text);
    else if (state->lane.has_news)
        tell(run,
             "The watermark has passed the end of the window of %s. We take it to be complete, and "
             "send its count of %s.",
             start.text, count_label(window->rows).text);
    else if (state->reorder)
        tell(run,
             "The row of %s waits for earlier ones, until two in a row are at least %s past it. "
             "Letting it go will move the watermark there.",
             time.text, run->settings[LATENESS].label.text);
    else
        tell(run,
             "With no lateness, the row of %s is counted at once. Answers come sooner, and more of "
             "them have to be revised.",
             time.text);
}

/* A row's value is its event's number, so that it can be told when it is let go. */
static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct batch *batch = rig_row(&run->rig, &(struct event){event->time, (double)run->taken - 1});
    timestamp before = state->arrivals.count ? ARRAY_LAST(&state->arrivals).time : TIME_NONE;
    *ARRAY_PUSH(&state->arrivals) = (struct arrival){MAX(event->time, before)};
    if (state->reorder)
        reorder_pass(state->reorder, batch, &run->rig.schema, &state->released);
    batch = rig_admit(&run->rig, state->reorder ? &state->released : batch);
    timestamp closed_until =
        state->lane.closed.count > 0 ? ARRAY_LAST(&state->lane.closed).period.end : TIME_NONE;
    window_lane_add(&state->lane, batch);
    state->waiting += 1 - batch->rows;
    for (size_t row = 0; row < batch->rows; row++)
        state->arrivals.items[(size_t)batch->columns.items[RIG_VALUE].numbers[row]].fate =
            batch->times[row] < closed_until ? LATE : COUNTED;

    tell_of_arrival(run, event, event->time < before);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    const struct seen_windows *closed = &state->lane.closed;
    uint64_t first = 0, revised = 0, exact = 0;
    ARRAY_EACH (window, closed) {
        first += window->rows_at_first;
        revised += window->rows;
    }
    for (size_t i = 0; closed->count > 0 && i < run->taken; i++)
        exact += run_event(run, i)->time < ARRAY_LAST(closed).period.end;
    answers_add(answers, "as first sent", amount_label(state->waiting, "row"),
                "%s in closed windows", amount_label(first, "row").text);
    answers_add(answers, "with revisions",
                label_printf("+ %s", amount_label(closed->count, "count").text), "%s",
                amount_label(revised, "row").text);
    answers_add(answers, "exact: sort the whole log", amount_label(run->taken, "row"), "%s",
                amount_label(exact, "row").text);
}

static void draw_arrival(const struct run *run, const struct axis *axis, struct pen label,
                         size_t index) {
    static const enum style styles[] = {STYLE_ACCENT, STYLE_DATA, STYLE_CRITICAL};
    struct arrival arrival = ((const struct state *)run->state)->arrivals.items[index];
    int row = label.y - axis->area.y, from = axis_x(axis, run_event(run, index)->time),
        to = axis_x(axis, arrival.time);
    pen_right(&label, MARGIN - 2, 0, index + 1 == run->taken ? STYLE_STRONG : STYLE_PLAIN,
              stream_time_label(&run->stream, arrival.time).text);
    for (int x = from + 1; x <= to; x++)
        put_in(axis->canvas, axis->area, x, row, x < to ? U'─' : U'┤', STYLE_WARNING);
    put_in(axis->canvas, axis->area, from, row, U"○■▲"[arrival.fate], styles[arrival.fate]);
}

static void draw_windows(const struct state *state, const struct axis *axis, int row) {
    struct seen_windows windows = window_lane_list(&state->lane);
    ARRAY_EACH (window, &windows)
        axis_draw_span(axis, row, axis_x(axis, window->period.start),
                       axis_x(axis, window->period.end) - 1,
                       (window->rows != window->rows_at_first
                            ? label_printf(" %s → %s ", count_label(window->rows_at_first).text,
                                           count_label(window->rows).text)
                            : label_printf(" %s ", count_label(window->rows).text))
                           .text,
                       window->is_open);
    ARRAY_FREE(&windows);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct area right = area;
    struct axis axis = axis_begin(
        run,
        (struct axis){canvas, area_take_right(&right, area.width - MARGIN), .cells_per_gap = 3}, 3);
    int lines = MAX(area.height - LINES_BELOW, 0),
        x = axis_x(&axis, clocks_now(run->rig.clocks)) + 1;
    size_t first = run->taken - MIN(run->taken, (size_t)lines);
    struct pen pen = pen_on(canvas, area, 0);
    pen_right(&pen, MARGIN - 2, 0, STYLE_STRONG, "arrives at");
    pen = pen_at(canvas, axis.area, MAX(x - 4, 0), 0);
    pen_text(&pen, STYLE_GOOD, x > 0 ? "watermark" : "");
    for (int row = 1; row <= lines; row++)
        put_in(canvas, axis.area, x, row, U'│', STYLE_GOOD);
    for (size_t i = first; i < run->taken; i++)
        draw_arrival(run, &axis, pen_on(canvas, area, 1 + (int)(i - first)), i);
    pen = pen_on(canvas, area, lines + 1);
    pen_right(&pen, MARGIN - 2, 0, STYLE_STRONG, "event time");
    axis_draw(&axis, &run->stream, lines + 1, run->settings[SIZE].span);
    pen = pen_on(canvas, area, lines + 2);
    pen_right(&pen, MARGIN - 2, 0, STYLE_STRONG, "windows");
    draw_windows(state, &axis, lines + 2);
    pen = pen_at(canvas, area, MARGIN, lines + 3);
    pen_text(&pen, STYLE_PLAIN, "○ waiting   ■ counted   ▲ revised its window   ──┤ its delay");
}

static void end(struct run *run) {
    struct state *state = run->state;
    if (state->reorder)
        reorder_free(state->reorder);
    batch_free(&state->released);
    window_lane_free(&state->lane);
    ARRAY_FREE(&state->arrivals);
}

const struct lesson lesson_watermarks = {
    .name = "watermarks",
    .title = "Event time, arrival time and late rows",
    .introduction = "Rows do not arrive in the order in which they happened. So when is a window "
                    "complete? A watermark is our guess at that.",
    .picture_name = "When each row happened, in the order of arrival",
    .events = {"amount", .example = "7 -8m", .is_shown_by_time = true},
    .parameters = {{"lateness", "0 1 2 4 8", 2, PARAMETER_GAPS},
                   {"window", "4 5 10", 1, PARAMETER_GAPS}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
