/* A column's chart, with its rules' limits, its alerts, and how its values are spread. */
#include "feedtop/profile/summary.h"
#include "row_rate.h"
#include "state.h"

static void add_limits(const struct answer *answer, uint32_t column, struct chart *chart) {
    if (column == ROW_RATE || is_shown_as_rate(answer->present, column))
        return;
    chart->limits.items = ARENA_NEW(&answer->view->arena, struct limit, answer->limits.count);
    double reach = 2 * (chart->high - chart->low);
    ARRAY_EACH (limit, &answer->limits) {
        if (limit->column != column)
            continue;
        chart->limits.items[chart->limits.count++] = *limit;
        /* One that is far off would flatten the line, and is only named. */
        if (limit->value >= chart->low - reach && limit->value <= chart->high + reach) {
            chart->low = fmin(chart->low, limit->value);
            chart->high = fmax(chart->high, limit->value);
        }
    }
}

static void mark_alerts(const struct answer *answer, const struct booked_alerts *alerts,
                        struct chart *chart, struct period period, uint32_t column,
                        uint32_t device) {
    double per_point = (double)chart->series.count / (double)(period.end - period.start);
    ARRAY_EACH (alert, alerts) {
        bool is_its_own = alert->column == NO_ID || alert->column == column ||
                          is_text_column(answer->present, alert->column);
        if (!is_its_own || (alert->device != device && alert->device != NO_ID) ||
            alert->until < period.start || alert->since >= period.end)
            continue;
        size_t last =
            (size_t)((double)(MIN(alert->until, period.end - 1) - period.start) * per_point);
        for (size_t at = (size_t)((double)MAX(alert->since - period.start, 0) * per_point);
             at <= last && at < chart->series.count; at++)
            chart->alarms[at] = MAX(chart->alarms[at], alert->severity);
    }
}

struct chart chart_of(const struct answer *answer, uint32_t device, uint32_t column,
                      struct period period, int points) {
    const struct subject *subject = answer->present;
    struct vantage vantage = vantage_on(answer, subject, device, column, period);
    struct recent recent = recent_of(&vantage.subject, vantage.device);
    struct chart chart = {
        series_of(&vantage.subject, &recent, column, period, points, &answer->view->arena),
        INFINITY, -INFINITY};
    for (size_t i = 0; i < chart.series.count; i++) {
        chart.low = fmin(chart.low, chart.series.points[i].min);
        chart.high = fmax(chart.high, chart.series.points[i].max);
    }
    add_limits(answer, column, &chart);
    chart.alarms = ARENA_NEW(&answer->view->arena, enum severity, points);
    struct booked_alerts lists[] = {subject->book->past, book_firing(subject->book, device),
                                    book_firing(subject->book, NO_ID)};
    TABLE_EACH (list, lists)
        mark_alerts(answer, list, &chart, period, column, device);
    chart.has_cursor = answer->query->moment != TIME_NEVER && points > 0;
    chart.cursor = moment_place(answer, period, (size_t)points);
    return chart;
}

struct point reading_at_cursor(const struct answer *answer, uint32_t column, struct period period,
                               const struct chart *chart) {
    timestamp step = (period.end - period.start) / (timestamp)chart->series.count,
              moment = answer->subject->now;
    timestamp start = period.start + step * (timestamp)chart->cursor;
    struct period so_far = {MIN(start, moment + 1 - pane_length(answer->present)), moment + 1};
    struct vantage vantage = vantage_on(answer, answer->present, answer->device, column, so_far);
    struct recent recent = recent_within(&vantage.subject, vantage.device, so_far);
    if (column == ROW_RATE)
        return (struct point){.mean = recent_row_rate(&vantage.subject, &recent), .missing = NAN};
    struct moments moments = recent_moments(&vantage.subject, &recent, column);
    return (struct point){moments.min, moments_mean(&moments), moments.max,
                          recent.rows > 0      ? recent_missing(&vantage.subject, &recent, column)
                          : recent.stops_short ? NAN
                                               : 0};
}

static void add_to_bin(struct chart *chart, double value, double weight) {
    double share = share_of_scale(value, chart->low, chart->high);
    if (!isnan(share))
        chart->bins[(int)CLAMP(share * CHART_BINS, 0, CHART_BINS - 1)] += (float)weight;
}

/* Of old rows only moments are left. A beta distribution with the same ones stands in for them. */
static void add_estimate(struct chart *chart, const struct moments *moments) {
    enum { STEPS = 24 };
    double range = moments->max - moments->min,
           mean = (moments_mean(moments) - moments->min) / range, weights[STEPS], total = 0;
    double size = mean * (1 - mean) / (moments->squares / moments->count / range / range) - 1;
    chart->are_bins_estimated |= moments->count > 2 && range > 0;
    if (!(size > 1e-6)) { /* every value is at one end or the other */
        add_to_bin(chart, moments->min, moments->count * (range > 0 ? 1 - mean : 1));
        add_to_bin(chart, moments->max, range > 0 ? moments->count * mean : 0);
        return;
    }
    size = fmin(size, 200);
    for (int i = 0; i < STEPS; i++) {
        double at = (i + 0.5) / STEPS;
        total += weights[i] = pow(at, mean * size - 1) * pow(1 - at, (1 - mean) * size - 1);
    }
    for (int i = 0; i < STEPS; i++)
        add_to_bin(chart, moments->min + range * (i + 0.5) / STEPS,
                   moments->count * weights[i] / total);
}

static void add_pane(const struct subject *subject, const struct recent *recent, size_t index,
                     uint32_t column, struct chart *chart) {
    const struct summary *summary = recent_pane(recent, index);
    size_t slot = profile_shape(subject->panes)->slot_of_column.items[column];
    if (summary->folded || is_shown_as_rate(subject, column)) {
        struct moments moments = pane_moments(subject, recent, index, column);
        if (moments.count > 0)
            add_estimate(chart, &moments);
        return;
    }
    for (size_t row = 0; row < summary->raw_rows && slot < summary->number_count; row++)
        add_to_bin(chart, summary_raw_value(summary, row, slot), 1);
}

void chart_add_spread(const struct answer *answer, uint32_t column, struct period period,
                      struct column_view *view) {
    struct vantage vantage = vantage_on(answer, answer->present, answer->device, column, period);
    const struct subject *subject = &vantage.subject;
    struct recent recent = recent_of(subject, vantage.device);
    timestamp skew = recent.skew, gap_start = TIME_NONE;
    if (view->chart.high > view->chart.low)
        view->chart.bins = ARENA_NEW(&answer->view->arena, float, CHART_BINS);
    for (size_t i = 0; column == ROW_RATE && view->chart.bins && i < view->chart.series.count; i++)
        add_to_bin(&view->chart, view->chart.series.points[i].mean, 1);
    for (size_t i = 0; column != ROW_RATE && i < recent.timeline.count; i++) {
        const struct window *pane = &recent.timeline.windows[i];
        if (pane->period.end - skew <= period.start || pane->period.start - skew >= period.end)
            continue;
        bool is_gap = raw_moments(subject, &pane->summary, column).count == 0;
        view->gaps += is_gap && gap_start == TIME_NONE;
        gap_start = !is_gap ? TIME_NONE : gap_start == TIME_NONE ? pane->period.start : gap_start;
        view->longest_gap =
            MAX(view->longest_gap, is_gap ? pane_holds_until(subject, &recent, i) - gap_start : 0);
        if (view->chart.bins)
            add_pane(subject, &recent, i, column, &view->chart);
    }
}
