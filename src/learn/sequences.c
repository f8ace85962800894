/* A thief tries a card with small payments, and then makes a large one. */
#include "feedtop/pattern/steps.h"
#include "sketchpad.h"

enum { TRIES, WITHIN, SMALL, LARGE };
enum { MARGIN = 8, STATE_WIDTH = 7, HISTORY_WIDTH = 34 };

struct state {
    struct steps *steps;

    uint64_t matches, exact;
    bool has_just_matched;
};

static void write_script(struct stream *stream, struct random *random) {
    /* A card, and then whether the amount is small, medium or large. */
    static const char script[] =
        "am bs al bs cs bl cm as bm as am cs cs cs cl bs am cm al cm am cm am cm am cm am bl";
    static const char *const cards[] = {"ana", "bo", "cy"};
    for (struct slice rest = slice_of(script); rest.size > 0;) {
        const char *payment = slice_cut(&rest, ' ').data;
        uint32_t amount = payment[1] == 's'   ? 1 + random_below(random, 4)
                          : payment[1] == 'm' ? 20 + random_below(random, 60)
                                              : 400 + 10 * random_below(random, 50);
        stream_add_next(stream, cards[payment[0] - 'a'], amount);
    }
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    const char *name = run->stream.value_name;
    buffer_printf(out,
                  "feeds:\n"
                  "  payments:\n%s"
                  "  fraud:\n"
                  "    from: payments\n%s"
                  "    sequence: ",
                  source.lines, source.is_own ? "" : "    key: card\n");
    for (int i = 1; i < run->settings[TRIES].number; i++)
        buffer_add_string(out, "small ");
    buffer_printf(out,
                  "small+ large\n"
                  "    steps:\n"
                  "      small: %s < %s\n"
                  "      large: %s > %s\n"
                  "    within: %s\n",
                  name, run->settings[SMALL].label.text, name, run->settings[LARGE].label.text,
                  run->settings[WITHIN].label.text);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    state->steps = steps_new(&run->rig.settings, rig_feed(&run->rig), rig_scope(&run->rig));
    steps_adapt(state->steps);
}

static struct sequence_picture picture_of(const struct run *run) {
    struct sequence_picture picture = {0};
    steps_picture_sequence(((const struct state *)run->state)->steps, &picture);
    return picture;
}

static void picture_free(struct sequence_picture *picture) {
    ARRAY_FREE(&picture->states);
    ARRAY_FREE(&picture->matches);
}

/* The card's first, which is the one that would win; or zeroed. */
static struct pictured_match leading_match(const struct run *run, const char *card) {
    struct sequence_picture picture = picture_of(run);
    struct pictured_match leading = {0};
    ARRAY_EACH (match, &picture.matches)
        leading = leading.rows == 0 && slice_is(match->key, card) ? *match : leading;
    picture_free(&picture);
    return leading;
}

/* It reads the card's history backwards from a large payment. */
static bool is_exact_match(const struct run *run, const struct event *last) {
    int tries = 0;
    for (const struct event *event = last;
         last->value > run->settings[LARGE].number && event-- > run_event(run, 0);) {
        if (strcmp(event->item, last->item) != 0 || run_was_late(run, event))
            continue;
        if (!(event->value < run->settings[SMALL].number) ||
            last->time - event->time > run->settings[WITHIN].span)
            return false;
        if (++tries == (int)run->settings[TRIES].number)
            return true;
    }
    return false;
}

/* The card whose time is up by `now`, or an empty label. */
static struct label card_out_of_time(const struct run *run, timestamp now) {
    struct sequence_picture picture = picture_of(run);
    struct label card = {0};
    ARRAY_EACH (match, &picture.matches)
        card = now - match->start > run->settings[WITHIN].span ? item_label(match->key.data) : card;
    picture_free(&picture);
    return card;
}

