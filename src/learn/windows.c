/* One stream under each kind of window. */
#include "sketchpad.h"
#include "window_lane.h"

enum { SIZE, ROWS, GAP, HALF_LIFE };
enum { TUMBLING, SLIDING, SESSION, TUMBLING_ROWS, SLIDING_ROWS, KIND_COUNT, MARGIN = 22 };

static const char *const lane_names[] = {"tumbling", "sliding", "session", "by_length",
                                         "sliding_by_length"};

struct state {
    struct window_lane lanes[KIND_COUNT];
    struct expr *decayed;
    double decayed_sum;
};

static void write_script(struct stream *stream, struct random *random) {
    static const int minutes[] = {0,  1,  2,  4,  5,  6,  7,  12, 13, 15, 16, 17, 18, 19,
                                  20, 26, 28, 29, 30, 31, 33, 38, 39, 40, 41, 43, 44, 50};
    TABLE_EACH (minute, minutes)
        stream_add(stream, *minute, NULL, 1 + random_below(random, 9));
}

static struct window_spec spec_of(const struct run *run, size_t lane) {
    timestamp size = run->settings[SIZE].span;
    int64_t rows = (int64_t)run->settings[ROWS].number;
    const struct window_spec specs[] = {{WINDOW_TIME, size},
                                        {WINDOW_TIME, size, size / 2},
                                        {WINDOW_SESSION, run->settings[GAP].span},
                                        {WINDOW_ROWS, rows},
                                        {WINDOW_ROWS, rows, rows / 2}};
    return specs[lane];
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  sales:\n"
                  "%s",
                  source.lines);
    for (size_t lane = 0; lane < KIND_COUNT; lane++)
        buffer_printf(out, "  %s: {from: sales, window: %s}\n", lane_names[lane],
                      window_spec_label(spec_of(run, lane)).text);
    buffer_printf(out,
                  "  decaying:\n"
                  "    from: sales\n"
                  "    derive:\n"
                  "      recent: sum(%s, decay %s)\n",
                  run->stream.value_name, run->settings[HALF_LIFE].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    for (size_t lane = 0; lane < KIND_COUNT; lane++)
        window_lane_begin(&state->lanes[lane], &run->rig.schema,
                          run->rig.settings.feeds.items[lane + 1].window);
    state->decayed = rig_derive(&run->rig, "recent", rig_scope(&run->rig));
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    const struct window_lane *kinds = state->lanes;
    const struct batch *batch = rig_admit(&run->rig, rig_row(&run->rig, event));
    TABLE_EACH (lane, state->lanes)
        window_lane_add(lane, batch);
    state->decayed_sum = expr_evaluate(state->decayed, batch).numbers[0];
    if (batch->standings[0].is_late)
        tell(run, "This row is late. Windows of time put it where it belongs, windows of length "
                  "take it as the next row, and the decaying sum skips it.");
    else if (kinds[SESSION].has_news)
        tell(run,
             "The pause was at least %s, so the session ended, with a sum of %s. The data decides "
             "how long a session is.",
             run->settings[GAP].label.text, short_label(kinds[SESSION].news.sum).text);
    else if (kinds[TUMBLING].has_news)
        tell(run,
             "The time has reached %s, so a tumbling window closes with a sum of %s. Each event is "
             "in exactly one of those.",
             stream_time_label(&run->stream, kinds[TUMBLING].news.period.end).text,
             short_label(kinds[TUMBLING].news.sum).text);
    else if (kinds[TUMBLING_ROWS].has_news)
        tell(run,
             "That makes %s rows, so a window of length closes with a sum of %s. The clock has no "
             "say in it.",
             run->settings[ROWS].label.text, short_label(kinds[TUMBLING_ROWS].news.sum).text);
    else if (kinds[SLIDING].has_news)
        tell(run,
             "A sliding window closes with a sum of %s. They overlap, so each event is counted in "
             "two of them.",
             short_label(kinds[SLIDING].news.sum).text);
    else if (run->taken % 2 == 0)
        tell(run,
             "A decaying window has no edge. Every event still counts, but its weight halves every "
             "%s.",
             run->settings[HALF_LIFE].label.text);
    else
        tell(run, "%s is added to the sum of every window that is open.",
             short_label(event->value).text);
}

