/* Two streams, each of which waits in a buffer for the other. */
#include "feedtop/pattern/join.h"
#include "sketchpad.h"

enum { WITHIN };

/* Each names an event by its number. One that found no match has no click. */
struct outcome {
    size_t impression, click;
};

#define NO_CLICK SIZE_MAX

struct state {
    struct join *join;
    timestamp now;
    ARRAY(struct outcome) outcomes;
    uint64_t matches, exact;
};

struct waiting {
    size_t *items;
    size_t count, capacity;
};

static void write_script(struct stream *stream, struct random *random) {
    static const char *const users[] = {"ana", "bo", "cy", "dee", "eli", "fay", "gus", "hal"};
    /* A letter is a user, and a capital is a click. */
    static const char script[] = "abcAdeDfBGghhcHEabdfAAgFce";
    uint32_t turn = random_below(random, COUNT_OF(users));
    for (const char *letter = script; *letter; letter++)
        stream_add_next(
            stream, users[((uint32_t)(ascii_lower(*letter) - 'a') + turn) % COUNT_OF(users)], NAN)
            ->side = *letter < 'a';
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  events:\n%s"
                  "  impressions: {from: events, where: %s}\n"
                  "  clicks: {from: events, where: %s}\n"
                  "  clicked:\n"
                  "    join: [impressions, clicks]\n"
                  "    by: user\n"
                  "    within: %s\n"
                  "    result: all   # impressions with no click too\n",
                  source.lines, source.conditions[0], source.conditions[1],
                  run->settings[WITHIN].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    state->join = join_new(&run->rig.settings, rig_feed(&run->rig), NULL);
    state->now = TIME_NONE;
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        join_begin_side(state->join, side, rig_scope(&run->rig));
    join_schema(state->join);
}

static size_t event_in(struct join *join, const struct batch *rows, size_t row,
                       const char *column) {
    double number =
        rows->columns.items[schema_find(join_schema(join), slice_of(column))].numbers[row];
    return isnan(number) ? NO_CLICK : (size_t)number;
}

static void work(struct state *state) {
    struct join_limits limits = {{TIME_NEVER, TIME_NEVER}, state->now, TIME_NEVER / 2, UINT64_MAX};
    for (struct join_progress progress; (progress = join_work(state->join, limits)).has_worked;) {
        for (size_t row = 0; row < progress.rows->rows; row++) {
            *ARRAY_PUSH(&state->outcomes) =
                (struct outcome){event_in(state->join, progress.rows, row, "impressions.number"),
                                 event_in(state->join, progress.rows, row, "clicks.number")};
            state->matches += ARRAY_LAST(&state->outcomes).click != NO_CLICK;
        }
    }
}

/* Returns how far the nearest is of those that are too far, or 0. */
static timestamp count_exactly(const struct run *run, const struct event *event) {
    timestamp nearest = 0;
    for (const struct event *other = run_event(run, 0); other < event; other++) {
        if (other->side == event->side || strcmp(other->item, event->item) != 0)
            continue;
        timestamp distance = llabs(other->time - event->time);
        ((struct state *)run->state)->exact += distance <= run->settings[WITHIN].span;
        nearest = distance > run->settings[WITHIN].span ? distance : nearest;
    }
    return nearest;
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    uint64_t matches = state->matches;
    size_t known = state->outcomes.count;
    struct label user = item_label(event->item), within = run->settings[WITHIN].label;
    state->now = MAX(state->now, event->time);
    join_take(state->join, (enum join_side)event->side,
              rig_admit(&run->rig,
                        rig_row(&run->rig,
                                &(struct event){event->time, (double)run->taken - 1, event->item})),
              true);
    work(state);
    timestamp too_far = count_exactly(run, event);
    if (state->now - event->time > run->settings[WITHIN].span)
        tell(run,
             "This row is so late that its time is up. feedtop keeps expired rows a little longer, "
             "and there it finds %s. No output is taken back.",
             amount_label(state->matches - matches, "partner").text);
    else if (state->matches > matches + 1)
        tell(run, "The %s of %s finds %s rows in the other buffer, and each makes a pair.",
             run->stream.kind->sides[event->side], user.text,
             count_label(state->matches - matches).text);
    else if (state->matches > matches && event->side == SIDE_RIGHT)
        tell(run,
             "The click of %s finds that user's impression in the buffer: a match. Both stay, "
             "since each may match again.",
             user.text);
    else if (state->matches > matches)
        tell(run,
             "The impression of %s finds a click that came before it. That is why clicks have to "
             "wait in a buffer too.",
             user.text);
    else if (event->side == SIDE_RIGHT && too_far > 0)
        tell(run,
             "The click of %s is %s from the impression. That is too far to be a pair, and this "
             "limit is what lets the buffers forget.",
             user.text, duration_exact_label(too_far).text);
    else if (event->side == SIDE_RIGHT)
        tell(run,
             "The click of %s finds no impression. It waits for %s, in case the other stream is "
             "behind.",
             user.text, within.text);
    else if (state->outcomes.count > known)
        tell(run,
             "The impression of %s has waited %s with no click, so it expires. Only now can we say "
             "that it was not clicked.",
             item_label(run_event(run, ARRAY_LAST(&state->outcomes).impression)->item).text,
             within.text);
    else
        tell(run,
             "An ad is shown to %s. The impression waits in its buffer for up to %s, in case a "
             "click comes.",
             user.text, within.text);
}

