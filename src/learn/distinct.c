/* Counting distinct items by the trailing zeros of their hashes. */
#include "feedtop/stat/distinct.h"

#include "feedtop/stat/flajolet_martin.h"
#include "sketchpad.h"

enum { HASHES };
enum { SHOWN_BITS = 20, MOST_HASHES = 12, MARGIN = 12 };
/* The mean of R is about log2(n) + 1/3. */
#define MEAN_BIAS 1.26

struct state {
    struct flajolet_martin by_hash; /* each of its first bitmaps is given every item */
    struct flajolet_martin shared_out;
    struct distinct registers;
    struct names exact;
    uint32_t hash;
    bool is_own_hash; /* the item is a number that serves as its first hash */
};

/* The two that lectures get wrong come first. Ids are random, so they serve as hashes. */
static void write_script(struct stream *stream, struct random *random) {
    static const int first_ids[] = {33, 6, 16, 33, 16};
    TABLE_EACH (id, first_ids)
        stream_add_next(stream, label_printf("%d", *id).text, NAN);
    while (stream->events.count < 3000) {
        const char *known =
            stream->events.items[random_below(random, (uint32_t)stream->events.count)].item;
        stream_add_next(
            stream,
            random_below(random, 3)
                ? label_printf("%u", 1 + random_below(random, (1 << SHOWN_BITS) - 1)).text
                : known,
            NAN);
    }
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    buffer_printf(out,
                  "feeds:\n"
                  "  visits:\n%s"
                  "    derive:\n"
                  "      by_bitmaps: flajolet_martin(user)\n"
                  "      users: distinct(user)   # exact at first, then HyperLogLog\n",
                  source.lines);
}

/* -1 before any item. */
static int longest_run(const struct state *state, int hash) {
    return state->by_hash.bitmaps[hash] ? 31 - __builtin_clz(state->by_hash.bitmaps[hash]) : -1;
}

static int trailing_zeros(uint32_t hash) {
    return __builtin_ctz(hash | 1U << SHOWN_BITS);
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct text item = text_of(slice_of(event->item));
    struct random hashes = {item.hash};
    size_t known = names_count(&state->exact);
    int before = longest_run(state, 0);
    double number;
    state->is_own_hash = !run->stream.title && number_parse(item.slice, &number) && number >= 1 &&
                         number < 1 << SHOWN_BITS && number == floor(number);
    for (uint64_t i = 0; i < MOST_HASHES; i++) {
        uint32_t hash = (uint32_t)random_bits(&hashes) % (1U << SHOWN_BITS);
        state->hash = i > 0 ? state->hash : state->is_own_hash ? (uint32_t)number : hash;
        flajolet_martin_add(&state->by_hash,
                            i << 32 | 1U << SHOWN_BITS | (i > 0 ? hash : state->hash));
    }
    flajolet_martin_add(&state->shared_out, item.hash);
    distinct_add(&state->registers, item.hash);
    names_add(&state->exact, item);
    int zeros = trailing_zeros(state->hash);
    struct label name = item_label(event->item), tail = amount_label((uint64_t)zeros, "zero");
    if (names_count(&state->exact) == known)
        tell(run,
             "%s has come before. The same item has the same hash, so nothing changes, and that is "
             "why repeats are not counted.",
             name.text);
    else if (run->taken == 1 && state->is_own_hash)
        tell(run,
             "These ids are random numbers, so each can serve as its own hash. %s has %s at its "
             "end.",
             name.text, tail.text);
    else if (run->taken % 7 == 0)
        tell(run, "2^(mean R) comes out too high by a steady factor, since R is a maximum. "
                  "Dividing by 1.26 takes that away.");
    else if (zeros == 0)
        tell(run,
             "The hash of %s is odd, so it has no trailing zero. Half of all hashes are like that.",
             name.text);
    else if (zeros > before)
        tell(run,
             "The hash of %s ends in %s: a record. One hash in %s does that, so we guess that we "
             "have seen that many.",
             name.text, tail.text, count_label(1U << zeros).text);
    else if (run->taken % 2 == 0)
        tell(run,
             "The hash of %s ends in %s, which does not beat R = %d. One hash can only ever answer "
             "with a power of two.",
             name.text, tail.text, before);
    else
        tell(run, "One lucky item can throw a single hash far off. So we use many, and average "
                  "their R, and not their 2^R.");
}

static double mean_run(const struct run *run) {
    double sum = 0;
    for (int hash = 0; hash < run->settings[HASHES].number; hash++)
        sum += longest_run(run->state, hash);
    return sum / run->settings[HASHES].number;
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    double exact = (double)names_count(&state->exact), any = exact > 0;
    answers_add(answers, "one hash: 2^R", (struct label){"5 bits"}, "%s",
                estimate_label(any * exp2(longest_run(state, 0)), exact).text);
    answers_add(answers,
                label_printf("%s hashes: 2^(mean R) / 1.26", run->settings[HASHES].label.text).text,
                amount_label(5 * (uint64_t)run->settings[HASHES].number, "bit"), "%s",
                estimate_label(any * round(exp2(mean_run(run)) / MEAN_BIAS), exact).text);
    answers_add(answers, "flajolet_martin: 256 bitmaps",
                bytes_label(sizeof state->shared_out.bitmaps), "%s",
                estimate_label(flajolet_martin_estimate(&state->shared_out), exact).text);
    answers_add(
        answers, "distinct: HyperLogLog", bytes_label(sizeof state->registers), "%s",
        estimate_label(exact > 0 ? round(distinct_estimate(&state->registers)) : 0, exact).text);
    answers_add(answers, "exact: keep every item", amount_label((uint64_t)exact, "item"), "%s",
                short_label(exact).text);
}

