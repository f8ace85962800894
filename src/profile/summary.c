#include "feedtop/profile/summary.h"

enum { FIRST_RAW_ROOM = 4, FEW_ROWS = 8 };

void shape_update(struct shape *shape, const struct schema *schema) {
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        const struct column *column = &schema->columns.items[index];
        if (index == shape->slot_of_column.count)
            *ARRAY_PUSH(&shape->slot_of_column) = NO_ID;
        if (column->role != ROLE_VALUE || column->type == COLUMN_UNTYPED ||
            shape->slot_of_column.items[index] != NO_ID)
            continue;
        struct column_list *slots = column_is_text(column) ? &shape->texts : &shape->numbers;
        shape->slot_of_column.items[index] = (uint32_t)slots->count;
        *ARRAY_PUSH(slots) = index;
    }
}

void shape_transfer(struct shape *shape, struct codec *codec) {
    CODEC_ARRAY(codec, &shape->numbers);
    CODEC_ARRAY(codec, &shape->texts);
    CODEC_ARRAY(codec, &shape->slot_of_column);
}

void shape_free(struct shape *shape) {
    ARRAY_FREE(&shape->numbers);
    ARRAY_FREE(&shape->texts);
    ARRAY_FREE(&shape->slot_of_column);
}

void slot_vectors_bind(struct slot_vectors *vectors, const struct shape *shape,
                       const struct batch *batch) {
    ARRAY_RESIZE(&vectors->numbers, shape->numbers.count);
    ARRAY_RESIZE(&vectors->texts, shape->texts.count);
    for (size_t slot = 0; slot < shape->numbers.count; slot++)
        vectors->numbers.items[slot] = batch->columns.items[shape->numbers.items[slot]].numbers;
    for (size_t slot = 0; slot < shape->texts.count; slot++)
        vectors->texts.items[slot] = batch->columns.items[shape->texts.items[slot]].texts;
}

static size_t raw_stride(const struct summary *summary) {
    return (size_t)summary->number_count + 1;
}

static size_t lanes_from(const struct summary *summary, size_t slot) {
    return MIN(LANE_COUNT, summary->number_count - slot);
}

static struct lane_block block_of(const struct summary *summary, size_t slot, size_t count) {
    return (struct lane_block){summary->raw, summary->raw + 1 + slot, raw_stride(summary),
                               summary->raw_rows, count};
}

static void tallied_merge(struct tallied *into, const struct tallied *later) {
    moments_merge(&into->moments, &later->moments);
    into->invalid += later->invalid;
}

/* The raw rows' tallies for `count` slots from `slot` on. Given `sorted`, it sorts them too. */
static void tally_raw(const struct summary *summary, size_t slot, size_t count,
                      struct tallied *tallied, struct sorted_lanes *sorted) {
    struct moments moments[LANE_COUNT];
    double invalid[LANE_COUNT];
    if (summary->raw_rows == 0) {
        memset(tallied, 0, count * sizeof *tallied);
        return;
    }
    BEST_KERNEL(lanes_measure)(block_of(summary, slot, count), INVALID_VALUE, moments, invalid);
    for (size_t lane = 0; lane < count; lane++)
        tallied[lane] = (struct tallied){moments[lane], invalid[lane]};
    if (sorted)
        BEST_KERNEL(lanes_sort)(block_of(summary, slot, count), sorted);
}

static struct sorted_values present_in(const struct sorted_lanes *sorted, size_t lane,
                                       const struct tallied *tallied) {
    return sorted_lane(sorted, lane, (size_t)tallied->moments.count);
}

static void prepare_folded(struct summary *summary) {
    if (!summary->folded)
        summary->folded = NEW_ARRAY(struct tallied, summary->number_count);
    if (!summary->quantiles && !summary->has_lost_estimates)
        summary->quantiles = NEW_ARRAY(struct quantiles, summary->number_count);
}

