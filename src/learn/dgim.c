/* Counting the ones in a sliding window, with buckets that double in size. */
#include "feedtop/stat/dgim.h"

#include "sketchpad.h"

enum { WINDOW, PER_SIZE };
enum { MARGIN = 8 };

struct state {
    struct dgim dgim;
    double level; /* a value above it is a one */
};

static void write_script(struct stream *stream, struct random *random) {
    for (int i = 0; i < 120; i++)
        stream_add_next(stream, NULL,
                        i < 3 || random_uniform(random) < (i < 70 || i > 95 ? 0.7 : 0.15));
}

static double level_of(const struct run *run) {
    return run->stream.title ? stream_round_quantile(&run->stream, 0.5) : 0;
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  requests:\n%s"
                  "    derive:\n"
                  "      # With 11 buckets of each size, so it is within 5%%.\n"
                  "      estimate: dgim(%s > %.15g, %s rows)\n"
                  "      exact: count(%s > %.15g, %s rows)\n",
                  source.lines, run->stream.value_name, level_of(run),
                  run->settings[WINDOW].label.text, run->stream.value_name, level_of(run),
                  run->settings[WINDOW].label.text);
}

static void begin(struct run *run) {
    ((struct state *)run->state)->level = level_of(run);
}

/* Positions count from 1. */
static bool is_one(const struct run *run, int64_t position) {
    return run_event(run, (size_t)position - 1)->value > ((const struct state *)run->state)->level;
}

static int64_t window_start(const struct run *run) {
    return (int64_t)run->taken - (int64_t)run->settings[WINDOW].number + 1;
}

static void take(struct run *run, const struct event *event) {
    struct dgim *dgim = &((struct state *)run->state)->dgim;
    uint64_t total = dgim->total;
    dgim_expire(dgim, window_start(run) - 1);
    uint64_t expired = total - dgim->total;
    size_t buckets = dgim->buckets.count;
    if (is_one(run, (int64_t)run->taken))
        dgim_add_one(dgim, (int64_t)run->taken, (size_t)run->settings[PER_SIZE].number);
    size_t merges = dgim->total > total - expired ? buckets + 1 - dgim->buckets.count : 0;
    if (expired > 0)
        tell(run,
             "The newest 1 of the oldest bucket has left the window. So all of that bucket, of "
             "size %s, is dropped.",
             count_label(expired).text);
    else if (merges > 1)
        tell(run,
             "A 1 comes, and the merging carries on like a binary counter: %zu merges, up to a "
             "bucket of size %u.",
             merges, 1U << merges);
    else if (merges == 1)
        tell(run, "A 1 comes, which makes too many buckets of size 1. The oldest two merge into "
                  "one of size 2.");
    else if (is_one(run, (int64_t)run->taken))
        tell(run, "A 1 comes, and gets a bucket of size 1. A bucket keeps only its size and the "
                  "place of its newest 1.");
    else
        tell(run, "A 0 comes. Nothing is stored for it, and the window just slides on.");
}

static uint64_t exact_count(const struct run *run) {
    uint64_t count = 0;
    for (int64_t position = MAX(window_start(run), 1); position <= (int64_t)run->taken; position++)
        count += is_one(run, position);
    return count;
}

/* A bucket needs a position modulo the window, and the logarithm of its size. */
static void answer(const struct run *run, struct answers *answers) {
    const struct dgim *dgim = &((const struct state *)run->state)->dgim;
    double window = run->settings[WINDOW].number, exact = (double)exact_count(run);
    uint64_t bits = (uint64_t)(ceil(log2(window)) + ceil(log2(log2(window) + 1)));
    answers_add(answers,
                label_printf("DGIM: %s", amount_label(dgim->buckets.count, "bucket").text).text,
                amount_label(dgim->buckets.count * bits, "bit"), "%s",
                estimate_label(dgim_estimate(dgim), exact).text);
    answers_add(answers, "exact: keep the window", amount_label((uint64_t)window, "bit"), "%s",
                short_label(exact).text);
}

static int x_of(const struct run *run, struct area area, int64_t position) {
    return area.width - 2 - 2 * (int)MIN((int64_t)run->taken - position, 1000);
}

