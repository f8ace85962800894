#include "measure.h"

/* How far back a column is looked for before it counts as never sent. */
enum { PANES_SEARCHED = 256 };

timestamp pane_length(const struct subject *subject) {
    struct window_spec pane = profile_grid(subject->panes).spec;
    return pane.kind == WINDOW_TIME
               ? pane.size
               : MAX((subject->now + subject->lookback - subject->first_time) / 600, SECOND);
}

timestamp window_length(const struct subject *subject) {
    timestamp span = window_spec_span(subject->window);
    return span ? span : (timestamp)subject->panes_per_window * pane_length(subject);
}

const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena) {
    return slice_copy(arena, subject->schema->key.count ? names_get(subject->devices, device)
                                                        : slice_of(subject->settings->name))
        .data;
}

const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena) {
    if (column == ROW_RATE)
        return "rows/s";
    const struct column *described = &subject->schema->columns.items[column];
    const char *per = subject->schema->time_basis == TIME_ABSENT ? "/row" : "/s";
    return arena_printf(arena, "%s%s", described->name, described->look == LOOK_COUNTER ? per : "");
}

/* All of a device's panes, and the time on its own clock, so that one that is hours off still has
 * figures. */
static struct recent whole_history(const struct subject *subject, uint32_t device) {
    struct recent recent = {.timeline = profile_timeline(subject->panes, device)};
    const struct window *panes = recent.timeline.windows;
    size_t count = recent.timeline.count;
    timestamp present = subject->now + subject->lookback;
    /* After a long gap, the device's clock still awaits a second row. */
    recent.last_row = recent.timeline.clock;
    if (count > 0 && panes[count - 1].period.start - present < DAY)
        recent.last_row = MAX(recent.last_row, panes[count - 1].period.start);
    timestamp heard = recent.last_row <= present ? MAX(recent.timeline.heard, recent.last_row)
                                                 : recent.timeline.heard;
    recent.now = recent.last_row + MAX(present - heard, 0) - subject->lookback;
    return recent;
}

static void drop_panes_after(struct recent *recent, timestamp time) {
    size_t low = 0, *high = &recent->timeline.count;
    while (low < *high) {
        size_t middle = (low + *high) / 2;
        if (recent->timeline.windows[middle].period.start <= time)
            low = middle + 1;
        else
            *high = middle;
    }
    recent->last_row = MIN(
        recent->last_row, low > 0 ? MIN(recent->timeline.windows[low - 1].period.end, time) : time);
}

struct recent recent_within(const struct subject *subject, uint32_t device, struct period period) {
    struct recent recent = whole_history(subject, device);
    const struct window *panes = recent.timeline.windows;
    timestamp skew = recent.now - subject->now, present = recent.now + subject->lookback;
    skew = llabs(skew) > pane_length(subject) ? skew : 0;
    period = (struct period){period.start + skew, period.end + skew};
    drop_panes_after(&recent, period.end - 1);
    for (recent.first = recent.timeline.count;
         recent.first > 0 && panes[recent.first - 1].period.end > period.start; recent.first--)
        recent.rows += panes[recent.first - 1].summary.rows;
    if (recent.rows > 0)
        period = (struct period){
            recent.first > 0 ? MIN(period.start, panes[recent.first].period.start)
                             : panes[0].period.start,
            MAX(period.end, MIN(panes[recent.timeline.count - 1].period.end, present))};
    recent.covered = MAX(period.end - period.start, pane_length(subject));
    recent.is_part = true;
    return recent;
}

