/* The running mean and variance, beside the formula that the textbooks give. */
#include "feedtop/stat/moments.h"
#include "sketchpad.h"

enum { OFFSET };

struct state {
    struct moments before, now, shifted;
    double sum, squares; /* of the shifted values */
};

static void write_script(struct stream *stream, struct random *random) {
    for (int i = 0; i < 30; i++)
        stream_add_next(stream, NULL, 1 + random_below(random, 9));
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    const char *name = run->stream.value_name;
    buffer_printf(out,
                  "feeds:\n"
                  "  sensor:\n%s"
                  "    derive:\n"
                  "      running_mean: mean(%s)\n"
                  "      running_variance: var(%s)\n"
                  "      recent_mean: mean(%s, 10 rows)\n",
                  source.lines, name, name, name);
}

static double variance_of(const struct moments *moments) {
    return moments_sd(moments) * moments_sd(moments);
}

static double textbook_variance(const struct state *state) {
    double n = state->now.count;
    return n > 1 ? (state->squares - state->sum * state->sum / n) / (n - 1) : NAN;
}

static bool has_broken_down(const struct state *state) {
    return fabs(textbook_variance(state) - variance_of(&state->now)) >
           0.01 * variance_of(&state->now);
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    double value = event->value, shifted = value + run->settings[OFFSET].number,
           delta = value - moments_mean(&state->now);
    if (isnan(value)) {
        tell(run, "The reading is missing, so it is skipped. To count it as 0, or as its code, "
                  "would drag the mean down.");
        return;
    }
    struct moments one = moments_of_one(value, (double)run->taken),
                   shifted_one = moments_of_one(shifted, (double)run->taken);
    state->before = state->now;
    moments_merge(&state->now, &one);
    moments_merge(&state->shifted, &shifted_one);
    state->sum += shifted;
    state->squares += shifted * shifted;
    if (state->now.count == 1)
        tell(run, "The first value is its own mean. M2 is the sum of the squared distances from "
                  "the mean, and a variance needs a second value.");
    else if (textbook_variance(state) < 0)
        tell(run, "The sum of squares now gives a negative variance, which cannot be. The running "
                  "update is unharmed, as it squares only small distances.");
    else if (has_broken_down(state) && run->taken % 3 == 0)
        tell(run, "A double has about 16 digits, and the two large sums agree in nearly all of "
                  "them. What is left after subtracting is rounding error.");
    else
        tell(run,
             "%s is %s %s the mean, so the mean moves by 1/%s of that. The value itself is then "
             "thrown away.",
             short_label(value).text, short_label(fabs(delta)).text, delta < 0 ? "below" : "above",
             short_label(state->now.count).text);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    double n = state->now.count, mean = 0, squares = 0;
    for (size_t i = 0; i < run->taken; i++)
        mean += isnan(run_event(run, i)->value) ? 0 : run_event(run, i)->value / n;
    for (size_t i = 0; i < run->taken; i++)
        squares += isnan(run_event(run, i)->value) ? 0 : pow(run_event(run, i)->value - mean, 2);
    double offset = run->settings[OFFSET].number;
    answers_add(answers, "running update", amount_label(3, "number"), "variance %s, mean %s",
                short_label(variance_of(&state->shifted)).text,
                short_label(moments_mean(&state->shifted) - offset).text);
    answers_add(answers, "sum of squares", amount_label(3, "number"), "variance %s%s",
                short_label(textbook_variance(state)).text,
                has_broken_down(state) ? "  wrong" : "");
    answers_add(answers, "exact: two passes", amount_label((uint64_t)n, "number"),
                "variance %s, mean %s", short_label(n > 1 ? squares / (n - 1) : NAN).text,
                short_label(n > 0 ? mean : NAN).text);
}

static void draw_line(struct pen pen, const char *name, const char *formula, struct label working,
                      double result) {
    pen_right(&pen, 8, 1, STYLE_STRONG, name);
    pen_left(&pen, 25, 1, STYLE_PLAIN, formula);
    if (isnan(result))
        return;
    pen_left(&pen, MAX(canvas_measure(pen.canvas, working.text) + 2, 30), 1, STYLE_DATA,
             label_printf("= %s", working.text).text);
    pen_printf(&pen, STYLE_STRONG, "= %s", short_label(result).text);
}

