/* The classic stream sketches, each for a device by itself. */
#include "feedtop/stat/ams.h"
#include "feedtop/stat/decayed.h"
#include "feedtop/stat/dgim.h"
#include "feedtop/stat/flajolet_martin.h"
#include "feedtop/stat/trending.h"
#include "memory.h"

/* This keeps the count within 5%. */
enum { DGIM_BUCKETS_PER_SIZE = 11 };

struct bit_window {
    struct dgim ones;
    int64_t position;
};

static void dgim(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct bit_window *window = state_at(term, evaluation, row);
        bool is_new = is_new_row(evaluation, row), counts_rows = term->span.kind == SPAN_ROWS;
        int64_t position =
            counts_rows ? window->position + is_new : batch_rule_time(evaluation->batch, row);
        bool was_set_back = is_new && position <= window->position - term->span.size;
        if (is_new)
            window->position = position = was_set_back ? position : MAX(position, window->position);
        dgim_expire(&window->ones, was_set_back ? TIME_NEVER : position - term->span.size);
        if (is_new && numbers_of(term, 0)[row] == 1)
            dgim_add_one(&window->ones, position, DGIM_BUCKETS_PER_SIZE);
        term->own.numbers[row] =
            counts_rows && position < term->span.size ? NAN : dgim_estimate(&window->ones);
    }
}

static const char *check_dgim(const struct term *term) {
    return term->span.kind == SPAN_TIME || term->span.kind == SPAN_ROWS
               ? NULL
               : "a sliding window, such as 1h or 1000 rows";
}

static void transfer_bits(struct memory *memory, void *state, struct codec *codec) {
    struct bit_window *window = state;
    CODEC_ARRAY(codec, &window->ones.buckets);
    CODEC_VALUE(codec, window->ones.total);
    CODEC_VALUE(codec, window->position);
}

static void release_bits(struct memory *memory, void *state, uint32_t device) {
    ARRAY_FREE(&((struct bit_window *)state)->ones.buckets);
}

static timestamp bits_next_change(const struct memory *memory, const void *state, timestamp after) {
    const struct dgim *ones = &((const struct bit_window *)state)->ones;
    return memory->span.kind == SPAN_TIME && ones->buckets.count > 0
               ? ones->buckets.items[0].newest + memory->span.size
               : TIME_NEVER;
}

static bool has_new_item(const struct term *term, const struct evaluation *evaluation, size_t row) {
    return is_new_row(evaluation, row) && !is_missing_at(term->arguments[0], row);
}

static void flajolet_martin(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        if (has_new_item(term, evaluation, row))
            flajolet_martin_add(state_at(term, evaluation, row), hash_at(term->arguments[0], row));
        term->own.numbers[row] = flajolet_martin_estimate(state_at(term, evaluation, row));
    }
}

static void ams_moment(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct ams *ams = state_at(term, evaluation, row);
        if (has_new_item(term, evaluation, row))
            ams_add(ams, hash_at(term->arguments[0], row), term->arguments[1]->number);
        term->own.numbers[row] = ams->stream.estimate;
    }
}

static const char *check_moment(const struct term *term) {
    double k = term->arguments[1]->number;
    return k >= 1 && k <= 10 ? NULL : "a power from 1 to 10; for the moment 0, use flajolet_martin";
}

static void transfer_ams(struct memory *memory, void *state, struct codec *codec) {
    ams_transfer(state, codec);
}
static void release_ams(struct memory *memory, void *state, uint32_t device) {
    ams_free(state);
}

struct scores {
    struct decayed_counts counts;
    timestamp newest;
};

/* Of a condition, it counts the rows where that held. Of anything else, those with this row's item.
 */
static void decayed_count(struct term *term, struct evaluation *evaluation) {
    const struct term *items = term->arguments[0];
    bool is_condition = items->type == TYPE_BOOL;
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct scores *scores = state_at(term, evaluation, row);
        timestamp now = batch_rule_time(evaluation->batch, row);
        bool has_item = is_condition || !is_missing_at(items, row);
        uint64_t hash = is_condition || !has_item ? 0 : hash_at(items, row);
        struct text item = {{(const char *)&hash, sizeof hash}, hash};
        if (has_new_item(term, evaluation, row) &&
            (!is_condition || items->values.numbers[row] == 1))
            decayed_counts_add(&scores->counts, item, scores->newest = now, term->span.size);
        term->own.numbers[row] =
            has_item ? decayed_counts_get(&scores->counts, item, now, term->span.size) : NAN;
    }
}

static void transfer_scores(struct memory *memory, void *state, struct codec *codec) {
    decayed_counts_transfer(&((struct scores *)state)->counts, codec);
    CODEC_VALUE(codec, ((struct scores *)state)->newest);
}

static void release_scores(struct memory *memory, void *state, uint32_t device) {
    decayed_counts_free(&((struct scores *)state)->counts);
}

static timestamp scores_next_change(const struct memory *memory, const void *state,
                                    timestamp after) {
    return decay_next_change(memory->span.size, ((const struct scores *)state)->newest, after);
}

/* Of a list, it is the highest among the items. A device's own name has lift only in the whole
 * feed. */
static void lift(struct term *term, struct evaluation *evaluation) {
    const struct term *items = term->arguments[0];
    timestamp half_life = term->span.size ? term->span.size : evaluation->half_life;
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct trending *trending =
            items->is_key ? term->memory->shared : state_at(term, evaluation, row);
        timestamp now = items->is_key ? evaluation->batch->standings[row].feed_clock
                                      : batch_rule_time(evaluation->batch, row);
        double highest = NAN;
        for (struct slice rest = text_at(term, 0, row); rest.size > 0;) {
            struct text item = text_of(slice_cut(&rest, LIST_SEPARATOR));
            if (is_new_row(evaluation, row))
                trending_add(trending, item, now, half_life);
            highest = fmax(highest, trending_lift(trending, item));
        }
        term->own.numbers[row] = highest;
    }
}

static void transfer_feed_trending(void *shared, struct codec *codec) {
    trending_transfer(shared, codec);
}
static void release_feed_trending(void *shared) {
    trending_free(shared);
}
static void transfer_trending(struct memory *memory, void *state, struct codec *codec) {
    trending_transfer(state, codec);
}
static void release_trending(struct memory *memory, void *state, uint32_t device) {
    trending_free(state);
}

static const struct memory_kind bits = {sizeof(struct bit_window), 0, transfer_bits, release_bits,
                                        .next_change = bits_next_change};
static const struct memory_kind bitmaps = {sizeof(struct flajolet_martin)};
static const struct memory_kind variables = {sizeof(struct ams), 0, transfer_ams, release_ams};
static const struct memory_kind scores = {sizeof(struct scores), 0, transfer_scores, release_scores,
                                          .next_change = scores_next_change};
static const struct memory_kind trends = {sizeof(struct trending), sizeof(struct trending),
                                          transfer_trending,       release_trending,
                                          transfer_feed_trending,  release_feed_trending};

/* clang-format off */
static const struct function functions[] = {
    {"dgim",            "bw:n", dgim,            .memory = &bits,      .check = check_dgim},
    {"flajolet_martin", "a:n",  flajolet_martin, .memory = &bitmaps},
    {"ams_moment",      "ac:n", ams_moment,      .memory = &variables, .check = check_moment},
    {"decayed_count",   "ad:n", decayed_count,   .memory = &scores},
    {"lift",            "s:n",  lift,            .memory = &trends},
    {"lift",            "sd:n", lift,            .memory = &trends},
};
/* clang-format on */

const struct function_table sketch_functions = {functions, COUNT_OF(functions)};
