#include "measure.h"

/* How far back a column is looked for before it counts as never sent. */
enum { PANES_SEARCHED = 256 };

struct rate_unit rate_unit_of(const struct subject *subject) {
    if (subject->schema->time_basis == TIME_ABSENT)
        return (struct rate_unit){"/row", "rows/s", 1};
    if (subject->usual_window < HOUR || subject->settings->show.count > 0)
        return (struct rate_unit){"/s", "rows/s", 1};
    return subject->usual_window <= DAY ? (struct rate_unit){"/h", "rows/h", seconds_of(HOUR)}
                                        : (struct rate_unit){"/d", "rows/d", seconds_of(DAY)};
}

const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena) {
    return slice_copy(arena, subject->schema->key.count ? names_get(subject->devices, device)
                                                        : slice_of(subject->settings->name))
        .data;
}

const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena) {
    if (column == ROW_RATE)
        return rate_unit_of(subject).of_rows;
    const struct column *described = &subject->schema->columns.items[column];
    return arena_printf(arena, "%s%s", described->name,
                        is_shown_as_rate(subject, column) ? rate_unit_of(subject).suffix : "");
}

struct moments raw_moments(const struct subject *subject, const struct summary *pane,
                           uint32_t column) {
    return summary_tally(pane, profile_shape(subject->panes), subject->schema, column).moments;
}

struct moments pane_moments(const struct subject *subject, const struct recent *recent,
                            size_t index, uint32_t column) {
    struct moments own = raw_moments(subject, recent_pane(recent, index), column);
    if (own.count == 0 || !is_shown_as_rate(subject, column))
        return own;
    for (size_t earlier = index; earlier-- > 0 && index - earlier < PANES_SEARCHED;) {
        struct moments before = raw_moments(subject, recent_pane(recent, earlier), column);
        if (before.count > 0 && own.last >= before.last && own.last_time > before.last_time)
            return moments_of_one((own.last - before.last) * rate_unit_of(subject).seconds /
                                      (own.last_time - before.last_time),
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
        struct moments pane = pane_moments(subject, recent, i, column);
        moments_merge(&all, &pane);
    }
    return all;
}

static double missing_in(const struct subject *subject, const struct recent *recent,
                         uint32_t column) {
    double values = 0;
    for (size_t i = recent->first; i < recent->timeline.count; i++)
        values += raw_moments(subject, recent_pane(recent, i), column).count;
    return 1 - values / (double)recent->rows;
}

/* A sparse column is no sign of trouble. One that has stopped is judged by the time before. */
static bool usually_sends(const struct subject *subject, const struct recent *recent,
                          uint32_t column) {
    const struct column *described = &subject->schema->columns.items[column];
    double values = 0, rows = 0;
    for (size_t i = recent->timeline.count; described->role == ROLE_VALUE && i-- > 0;) {
        values += raw_moments(subject, recent_pane(recent, i), column).count;
        rows += values > 0 ? (double)recent_pane(recent, i)->rows : 0;
    }
    return column_is_usual(described, values, rows);
}

double recent_missing(const struct subject *subject, const struct recent *recent, uint32_t column) {
    if (recent->rows == 0)
        return NAN;
    if (column != ROW_RATE)
        return missing_in(subject, recent, column);
    uint64_t counts[COLUMN_LIMIT];
    memset(counts, 0, subject->schema->columns.count * sizeof *counts);
    for (size_t i = recent->first; i < recent->timeline.count; i++)
        summary_count_values(recent_pane(recent, i), profile_shape(subject->panes), counts);
    double sum = 0, columns = 0;
    bool has_value = false;
    for (column = 0; column < subject->schema->columns.count; column++) {
        has_value |= counts[column] > 0;
        if (counts[column] == recent->rows || usually_sends(subject, recent, column)) {
            sum += 1 - (double)counts[column] / (double)recent->rows;
            columns++;
        }
    }
    return columns > 0 ? sum / columns : !has_value;
}

double last_value(const struct subject *subject, const struct recent *recent, uint32_t column) {
    size_t count = recent->timeline.count;
    for (size_t i = count; i-- > 0 && count - i <= PANES_SEARCHED;) {
        struct moments moments = pane_moments(subject, recent, i, column);
        if (moments.count > 0)
            return moments.last;
    }
    return NAN;
}

bool has_sent(const struct subject *subject, const struct recent *recent, uint32_t column) {
    const struct column *described = &subject->schema->columns.items[column];
    for (size_t i = recent->timeline.count;
         described->role == ROLE_VALUE && described->type != COLUMN_UNTYPED && i-- > 0;)
        if (raw_moments(subject, recent_pane(recent, i), column).count > 0)
            return true;
    return false;
}

static void merge_panes(struct summary *merged, const struct recent *recent) {
    for (size_t i = recent->first; i < recent->timeline.count; i++) {
        struct summary pane = *recent_pane(recent, i);
        if (pane.rows < recent->timeline.windows[i].summary.rows)
            pane.text_count = 0; /* items have no times to be cut by */
        summary_merge(merged, &pane);
    }
}

const struct figures *estimates_of(struct estimates *estimates, const struct subject *subject,
                                   const struct recent *recent, uint32_t device) {
    if (estimates->by_column)
        return estimates->by_column;
    bool is_whole = subject->whole && !recent->is_part;
    const struct profile *profile = is_whole ? subject->whole : subject->panes;
    merge_panes(&estimates->merged,
                is_whole ? &(struct recent){.timeline = profile_timeline(profile, device)}
                         : recent);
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

enum direction direction_of(const struct moments *moments) {
    static const enum direction by_trend[] = {DIRECTION_UNKNOWN, DIRECTION_FLAT, DIRECTION_UP,
                                              DIRECTION_DOWN};
    return by_trend[moments_trend(moments)];
}
