/*
 * Greenwald and Khanna, "Space-Efficient Online Computation of Quantile Summaries" (2001), fed with
 * sorted blocks. Each mark knows a range of ranks for its value, and marks are dropped only while
 * every range stays narrow. So the error is bounded for any data and any order, with a few hundred
 * marks.
 */
#include "feedtop/stat/quantiles.h"

#include <math.h>

enum { EXACT_COUNT = 512 };

struct quantile_mark {
    double value;
    uint32_t step;  /* its lowest possible rank, less that of the mark before */
    uint32_t doubt; /* how much higher its rank may be */
};

double sorted_values_quantile(struct sorted_values sorted, double share) {
    if (sorted.count == 0)
        return NAN;
    double position = share * (double)(sorted.count - 1);
    size_t below = (size_t)position, above = MIN(below + 1, sorted.count - 1);
    double low = sorted.values[below * sorted.stride], high = sorted.values[above * sorted.stride];
    return low + (high - low) * (position - (double)below);
}

static const struct quantile_mark *as_marks(struct sorted_values sorted,
                                            struct quantile_mark marks[EXACT_COUNT]) {
    for (size_t i = 0; i < sorted.count; i++)
        marks[i] = (struct quantile_mark){sorted.values[i * sorted.stride], 1, 0};
    return marks;
}

static struct sorted_values exact_values(const struct quantiles *quantiles) {
    return (struct sorted_values){quantiles->values, 1,
                                  quantiles->values ? (size_t)quantiles->count : 0};
}

static void store(struct quantiles *into, const struct quantile_mark *marks, size_t count) {
    if (into->count <= EXACT_COUNT) {
        into->values = memory_resize(into->values, count, sizeof *into->values);
        for (size_t i = 0; i < count; i++)
            into->values[i] = marks[i].value;
        return;
    }
    free(into->values);
    into->values = NULL;
    into->mark_count = count;
    /* In steps, or the blocks of a thousand windows would leave the heap full of odd holes. */
    into->marks =
        memcpy(memory_resize(into->marks, count | 15, sizeof *marks), marks, count * sizeof *marks);
}

static void merge_marks(struct quantiles *into, const struct quantile_mark *other,
                        size_t other_count, uint64_t added) {
    struct quantile_mark exact[EXACT_COUNT];
    const struct quantile_mark *own =
        into->marks ? into->marks : as_marks(exact_values(into), exact);
    size_t own_left = into->marks ? into->mark_count : exact_values(into).count,
           other_left = other_count;
    into->count += added;
    double allowed = into->count > EXACT_COUNT ? 2 * QUANTILE_RANK_ERROR * (double)into->count : 0;
    uint64_t widest = (uint64_t)MIN(allowed, (double)INT32_MAX);
    size_t total = own_left + other_count;
    struct quantile_mark *merged = memory_resize(NULL, total, sizeof *merged),
                         *kept = merged + total;

    /* From the top down. A mark takes on the doubt of the gap that it lands in. */

    uint32_t own_gap = 0, other_gap = 0;
    for (size_t left = total; left > 0; left--) {
        struct quantile_mark mark;
        if (other_left == 0 ||
            (own_left > 0 && own[own_left - 1].value > other[other_left - 1].value)) {
            mark = own[--own_left];
            own_gap = mark.step + mark.doubt - 1;
            mark.doubt += other_gap;
        } else {
            mark = other[--other_left];
            other_gap = mark.step + mark.doubt - 1;
            mark.doubt += own_gap;
        }
        bool is_extreme = left == total || left == 1;
        if (!is_extreme && (uint64_t)mark.step + kept->step + kept->doubt <= widest)
            kept->step += mark.step;
        else
            *--kept = mark;
    }

    store(into, kept, (size_t)(merged + total - kept));
    free(merged);
}

void quantiles_add(struct quantiles *quantiles, struct sorted_values sorted) {
    struct quantile_mark marks[EXACT_COUNT];
    if (sorted.count > 0)
        merge_marks(quantiles, as_marks(sorted, marks), sorted.count, sorted.count);
}

void quantiles_merge(struct quantiles *into, const struct quantiles *other) {
    if (other->marks)
        merge_marks(into, other->marks, other->mark_count, other->count);
    else
        quantiles_add(into, exact_values(other));
}

double quantiles_at(const struct quantiles *quantiles, double share) {
    const struct quantile_mark *marks = quantiles->marks;
    if (!marks)
        return sorted_values_quantile(exact_values(quantiles), share);
    double wanted = share * (double)(quantiles->count - 1) + 1, lowest = 0;
    double best = NAN, best_error = INFINITY;
    for (size_t i = 0; i < quantiles->mark_count && lowest < wanted; i++) {
        lowest += marks[i].step;
        double error = MAX(wanted - lowest, lowest + marks[i].doubt - wanted);
        if (error < best_error) {
            best_error = error;
            best = marks[i].value;
        }
    }
    return best;
}

void quantiles_transfer(struct quantiles *quantiles, struct codec *codec) {
    CODEC_VALUE(codec, quantiles->count);
    quantiles->mark_count = codec_count(codec, quantiles->mark_count);
    if (codec_present(codec, quantiles->values))
        quantiles->values = codec_block(
            codec, quantiles->values, (size_t)MIN(quantiles->count, EXACT_COUNT) * sizeof(double));
    if (quantiles->mark_count > 0)
        quantiles->marks =
            codec_block(codec, quantiles->marks, quantiles->mark_count * sizeof *quantiles->marks);
}

bool quantiles_are_sound(const struct quantiles *quantiles) {
    return quantiles->count <= EXACT_COUNT
               ? !quantiles->marks && (quantiles->values || quantiles->count == 0)
               : quantiles->marks && !quantiles->values && quantiles->count <= LARGEST_COUNT;
}

void quantiles_free(struct quantiles *quantiles) {
    free(quantiles->values);
    free(quantiles->marks);
    *quantiles = (struct quantiles){0};
}
