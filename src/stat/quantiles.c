/*
 * Greenwald and Khanna, "Space-Efficient Online Computation of Quantile Summaries" (2001), fed with
 * sorted blocks. Each mark knows a range of ranks for its value, and marks are dropped only while
 * every range stays narrow. So the error is bounded for any data and any order, with some 200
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

static void merge_marks(struct quantiles *into, const struct quantile_mark *other,
                        size_t other_count, uint64_t added) {
    into->count += added;
    double allowed = into->count > EXACT_COUNT ? 2 * QUANTILE_RANK_ERROR * (double)into->count : 0;
    uint64_t widest = (uint64_t)MIN(allowed, (double)INT32_MAX);
    size_t total = into->mark_count + other_count;
    struct quantile_mark *merged = memory_resize(NULL, total, sizeof *merged),
                         *kept = merged + total;

    /* From the top down. A mark takes on the doubt of the gap that it lands in. */
    const struct quantile_mark *own = into->marks;
    size_t own_left = into->mark_count, other_left = other_count;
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

    into->mark_count = (size_t)(merged + total - kept);
    into->marks = memory_resize(into->marks, into->mark_count, sizeof *kept);
    memcpy(into->marks, kept, into->mark_count * sizeof *kept);
    free(merged);
}

void quantiles_add(struct quantiles *quantiles, struct sorted_values sorted) {
    struct quantile_mark marks[EXACT_COUNT];
    for (size_t first = 0; first < sorted.count; first += EXACT_COUNT) {
        size_t count = MIN(sorted.count - first, EXACT_COUNT);
        for (size_t i = 0; i < count; i++)
            marks[i] = (struct quantile_mark){sorted.values[(first + i) * sorted.stride], 1, 0};
        merge_marks(quantiles, marks, count, count);
    }
}

void quantiles_merge(struct quantiles *into, const struct quantiles *other) {
    if (other->count > 0)
        merge_marks(into, other->marks, other->mark_count, other->count);
}

double quantiles_at(const struct quantiles *quantiles, double share) {
    const struct quantile_mark *marks = quantiles->marks;
    if (quantiles->count == 0)
        return NAN;
    if (quantiles->mark_count == quantiles->count) {
        struct sorted_values all = {&marks->value, sizeof *marks / sizeof(double),
                                    quantiles->mark_count};
        return sorted_values_quantile(all, share);
    }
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
    if (quantiles->mark_count > 0)
        quantiles->marks =
            codec_block(codec, quantiles->marks, quantiles->mark_count * sizeof *quantiles->marks);
}

void quantiles_free(struct quantiles *quantiles) {
    free(quantiles->marks);
    *quantiles = (struct quantiles){0};
}