void summary_fold(struct summary *summary) {
    if (summary->raw_rows == 0)
        return;
    prepare_folded(summary);
    for (size_t slot = 0; slot < summary->number_count; slot += LANE_COUNT) {
        struct tallied tallied[LANE_COUNT];
        struct sorted_lanes sorted;
        tally_raw(summary, slot, lanes_from(summary, slot), tallied,
                  summary->quantiles ? &sorted : NULL);
        for (size_t lane = 0; lane < lanes_from(summary, slot); lane++) {
            tallied_merge(&summary->folded[slot + lane], &tallied[lane]);
            if (summary->quantiles)
                quantiles_add(&summary->quantiles[slot + lane],
                              present_in(&sorted, lane, &tallied[lane]));
        }
    }
    summary->raw_rows = 0;
}

static void *widened(void *items, size_t size, size_t count, size_t wanted) {
    return items && wanted > count ? array_resize(items, size, &count, &(size_t){count}, wanted)
                                   : items;
}

static void drop_raw(struct summary *summary) {
    summary_fold(summary);
    free(summary->raw);
    summary->raw = NULL;
    summary->raw_room = 0;
}

static void widen(struct summary *summary, size_t number_count, size_t text_count) {
    if (number_count > summary->number_count) {
        drop_raw(summary);
        summary->folded =
            widened(summary->folded, sizeof *summary->folded, summary->number_count, number_count);
        summary->quantiles = widened(summary->quantiles, sizeof *summary->quantiles,
                                     summary->number_count, number_count);
        summary->number_count = (uint32_t)number_count;
    }
    if (text_count > summary->text_count) {
        summary->texts = summary->texts ? widened(summary->texts, sizeof *summary->texts,
                                                  summary->text_count, text_count)
                                        : NEW_ARRAY(struct text_summary, text_count);
        summary->text_count = (uint32_t)text_count;
    }
}

static void resize_raw(struct summary *summary, uint32_t room) {
    summary->raw_room = room;
    summary->raw =
        memory_resize(summary->raw, room * raw_stride(summary) + LANE_COUNT, sizeof(double));
}

void summary_make_room(struct summary *summary, size_t number_count, size_t text_count) {
    widen(summary, number_count, text_count);
    if (summary->raw_rows == BLOCK_ROWS)
        summary_fold(summary);
    else if (summary->raw_rows == summary->raw_room)
        resize_raw(summary, CLAMP(2 * summary->raw_room, FIRST_RAW_ROOM, BLOCK_ROWS));
}

void summary_expect_rows(struct summary *summary, const struct slot_vectors *vectors,
                         uint32_t rows) {
    if (summary->rows > 0 || rows <= FIRST_RAW_ROOM)
        return;
    widen(summary, vectors->numbers.count, vectors->texts.count);
    resize_raw(summary, MIN(rows + rows / 16 + 1, (uint32_t)BLOCK_ROWS));
}

static void drop_estimates(struct summary *summary) {
    for (size_t slot = 0; summary->quantiles && slot < summary->number_count; slot++)
        quantiles_free(&summary->quantiles[slot]);
    for (size_t slot = 0; slot < summary->text_count; slot++)
        items_free(&summary->texts[slot].items);
    free(summary->quantiles);
    summary->quantiles = NULL;
    summary->has_lost_estimates = true;
}

static void append_raw(struct summary *into, const struct summary *later) {
    for (size_t row = 0; row < later->raw_rows; row++) {
        summary_make_room(into, 0, 0);
        double *raw = into->raw + into->raw_rows++ * raw_stride(into);
        for (size_t i = 0; i < raw_stride(into); i++)
            raw[i] = i < raw_stride(later) ? later->raw[row * raw_stride(later) + i] : NAN;
    }
}

void summary_merge(struct summary *into, const struct summary *later) {
    widen(into, later->number_count, later->text_count);
    if (later->has_lost_estimates)
        drop_estimates(into);
    if (later->folded)
        prepare_folded(into);
    for (size_t slot = 0; later->folded && slot < later->number_count; slot++) {
        tallied_merge(&into->folded[slot], &later->folded[slot]);
        if (into->quantiles)
            quantiles_merge(&into->quantiles[slot], &later->quantiles[slot]);
    }
    for (size_t slot = 0; slot < later->text_count; slot++) {
        into->texts[slot].count += later->texts[slot].count;
        if (!into->has_lost_estimates)
            items_merge(&into->texts[slot].items, &later->texts[slot].items);
    }
    append_raw(into, later);
    if (later->rows > 0)
        summary_count_rows(into, later->rows, later->times);
}

