/* A threshold, flapping and its cure, and a sensor that stops. */
#include "feedtop/alert/alerts.h"

#include "sketchpad.h"

enum { LIMIT, HOLD, CLEAR, CODE };
enum lane { PLAIN, STEADY, MISSING, LANE_COUNT };
enum mark { QUIET, PENDING, FIRING };

static const char *const rule_names[] = {"plain", "steady", "missing"};

struct moment_of_lanes {
    enum mark marks[LANE_COUNT];
    uint32_t missing_run;
};

struct state {
    struct alerts *alerts;
    ARRAY(struct moment_of_lanes) moments;
    uint64_t fired[LANE_COUNT], above;
};

static void write_script(struct stream *stream, struct random *random) {
    static const int shape[] = {71, 72, 70, 72, 73, 87, 73, 72, 71, 0,  72, 74, 77,
                                79, 81, 79, 81, 79, 82, 79, 81, 83, 85, 84, 79, 84,
                                86, 78, 83, 85, 81, 77, 73, 71, 72, 71, 70, 72, 71,
                                73, 0,  0,  0,  0,  0,  0,  0,  0,  72, 71, 73, 72};
    TABLE_EACH (level, shape)
        stream_add_next(stream, NULL,
                        *level ? *level + ((int)random_below(random, 13) - 6) / 10.0
                               : MISSING_CODE);
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    const char *name = run->stream.value_name, *limit = run->settings[LIMIT].label.text;
    buffer_printf(out,
                  "feeds:\n"
                  "  sensor:\n"
                  "%s",
                  source.lines);
    if (!isnan(run->settings[CODE].number) && !strstr(source.lines, "missing:"))
        buffer_printf(out, "    missing: [%d]\n", MISSING_CODE);
    buffer_printf(out,
                  "    watches: [missing]\n"
                  "alerts:\n"
                  "  plain:\n"
                  "    when: %s > %s\n"
                  "  steady:\n"
                  "    when: %s > %s\n"
                  "    for: %s rows\n",
                  name, limit, name, limit, run->settings[HOLD].label.text);
    if (!isnan(run->settings[CLEAR].number))
        buffer_printf(out, "    clear: %s < %s\n", name, run->settings[CLEAR].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    state->alerts = alerts_new(&run->rig.settings, rig_feed(&run->rig), rig_scope(&run->rig));
}

static void tell_of_value(struct run *run, double value, struct moment_of_lanes was,
                          struct moment_of_lanes is) {
    const struct state *state = run->state;
    struct label shown = short_label(value), limit = run->settings[LIMIT].label;
    if (is.marks[STEADY] == FIRING && was.marks[STEADY] != FIRING &&
        run->settings[HOLD].number == 1)
        tell(run,
             "%s is above %s. With for = 1 the steady rule is no steadier: it fires on a single "
             "value.",
             shown.text, limit.text);
    else if (is.marks[STEADY] == FIRING && is.marks[PLAIN] != FIRING && was.marks[PLAIN] != FIRING)
        tell(run, "%s is still not below the clear level, %s, so the steady rule keeps firing.",
             shown.text, run->settings[CLEAR].label.text);
    else if (is.marks[STEADY] == FIRING && was.marks[STEADY] != FIRING)
        tell(run,
             "%s is above %s, and it has been so for %s. Now the steady rule fires too: this is a "
             "real incident.",
             shown.text, limit.text,
             amount_label((uint64_t)run->settings[HOLD].number, "row").text);
    else if (is.marks[STEADY] != FIRING && was.marks[STEADY] == FIRING)
        tell(run,
             "%s is low enough to resolve the steady rule. So far it has fired %s, and the plain "
             "rule %s.",
             shown.text, amount_label(state->fired[STEADY], "time").text,
             amount_label(state->fired[PLAIN], "time").text);
    else if (is.marks[STEADY] == FIRING && is.marks[PLAIN] != FIRING)
        tell(run,
             "%s dips below %s, so the plain rule resolves. The steady one holds on until a value "
             "is below its clear level, %s.",
             shown.text, limit.text, run->settings[CLEAR].label.text);
    else if (is.marks[PLAIN] == FIRING && was.marks[PLAIN] != FIRING && state->fired[PLAIN] > 2)
        tell(run,
             "%s crosses %s again, and the plain rule has now fired %s times. This is flapping: "
             "one trouble, and a message at every wobble.",
             shown.text, limit.text, count_label(state->fired[PLAIN]).text);
    else if (is.marks[PLAIN] == FIRING && is.marks[STEADY] != FIRING)
        tell(run,
             "%s is above %s, so the plain rule is firing. The steady one is only pending: it "
             "wants %s rows in a row.",
             shown.text, limit.text, run->settings[HOLD].label.text);
    else if (is.marks[PLAIN] == FIRING)
        tell(run,
             "%s is above %s. Both rules are firing, and a rule that stays firing sends nothing "
             "more.",
             shown.text, limit.text);
    else if (was.marks[MISSING] == FIRING)
        tell(run, "The sensor is back with %s, so the missing alert resolves.", shown.text);
    else if (was.marks[PLAIN] == FIRING)
        tell(run,
             "%s is back below %s, so the plain rule resolves. It was too brief for the steady "
             "rule.",
             shown.text, limit.text);
    else
        tell(run, "%s is not above %s, so both rules are quiet.", shown.text, limit.text);
}

static void tell_of_lack(struct run *run, struct moment_of_lanes is) {
    if (is.marks[MISSING] == FIRING)
        tell(run,
             "That is %s missing in a row, so the missing watch is firing. No threshold would ever "
             "notice a dead sensor.",
             count_label(is.missing_run).text);
    else
        tell(run,
             "The reading is missing, %s in a row. That neither fires nor resolves a rule. Six in "
             "a row would be an outage.",
             count_label(is.missing_run).text);
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct moment_of_lanes was = state->moments.count ? ARRAY_LAST(&state->moments)
                                                      : (struct moment_of_lanes){0},
                           is = was;
    double value = event->value == run->settings[CODE].number ? NAN : event->value;
    struct batch *batch =
        rig_admit(&run->rig, rig_row(&run->rig, &(struct event){event->time, value}));
    const struct alert_events *events = alerts_observe(state->alerts, batch, (struct sharing){0});
    struct pending_alerts pending = {0};
    ARRAY_EACH (alert, events) {
        for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
            is.marks[lane] = strcmp(alert->rule, rule_names[lane]) != 0 ? is.marks[lane]
                             : alert->is_firing                         ? FIRING
                                                                        : QUIET;
            state->fired[lane] += alert->is_firing && strcmp(alert->rule, rule_names[lane]) == 0;
        }
    }
    alerts_list_pending(state->alerts, &pending);
    is.marks[STEADY] = is.marks[STEADY] == FIRING ? FIRING : pending.count > 0 ? PENDING : QUIET;
    is.missing_run = batch->standings[0].is_late ? was.missing_run
                     : isnan(value)              ? was.missing_run + 1
                                                 : 0;
    *ARRAY_PUSH(&state->moments) = is;
    state->above += value > run->settings[LIMIT].number;
    ARRAY_FREE(&pending);
    if (batch->standings[0].is_late)
        tell(run, "This row is late. An alert is about the present, so a late row neither fires "
                  "nor resolves one.");
    else if (isnan(value))
        tell_of_lack(run, is);
    else if (value == MISSING_CODE)
        tell(run, "-200 is the sensor's code for no reading, but nobody said so. It passes for a "
                  "very cold value, and the outage goes unseen.");
    else
        tell_of_value(run, value, was, is);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    answers_add(answers, "plain rule", (struct label){"1 bit"}, "fired %s",
                amount_label(state->fired[PLAIN], "time").text);
    answers_add(answers, "steady rule: for, clear", (struct label){"1 bit, 1 count"}, "fired %s",
                amount_label(state->fired[STEADY], "time").text);
    answers_add(answers, "exact: search the log", amount_label(run->taken, "row"), "%s above %s",
                amount_label(state->above, "row").text, run->settings[LIMIT].label.text);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    static const enum style styles[] = {STYLE_FAINT, STYLE_WARNING, STYLE_CRITICAL};
    const struct state *state = run->state;
    struct area lanes = area_take_bottom(&area, LANE_COUNT + 1);
    struct plot plot = plot_begin(run, (struct plot){canvas, area, 13, area.width < 110 ? 1 : 2},
                                  run->settings[LIMIT].number);
    struct pen legend = pen_at(canvas, lanes, plot.margin, LANE_COUNT);
    if (!isnan(run->settings[CLEAR].number))
        plot_level(&plot, run->settings[CLEAR].number, "clear", STYLE_GOOD);
    plot_level(&plot, run->settings[LIMIT].number, "limit", STYLE_WARNING);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        struct pen pen = pen_on(canvas, lanes, lane);
        pen_right(&pen, plot.margin - 2, 0, STYLE_STRONG, rule_names[lane]);
    }
    for (size_t i = plot.first; i < run->taken; i++) {
        const struct moment_of_lanes *moment = &state->moments.items[i];
        double value = run_event(run, i)->value;
        plot_value(&plot, i, moment->missing_run > 0 ? NAN : value, U'●',
                   value > run->settings[LIMIT].number ? STYLE_CRITICAL : STYLE_DATA);
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            enum mark mark = moment->marks[lane];
            bool counts = lane == MISSING && mark == QUIET && moment->missing_run > 0;
            put_in(canvas, lanes, plot_x(&plot, i), lane,
                   counts ? '0' + MIN(moment->missing_run, 9) : U"·○■"[mark],
                   counts ? STYLE_WARNING : styles[mark]);
        }
    }
    pen_text(&legend, STYLE_PLAIN, "■ firing   ○ pending   × no reading");
}

static void end(struct run *run) {
    struct state *state = run->state;
    alerts_free(state->alerts);
    ARRAY_FREE(&state->moments);
}

const struct lesson lesson_alerts = {
    .name = "alerts",
    .title = "Thresholds, flapping and missing values",
    .introduction = "The simplest stream query looks at one reading at a time: is it above a "
                    "limit? See what noise and a dead sensor do to that.",
    .picture_name = "Readings, and the state of each alert",
    .events = {"temp", .example = "91.5"},
    .parameters = {{"limit", "78 80 82 85", 1, PARAMETER_LEVEL, "0.75 0.85 0.9 0.95"},
                   {"for", "1 2 3 4 6", 2},
                   {"clear", "72 75 77 off", 1, PARAMETER_LEVEL, "0.4 0.6 0.7"},
                   {"missing", "none -200", 1}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
