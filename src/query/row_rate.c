#include "row_rate.h"

#include "measure.h"

static struct period times_of(const struct recent *recent, size_t index) {
    return recent_pane(recent, index)->times;
}

/* From the last row of the pane before. It is 0 where there are no two such panes. */
static timestamp gap_before(const struct recent *recent, size_t index) {
    return index > 0 && index < recent->timeline.count
               ? MAX(times_of(recent, index).start - times_of(recent, index - 1).end, 0)
               : 0;
}

/* The gap before this pane, if it is much like the one before the next; or else 0. */
static timestamp regular_gap(const struct recent *recent, size_t index) {
    timestamp gap = gap_before(recent, index), next = gap_before(recent, index + 1);
    return llabs(gap - next) <= gap / 5 ? gap : 0;
}

/* Of a device that reports at a steady pace round this pane, or else 0. */
static timestamp cadence_near(const struct recent *recent, size_t index) {
    timestamp cadence = 0;
    for (size_t at = index - MIN(index, 2); at <= index + 1 && cadence == 0; at++)
        cadence = regular_gap(recent, at);
    return cadence;
}

/* How long a pane's first row was on its way. An outage is no part of that. */
static timestamp lead_of(const struct subject *subject, const struct recent *recent, size_t index) {
    struct period pane = recent->timeline.windows[index].period, times = times_of(recent, index);
    timestamp gap = gap_before(recent, index),
              length = MAX(pane.end - pane.start, pane_length(subject));
    if (gap > 0 && gap <= length)
        return gap;
    timestamp cadence = cadence_near(recent, index);
    if (cadence > 0 && (cadence <= length || times.start == times.end))
        return gap > 0 && gap <= cadence * 3 / 2 ? gap : cadence;
    timestamp rows = (timestamp)recent_pane(recent, index)->rows;
    return times.end > times.start ? MAX((times.end - times.start) / (rows - 1), 1) : length;
}

static struct period arrival_of(const struct subject *subject, const struct recent *recent,
                                size_t index) {
    struct period times = times_of(recent, index);
    return (struct period){times.start - lead_of(subject, recent, index), times.end};
}

static timestamp end_of(const struct subject *subject, const struct recent *recent) {
    return MIN(recent->span.end - 1, recent->now + subject->lookback);
}

/* The time since the last row counts only as far as the next one is overdue. */
static timestamp counted_until(const struct subject *subject, const struct recent *recent) {
    size_t last = recent->timeline.count - 1;
    return MAX(times_of(recent, last).end,
               end_of(subject, recent) - lead_of(subject, recent, last));
}

double recent_row_rate(const struct subject *subject, const struct recent *recent) {
    if (recent->rows == 0)
        return recent->stops_short ? NAN : 0;
    /* The first pane is taken uncut, since the time of the row before is known only then. */
    struct recent uncut = *recent;
    uncut.head.rows = 0;
    size_t first = recent->first;
    uint64_t rows =
        recent->rows - recent_pane(recent, first)->rows + recent_pane(&uncut, first)->rows;
    timestamp start = arrival_of(subject, &uncut, first).start;
    if (first > 0)
        start = MIN(start, MAX(recent->span.start, times_of(&uncut, first - 1).end));
    return (double)rows * rate_unit_of(subject).seconds /
           seconds_of(counted_until(subject, &uncut) - start);
}

static struct period step_of(struct period period, size_t count, size_t index) {
    double length = (double)(period.end - period.start) / (double)count;
    return (struct period){period.start + (timestamp)(length * (double)index),
                           period.start + (timestamp)(length * (double)(index + 1))};
}

static double overlap_of(struct period a, struct period b) {
    return seconds_of(MAX(MIN(a.end, b.end) - MAX(a.start, b.start), 0));
}

/* Spreads a pane's rows evenly over the steps in which they came. */
static void spread_rows(struct period arrival, double rows, struct period period,
                        struct series series) {
    double share = (double)(arrival.start - period.start) / (double)(period.end - period.start),
           rate = rows / seconds_of(arrival.end - arrival.start);
    for (size_t at = (size_t)CLAMP(share * (double)series.count - 1, 0, (double)series.count);
         at < series.count && step_of(period, series.count, at).start < arrival.end; at++)
        series.points[at].mean += rate * overlap_of(arrival, step_of(period, series.count, at));
}

void row_rate_fill(const struct subject *subject, const struct recent *recent, struct period period,
                   struct series series) {
    size_t count = recent->timeline.count;
    struct period counted = {0};
    if (count > 0)
        counted =
            (struct period){arrival_of(subject, recent, 0).start, counted_until(subject, recent)};
    for (size_t i = count; i-- > 0 && times_of(recent, i).end > period.start;)
        spread_rows(arrival_of(subject, recent, i),
                    (double)recent_pane(recent, i)->rows * rate_unit_of(subject).seconds, period,
                    series);
    double rate = NAN;
    for (size_t at = 0; at < series.count; at++) {
        struct period step = step_of(period, series.count, at);
        if (overlap_of(step, counted) > 0) /* as a float, so that a steady rate is one value */
            rate = (float)(series.points[at].mean / overlap_of(step, counted));
        bool is_known = count > 0 && step.end > times_of(recent, 0).start &&
                        step.start <= end_of(subject, recent);
        series.points[at] =
            is_known ? (struct point){rate * 0, rate, rate, 0} : (struct point){NAN, NAN, NAN, 0};
    }
}

timestamp pane_holds_until(const struct subject *subject, const struct recent *recent,
                           size_t index) {
    timestamp end = recent->timeline.windows[index].period.end;
    if (index + 1 == recent->timeline.count)
        return MAX(end, MIN(times_of(recent, index).end + lead_of(subject, recent, index),
                            end_of(subject, recent)));
    bool is_outage = gap_before(recent, index + 1) > lead_of(subject, recent, index + 1);
    return is_outage ? end : recent->timeline.windows[index + 1].period.start;
}