static double weight_of(const struct run *run, timestamp age) {
    return exp2(-(double)age / (double)run->settings[HALF_LIFE].span);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    struct seen_windows windows = window_lane_list(&state->lanes[TUMBLING]);
    struct seen_window latest = windows.count > 0 ? ARRAY_LAST(&windows) : (struct seen_window){0};
    timestamp now = run_now(run);
    double sum = 0, decayed = 0;
    for (const struct event *event = run_event(run, 0); event < run_event(run, run->taken);
         event++) {
        sum += event->time >= latest.period.start && !isnan(event->value) ? event->value : 0;
        decayed += isnan(event->value) || run_was_late(run, event)
                       ? 0
                       : event->value * weight_of(run, now - event->time);
    }
    answers_add(answers, "a running sum for each", amount_label(2, "number"),
                "tumbling %s, decaying %s", short_label(latest.sum).text,
                short_label(state->decayed_sum).text);
    answers_add(answers, "exact: add up the log", amount_label(run->taken, "row"),
                "tumbling %s, decaying %s", short_label(sum).text, short_label(decayed).text);
    ARRAY_FREE(&windows);
}

/* Sliding windows take turns on two lines. Returns the lines that it took. */
static int draw_lane(const struct run *run, const struct axis *axis, size_t lane, int row) {
    struct window_spec spec = spec_of(run, lane);
    struct seen_windows windows =
        window_lane_list(&((const struct state *)run->state)->lanes[lane]);
    int lines = spec.step > 0 ? 2 : 1;
    ARRAY_EACH (window, &windows)
        axis_draw_span(axis, row + (int)(window - windows.items) % lines,
                       axis_x(axis, window->period.start),
                       axis_x(axis, window->period.end) + (spec.kind == WINDOW_TIME ? -1 : 1),
                       short_label(window->sum).text, window->is_open);
    ARRAY_FREE(&windows);
    return lines;
}

static void draw_events(const struct run *run, const struct axis *axis, int weights_row) {
    timestamp now = run_now(run);
    for (const struct event *event = run_event(run, 0); event < run_event(run, run->taken);
         event++) {
        bool is_digit =
            event->value >= 0 && event->value <= 9 && event->value == floor(event->value);
        int x = axis_x(axis, event->time);
        put_in(axis->canvas, axis->area, x, 1, is_digit ? '0' + (uint32_t)event->value : U'●',
               event == run_last(run) ? STYLE_SELECTED : STYLE_STRONG);
        if (!run_was_late(run, event))
            put_in(axis->canvas, axis->area, x, weights_row,
                   U'▁' + (uint32_t)(7 * weight_of(run, now - event->time)), STYLE_DATA);
    }
}

static void draw_name(struct canvas *canvas, struct area area, int row, const char *kind,
                      const char *size) {
    struct pen pen = pen_on(canvas, area, row);
    pen_left(&pen, 8, 1, STYLE_STRONG, kind);
    pen_left(&pen, MARGIN - 10, 0, STYLE_PLAIN, size);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    struct area right = area;
    struct axis axis = axis_begin(
        run,
        (struct axis){canvas, area_take_right(&right, area.width - MARGIN), .cells_per_gap = 2}, 5);
    int row = 3;
    axis_draw(&axis, &run->stream, 0, run->settings[SIZE].span);
    draw_name(canvas, area, 1, "events", "");
    for (size_t lane = 0; lane < KIND_COUNT; lane++) {
        struct window_spec spec = spec_of(run, lane);
        bool is_timed = spec.kind != WINDOW_ROWS;
        draw_name(canvas, area, row, lane_names[is_timed ? lane : lane - TUMBLING_ROWS],
                  label_printf(lane == SESSION ? "gap %s"
                               : is_timed      ? "%s"
                                               : "%s rows",
                               run->settings[lane == SESSION ? GAP
                                             : is_timed      ? SIZE
                                                             : ROWS]
                                   .label.text)
                      .text);
        if (spec.step > 0)
            draw_name(canvas, area, row + 1, "",
                      label_printf("every %s", (is_timed ? duration_exact_label(spec.step)
                                                         : count_label((uint64_t)spec.step))
                                                   .text)
                          .text);
        row += draw_lane(run, &axis, lane, row) + (lane == SESSION);
    }
    draw_name(canvas, area, row + 1, "decaying", "weights");
    draw_events(run, &axis, row + 1);
}

static void end(struct run *run) {
    struct state *state = run->state;
    TABLE_EACH (lane, state->lanes)
        window_lane_free(lane);
    expr_free(state->decayed);
}

const struct lesson lesson_windows = {
    .name = "windows",
    .title = "Tumbling, sliding, session and decaying windows",
    .introduction = "To sum a stream that never ends, cut it into windows. Here the same events go "
                    "through six kinds at once.",
    .picture_name = "Each window with its sum:  [==] closed  [--> open",
    .events = {"amount", .example = "7"},
    .parameters = {{"size", "4 6 10 12", 1, PARAMETER_GAPS},
                   {"rows", "4 6 8", 0},
                   {"gap", "2 3 4 6", 1, PARAMETER_GAPS},
                   {"half-life", "1 2 4 8", 2, PARAMETER_GAPS}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
