/* Scores that fade, beside counts that do not. */
#include "feedtop/stat/decayed.h"
#include "item_counts.h"
#include "sketchpad.h"

enum { HALF_LIFE };

struct state {
    struct decayed_counts scores;
    struct item_counts counts;
    timestamp now;
    uint32_t leader, commonest;
};

static void write_script(struct stream *stream, struct random *random) {
    static const char *const tags[] = {"#news",  "#news",  "#news",  "#news",  "#news",
                                       "#sport", "#sport", "#music", "#music", "#food"};
    for (int i = 0; i < 120; i++) {
        bool is_new = i >= 70 && i < 100 && (i % 3 != 2 || i > 90);
        stream_add_next(stream, is_new ? "#quake" : tags[random_below(random, COUNT_OF(tags))],
                        NAN);
    }
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  posts:\n%s"
                  "    trending: [tag]\n"
                  "    derive:\n"
                  "      score: decayed_count(tag, %s)\n"
                  "alerts:\n"
                  "  rising: {when: lift(tag) > 3, each: true}\n",
                  source.lines, run->settings[HALF_LIFE].label.text);
}

static void begin(struct run *run) {
    ((struct state *)run->state)->now = TIME_NONE;
}

static double score_of(const struct run *run, uint32_t id) {
    const struct state *state = run->state;
    return decayed_counts_get(&state->scores, state->counts.names.by_id.items[id], state->now,
                              run->settings[HALF_LIFE].span);
}

static struct label name_of(const struct state *state, uint32_t id) {
    return item_label(names_get(&state->counts.names, id).data);
}

/* All scores fade alike, so only the item that has just come can take the lead. */
static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct text item = text_of(slice_of(event->item));
    uint32_t id = item_counts_add(&state->counts, item), leader = state->leader;
    const double *counts = state->counts.counts.items;
    struct label name = name_of(state, id);
    state->now = MAX(state->now, event->time);
    decayed_counts_add(&state->scores, item, state->now, run->settings[HALF_LIFE].span);
    state->leader = score_of(run, id) > score_of(run, leader) ? id : leader;
    state->commonest = counts[id] > counts[state->commonest] ||
                               (counts[id] == counts[state->commonest] && id < state->commonest)
                           ? id
                           : state->commonest;
    if (event->time < state->now)
        tell(run, "This post is late, and is scored as if it had come now. Its true weight would "
                  "be a little less.");
    else if (state->leader != leader && counts[id] < counts[state->commonest])
        tell(run,
             "%s takes the lead by score, with only %s against %s for %s. Recent posts weigh more.",
             name.text, amount_label((uint64_t)counts[id], "post").text,
             short_label(counts[state->commonest]).text, name_of(state, state->commonest).text);
    else if (counts[id] == 1)
        tell(run, "%s is new, and starts with a score of 1.", name.text);
    else if (state->leader != state->commonest)
        tell(run,
             "The counts still say %s, because they never forget. The scores say %s, which is what "
             "people are posting now.",
             name_of(state, state->commonest).text, name_of(state, state->leader).text);
    else
        tell(run,
             "Every score fades a little, by half in %s, and then %s gains 1. So a score is one "
             "number, and no post is kept.",
             run->settings[HALF_LIFE].label.text, name.text);
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    struct label leader = run->taken ? name_of(state, state->leader) : (struct label){"–"},
                 numbers = amount_label(state->counts.counts.count, "number");
    double exact = 0;
    for (const struct event *event = run_event(run, 0); event < run_event(run, run->taken); event++)
        if (slice_is(names_get(&state->counts.names, state->leader), event->item))
            exact +=
                exp2((double)(event->time - state->now) / (double)run->settings[HALF_LIFE].span);
    answers_add(answers, "plain counts", numbers, "%s, %s",
                run->taken ? name_of(state, state->commonest).text : "–",
                short_label(run->taken ? state->counts.counts.items[state->commonest] : 0).text);
    answers_add(answers, "decayed scores", numbers, "%s, %.2f", leader.text,
                run->taken ? score_of(run, state->leader) : 0);
    answers_add(answers, "exact: weigh every post", amount_label(run->taken, "post"), "%s, %.2f",
                leader.text, exact);
}

static void draw_ranking(const struct run *run, struct canvas *canvas, struct area area,
                         const char *title, const double *scores, int decimals) {
    const struct names *names = &((const struct state *)run->state)->counts.names;
    struct area inside = box_draw(canvas, area, title, false).inside;
    uint32_t id = NO_ID, first = next_highest(scores, names->by_id.count, NO_ID);
    int spacing = 2 * names->by_id.count - 1 <= (size_t)inside.height ? 2 : 1;
    for (int row = 0;
         row < inside.height && (id = next_highest(scores, names->by_id.count, id)) != NO_ID;
         row += spacing)
        bar_row_draw(pen_on(canvas, inside, row), 8, names_get(names, id).data,
                     scores[id] / scores[first], label_printf("%.*f", decimals, scores[id]).text,
                     slice_is(names_get(names, id), run_last(run)->item) ? STYLE_ACCENT
                                                                         : STYLE_DATA);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    double *scores = NEW_ARRAY(double, state->counts.counts.count + 1);
    for (uint32_t id = 0; id < state->counts.counts.count; id++)
        scores[id] = score_of(run, id);
    draw_ranking(run, canvas, area_take_right(&area, area.width / 2), "decayed scores", scores, 2);
    draw_ranking(run, canvas, area, "plain counts", state->counts.counts.items, 0);
    free(scores);
}

static void end(struct run *run) {
    struct state *state = run->state;
    decayed_counts_free(&state->scores);
    item_counts_free(&state->counts);
}

const struct lesson lesson_trending = {
    .name = "trending",
    .title = "What is trending: decayed counts",
    .introduction = "Which hashtag is hot right now? A plain count is ruled by the past. Let every "
                    "count fade, and a new tag can overtake the old ones.",
    .picture_name = "Two rankings of the same posts",
    .events = {NULL, "tag", .example = "#cats"},
    .parameters = {{"half-life", "2 5 10 30 120", 2, PARAMETER_GAPS}},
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
