/* How two devices or periods differ, column by column. */
#include "findings.h"

static double distance_of_numbers(struct sorted_values a, struct sorted_values b) {
    double distance = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        double value = MIN(a.values[i], b.values[j]);
        while (i < a.count && a.values[i] == value)
            i++;
        while (j < b.count && b.values[j] == value)
            j++;
        distance = fmax(distance, fabs((double)i / (double)a.count - (double)j / (double)b.count));
    }
    return distance;
}

/* By the commonest items, with all the others as one. An item that one side does not list is at
 * most as common there as its last. */
static double distance_of_texts(const struct figures *a, const struct figures *b) {
    double excess = 0, floor_share = b->distinct > b->top_count
                                         ? (double)b->top[b->top_count - 1].count / (double)b->count
                                         : 0;
    for (size_t i = 0; i < a->top_count; i++) {
        double other = floor_share;
        for (size_t j = 0; j < b->top_count; j++)
            other = slice_equal(a->top[i].text, b->top[j].text)
                        ? (double)b->top[j].count / (double)b->count
                        : other;
        excess += fmax((double)a->top[i].count / (double)a->count - other, 0);
    }
    return excess;
}

static struct drift measure(const struct column_findings *a, const struct column_findings *b) {
    struct drift drift = {{a, b},
                          NAN,
                          NAN,
                          (b ? missing_share(&b->figures) : 1) -
                              (a ? missing_share(&a->figures) : 1)};
    double size = fabs(drift.missing_change);
    if (a && b && a->figures.count > 0 && b->figures.count > 0) {
        const struct moments *x = &a->figures.moments, *y = &b->figures.moments;
        bool is_text = column_is_text(a->column);
        double counts[] = {is_text ? (double)a->figures.count : (double)a->sample.count,
                           is_text ? (double)b->figures.count : (double)b->sample.count};
        drift.distance = is_text ? fmax(distance_of_texts(&a->figures, &b->figures),
                                        distance_of_texts(&b->figures, &a->figures))
                                 : distance_of_numbers(a->sample, b->sample);
        if (x->squares + y->squares > 0)
            drift.shift = (moments_mean(y) - moments_mean(x)) /
                          sqrt((x->squares + y->squares) / (x->count + y->count - 2));
        /* What chance gives one time in a hundred is no drift. */
        if (drift.distance > 1.63 * sqrt(1 / counts[0] + 1 / counts[1]))
            size = fmax(size, drift.distance);
    }
    drift.verdict = size >= 0.3 ? "strong" : size >= 0.1 ? "some" : "none";
    return drift;
}

static int compare_drifts(const void *a, const void *b) {
    const struct drift *x = a, *y = b;
    if (strcmp(x->verdict, y->verdict) != 0)
        return strcmp(y->verdict, x->verdict); /* strong, some, none */
    int order = COMPARE(fmax(y->distance, fabs(y->missing_change)),
                        fmax(x->distance, fabs(x->missing_change)));
    return order ? order : COMPARE(x->sides[!x->sides[0]]->index, y->sides[!y->sides[0]]->index);
}

struct drifts drifts_between(const struct findings *a, const struct findings *b) {
    struct drifts drifts = {0};
    for (size_t i = 0, j = 0; i < a->columns.count || j < b->columns.count;) {
        uint32_t left = i < a->columns.count ? a->columns.items[i].index : NO_ID,
                 right = j < b->columns.count ? b->columns.items[j].index : NO_ID;
        const struct column_findings *x = left <= right ? &a->columns.items[i++] : NULL,
                                     *y = right <= left ? &b->columns.items[j++] : NULL;
        *ARRAY_PUSH(&drifts) = measure(x, y);
    }
    ARRAY_SORT(&drifts, compare_drifts);
    return drifts;
}
