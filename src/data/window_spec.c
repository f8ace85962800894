#include "feedtop/data/window_spec.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool parse_count(struct slice text, const char *units, int64_t most, int64_t *count) {
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    double value;
    if ((units ? !slice_among(slice_trim(slice_from(text, digits)), units) : digits < text.size) ||
        !number_parse(slice_first(text, digits), &value) || value < 1 || value > (double)most)
        return false;
    *count = (int64_t)value;
    return true;
}

static bool parse_tumbling(struct slice text, struct window_spec *spec) {
    text = slice_trim(text);
    *spec = (struct window_spec){0};
    if (slice_among(text, "all"))
        spec->kind = WINDOW_ALL;
    else if (parse_count(text, "row rows", INT32_MAX, &spec->size))
        spec->kind = WINDOW_ROWS;
    else if (parse_count(text, "mo month months", 1200, &spec->size))
        spec->kind = WINDOW_MONTHS;
    else if (duration_parse(text, &spec->size) && spec->size >= MILLISECOND)
        spec->kind = WINDOW_TIME;
    return spec->kind != WINDOW_UNSET;
}

bool window_spec_parse(struct slice text, struct window_spec *spec) {
    text = slice_trim(text);
    if (slice_take(&text, "session ")) {
        bool is_read = parse_tumbling(text, spec) && spec->kind == WINDOW_TIME;
        spec->kind = WINDOW_SESSION;
        return is_read;
    }
    const char *every = memmem(text.data, text.size, " every ", strlen(" every "));
    if (!every)
        return parse_tumbling(text, spec);
    struct slice rest = slice_trim(slice_between(every + strlen(" every "), slice_end(text)));
    struct window_spec step = {WINDOW_ROWS};
    if (!parse_tumbling(slice_between(text.data, every), spec) || spec->kind == WINDOW_ALL)
        return false;
    bool is_bare_count = rest.size > 0 && is_digit(rest.data[rest.size - 1]);
    if (!(is_bare_count ? parse_count(rest, NULL, INT32_MAX, &step.size)
                        : parse_tumbling(rest, &step)))
        return false;
    spec->step = step.size == spec->size ? 0 : step.size;
    return step.kind == spec->kind;
}

struct label window_spec_label(struct window_spec spec) {
    struct label label = {"all"}, size = duration_exact_label(spec.size);
    if (spec.kind == WINDOW_ROWS || spec.kind == WINDOW_MONTHS)
        snprintf(size.text, sizeof size.text, "%" PRId64 "%s", spec.size,
                 spec.kind == WINDOW_ROWS ? " rows" : "mo");
    if (spec.step > 0)
        snprintf(label.text, sizeof label.text, "%.20s every %.20s", size.text,
                 window_spec_label((struct window_spec){spec.kind, spec.step}).text);
    else if (spec.kind != WINDOW_ALL)
        snprintf(label.text, sizeof label.text, "%s%.20s",
                 spec.kind == WINDOW_SESSION ? "session " : "", size.text);
    return label;
}

timestamp window_spec_span(struct window_spec spec) {
    return spec.kind == WINDOW_TIME || spec.kind == WINDOW_SESSION ? spec.size
           : spec.kind == WINDOW_MONTHS                            ? spec.size * MONTH
                                                                   : 0;
}

struct window_spec window_spec_pane(struct window_spec spec) {
    while (spec.step > 0)
        spec = (struct window_spec){spec.kind, spec.step, spec.size % spec.step};
    return spec;
}

struct period window_grid_sliding(const struct window_grid *grid, timestamp time) {
    const timestamp mean_month = 2629746 * SECOND;
    struct window_grid steps = {{grid->spec.kind, grid->spec.step}, grid->zone, grid->align};
    timestamp start = window_grid_period(&steps, time).start,
              unit = grid->spec.kind == WINDOW_MONTHS ? mean_month : 1;
    /* By the calendar, the window ends where the pane after it starts. */
    struct window_grid panes = {window_spec_pane(grid->spec), grid->zone, grid->align};
    if (panes.spec.size % WEEK == 0 && panes.align == TIME_NONE)
        panes.align = start;
    return (struct period){start, window_grid_period(&panes, start + grid->spec.size * unit +
                                                                 panes.spec.size * unit / 2)
                                      .start};
}

static struct period step_holding(timestamp time, timestamp origin, timestamp size) {
    timestamp start = origin + round_down(time - origin, size);
    return (struct period){start, start + size};
}

static timestamp month_start(int64_t month, struct civil_time origin) {
    origin.year = (int)floor_divide(month, 12);
    origin.month = (int)(month - 12 * (int64_t)origin.year) + 1;
    origin.day = MIN(origin.day, days_in_month(origin.year, origin.month));
    return timestamp_of_civil(origin);
}

static struct period months_holding(timestamp local, timestamp origin, int64_t size) {
    struct civil_time at = civil_of_timestamp(local), from = civil_of_timestamp(origin);
    int64_t month =
        step_holding(at.year * 12 + at.month - 1, from.year * 12 + from.month - 1, size).start;
    if (month_start(month, from) > local)
        month -= size;
    return (struct period){month_start(month, from), month_start(month + size, from)};
}

/* Long windows follow the local calendar, so a day may last 23 or 25 hours. */
static struct period calendar_period(const struct window_grid *grid, timestamp local) {
    struct window_spec spec = grid->spec;
    timestamp monday = spec.kind == WINDOW_TIME && spec.size % WEEK == 0 ? 4 * DAY : 0;
    timestamp origin = grid->align == TIME_NONE ? monday : zone_to_local(grid->zone, grid->align);
    struct period period = spec.kind == WINDOW_MONTHS ? months_holding(local, origin, spec.size)
                                                      : step_holding(local, origin, spec.size);
    return (struct period){zone_to_utc(grid->zone, period.start, NULL),
                           zone_to_utc(grid->zone, period.end, NULL)};
}

struct period window_grid_period(const struct window_grid *grid, timestamp time) {
    struct window_spec spec = grid->spec;
    timestamp offset = zone_offset(grid->zone, time);
    if (spec.kind == WINDOW_TIME && spec.size % DAY != 0 && grid->align != TIME_NONE)
        return step_holding(time, grid->align, spec.size);
    if (spec.kind == WINDOW_TIME && spec.size <= HOUR)
        return step_holding(time, -offset, spec.size);
    struct period period = calendar_period(grid, time + offset);
    /* A bound inside a skipped or repeated hour can fall on the wrong side of `time`. */
    if (time < period.start)
        return calendar_period(grid, time + offset - HOUR);
    return time < period.end ? period : calendar_period(grid, time + offset + HOUR);
}