bool summary_cut(const struct summary *summary, struct period period, struct summary *part) {
    struct summary cut = *summary;
    size_t first = 0;
    cut.rows = 0;
    for (size_t row = 0; row < summary->raw_rows; row++) {
        timestamp time = llround(summary_raw_seconds(summary, row) * 1e6);
        if (time < period.start || time >= period.end)
            continue;
        first = cut.rows == 0 ? row : first;
        if (row != first + cut.rows)
            return false;
        summary_count_rows(&cut, 1, (struct period){time, time});
    }
    if (cut.rows == 0 || summary->raw_rows != summary->rows)
        return false;
    cut.raw += first * raw_stride(summary);
    cut.raw_rows = (uint32_t)cut.rows;
    *part = cut;
    return true;
}

void summary_rearrange(struct summary *summary, const struct shape *moves,
                       const struct shape *shape) {
    struct summary moved = {.rows = summary->rows,
                            .times = summary->times,
                            .has_lost_estimates = summary->has_lost_estimates};
    widen(&moved, shape->numbers.count, shape->texts.count);
    if (summary->folded)
        prepare_folded(&moved);
    resize_raw(&moved, moved.raw_rows = summary->raw_rows);
    for (size_t i = 0; i < moved.raw_rows * raw_stride(&moved); i++)
        moved.raw[i] = i % raw_stride(&moved) == 0
                           ? summary_raw_seconds(summary, i / raw_stride(&moved))
                           : NAN;
    for (size_t slot = 0; slot < MIN(summary->number_count, moves->numbers.count); slot++) {
        size_t to = moves->numbers.items[slot];
        for (size_t row = 0; row < moved.raw_rows; row++)
            moved.raw[row * raw_stride(&moved) + 1 + to] = summary_raw_value(summary, row, slot);
        if (summary->folded)
            moved.folded[to] = summary->folded[slot];
        if (summary->quantiles && moved.quantiles)
            quantiles_merge(&moved.quantiles[to], &summary->quantiles[slot]);
    }
    for (size_t slot = 0; moved.texts && slot < MIN(summary->text_count, moves->texts.count);
         slot++) {
        moved.texts[moves->texts.items[slot]] = summary->texts[slot];
        summary->texts[slot] = (struct text_summary){0};
    }
    summary_free(summary);
    *summary = moved;
}

void summary_compact(struct summary *summary) {
    drop_estimates(summary);
    /* A few rows take less room as they are than as moments. */
    if (summary->folded || summary->raw_rows * raw_stride(summary) * sizeof(double) >
                               summary->number_count * sizeof(struct tallied))
        drop_raw(summary);
}

