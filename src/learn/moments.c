/* The surprise number, from a few AMS variables. */
#include "feedtop/stat/moments.h"

#include "feedtop/stat/ams.h"
#include "item_counts.h"
#include "sketchpad.h"

enum { VARIABLES };
enum { LINES_BELOW = 3 };

struct state {
    struct ams few, many;
    struct item_counts exact;
    double surprise;
    struct moments values; /* of the items that are numbers */
    size_t chosen;         /* the variable that picked the last event, or SIZE_MAX */
};

/* A fair die, that is swapped for a loaded one. */
static void write_script(struct stream *stream, struct random *random) {
    for (int i = 0; i < 100; i++)
        stream_add_next(stream,
                        label_printf("%u", i >= 40 && random_below(random, 10) < 8
                                               ? 4
                                               : 1 + random_below(random, 6))
                            .text,
                        NAN);
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  die:\n%s"
                  "    derive:\n"
                  "      surprise: ams_moment(roll, 2)   # from 640 variables\n",
                  source.lines);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    state->few.stream.few_variables = (uint64_t)run->settings[VARIABLES].number;
    state->chosen = SIZE_MAX;
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct text item = text_of(slice_of(event->item));
    struct label name = item_label(event->item);
    uint32_t id = item_counts_add(&state->exact, item);
    size_t holders = 0;
    double value;
    state->surprise += 2 * state->exact.counts.items[id] - 1;
    ams_add(&state->few, item.hash, 2);
    ams_add(&state->many, item.hash, 2);
    if (number_parse(item.slice, &value)) {
        struct moments one = moments_of_one(value, (double)run->taken);
        moments_merge(&state->values, &one);
    }
    state->chosen = SIZE_MAX;
    for (size_t i = 0; i < state->few.variables.count; i++) {
        bool holds = state->few.variables.items[i].item == item.hash;
        state->chosen = holds && ams_variable_count(&state->few, i) == 1 ? i : state->chosen;
        holders += holds;
    }
    if (state->chosen != SIZE_MAX && run->taken <= state->few.variables.count)
        tell(run,
             "Variable %zu picks this place in the stream. It remembers the item, %s, and will "
             "count it from here on.",
             state->chosen + 1, name.text);
    else if (state->chosen != SIZE_MAX)
        tell(run,
             "Variable %zu is drawn to start again here, with %s. That keeps every place in the "
             "stream equally likely to be picked.",
             state->chosen + 1, name.text);
    else if (run->taken % 10 == 0 && state->exact.counts.count <= state->few.variables.count)
        tell(run, "With so few items, the exact counts are cheaper. But the variables would take "
                  "no more memory for a billion different items.");
    else if (run->taken % 4 == 1)
        tell(run, "Why 2c-1? An item that comes m times has places with c = 1 to m, and 1 + 3 + 5 "
                  "+ ... adds up to m squared.");
    else if (holders > 0)
        tell(run,
             "%s comes again, so c goes up in %s. A common item is both picked more often and "
             "counted higher.",
             name.text, amount_label(holders, "variable").text);
    else
        tell(run,
             "No variable holds %s, so only the length n grows. One variable is right only on "
             "average, so we take the mean of several.",
             name.text);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    answers_add(answers, "AMS: the variables' mean",
                amount_label(2 * state->few.variables.count, "number"), "%s",
                estimate_label(round(ams_estimate(&state->few, 2)), state->surprise).text);
    answers_add(answers, "ams_moment: exact to n = 640",
                amount_label(2 * state->many.variables.count, "number"), "%s",
                estimate_label(round(state->many.stream.estimate), state->surprise).text);
    answers_add(answers, "exact: count every item",
                amount_label(2 * state->exact.counts.count, "number"), "%s",
                short_label(state->surprise).text);
}