static void draw_bucket(const struct run *run, const struct axis *axis, struct dgim_bucket bucket,
                        bool is_in_doubt) {
    int64_t oldest = bucket.newest;
    for (uint64_t ones = 1; ones < bucket.size;)
        ones += is_one(run, --oldest);
    int from = x_of(run, axis->area, oldest), to = x_of(run, axis->area, bucket.newest);
    enum style style = is_in_doubt ? STYLE_WARNING : STYLE_DATA;
    for (int x = MAX(from, 0); x <= to; x++)
        put_in(axis->canvas, axis->area, x, 3,
               from == to  ? U'│'
               : x == from ? U'╰'
               : x == to   ? U'╯'
                           : U'─',
               style);
    struct pen pen = pen_at(axis->canvas, axis->area, (MAX(from, 0) + to) / 2, 4);
    pen_text(&pen, is_in_doubt ? STYLE_WARNING : STYLE_STRONG, count_label(bucket.size).text);
}

static void draw_bits(const struct run *run, struct canvas *canvas, struct area area) {
    const struct dgim *dgim = &((const struct state *)run->state)->dgim;
    struct axis axis = {canvas, area};
    axis_draw_span(&axis, 1, x_of(run, area, window_start(run)), area.width - 2,
                   label_printf(" the last %s bits ", run->settings[WINDOW].label.text).text,
                   false);
    for (int64_t position = (int64_t)run->taken; position > 0 && x_of(run, area, position) >= 0;
         position--)
        put_in(canvas, area, x_of(run, area, position), 2, is_one(run, position) ? '1' : '0',
               position == (int64_t)run->taken ? STYLE_SELECTED
               : position < window_start(run)  ? STYLE_FAINT
               : is_one(run, position)         ? STYLE_STRONG
                                               : STYLE_PLAIN);
    ARRAY_EACH (bucket, &dgim->buckets)
        draw_bucket(run, &axis, *bucket, bucket == dgim->buckets.items && bucket->size > 1);
}

static void draw_sum(const struct run *run, struct canvas *canvas, struct area area) {
    const struct dgim *dgim = &((const struct state *)run->state)->dgim;
    uint64_t oldest = dgim->buckets.items[0].size, rest = dgim->total - oldest;
    struct pen pen = pen_on(canvas, area, 0);
    pen_text(&pen, STYLE_PLAIN, "The newer buckets are wholly inside the window: ");
    pen_printf(&pen, STYLE_STRONG, "%s", amount_label(rest, "one").text);
    pen = pen_on(canvas, area, 1);
    pen_printf(&pen, STYLE_PLAIN,
               "The oldest has from 1 to %s of its ones inside. We take the middle: ",
               count_label(oldest).text);
    pen_text(&pen, STYLE_WARNING, short_label(dgim_estimate(dgim) - (double)rest).text);
    pen = pen_on(canvas, area, 2);
    pen_printf(&pen, STYLE_STRONG, "Estimate %s, and the count is surely from %s to %s.",
               short_label(dgim_estimate(dgim)).text, count_label(rest + 1).text,
               count_label(dgim->total).text);
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct area top = area_take_top(&area, 6), bits = area_take_right(&top, top.width - MARGIN);
    struct pen pen = pen_on(canvas, top, 2);
    pen_text(&pen, STYLE_STRONG, "bits");
    pen = pen_on(canvas, top, 4);
    pen_text(&pen, STYLE_STRONG, "buckets");
    pen = pen_on(canvas, bits, 0);
    if (run->stream.title)
        pen_printf(&pen, STYLE_PLAIN, "a bit is 1 where %s > %s", run->stream.value_name,
                   short_label(state->level).text);
    draw_bits(run, canvas, bits);
    if (state->dgim.buckets.count > 0)
        draw_sum(run, canvas, area);
    pen = pen_on(canvas, area, 4);
    pen_printf(&pen, STYLE_PLAIN,
               "With up to r = %s buckets of a size, the error is at most 1/(2r-2) = %s.",
               run->settings[PER_SIZE].label.text,
               percent_label(1 / (2 * run->settings[PER_SIZE].number - 2)).text);
    pen = pen_on(canvas, area, 5);
    pen_printf(&pen, STYLE_PLAIN,
               "It pays off when large: a billion bits would take at most %s buckets.",
               count_label(30 * (uint64_t)run->settings[PER_SIZE].number).text);
}

static void end(struct run *run) {
    ARRAY_FREE(&((struct state *)run->state)->dgim.buckets);
}

const struct lesson lesson_dgim = {
    .name = "dgim",
    .title = "Counting ones in a sliding window: DGIM",
    .introduction = "How many of the last requests failed? To be exact we must keep every bit. "
                    "Buckets that double in size get close with far less.",
    .picture_name = "The window and its buckets",
    .events = {"failed", .example = "1"},
    .parameters = {{"window", "12 16 24 32", 2}, {"buckets", "2 3 5 11", 0}},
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