static struct label operand(double value) {
    return label_printf(value < 0 ? "(%s)" : "%s", short_label(value).text);
}

static void draw_update(const struct state *state, struct canvas *canvas, struct area area) {
    const struct moments *before = &state->before, *now = &state->now;
    double old_mean = before->count > 0 ? moments_mean(before) : 0, mean = moments_mean(now),
           delta = now->count > 0 ? now->last - old_mean : NAN;
    struct label n = short_label(now->count), d = operand(delta), old = operand(old_mean);
    draw_line(pen_on(canvas, area, 0), "n", "= n + 1",
              label_printf("%s + 1", short_label(before->count).text),
              now->count > 0 ? now->count : NAN);
    draw_line(pen_on(canvas, area, 1), "d", "= x - mean",
              label_printf("%s - %s", short_label(now->last).text, old.text), delta);
    draw_line(pen_on(canvas, area, 2), "mean", "= mean + d / n",
              label_printf("%s + %s / %s", old.text, d.text, n.text), mean);
    draw_line(pen_on(canvas, area, 3), "M2", "= M2 + d × (x - new mean)",
              label_printf("%s + %s × %s", short_label(before->squares).text, d.text,
                           operand(now->last - mean).text),
              now->count > 0 ? now->squares : NAN);
    draw_line(
        pen_on(canvas, area, 4), "variance", "= M2 / (n - 1)",
        label_printf("%s / %s", short_label(now->squares).text, short_label(now->count - 1).text),
        variance_of(now));
}

/* The digits past the sixteenth are only those of the nearest double. */
static void draw_digits(struct pen pen, const char *name, double value, int width, int decimals,
                        int noisy) {
    struct label digits = label_printf("%*.*f", width, decimals, value);
    int sure = MAX((int)strlen(digits.text) - noisy, 0);
    pen_right(&pen, 24, 2, STYLE_PLAIN, name);
    pen_printf(&pen, STYLE_STRONG, "%.*s", sure, digits.text);
    pen_text(&pen, STYLE_CRITICAL, digits.text + sure);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    double n = state->now.count, squared_sum = state->sum * state->sum / n;
    draw_update(state, canvas, area_take_top(&area, 6));
    struct pen pen = pen_on(canvas, area, 0);
    pen_printf(&pen, STYLE_ACCENT, "Now add %s to every value. The variance should not change.",
               short_label(run->settings[OFFSET].number).text);
    if (n == 0 || !(state->squares < 1e40))
        return;
    int whole = (int)log10(fmax(state->squares, 1)) + 1, decimals = whole < 14 ? 2 : 0,
        width = whole + (decimals ? 3 : 0), noisy = MAX(whole - 16, 0);
    draw_digits(pen_on(canvas, area, 2), "sum of x × x", state->squares, width, decimals, noisy);
    draw_digits(pen_on(canvas, area, 3), "- (sum of x)^2 / n", squared_sum, width, decimals, noisy);
    draw_digits(pen_on(canvas, area, 4), "=", state->squares - squared_sum, width, decimals,
                noisy ? width : 0);
    pen = pen_at(canvas, area, 26 + width + 2, 4);
    pen_printf(&pen, STYLE_PLAIN, "should be M2, %s", short_label(state->now.squares).text);
    pen = pen_at(canvas, area, 26 + width - noisy, 5);
    pen_printf(&pen, STYLE_CRITICAL, "%.*s%s", noisy, "^^^^^^^^^^^^^^^^^^^^^^^^^",
               noisy ? " past a double's 16 digits" : "");
}

const struct lesson lesson_mean = {
    .name = "mean",
    .title = "A running mean and variance",
    .introduction = "A stream has no end, so we cannot keep its values and average them later. "
                    "Three numbers are enough, if they are the right three.",
    .picture_name = "Welford's update for a new x; M2 sums the squared distances from the mean",
    .events = {"reading", .example = "12"},
    .parameters = {{"offset", "0 1000 1000000 100000000 1000000000", 4}},
    .ignores_time = true,
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .take = take,
    .answer = answer,
    .draw = draw,
};