static void draw_counts(const struct run *run, struct canvas *canvas, struct area area) {
    const struct item_counts *exact = &((const struct state *)run->state)->exact;
    struct pen pen = pen_on(canvas, area, 0);
    uint32_t id = NO_ID, first = next_highest(exact->counts.items, exact->counts.count, NO_ID);
    pen_left(&pen, 8, 1, STYLE_PLAIN, "item");
    pen_right(&pen, 7, 0, STYLE_PLAIN, "count");
    pen_right(&pen, pen_room(&pen), 0, STYLE_PLAIN, "squared");
    for (int row = 1; row < area.height &&
                      (id = next_highest(exact->counts.items, exact->counts.count, id)) != NO_ID;
         row++) {
        const char *name = names_get(&exact->names, id).data;
        double count = exact->counts.items[id];
        pen = pen_on(canvas, area, row);
        bar_row_draw((struct pen){canvas, pen.x, pen.y, pen.end - 8}, 8, name,
                     count / exact->counts.items[first], short_label(count).text,
                     strcmp(name, run_last(run)->item) == 0 ? STYLE_ACCENT : STYLE_DATA);
        pen_right(&pen, pen_room(&pen), 0, STYLE_STRONG, short_label(count * count).text);
    }
}

static void draw_variables(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct pen pen = pen_on(canvas, area, 0);
    pen_text(&pen, STYLE_PLAIN, "variable  item       c   n × (2c-1)");
    for (size_t i = 0; i < state->few.variables.count; i++) {
        uint64_t count = ams_variable_count(&state->few, i);
        const char *name = "";
        ARRAY_EACH (item, &state->exact.names.by_id)
            name = item->hash == state->few.variables.items[i].item ? item->slice.data : name;
        pen = pen_on(canvas, area, (int)i + 1);
        pen_left(&pen, 9, 1, i == state->chosen ? STYLE_ACCENT : STYLE_PLAIN,
                 label_printf("%zu%s", i + 1, i == state->chosen ? " new" : "").text);
        pen_left(&pen, 7, 0, strcmp(name, run_last(run)->item) == 0 ? STYLE_ACCENT : STYLE_STRONG,
                 name);
        pen_right(&pen, 5, 1, STYLE_STRONG, count_label(count).text);
        pen_right(&pen, 12, 0, STYLE_DATA, count_label(run->taken * (2 * count - 1)).text);
    }
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct area below = area_take_bottom(&area, LINES_BELOW);
    double n = (double)run->taken, sd = moments_sd(&state->values),
           even = n * n / (double)state->exact.counts.count;
    draw_variables(run, canvas, area_take_right(&area, 35));
    area_take_right(&area, 4);
    draw_counts(run, canvas, area);
    if (run->taken == 0)
        return;
    struct pen pen = pen_on(canvas, below, 1);
    pen_printf(&pen, STYLE_STRONG, "Surprise %s", short_label(state->surprise).text);
    pen_printf(&pen, STYLE_PLAIN, " is how unevenly items repeat: %.1f× an even spread.",
               state->surprise / even);
    pen = pen_on(canvas, below, 2);
    pen_printf(&pen, STYLE_STRONG, "Variance %s", short_label(sd * sd).text);
    pen_text(&pen, STYLE_PLAIN,
             isnan(sd) ? " needs two numbers. The surprise takes any items."
                       : " is how far apart they are. Renaming changes only this.");
}

static void end(struct run *run) {
    struct state *state = run->state;
    ams_free(&state->few);
    ams_free(&state->many);
    item_counts_free(&state->exact);
}

const struct lesson lesson_moments = {
    .name = "moments",
    .title = "The surprise number: AMS",
    .introduction = "Is this die fair? The sum of each item's count squared is low if all come "
                    "equally often. AMS estimates it without the counts.",
    .picture_name = "The exact counts, and the variables that stand in for them",
    .events = {NULL, "roll", .example = "6"},
    .parameters = {{"variables", "1 2 4 8", 3}},
    .ignores_time = true,
    .spikes_in_bursts = true,
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
