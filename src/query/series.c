#include "series.h"

#include "row_rate.h"

struct bucket {
    struct moments moments;
    double rows, values;
};

static struct point point_of(const struct bucket *bucket) {
    if (bucket->moments.count == 0)
        return (struct point){NAN, NAN, NAN, bucket->rows > 0 && bucket->values == 0};
    return (struct point){bucket->moments.min, moments_mean(&bucket->moments), bucket->moments.max,
                          1 - bucket->values / bucket->rows};
}

static void fill(const struct subject *subject, const struct recent *recent, uint32_t column,
                 struct period period, bool holds, struct series series) {
    struct bucket *buckets = NEW_ARRAY(struct bucket, series.count);
    double count = (double)series.count, per_bucket = count / (double)(period.end - period.start);
    for (size_t i = recent->timeline.count; i-- > 0;) {
        struct period pane = recent->timeline.windows[i].period;
        /* A pane of so many rows ends at its last one, and would leave a hole before the next. */
        pane.end = holds || subject->pane.kind != WINDOW_TIME ? pane_holds_until(subject, recent, i)
                                                              : pane.end;
        if (pane.end <= period.start)
            break;
        /* It goes to the buckets whose middle it covers, or else to the one that holds its own. */
        double from = (double)(pane.start - period.start) * per_bucket,
               to = (double)(pane.end - period.start) * per_bucket;
        double first = to - from < 1 ? floor((from + to) / 2) : round(from),
               end = to - from < 1 ? first + 1 : round(to);
        if (first >= count)
            continue;
        struct moments moments = pane_moments(subject, recent, i, column);
        const struct summary *summary = recent_pane(recent, i);
        double values = raw_moments(subject, summary, column).count;
        for (int at = (int)MAX(first, 0); at < (int)MIN(end, count); at++) {
            moments_merge(&buckets[at].moments, &moments);
            buckets[at].rows += (double)summary->rows / (end - first);
            buckets[at].values += values / (end - first);
        }
    }
    for (size_t at = 0; at < series.count; at++)
        series.points[at] = point_of(&buckets[at]);
    free(buckets);
}

static struct series make(const struct subject *subject, const struct recent *recent,
                          uint32_t column, struct period period, bool holds, int count,
                          struct arena *arena) {
    struct series series = {ARENA_NEW(arena, struct point, count), (size_t)count};
    period = (struct period){period.start + recent->skew, period.end + recent->skew};
    if (column == ROW_RATE)
        row_rate_fill(subject, recent, period, series);
    else
        fill(subject, recent, column, period, holds, series);
    return series;
}

struct series series_of(const struct subject *subject, const struct recent *recent, uint32_t column,
                        struct period period, int count, struct arena *arena) {
    return make(subject, recent, column, period, false, count, arena);
}

struct series held_series_of(const struct subject *subject, const struct recent *recent,
                             uint32_t column, struct period period, int count,
                             struct arena *arena) {
    return make(subject, recent, column, period, true, count, arena);
}