static struct pen labelled(struct canvas *canvas, struct area area, int row, const char *name) {
    struct pen pen = pen_on(canvas, area, row);
    pen_left(&pen, MARGIN, 0, STYLE_STRONG, name);
    return pen;
}

static void draw_one_hash(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    struct pen pen = labelled(canvas, area, 0, "one hash");
    int zeros = trailing_zeros(state->hash), longest = longest_run(state, 0);
    if (longest < 0)
        return;
    pen_right(&pen, 16, 1, STYLE_STRONG, item_label(run_last(run)->item).text);
    pen_text(&pen, STYLE_PLAIN, state->is_own_hash ? "in binary " : "hashes to ");
    for (int bit = SHOWN_BITS; bit-- > 0; pen.x += bit % 4 == 0 && bit > 0) {
        pen_text(&pen, bit < zeros ? STYLE_SELECTED : STYLE_DATA,
                 state->hash >> bit & 1 ? "1" : "0");
        put_in(canvas, area, pen.x - 1 - area.x, 1, bit < zeros ? '^' : ' ', STYLE_ACCENT);
    }
    pen_printf(&(struct pen){canvas, pen.x + 1, pen.y + 1, area.height > 1 ? pen.end : 0},
               STYLE_ACCENT, "%s", amount_label((uint64_t)zeros, "zero").text);
    pen = labelled(canvas, area, 2, "");
    pen_text(&pen, STYLE_PLAIN, "the most trailing zeros so far is ");
    pen_printf(&pen, STYLE_STRONG, "R = %d, so 2^R = %s", longest, count_label(1U << longest).text);
}

static struct label power_label(int exponent) {
    unsigned power = 1U << MAX(exponent, 0);
    return power < 10000     ? label_printf("%u", power)
           : power < 1000000 ? label_printf("%uk", power / 1000)
                             : (struct label){"1M"};
}

static void draw_many_hashes(const struct run *run, struct canvas *canvas, struct area area) {
    struct pen runs = labelled(canvas, area, 0, "many hashes"),
               powers = labelled(canvas, area, 1, "");
    pen_left(&runs, 3, 0, STYLE_PLAIN, "R");
    pen_left(&powers, 3, 0, STYLE_PLAIN, "2^R");
    for (int hash = 0; run->taken > 0 && hash < run->settings[HASHES].number; hash++) {
        int longest = longest_run(run->state, hash);
        pen_right(&runs, 5, 0, STYLE_STRONG, count_label((uint64_t)longest).text);
        pen_right(&powers, 5, 0, STYLE_DATA, power_label(longest).text);
    }
}

static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct state *state = run->state;
    draw_one_hash(run, canvas, area_take_top(&area, 4));
    draw_many_hashes(run, canvas, area_take_top(&area, 3));
    struct pen pen = labelled(canvas, area, 0, "in feedtop");
    pen_printf(&pen, STYLE_PLAIN, "one hash deals the items out to %s R's. Some of them:",
               count_label(DISTINCT_REGISTERS).text);
    int across = MAX((area.width - MARGIN) / 2, 1), room = across * CLAMP(area.height - 1, 1, 2);
    int last =
            run->taken > 0
                ? (int)(text_of(slice_of(run_last(run)->item)).hash >> (64 - DISTINCT_INDEX_BITS))
                : 0,
        first = MIN(last / room * room, DISTINCT_REGISTERS - room);
    for (int i = 0; i < room; i++) {
        int rank = state->registers.registers[first + i];
        put_in(canvas, area, MARGIN + i % across * 2, 1 + i / across,
               rank == 0   ? U'·'
               : rank > 10 ? '+'
                           : '0' + (uint32_t)rank - 1,
               rank == 0           ? STYLE_FAINT
               : first + i == last ? STYLE_SELECTED
                                   : STYLE_DATA);
    }
}

static void end(struct run *run) {
    names_free(&((struct state *)run->state)->exact);
}

const struct lesson lesson_distinct = {
    .name = "distinct",
    .title = "Counting distinct items: Flajolet–Martin",
    .introduction = "How many different users have come, without a list of them? The more hashes "
                    "we see, the longer the rarest run of trailing zeros.",
    .picture_name = "Trailing zeros",
    .events = {NULL, "user", .example = "48"},
    .parameters = {{"hashes", "2 4 8 12", 3}},
    .ignores_time = true,
    .spikes_in_bursts = true,
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
