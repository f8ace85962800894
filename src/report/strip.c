#include "strip.h"

timestamp strip_next_step(timestamp step) {
    static const timestamp steps[] = {MILLISECOND,
                                      5 * MILLISECOND,
                                      10 * MILLISECOND,
                                      50 * MILLISECOND,
                                      100 * MILLISECOND,
                                      500 * MILLISECOND,
                                      SECOND,
                                      5 * SECOND,
                                      10 * SECOND,
                                      30 * SECOND,
                                      MINUTE,
                                      5 * MINUTE,
                                      15 * MINUTE,
                                      30 * MINUTE,
                                      HOUR,
                                      3 * HOUR,
                                      6 * HOUR,
                                      12 * HOUR,
                                      DAY};
    TABLE_EACH (next, steps)
        if (*next > step)
            return *next;
    return 2 * step;
}

void bucket_merge(struct bucket *into, struct bucket other) {
    if (other.values > 0) {
        into->min = into->values > 0 ? MIN(into->min, other.min) : other.min;
        into->max = into->values > 0 ? MAX(into->max, other.max) : other.max;
    }
    into->sum += other.sum;
    into->deviations += other.deviations;
    into->values += other.values;
    into->rows += other.rows;
}

void strip_cover(struct strip *strip, timestamp step, timestamp earliest, timestamp latest) {
    int64_t first = floor_divide(earliest, step);
    size_t count = (size_t)(floor_divide(latest, step) - first + 1);
    if (step == strip->step && first == strip->first) {
        ARRAY_RESIZE(&strip->buckets, count);
        return;
    }
    struct strip wider = {.step = step, .first = first};
    ARRAY_RESIZE(&wider.buckets, count);
    for (size_t i = 0; i < strip->buckets.count; i++)
        bucket_merge(
            &wider.buckets
                 .items[floor_divide((strip->first + (int64_t)i) * strip->step, step) - first],
            strip->buckets.items[i]);
    ARRAY_FREE(&strip->buckets);
    *strip = wider;
}