struct recent recent_of(const struct subject *subject, uint32_t device) {
    struct recent recent = whole_history(subject, device);
    const struct window *panes = recent.timeline.windows;
    timestamp span = window_spec_span(subject->window), end = recent.now;
    if (subject->lookback > 0)
        drop_panes_after(&recent, recent.now);
    size_t count = recent.timeline.count;
    for (recent.first = count; recent.first > 0; recent.first--) {
        const struct window *pane = &panes[recent.first - 1];
        /* An old pane may be longer than the window. */
        if (span ? pane->period.start <= recent.now - span && pane->period.end <= recent.now
                 : subject->window.kind == WINDOW_ROWS &&
                       recent.rows >= (uint64_t)subject->window.size)
            break;
        recent.rows += pane->summary.rows;
        end = MAX(end, MIN(pane->period.end, recent.now + subject->lookback));
    }
    if (recent.first < count) {
        timestamp start = panes[recent.first].period.start;
        if (span && recent.first > 0 && start > recent.now - span)
            start = MAX(start - round_down(start - (recent.now - span) - 1, pane_length(subject)),
                        MIN(panes[recent.first - 1].period.end, start));
        recent.covered = MAX(end - start, pane_length(subject));
    }
    return recent;
}

struct moments raw_moments(const struct subject *subject, const struct window *pane,
                           uint32_t column) {
    return summary_tally(&pane->summary, profile_shape(subject->panes), subject->schema, column)
        .moments;
}

struct moments pane_moments(const struct subject *subject, const struct timeline *timeline,
                            size_t index, uint32_t column) {
    struct moments own = raw_moments(subject, &timeline->windows[index], column);
    if (own.count == 0 || subject->schema->columns.items[column].look != LOOK_COUNTER)
        return own;
    for (size_t earlier = index; earlier-- > 0 && index - earlier < PANES_SEARCHED;) {
        struct moments before = raw_moments(subject, &timeline->windows[earlier], column);
        if (before.count > 0 && own.last >= before.last && own.last_time > before.last_time)
            return moments_of_one((own.last - before.last) / (own.last_time - before.last_time),
                                  own.last_time);
        if (before.count > 0)
            break;
    }
    return (struct moments){0};
}

struct moments recent_moments(const struct subject *subject, const struct recent *recent,
                              uint32_t column) {
    struct moments all = {0};
    for (size_t i = recent->first; i < recent->timeline.count; i++) {
        struct moments pane = pane_moments(subject, &recent->timeline, i, column);
        moments_merge(&all, &pane);
    }
    return all;
}

static double missing_in(const struct subject *subject, const struct recent *recent,
                         uint32_t column) {
    double values = 0;
    for (size_t i = recent->first; i < recent->timeline.count; i++)
        values += raw_moments(subject, &recent->timeline.windows[i], column).count;
    return 1 - values / (double)recent->rows;
}

double recent_missing(const struct subject *subject, const struct recent *recent, uint32_t column) {
    if (recent->rows == 0)
        return NAN;
    if (column != ROW_RATE)
        return missing_in(subject, recent, column);
    uint64_t counts[COLUMN_LIMIT];
    memset(counts, 0, subject->schema->columns.count * sizeof *counts);
    for (size_t i = recent->first; i < recent->timeline.count; i++)
        summary_count_values(&recent->timeline.windows[i].summary, profile_shape(subject->panes),
                             counts);
    double sum = 0, columns = 0;
    for (column = 0; column < subject->schema->columns.count; column++) {
        if (counts[column] > 0 || has_sent(subject, recent, column)) {
            sum += 1 - (double)counts[column] / (double)recent->rows;
            columns++;
        }
    }
    return columns > 0 ? sum / columns : 1;
}

double last_value(const struct subject *subject, const struct recent *recent, uint32_t column) {
    size_t count = recent->timeline.count;
    for (size_t i = count; i-- > 0 && count - i <= PANES_SEARCHED;) {
        struct moments moments = pane_moments(subject, &recent->timeline, i, column);
        if (moments.count > 0)
            return moments.last;
    }
    return NAN;
}

bool has_sent(const struct subject *subject, const struct recent *recent, uint32_t column) {
    const struct column *described = &subject->schema->columns.items[column];
    for (size_t i = recent->timeline.count;
         described->role == ROLE_VALUE && described->type != COLUMN_UNTYPED && i-- > 0;)
        if (raw_moments(subject, &recent->timeline.windows[i], column).count > 0)
            return true;
    return false;
}

