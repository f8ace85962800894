#include "markup.h"

#include "feedtop/base/number.h"
#include "feedtop/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

/* Charts are drawn in a box of this size, and stretched to their place. Labels are outside it. */
#define CHART "<svg viewBox=\"0 0 1000 100\" preserveAspectRatio=\"none\" role=\"img\">"

void markup_text(struct buffer *out, struct slice text) {
    struct buffer visible = {0};
    utf8_add_visible(&visible, text);
    for (size_t i = 0; i < visible.size; i++) {
        if (is_one_of(visible.data[i], "&<>\"'"))
            buffer_printf(out, "&#%d;", visible.data[i]);
        else
            buffer_add_char(out, visible.data[i]);
    }
    buffer_free(&visible);
}

void markup(struct buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *field; (field = strstr(format, "%s")); format = field + 2) {
        buffer_add(out, slice_between(format, field));
        markup_text(out, slice_of(va_arg(arguments, const char *)));
    }
    buffer_add_string(out, format);
    va_end(arguments);
}

struct label markup_number(double value, int digits) {
    struct label label = isfinite(value) ? number_label(value, digits) : (struct label){"–"};
    for (size_t end = strlen(label.text); strchr(label.text, '.') && !strchr(label.text, 'e') &&
                                          is_one_of(label.text[end - 1], "0.");
         end--)
        label.text[end - 1] = '\0';
    return label;
}

struct label markup_time(const struct findings *findings, timestamp time) {
    const struct deep *deep = findings->deep;
    struct label label;
    if (findings->is_timed)
        return timestamp_label(zone_to_local(deep->zone, time), findings->cadence >= DAY ? "%F"
                                                                : findings->cadence >= MINUTE
                                                                    ? "%F %R"
                                                                    : "%F %T");
    snprintf(label.text, sizeof label.text, "row %.26s",
             count_label((uint64_t)MAX(time / SECOND, 0)).text);
    return label;
}

/* With as many more digits as it takes to tell the ends of a scale apart. */
static struct label scale_label(double value, double low, double high, int digits) {
    enum { MOST_DIGITS = 15 };
    while (low < high && digits < MOST_DIGITS &&
           strcmp(markup_number(low, digits - 1).text, markup_number(high, digits - 1).text) == 0)
        digits++;
    return markup_number(value, digits);
}

static void begin_chart(struct buffer *out, const char *kind, const char *caption, const char *top,
                        const char *bottom) {
    markup(out,
           "<figure class=\"%s\"><figcaption>%s</figcaption><div "
           "class=\"y\"><span>%s</span><span>%s</span></div>" CHART,
           kind, caption, top, bottom);
}

static void end_chart(struct buffer *out, const char *left, const char *middle, const char *right) {
    markup(out,
           "</svg><div class=\"x\"><span>%s</span><span>%s</span><span>%s</span></div></figure>\n",
           left, middle, right);
}

static double height_of(double value, double low, double high) {
    return high > low ? 90 - 88 * CLAMP(share_of_scale(value, low, high), 0, 1) : 46;
}

static void add_line(struct buffer *out, struct series series, double low, double high) {
    double width = 1000 / (double)series.count;
    size_t present = 0, last = 0;
    buffer_add_string(out, "<path class=\"band\" d=\"");
    for (size_t i = 0; i < series.count; i++) {
        struct point point = series.points[i];
        present += isfinite(point.mean) != 0;
        if (isfinite(point.mean) && point.max > point.min)
            buffer_printf(out, "M%.1f %.0fh%.1fV%.0fh-%.1fz", (double)i * width,
                          height_of(point.max, low, high), width, height_of(point.min, low, high),
                          width);
    }
    buffer_add_string(out, "\"/><path class=\"line\" d=\"");
    for (size_t i = 0, drawn = 0; i < series.count; i++) {
        if (!isfinite(series.points[i].mean)) {
            drawn = series.points[i].missing > 0 ? 0 : drawn;
            continue;
        }
        /* Joined across the gaps that are usual, and not across an outage. A lone point is a dot.
         */
        bool joins = drawn++ > 0 && (i - last) * present <= 3 * series.count;
        buffer_printf(out, "%c%.1f %.1f%s", joins ? 'L' : 'M', ((double)i + 0.5) * width,
                      height_of(series.points[i].mean, low, high), joins ? "" : "h0");
        last = i;
    }
    buffer_add_string(out, "\"/>");
}