static void note_waiting(void *waiting, const struct batch *batch, size_t row) {
    *ARRAY_PUSH((struct waiting *)waiting) = (size_t)batch->columns.items[RIG_VALUE].numbers[row];
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    struct waiting waiting = {0};
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        join_visit_waiting(state->join, side, note_waiting, &waiting);
    answers_add(answers, "two buffers", amount_label(waiting.count, "row"), "%s",
                amount_label(state->matches, "pair").text);
    answers_add(answers, "exact: try every pair", amount_label(run->taken, "row"), "%s",
                amount_label(state->exact, "pair").text);
    ARRAY_FREE(&waiting);
}

static bool is_just_matched(const struct run *run, size_t event) {
    const struct state *state = run->state;
    ARRAY_EACH (outcome, &state->outcomes)
        if (outcome->click != NO_CLICK &&
            MAX(outcome->impression, outcome->click) + 1 == run->taken &&
            (outcome->impression == event || outcome->click == event))
            return true;
    return false;
}

static void draw_buffer(const struct run *run, struct canvas *canvas, struct area area,
                        enum join_side side) {
    const struct state *state = run->state;
    struct box box = box_draw(canvas, area, side == SIDE_LEFT ? "impressions" : "clicks", false);
    struct waiting waiting = {0};
    join_visit_waiting(state->join, side, note_waiting, &waiting);
    size_t first = waiting.count - MIN(waiting.count, (size_t)box.inside.height);
    box_remark(&box,
               first > 0 ? label_printf("and %s more", count_label(first).text).text : "time left");
    for (size_t i = first; i < waiting.count; i++) {
        const struct event *event = run_event(run, waiting.items[i]);
        struct pen pen = pen_on(canvas, box.inside, (int)(i - first));
        bool is_matched = is_just_matched(run, waiting.items[i]);
        pen_left(&pen, 1, 1, STYLE_GOOD, is_matched ? "✓" : "");
        pen_left(&pen, 8, 1,
                 waiting.items[i] + 1 == run->taken ? STYLE_SELECTED
                 : is_matched                       ? STYLE_GOOD
                                                    : STYLE_STRONG,
                 event->item);
        pen_printf(&pen, STYLE_PLAIN, "%s ", stream_time_label(&run->stream, event->time).text);
        bar_draw(&pen, pen_room(&pen),
                 1 - (double)(state->now - event->time) / (double)run->settings[WITHIN].span, 1,
                 STYLE_DATA);
    }
    ARRAY_FREE(&waiting);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct area results = area_take_bottom(&area, area.height / 3);
    draw_buffer(run, canvas, area_take_right(&area, area.width / 2), SIDE_RIGHT);
    draw_buffer(run, canvas, area, SIDE_LEFT);
    size_t first = state->outcomes.count - MIN(state->outcomes.count, (size_t)results.height);
    struct pen pen = pen_at(canvas, results, 2, 0);
    pen_text(&pen, STYLE_STRONG, "output");
    for (size_t i = first; i < state->outcomes.count; i++) {
        struct outcome outcome = state->outcomes.items[i];
        const struct event *shown = run_event(run, outcome.impression);
        pen = pen_at(canvas, results, 10, (int)(i - first));
        pen_text(&pen, outcome.click == NO_CLICK ? STYLE_WARNING : STYLE_GOOD,
                 outcome.click == NO_CLICK ? "× " : "✓ ");
        pen_left(&pen, 8, 1, STYLE_STRONG, shown->item);
        pen_printf(&pen, STYLE_PLAIN, "shown %s, ",
                   stream_time_label(&run->stream, shown->time).text);
        if (outcome.click == NO_CLICK)
            pen_text(&pen, STYLE_PLAIN, "expired with no click");
        else
            pen_printf(&pen, STYLE_PLAIN, "clicked %s",
                       stream_time_label(&run->stream, run_event(run, outcome.click)->time).text);
    }
}

static void end(struct run *run) {
    struct state *state = run->state;
    join_free(state->join);
    ARRAY_FREE(&state->outcomes);
}

const struct lesson lesson_joins = {
    .name = "joins",
    .title = "Joining two streams",
    .introduction = "Which ads were clicked? Impressions and clicks come in two streams, so each "
                    "row has to wait for its partner, but not for ever.",
    .picture_name = "The two buffers",
    .events = {NULL, "user", {"impression", "click"}, "click ana"},
    .parameters = {{"within", "2 3 5 8 15", 2, PARAMETER_GAPS}},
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
