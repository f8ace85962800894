/* The shapes of a series, and where its line is going. */
#include "sketchpad.h"

enum { ROWS, FULL, SIGMAS };
enum figure { TREND, TURN, OUTLIER, BOTTOMS, UNTIL_FULL, SLOPE, LINE_END, FIGURE_COUNT };
enum { MARGIN = 10, LANES = 2, SHAPE_WINDOWS = 4 };

static const char *const figure_names[] = {"direction",  "last_turn",  "z",       "bottoms",
                                           "until_full", "per_second", "line_now"};

struct findings {
    int direction, turn; /* 1 for rising and for a peak, -1 for their opposites */
    bool is_outlier, has_bottoms, is_new_turn;
    double z, until_full, slope, line_end;
};

struct state {
    struct expr *figures[FIGURE_COUNT];
    ARRAY(struct findings) findings; /* by event */
};

static void write_script(struct stream *stream, struct random *random) {
    static const struct {
        int steps;
        double to;
    } legs[] = {{12, 40}, {1, 62}, {1, 40}, {9, 40}, {9, 70}, {9, 30},
                {5, 55},  {5, 30}, {5, 55}, {5, 30}, {6, 55}, {23, 101}};
    double level = legs[0].to;
    TABLE_EACH (leg, legs)
        for (int left = leg->steps; left > 0; left--)
            stream_add_next(
                stream, NULL,
                round(10 * ((level += (leg->to - level) / left) + 0.6 * random_normal(random))) /
                    10);
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    const char *x = run->stream.value_name;
    int rows = (int)run->settings[ROWS].number;
    buffer_printf(out,
                  "feeds:\n"
                  "  disk:\n%s"
                  "    derive:\n"
                  "      direction: trend(%s, %d rows)\n"
                  "      last_turn: turn(%s, %d rows)\n"
                  "      z: zscore(%s, %d rows)\n"
                  "      bottoms: triple_bottom(%s, %d rows)\n",
                  source.lines, x, rows, x, 2 * rows, x, rows, x, SHAPE_WINDOWS * rows);
    buffer_printf(out,
                  "      per_second: slope(%s, %d rows)\n"
                  "      line_now: forecast(%s, %d rows, 0s)\n"
                  "      until_full: time_until(%s, %s, %d rows)\n",
                  x, rows, x, rows, x, run->settings[FULL].label.text, rows);
    buffer_printf(out,
                  "alerts:\n"
                  "  outlier: {when: abs(z) > %s, each: true}\n",
                  run->settings[SIGMAS].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        state->figures[figure] = rig_derive(&run->rig, figure_names[figure], rig_scope(&run->rig));
}

static int side_of(struct vector word, const char *high, const char *low) {
    return slice_is(word.texts[0].slice, high) - slice_is(word.texts[0].slice, low);
}

static struct label duration_of(double seconds) {
    return duration_label((timestamp)(fmin(seconds, 1e11) * 1e6));
}

static void tell_findings(struct run *run, const struct event *event, struct findings was,
                          struct findings is) {
    const char *rows = run->settings[ROWS].label.text;
    if (isnan(event->value))
        tell(run, "The reading is missing, so the line is fitted to the others.");
    else if (is.is_outlier)
        tell(run,
             "%s is %.0f standard deviations from the %s values before it: an outlier. It is a "
             "peak of sorts, but no trend.",
             short_label(event->value).text, fabs(is.z), rows);
    else if (is.has_bottoms && !was.has_bottoms)
        tell(run, "That is the third trough at about the same level: a triple bottom. To see it "
                  "takes only the last five turns.");
    else if (is.is_new_turn)
        tell(run,
             "The values have come back far enough to call that a %s. A turn can only ever be "
             "known some time after it.",
             is.turn > 0 ? "peak" : "trough");
    else if (is.until_full == 0)
        tell(
            run,
            "The line has reached %s. The warning came long before any threshold would have fired.",
            run->settings[FULL].label.text);
    else if (is.direction > 0 && was.direction > 0 && isfinite(is.until_full))
        tell(run,
             "If the line goes on, it reaches %s in %s. That is only as good as the line: it knows "
             "nothing of turns to come.",
             run->settings[FULL].label.text, duration_of(is.until_full).text);
    else if (is.direction != 0)
        tell(run, "The slope of the last %s values is too steep to be chance, so the series is %s.",
             rows, is.direction > 0 ? "rising" : "falling");
    else if (isnan(is.slope))
        tell(run, "A line is fitted to the last %s values, and there are not that many yet.", rows);
    else
        tell(run,
             "The last %s values are noise, or lie across a turn. No line fits them well enough to "
             "be trusted, so no trend is claimed.",
             rows);
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    const struct batch *batch = rig_admit(&run->rig, rig_row(&run->rig, event));
    struct vector values[FIGURE_COUNT];
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        values[figure] = expr_evaluate(state->figures[figure], batch);
    struct findings was =
                        state->findings.count ? ARRAY_LAST(&state->findings) : (struct findings){0},
                    is = {side_of(values[TREND], "rising", "falling"),
                          side_of(values[TURN], "peak", "trough"),
                          fabs(values[OUTLIER].numbers[0]) > run->settings[SIGMAS].number,
                          values[BOTTOMS].numbers[0] == 1,
                          false,
                          values[OUTLIER].numbers[0],
                          values[UNTIL_FULL].numbers[0],
                          values[SLOPE].numbers[0],
                          values[LINE_END].numbers[0]};
    is.is_new_turn = is.turn != 0 && is.turn != was.turn;
    *ARRAY_PUSH(&state->findings) = is;
    tell_findings(run, event, was, is);
    if (batch->standings[0].is_late)
        tell(run, "This row is late. It adds nothing to the line, which is about where the series "
                  "is going now.");
}

static double exact_slope(const struct run *run, size_t rows) {
    double count = 0, times = 0, values = 0, squares = 0, products = 0;
    for (size_t i = run->taken; i-- > 0 && rows > 0;) {
        const struct event *event = run_event(run, i);
        double time = seconds_of(event->time - run_last(run)->time);
        rows -= !run_was_late(run, event);
        if (isnan(event->value) || run_was_late(run, event))
            continue;
        count++;
        times += time;
        values += event->value;
        squares += time * time;
        products += time * event->value;
    }
    return (count * products - times * values) / (count * squares - times * times);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    size_t rows = (size_t)run->settings[ROWS].number, full = run->taken > 0 ? run->taken - 1 : 0;
    struct findings last = run->taken > 0 ? ARRAY_LAST(&state->findings)
                                          : (struct findings){.slope = NAN, .until_full = NAN};
    while (full < run->stream.events.count &&
           !(run_event(run, full)->value >= run->settings[FULL].number))
        full++;
    struct label gap = duration_exact_label(run->stream.gap);
    double per_gap = seconds_of(run->stream.gap);
    answers_add(answers, "line from running sums", amount_label(rows, "row"),
                "%s per %s, full in %s", short_label(round(100 * last.slope * per_gap) / 100).text,
                gap.text, isfinite(last.until_full) ? duration_of(last.until_full).text : "–");
    answers_add(
        answers, "exact: refit, and look ahead", amount_label(run->stream.events.count, "row"),
        "%s per %s, full in %s",
        short_label(run->taken >= rows ? round(100 * exact_slope(run, rows) * per_gap) / 100 : NAN)
            .text,
        gap.text,
        full < run->stream.events.count
            ? duration_label(MAX(run_event(run, full)->time - run_now(run), 0)).text
            : "–");
}

static void draw_line(const struct run *run, const struct plot *plot, struct findings last) {
    size_t rows = (size_t)run->settings[ROWS].number;
    for (size_t i = MAX(run->taken - MIN(rows, run->taken), plot->first);
         isfinite(last.line_end) && plot_x(plot, i) < plot->area.width &&
         (i < run->taken || last.direction != 0);
         i++) {
        double value = last.line_end + last.slope * seconds_of(run->stream.gap) *
                                           ((double)i + 1 - (double)run->taken);
        put_in(plot->canvas, plot->area, plot_x(plot, i), plot_row(plot, value),
               i < run->taken ? U'─' : U'·', STYLE_ACCENT);
    }
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct area lanes = area_take_bottom(&area, LANES + 1);
    struct plot plot = plot_begin(run, (struct plot){canvas, area, MARGIN, 1, .ahead = 14},
                                  run->settings[FULL].number);
    static const char *const names[] = {"trend", "found"};
    plot_level(&plot, run->settings[FULL].number, "full", STYLE_WARNING);
    if (run->taken > 0)
        draw_line(run, &plot, ARRAY_LAST(&state->findings));
    for (size_t i = plot.first; i < run->taken; i++) {
        const struct findings *found = &state->findings.items[i];
        bool has_new_bottoms = found->has_bottoms && (i == 0 || !found[-1].has_bottoms);
        int x = plot_x(&plot, i);
        plot_value(&plot, i, run_event(run, i)->value, found->is_outlier ? U'▲' : U'●',
                   found->is_outlier                                      ? STYLE_CRITICAL
                   : i + (size_t)run->settings[ROWS].number >= run->taken ? STYLE_STRONG
                                                                          : STYLE_DATA);
        put_in(canvas, lanes, x, 0, isnan(found->slope) ? ' ' : U"↘─↗"[found->direction + 1],
               found -> direction ? STYLE_ACCENT : STYLE_PLAIN);
        put_in(canvas, lanes, x, 1,
               found->is_outlier     ? U'▲'
               : has_new_bottoms     ? '3'
               : !found->is_new_turn ? ' '
               : found->turn > 0     ? 'P'
                                     : 'T',
               STYLE_WARNING);
    }
    for (int lane = 0; lane < LANES; lane++) {
        struct pen pen = pen_on(canvas, lanes, lane);
        pen_right(&pen, MARGIN - 2, 0, STYLE_STRONG, names[lane]);
    }
    struct pen legend = pen_at(canvas, lanes, MARGIN, LANES);
    pen_text(&legend, STYLE_PLAIN,
             "▲ outlier   P peak   T trough   3 triple bottom   ··· forecast");
}

static void end(struct run *run) {
    struct state *state = run->state;
    TABLE_EACH (figure, state->figures)
        expr_free(*figure);
    ARRAY_FREE(&state->findings);
}

const struct lesson lesson_trends = {
    .name = "trends",
    .title = "Trends, turns, outliers and forecasts",
    .introduction = "How full is the disk, and where is it going? A line through the last few "
                    "values tells a rise from noise, and says how long we have.",
    .picture_name = "The values, and the line through the latest",
    .events = {"used", .example = "95"},
    .parameters = {{"rows", "6 8 12 20", 1},
                   {"full", "80 90 100", 2, PARAMETER_LEVEL, "0.9 0.99 0.999"},
                   {"sigmas", "2 3 6 10", 3}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