void chart_of_series(struct buffer *out, const struct findings *findings,
                     const struct column_findings *column, double low, double high) {
    struct period period = findings->deep->period;
    struct series series = column->series;
    bool has_line = column->sample.count > 0;
    begin_chart(out, has_line ? "wide" : "wide flat",
                has_line ? "Over time: mean, min to max; missing in orange" : "Missing over time",
                has_line ? scale_label(high, low, high, 4).text : "",
                has_line ? scale_label(low, low, high, 4).text : "");
    if (has_line)
        add_line(out, series, low, high);
    for (size_t i = 0; i < series.count; i++)
        if (series.points[i].missing > 0)
            buffer_printf(
                out, "<path class=\"gap\" opacity=\"%.2f\" d=\"M%.1f %dh%.1fV100h-%.1fz\"/>",
                0.15 + 0.85 * series.points[i].missing, 1000 * (double)i / (double)series.count,
                has_line ? 93 : 0, 1000 / (double)series.count, 1000 / (double)series.count);
    end_chart(out, markup_time(findings, period.start).text,
              markup_time(findings, period.start / 2 + period.end / 2).text,
              markup_time(findings, period.end).text);
}

static void add_bars(struct buffer *out, const char *kind, const double *values, size_t count,
                     double base, double low, double high) {
    double width = 1000 / (double)count;
    markup(out, "<path class=\"%s\" d=\"", kind);
    for (size_t i = 0; i < count; i++) {
        double top = 100 - 100 * (values[i] - low) / (high - low),
               bottom = 100 - 100 * (base - low) / (high - low);
        if (isfinite(top) && values[i] != base)
            buffer_printf(out, "M%.1f %.1fh%.1fV%.1fh-%.1fz", ((double)i + 0.06) * width,
                          values[i] > base ? fmin(top, bottom - 1) : top, 0.88 * width, bottom,
                          0.88 * width);
    }
    buffer_add_string(out, "\"/>");
}

void chart_of_histogram(struct buffer *out, const struct histogram *histogram,
                        const struct histogram *other) {
    double highest = 0, outside = histogram->below + histogram->above;
    for (size_t i = 0; i < histogram->count; i++)
        highest = fmax(highest, fmax(histogram->shares[i], other ? other->shares[i] : 0));
    struct buffer caption = {0};
    buffer_add_string(&caption, "Distribution");
    if (outside > 0 && !other)
        buffer_printf(&caption, "; %s lie further out", percent_label(outside).text);
    begin_chart(out, "", buffer_string(&caption), percent_label(MIN(highest, 1)).text, "");
    add_bars(out, other ? "bar a" : "bar", histogram->shares, histogram->count, 0, 0, highest);
    if (other)
        add_bars(out, "bar b", other->shares, other->count, 0, 0, highest);
    double low = histogram->low, high = histogram->high;
    end_chart(out, scale_label(low, low, high, 3).text,
              scale_label(low / 2 + high / 2, low, high, 3).text,
              scale_label(high, low, high, 3).text);
    buffer_free(&caption);
}

void chart_of_cycle(struct buffer *out, const struct cycle *cycle) {
    bool is_daily = cycle->count > 7;
    double low = INFINITY, high = -INFINITY;
    struct point points[COUNT_OF(cycle->means)];
    for (size_t i = 0; i < cycle->count; i++) {
        low = fmin(low, cycle->means[i]);
        high = fmax(high, cycle->means[i]);
        points[i] = (struct point){.mean = cycle->means[i]};
    }
    struct buffer caption = {0};
    buffer_printf(&caption, "Mean by %s; explains %s", is_daily ? "hour" : "day",
                  percent_label(cycle->explained).text);
    begin_chart(out, "", buffer_string(&caption), scale_label(high, low, high, 4).text,
                scale_label(low, low, high, 4).text);
    add_line(out, (struct series){points, cycle->count}, low, high);
    end_chart(out, is_daily ? "0:00" : "Mon", is_daily ? "12:00" : "Thu",
              is_daily ? "24:00" : "Sun");
    buffer_free(&caption);
}

void chart_of_lags(struct buffer *out, const struct findings *findings,
                   const struct column_findings *column) {
    size_t count = column->period
                       ? MIN(column->lags.count, (size_t)(4 * column->period / column->lag_step))
                       : column->lags.count;
    timestamp longest = (timestamp)count * column->lag_step;
    begin_chart(out, "",
                findings->is_timed ? "Autocorrelation by lag" : "Autocorrelation by lag in rows",
                "1", "-1");
    add_bars(out, "bar", column->lags.items, count, 0, -1, 1);
    end_chart(out, "0", "",
              findings->is_timed ? duration_label(longest).text
                                 : count_label((uint64_t)(longest / SECOND)).text);
}