void summary_transfer(struct summary *summary, struct codec *codec) {
    CODEC_VALUE(codec, summary->rows);
    CODEC_VALUE(codec, summary->times);
    CODEC_VALUE(codec, summary->raw_rows);
    CODEC_VALUE(codec, summary->number_count);
    CODEC_VALUE(codec, summary->text_count);
    summary->has_lost_estimates = codec_flag(codec, summary->has_lost_estimates);
    if (codec_is_loading(codec) &&
        (summary->raw_rows > BLOCK_ROWS ||
         MAX(summary->number_count, summary->text_count) > COLUMN_LIMIT)) {
        codec->truncated = true;
        *summary = (struct summary){0};
        return;
    }
    if (codec_is_loading(codec) && summary->raw_rows > 0)
        resize_raw(summary, summary->raw_rows);
    codec_bytes(codec, summary->raw, summary->raw_rows * raw_stride(summary) * sizeof(double));
    codec_overhead(codec,
                   ((summary->raw_room - summary->raw_rows) * raw_stride(summary) + LANE_COUNT) *
                       sizeof(double));
    if (codec_present(codec, summary->folded))
        summary->folded =
            codec_block(codec, summary->folded, summary->number_count * sizeof *summary->folded);
    if (codec_present(codec, summary->quantiles) && !summary->quantiles)
        summary->quantiles = NEW_ARRAY(struct quantiles, summary->number_count);
    for (size_t slot = 0; summary->quantiles && slot < summary->number_count; slot++)
        quantiles_transfer(&summary->quantiles[slot], codec);
    if (codec_present(codec, summary->texts) && !summary->texts)
        summary->texts = NEW_ARRAY(struct text_summary, summary->text_count);
    if (!summary->texts && summary->text_count > 0) {
        summary->text_count = 0;
        codec->truncated = true;
    }
    for (size_t slot = 0; summary->texts && slot < summary->text_count; slot++) {
        CODEC_VALUE(codec, summary->texts[slot].count);
        items_transfer(&summary->texts[slot].items, codec);
    }
}

void summary_free(struct summary *summary) {
    drop_estimates(summary);
    free(summary->raw);
    free(summary->folded);
    free(summary->texts);
    *summary = (struct summary){0};
}

static struct tallied with_folded(const struct summary *summary, size_t slot,
                                  const struct tallied *raw) {
    struct tallied all = summary->folded ? summary->folded[slot] : (struct tallied){0};
    tallied_merge(&all, raw);
    return all;
}

static void find_quantiles(const struct summary *summary, size_t slot, struct sorted_values raw,
                           const double *shares, size_t count, double *quantiles) {
    struct quantiles all = {0};
    if (summary->quantiles) {
        quantiles_merge(&all, &summary->quantiles[slot]);
        quantiles_add(&all, raw);
    }
    for (size_t i = 0; i < count; i++)
        quantiles[i] = summary->quantiles ? quantiles_at(&all, shares[i])
                                          : sorted_values_quantile(raw, shares[i]);
    quantiles_free(&all);
}

void summary_quantiles(const struct summary *summary, size_t slot, const double *shares,
                       size_t count, double *quantiles) {
    struct tallied raw;
    struct sorted_lanes sorted;
    for (size_t i = 0; i < count; i++)
        quantiles[i] = NAN;
    if (summary->has_lost_estimates || slot >= summary->number_count)
        return;
    tally_raw(summary, slot, 1, &raw, &sorted);
    find_quantiles(summary, slot, present_in(&sorted, 0, &raw), shares, count, quantiles);
}

static void number_figures(const struct summary *summary, const struct shape *shape, size_t slot,
                           struct figures *by_column) {
    struct tallied raw[LANE_COUNT];
    struct sorted_lanes sorted;
    tally_raw(summary, slot, lanes_from(summary, slot), raw,
              summary->has_lost_estimates ? NULL : &sorted);
    for (size_t lane = 0; lane < lanes_from(summary, slot); lane++) {
        struct figures *figures = &by_column[shape->numbers.items[slot + lane]];
        struct tallied all = with_folded(summary, slot + lane, &raw[lane]);
        figures->moments = all.moments;
        figures->count = (uint64_t)all.moments.count;
        figures->invalid = (uint64_t)all.invalid;
        figures->missing -= figures->count + figures->invalid;
        if (summary->has_lost_estimates)
            continue;
        double found[3];
        find_quantiles(summary, slot + lane, present_in(&sorted, lane, &raw[lane]),
                       (double[]){0.5, 0.95, 0.99}, COUNT_OF(found), found);
        figures->p50 = found[0];
        figures->p95 = found[1];
        figures->p99 = found[2];
    }
}