static uint64_t tries_in(const struct state *state, const struct batch *matches) {
    return (uint64_t)matches->columns
        .items[schema_find(steps_schema(state->steps, STAGE_SHAPE), slice_of("small.count"))]
        .numbers[0];
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct pictured_match before = leading_match(run, event->item);
    struct batch *batch = rig_admit(&run->rig, rig_row(&run->rig, event));
    bool is_late = batch->standings[0].is_late,
         is_small =
             event->value<run->settings[SMALL].number, is_large = event->value> run->settings[LARGE]
                 .number;
    struct label expired = card_out_of_time(run, event->time);
    const struct batch *found = steps_run(state->steps, STAGE_SHAPE, batch);
    size_t matches = found->rows;
    struct pictured_match after = leading_match(run, event->item);
    struct label card = item_label(event->item), amount = short_label(event->value);
    state->matches += matches;
    state->exact += !is_late && is_exact_match(run, event);
    state->has_just_matched = matches > 0;
    if (matches > 0)
        tell(run,
             "%s is large, and it follows %s on the card of %s. The automaton accepts: this looks "
             "like a stolen card.",
             amount.text, amount_label(tries_in(state, found), "small payment").text, card.text);
    else if (is_late)
        tell(run, "This payment is late. A sequence is about order, and the automaton has moved "
                  "on, so it is passed over.");
    else if (*expired.text)
        tell(run,
             "The time is up for what %s had begun, so that is forgotten. Without such a limit, "
             "states would pile up for ever.",
             expired.text);
    else if (is_small && after.rows > 1)
        tell(run,
             "%s is small again, so %s follows an arrow marked small. The payment may also begin "
             "an attempt of its own, with its own time limit.",
             amount.text, card.text);
    else if (is_small)
        tell(run,
             "%s is small, so the card of %s leaves the start. It now has %s to complete the "
             "pattern.",
             amount.text, card.text, run->settings[WITHIN].label.text);
    else if (before.rows > 0)
        tell(run,
             "No arrow takes %s from that state, so %s goes back to the start, and is forgotten.",
             amount.text, card.text);
    else if (is_large)
        tell(run,
             "%s is large, but %s is at the start, where only a small payment leads on. A plain "
             "threshold would have fired here.",
             amount.text, card.text);
    else
        tell(run, "%s is an ordinary payment. A card that is at the start needs no memory at all.",
             amount.text);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    struct sequence_picture picture = picture_of(run);
    answers_add(answers, "an automaton for each card",
                amount_label(picture.matches.count, "attempt"), "%s",
                amount_label(state->matches, "stolen card").text);
    answers_add(answers, "exact: search each history", amount_label(run->taken, "row"), "%s",
                amount_label(state->exact, "stolen card").text);
    picture_free(&picture);
}

static int state_x(struct area area, const struct sequence_picture *picture, size_t index) {
    return (int)index * (area.width - STATE_WIDTH) / (int)(picture->states.count - 1);
}

static void draw_state(struct canvas *canvas, struct area area,
                       const struct sequence_picture *picture, size_t index, bool is_lit) {
    const struct pictured_state *state = &picture->states.items[index];
    int x = state_x(area, picture, index),
        from = index > 0 ? state_x(area, picture, index - 1) + STATE_WIDTH : x;
    enum style style = !is_lit ? STYLE_PLAIN : state->accepts ? STYLE_CRITICAL : STYLE_ACCENT;
    const char *lines[] = {"╭─────╮",
                           index == 0       ? "│start│"
                           : state->accepts ? "│FRAUD│"
                                            : "│     │",
                           "╰─────╯"};
    for (int row = 0; row < 3; row++) {
        struct pen pen = pen_at(canvas, area, x, row + 1);
        pen_text(&pen, style, lines[row]);
    }
    if (index > 0 && !state->accepts)
        put_in(canvas, area, x + STATE_WIDTH / 2, 2, '0' + (uint32_t)index, STYLE_STRONG);
    for (int at = from; at < x; at++)
        put_in(canvas, area, at, 2, at + 1 < x ? U'─' : U'▶', STYLE_PLAIN);
    struct pen pen = pen_at(canvas, area, (from + x - (int)strlen(state->step)) / 2, 1);
    pen_text(&pen, STYLE_DATA, state->step);
    pen = pen_at(canvas, area, x + 1, 0);
    if (state->repeats) {
        pen_text(&pen, STYLE_PLAIN, "╭───╮ ");
        pen_text(&pen, STYLE_DATA, state->step);
        put_in(canvas, area, x + 1, 1, U'┴', STYLE_PLAIN);
        put_in(canvas, area, x + 5, 1, U'↓', STYLE_PLAIN);
    }
}