const struct figures *estimates_of(struct estimates *estimates, const struct subject *subject,
                                   const struct recent *recent, uint32_t device) {
    if (estimates->by_column)
        return estimates->by_column;
    bool is_whole = subject->whole && !recent->is_part;
    const struct profile *profile = is_whole ? subject->whole : subject->panes;
    struct timeline timeline = is_whole ? profile_timeline(profile, device) : recent->timeline;
    for (size_t i = is_whole ? 0 : recent->first; i < timeline.count; i++)
        summary_merge(&estimates->merged, &timeline.windows[i].summary);
    estimates->by_column = NEW_ARRAY(struct figures, subject->schema->columns.count);
    summary_figures(&estimates->merged, profile_shape(profile), subject->schema,
                    estimates->by_column);
    return estimates->by_column;
}

void estimates_free(struct estimates *estimates) {
    summary_free(&estimates->merged);
    free(estimates->by_column);
    estimates->by_column = NULL;
}

struct bucket {
    struct moments moments;
    double rows, values;
};

static struct point point_of(const struct bucket *bucket) {
    if (bucket->moments.count == 0)
        return (struct point){NAN, NAN, NAN, bucket->rows > 0 && bucket->values == 0 ? 1.F : 0.F};
    return (struct point){(float)bucket->moments.min, (float)moments_mean(&bucket->moments),
                          (float)bucket->moments.max, (float)(1 - bucket->values / bucket->rows)};
}

struct series series_of(const struct subject *subject, const struct recent *recent, uint32_t column,
                        struct period period, int count, struct arena *arena) {
    struct series series = {ARENA_NEW(arena, struct point, count), (size_t)count};
    struct bucket *buckets = NEW_ARRAY(struct bucket, (size_t)count);
    timestamp skew = recent->now - subject->now,
              start = period.start + (llabs(skew) > pane_length(subject) ? skew : 0);
    double per_bucket = (double)count / (double)(period.end - period.start);
    for (size_t i = recent->timeline.count;
         i-- > 0 && recent->timeline.windows[i].period.end > start;) {
        const struct window *pane = &recent->timeline.windows[i];
        /* A pane goes to the buckets whose middle it covers, or else to the one that holds its own.
         */
        double from = (double)(pane->period.start - start) * per_bucket,
               to = (double)(pane->period.end - start) * per_bucket;
        double first = to - from < 1 ? floor((from + to) / 2) : round(from),
               end = to - from < 1 ? first + 1 : round(to);
        if (first >= count)
            continue;
        struct moments moments = column == ROW_RATE
                                     ? (struct moments){0}
                                     : pane_moments(subject, &recent->timeline, i, column);
        double values = column == ROW_RATE ? 0 : raw_moments(subject, pane, column).count;
        for (int at = (int)MAX(first, 0); at < (int)MIN(end, count); at++) {
            moments_merge(&buckets[at].moments, &moments);
            buckets[at].rows += (double)pane->summary.rows / (end - first);
            buckets[at].values += values / (end - first);
        }
    }
    double first_bucket =
        recent->timeline.count
            ? (double)(recent->timeline.windows[0].period.start - start) * per_bucket
            : count;
    for (int at = 0; at < count; at++) {
        float rate = at + 1 > first_bucket ? (float)(buckets[at].rows * per_bucket * 1e6) : NAN;
        series.points[at] =
            column == ROW_RATE ? (struct point){rate * 0, rate, rate, 0} : point_of(&buckets[at]);
    }
    free(buckets);
    return series;
}

enum direction direction_of(const struct moments *moments) {
    static const enum direction by_trend[] = {DIRECTION_UNKNOWN, DIRECTION_FLAT, DIRECTION_UP,
                                              DIRECTION_DOWN};
    return by_trend[moments_trend(moments)];
}