void summary_figures(const struct summary *summary, const struct shape *shape,
                     const struct schema *schema, struct figures *by_column) {
    for (size_t column = 0; column < schema->columns.count; column++)
        by_column[column] = (struct figures){.missing = summary->rows,
                                             .p50 = NAN,
                                             .p95 = NAN,
                                             .p99 = NAN,
                                             .has_items = !summary->has_lost_estimates};
    for (size_t slot = 0; slot < summary->number_count; slot += LANE_COUNT)
        number_figures(summary, shape, slot, by_column);
    for (size_t slot = 0; slot < summary->text_count; slot++) {
        struct figures *figures = &by_column[shape->texts.items[slot]];
        figures->count = summary->texts[slot].count;
        figures->missing -= figures->count;
        figures->distinct = MIN(items_distinct(&summary->texts[slot].items), figures->count);
        figures->top_count = figures->has_items
                                 ? items_top(&summary->texts[slot].items, figures->top, TOP_ITEMS)
                                 : 0;
    }
}

/* For one column of a few rows, this is quicker than setting up the lanes. */
static struct tallied tally_few(const struct summary *summary, size_t slot) {
    struct tallied all = summary->folded ? summary->folded[slot] : (struct tallied){0};
    for (size_t row = 0; row < summary->raw_rows; row++) {
        double value = summary_raw_value(summary, row, slot);
        struct moments one = moments_of_one(value, summary_raw_seconds(summary, row));
        all.invalid += bits_of_double(value) == bits_of_double(INVALID_VALUE);
        if (!isnan(value))
            moments_merge(&all.moments, &one);
    }
    return all;
}

/* A summary that was cut has the counts of the whole. */
static uint64_t text_count_of(const struct summary *summary, size_t slot) {
    return slot < summary->text_count ? MIN(summary->texts[slot].count, summary->rows) : 0;
}

struct tallied summary_tally(const struct summary *summary, const struct shape *shape,
                             const struct schema *schema, uint32_t column) {
    uint32_t slot =
        column < shape->slot_of_column.count ? shape->slot_of_column.items[column] : NO_ID;
    if (slot != NO_ID && column_is_text(&schema->columns.items[column]))
        return (struct tallied){.moments.count = (double)text_count_of(summary, slot)};
    if (slot >= summary->number_count)
        return (struct tallied){0};
    if (summary->raw_rows <= FEW_ROWS)
        return tally_few(summary, slot);
    struct tallied raw;
    tally_raw(summary, slot, 1, &raw, NULL);
    return with_folded(summary, slot, &raw);
}

void summary_set_tally(struct summary *summary, const struct shape *shape,
                       const struct schema *schema, uint32_t column, struct tallied tallied) {
    uint32_t slot = shape->slot_of_column.items[column];
    if (slot == NO_ID)
        return;
    widen(summary, shape->numbers.count, shape->texts.count);
    if (column_is_text(&schema->columns.items[column])) {
        summary->texts[slot].count = (uint64_t)tallied.moments.count;
        return;
    }
    prepare_folded(summary);
    summary->folded[slot] = tallied;
}

void summary_count_values(const struct summary *summary, const struct shape *shape,
                          uint64_t *counts) {
    for (size_t slot = 0; slot < summary->number_count; slot++) {
        uint64_t count = summary->folded ? (uint64_t)summary->folded[slot].moments.count : 0;
        for (size_t row = 0; row < summary->raw_rows; row++)
            count += isnan(summary_raw_value(summary, row, slot)) ? 0 : 1;
        counts[shape->numbers.items[slot]] += count;
    }
    for (size_t slot = 0; slot < summary->text_count; slot++)
        counts[shape->texts.items[slot]] += text_count_of(summary, slot);
}

const char *const number_figure_names[NUMBER_FIGURES] = {NUMBER_FIGURE_NAMES((const char *))};

void number_figures_of(const struct figures *figures, double values[NUMBER_FIGURES]) {
    const struct moments *moments = &figures->moments;
    bool any = figures->count > 0;
    double all[NUMBER_FIGURES] = {
        any ? moments->min : NAN,
        any ? moments->max : NAN,
        any ? moments->last : NAN,
        moments_sum(moments),
        moments_mean(moments),
        moments_sd(moments),
        moments_skew(moments),
        figures->p50,
        figures->p95,
        figures->p99,
    };
    memcpy(values, all, sizeof all);
}