static void draw_history(const struct run *run, struct pen pen, const char *card) {
    int x = pen.end;
    for (size_t i = run->taken; i-- > 0 && x > pen.x;) {
        double value = run_event(run, i)->value;
        struct label amount = short_label(value);
        if (strcmp(run_event(run, i)->item, card) == 0 &&
            (x -= canvas_measure(pen.canvas, amount.text) + 1) >= pen.x)
            pen_text(&(struct pen){pen.canvas, x + 1, pen.y, pen.end},
                     i + 1 == run->taken                   ? STYLE_SELECTED
                     : value < run->settings[SMALL].number ? STYLE_DATA
                     : value > run->settings[LARGE].number ? STYLE_WARNING
                                                           : STYLE_PLAIN,
                     amount.text);
    }
}

static void draw_card(const struct run *run, struct pen pen, const char *card) {
    struct pictured_match match = leading_match(run, card);
    pen_left(&pen, MARGIN, 1, STYLE_STRONG, card);
    draw_history(run, (struct pen){pen.canvas, pen.x, pen.y, MIN(pen.x + HISTORY_WIDTH, pen.end)},
                 card);
    pen.x += HISTORY_WIDTH + 3;
    if (match.rows == 0)
        return;
    timestamp left = MAX(match.start + run->settings[WITHIN].span - run_now(run), 0);
    pen_printf(&pen, STYLE_PLAIN, "state %u, time left ", match.state);
    bar_draw(&pen, pen_room(&pen), (double)left / (double)run->settings[WITHIN].span, 1,
             STYLE_DATA);
}

/* The card of the last event is always among those in view. */
static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct names *cards = &run->rig.devices;
    struct sequence_picture picture = picture_of(run);
    struct area diagram = area_take_top(&area, 8);
    uint32_t room = (uint32_t)CLAMP(area.height - 1, 1, 4),
             last = run->taken > 0 ? names_find(cards, text_of(slice_of(run_last(run)->item))) : 0,
             first = last / room * room;
    size_t lit = 0;
    int tokens[MOST_PARAMETERS + 2] = {0};
    for (uint32_t id = first; id < MIN(first + room, cards->by_id.count); id++) {
        const char *card = names_get(cards, id).data;
        size_t at = id == last && ((const struct state *)run->state)->has_just_matched
                        ? picture.states.count - 1
                        : leading_match(run, card).state;
        struct pen pen =
            pen_at(canvas, diagram, state_x(diagram, &picture, at) + 1, 4 + tokens[at]++);
        pen_left(&pen, STATE_WIDTH + 2, 0, id == last ? STYLE_SELECTED : STYLE_STRONG, card);
        draw_card(run, pen_on(canvas, area, 1 + (int)(id - first)), card);
        lit = id == last ? at : lit;
    }
    for (size_t index = 0; index < picture.states.count; index++)
        draw_state(canvas, diagram, &picture, index, index == lit);
    struct pen pen = pen_on(canvas, area, 0);
    pen_left(&pen, MARGIN, 1, STYLE_PLAIN, "card");
    pen_right(&pen, HISTORY_WIDTH, 0, STYLE_PLAIN, "its payments");
    picture_free(&picture);
}

static void end(struct run *run) {
    steps_free(((struct state *)run->state)->steps);
}

const struct lesson lesson_sequences = {
    .name = "sequences",
    .title = "Finding a pattern with an automaton",
    .introduction = "A thief tries a card with small payments, and then makes a large one. That is "
                    "a regular expression over events: small+ large.",
    .picture_name = "The automaton, and the state that each card is in",
    .events = {"amount", "card", .example = "ana 2"},
    .parameters = {{"tries", "1 2 3", 0},
                   {"within", "3 5 10 20", 2, PARAMETER_GAPS},
                   {"small", "2 5 50", 1, PARAMETER_LEVEL, "0.1 0.25 0.5"},
                   {"large", "50 100 600", 1, PARAMETER_LEVEL, "0.5 0.75 0.9"}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
