/* A report as one page that needs nothing else: no script, no font and no network. */
#include "feedtop/base/number.h"
#include "markup.h"
#include "writer.h"

enum { MEANS_SHOWN = 8, WARNINGS_OPEN = 12 };

extern const char report_style[];

static void html_begin(struct buffer *out, const char *title) {
    markup(out,
           "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<meta name=\"viewport\" "
           "content=\"width=device-width\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
           "'unsafe-inline'\">\n<title>%s</title>\n<style>\n",
           title);
    buffer_add_string(out, report_style);
    buffer_add_string(out, "</style>\n<main>\n");
}

static void html_end(struct buffer *out) {
    buffer_add_string(out, "<footer>Made by feedtop.</footer>\n</main>\n</html>\n");
}

static void add_fact(struct buffer *out, const char *name, const char *value) {
    markup(out, "<div><dt>%s</dt><dd>%s</dd></div>", name, value);
}

static void add_overview(struct buffer *out, const struct findings *findings, uint64_t alerts) {
    const struct deep *deep = findings->deep;
    buffer_add_string(out, "<dl class=\"tiles\">");
    add_fact(out, "rows", count_label(deep->rows).text);
    add_fact(out, "devices", count_label(findings->device_count).text);
    add_fact(out, "columns", count_label(findings->columns.count).text);
    if (alerts > 0)
        add_fact(out, "alerts", count_label(alerts).text);
    if (deep->schema->time_basis == TIME_FROM_ROWS)
        add_fact(out, "duplicates", count_label(deep->duplicates).text);
    if (findings->is_timed && findings->cadence > 0) {
        add_fact(out, "a row every", duration_label(findings->cadence).text);
        add_fact(out, "long gaps", count_label(findings->long_gaps).text);
    }
    buffer_add_string(out, "</dl>\n");
}

static void add_period(struct buffer *out, const struct findings *findings) {
    const struct deep *deep = findings->deep;
    if (deep->rows > 0)
        markup(out, "<p class=\"faint\">%s to %s %s</p>\n",
               markup_time(findings, deep->period.start).text,
               markup_time(findings, deep->period.end).text,
               !findings->is_timed ? ""
               : deep->zone        ? zone_name(deep->zone)
                                   : "UTC");
}

static bool says_the_same(const struct warning *a, const struct warning *b) {
    return a->column && b->column && strcmp(a->text, b->text) == 0;
}

/* Columns of which the same is to be said share a line. */
static void add_warnings(struct buffer *out, const struct findings *findings) {
    const struct warning *warnings = findings->warnings.items;
    size_t count = findings->warnings.count, lines = 0;
    if (count == 0)
        return;
    bool *is_said = NEW_ARRAY(bool, count);
    buffer_add_string(out, "<h2>Worth knowing</h2>\n<ul class=\"warnings\">");
    for (size_t i = 0; i < count; i++) {
        if (is_said[i])
            continue;
        if (lines++ == WARNINGS_OPEN)
            buffer_add_string(out, "</ul><details><summary>More</summary><ul class=\"warnings\">");
        markup(out, "<li><span class=\"tag %s\">%s</span><span><b>%s</b>",
               slice_among(slice_of(warnings[i].kind), "correlated seasonal skewed") ? "" : "warn",
               warnings[i].kind, warnings[i].column ? warnings[i].column : "");
        bool has_company = false;
        for (size_t other = i + 1; other < count && warnings[other].kind == warnings[i].kind;
             other++) {
            if (says_the_same(&warnings[i], &warnings[other])) {
                markup(out, ", <b>%s</b>", warnings[other].column);
                has_company = is_said[other] = true;
            }
        }
        markup(out, "%s %s.</span></li>\n", has_company ? ": each" : "", warnings[i].text);
    }
    buffer_add_string(out, lines > WARNINGS_OPEN ? "</ul></details>\n" : "</ul>\n");
    free(is_said);
}

static struct label value_of(const struct findings *findings, const struct column_findings *column,
                             double value, int digits) {
    return column->column->type == COLUMN_TIME && fabs(value) < 1e11
               ? timestamp_label(zone_to_local(findings->deep->zone, llround(value * 1e6)), "%F %R")
               : markup_number(value, digits);
}

static void add_figures(struct buffer *out, const struct findings *findings,
                        const struct column_findings *column) {
    static const char *const quantile_names[QUANTILE_COUNT] = {"p1",  "p5",  "p25", "median",
                                                               "p75", "p95", "p99"};
    const struct moments *moments = &column->figures.moments;
    buffer_add_string(out, "<dl class=\"figures\">");
    add_fact(out, "values", count_label(column->figures.count).text);
    add_fact(out, "missing", percent_label(missing_share(&column->figures)).text);
    if (column->figures.invalid > 0)
        add_fact(out, "invalid", count_label(column->figures.invalid).text);
    add_fact(out, column->is_distinct_exact ? "distinct" : "distinct, about",
             count_label(column->distinct).text);
    if (moments->count > 0) {
        add_fact(out, "zeros", count_label(column->zeros).text);
        add_fact(out, "mean",
                 value_of(findings, column, moments_mean(moments),
                          fabs(moments_mean(moments)) < 10 ? 3 : 4)
                     .text);
        add_fact(out, "sd", markup_number(moments_sd(moments), 3).text);
        add_fact(out, "min", value_of(findings, column, moments->min, 4).text);
        for (size_t i = 0; i < QUANTILE_COUNT; i++)
            add_fact(out, quantile_names[i],
                     value_of(findings, column, column->quantiles[i], 4).text);
        add_fact(out, "max", value_of(findings, column, moments->max, 4).text);
        add_fact(out, "skew", markup_number(to_hundredths(moments_skew(moments)), 2).text);
        add_fact(out, "kurtosis", markup_number(to_hundredths(column->kurtosis), 2).text);
        add_fact(out, "row to row r",
                 markup_number(to_hundredths(column->autocorrelation), 2).text);
    }
    buffer_add_string(out, "</dl>\n");
}

static void add_top_items(struct buffer *out, const struct figures *figures) {
    buffer_add_string(out, "<table class=\"items\">");
    for (size_t i = 0; i < figures->top_count; i++) {
        double share = (double)figures->top[i].count / (double)figures->count;
        buffer_add_string(out, "<tr><th>");
        markup_text(out, figures->top[i].text);
        markup(out, "<td>%s<td>%s", count_label(figures->top[i].count).text,
               percent_label(share).text);
        buffer_printf(out, "<td class=\"share\"><i style=\"width:%.1f%%\"></i>\n", 100 * share);
    }
    buffer_add_string(out, "</table>\n");
}

static void add_column(struct buffer *out, const struct findings *findings,
                       const struct column_findings *column) {
    markup(out, "<section><h3>%s <span class=\"tag\">%s%s%s</span></h3>\n", column->column->name,
           column_type_name(column->column), *column->column->unit ? ", in " : "",
           column->column->unit);
    add_figures(out, findings, column);
    if (column->runs > 0)
        markup(out,
               "<p class=\"faint\">Missing in %s run%s; the longest has %s row%s, from %s.</p>\n",
               count_label(column->runs).text, column->runs == 1 ? "" : "s",
               count_label(column->longest_run).text, column->longest_run == 1 ? "" : "s",
               markup_time(findings, column->longest_run_start).text);
    if (column->figures.top_count > 0)
        add_top_items(out, &column->figures);
    buffer_add_string(out, "<div class=\"charts\">\n");
    if (column->distinct > 1 ? column->sample.count > 0 || column->runs > 0 : column->runs > 0)
        chart_of_series(out, findings, column, column->figures.moments.min,
                        column->figures.moments.max);
    if (column->sample.count > 0 && column->distinct > 1) {
        chart_of_histogram(out, &column->histogram, NULL);
        if (column->daily.count > 0)
            chart_of_cycle(out, &column->daily);
        if (column->weekly.count > 0)
            chart_of_cycle(out, &column->weekly);
        if (column->lags.count > 0)
            chart_of_lags(out, findings, column);
    }
    buffer_add_string(out, "</div></section>\n");
}

static void add_correlations(struct buffer *out, const struct deep *deep) {
    size_t count = deep->correlated.count;
    if (count < 2)
        return;
    markup(out,
           "<h2>Correlations</h2>\n<p class=\"faint\">Pearson's r, over the rows that have "
           "both%s.</p>\n<div class=\"scroll\"><table class=\"matrix\"><tr><th>",
           count == MOST_CORRELATED ? ", for the first 40 measurements" : "");
    ARRAY_EACH (column, &deep->correlated)
        markup(out, "<th><span>%s</span>", deep->schema->columns.items[*column].name);
    for (size_t a = 0; a < count; a++) {
        markup(out, "\n<tr><th>%s", deep->schema->columns.items[deep->correlated.items[a]].name);
        for (size_t b = 0; b < count; b++) {
            double correlation = findings_correlation(deep, a, b);
            if (a == b || isnan(correlation))
                buffer_add_string(out, a == b ? "<td>" : "<td>–");
            else
                buffer_printf(out, "<td style=\"background:rgb(%s/%.2f)\">%.2f",
                              correlation > 0 ? "42 130 210" : "225 125 30",
                              0.7 * correlation * correlation, to_hundredths(correlation));
        }
    }
    buffer_add_string(out, "</table></div>\n");
}

static void add_gaps(struct buffer *out, const struct findings *findings) {
    if (!findings->is_timed || findings->long_gaps == 0)
        return;
    buffer_add_string(out, "<h2>Longest gaps</h2>\n<table><tr><th>after<th>lasted<th>");
    buffer_add_string(out, findings->keys ? "device" : "");
    TABLE_EACH (gap, findings->deep->longest_gaps) {
        if (gap->length < findings->long_gap)
            continue;
        markup(out, "\n<tr><th>%s<td>%s<td>", markup_time(findings, gap->start).text,
               duration_label(gap->length).text);
        if (findings->keys)
            markup_text(out, names_get(findings->keys, gap->device));
    }
    buffer_add_string(out, "</table>\n");
}

static void add_mean_and_sd(struct buffer *out, const struct spread *spread) {
    double sd = sqrt(spread_variance(spread));
    /* The squares of values such as 1e-300 are too small for a double. */
    bool is_known = spread->count > 1 && isfinite(sd) && (sd > 0 || spread->sum_from_origin == 0);
    markup(out, "<td>%s <span class=\"faint\">%s%s</span>",
           markup_number(spread->origin + spread->sum_from_origin / spread->count, 4).text,
           is_known ? "±" : "", is_known ? markup_number(sd, 2).text : "");
}

static void add_devices(struct buffer *out, const struct findings *findings) {
    const struct deep *deep = findings->deep;
    struct column_list shown = {deep->correlated.items,
                                MIN(deep->correlated.count, (size_t)MEANS_SHOWN)};
    if (findings->devices.count < 2)
        return;
    markup(out,
           "<h2>Devices</h2>\n<p class=\"faint\">Mean ± sd. Silent devices come first, and then "
           "the least complete%s.</p>\n<div "
           "class=\"scroll tall\"><table><tr><th>device<th>rows<th>missing",
           findings->device_count > findings->devices.count ? "; only the first 1,000" : "");
    ARRAY_EACH (column, &shown)
        markup(out, "<th>%s", deep->schema->columns.items[*column].name);
    ARRAY_EACH (device, &findings->devices) {
        markup(out, "\n<tr><th>%s", device->key.data);
        if (device->is_silent)
            markup(out, " <span class=\"tag warn\">silent since %s</span>",
                   markup_time(findings, device->last_time).text);
        markup(out, "<td>%s<td>%s", count_label(device->rows).text,
               percent_label(device->missing).text);
        ARRAY_EACH (column, &shown)
            add_mean_and_sd(out, &deep->columns.items[*column].devices.items[device->id].spread);
    }
    buffer_add_string(out, "</table></div>\n");
}

static void add_alerts(struct buffer *out, const struct findings *findings,
                       const struct noted_alerts *alerts) {
    if (!alerts || alerts->total == 0)
        return;
    markup(out,
           "<h2>Alerts</h2>\n<p class=\"faint\">%s fired%s.</p>\n<div class=\"scroll tall\"><table "
           "class=\"prose\"><tr><th>fired<th>lasted<th>rule<th>device<th>message",
           count_label(alerts->total).text,
           alerts->total > alerts->count ? "; these are the first" : "");
    ARRAY_EACH (alert, alerts)
        markup(out, "\n<tr><td>%s<td>%s<td><span class=\"tag %s\">%s</span> %s<td>%s<td>%s",
               markup_time(findings, alert->since).text,
               alert->until == TIME_NEVER ? "to the end"
               : alert->until > alert->since && findings->is_timed
                   ? duration_label(alert->until - alert->since).text
                   : "",
               alert->severity > SEVERITY_INFO ? "warn" : "", severity_names[alert->severity],
               alert->rule, alert->key ? alert->key : "", alert->message);
    buffer_add_string(out, "</table></div>\n");
}

static void html_profile(struct buffer *out, const struct findings *findings,
                         const struct noted_alerts *alerts) {
    markup(out, "<h1>%s <span class=\"faint\">%s</span></h1>\n", findings->feed,
           findings->title ? findings->title : "");
    add_period(out, findings);
    add_overview(out, findings, alerts ? alerts->total : 0);
    add_warnings(out, findings);
    add_alerts(out, findings, alerts);
    add_devices(out, findings);
    buffer_add_string(out, findings->columns.count > 0 ? "<h2>Columns</h2>\n" : "");
    ARRAY_EACH (column, &findings->columns)
        add_column(out, findings, column);
    add_correlations(out, findings->deep);
    add_gaps(out, findings);
}

static void add_drift_row(struct buffer *out, const struct drift *drift) {
    markup(out, "\n<tr><th>%s<td><span class=\"tag %s\">%s</span>",
           drift->sides[!drift->sides[0]]->column->name,
           strcmp(drift->verdict, "none") == 0 ? "" : "warn", drift->verdict);
    markup(out, "<td>%s<td>%s", markup_number(drift->distance, 2).text,
           markup_number(to_hundredths(drift->shift), 2).text);
    TABLE_EACH (side, drift->sides)
        markup(out, "<td>%s",
               markup_number(*side ? moments_mean(&(*side)->figures.moments) : NAN, 4).text);
    TABLE_EACH (side, drift->sides)
        markup(out, "<td>%s", percent_label(*side ? missing_share(&(*side)->figures) : 1).text);
}

/* Both sides share their scales, so that the eye can compare them. */
static void add_drift_section(struct buffer *out, const struct findings sides[2],
                              const struct drift *drift) {
    const struct column_findings *a = drift->sides[0], *b = drift->sides[1];
    bool has_numbers = a && b && a->sample.count > 0 && b->sample.count > 0;
    markup(out, "<section><h3>%s <span class=\"tag\">drift: %s</span></h3>\n<div class=\"pair\">",
           (a ? a : b)->column->name, drift->verdict);
    for (int side = 0; side < 2; side++) {
        const struct column_findings *own = drift->sides[side];
        markup(out, "<div class=\"%s\"><h4>%s</h4>\n", side ? "b" : "a", sides[side].title);
        if (own)
            add_figures(out, &sides[side], own);
        if (own && own->figures.top_count > 0)
            add_top_items(out, &own->figures);
        if (has_numbers)
            chart_of_series(out, &sides[side], own,
                            fmin(a->figures.moments.min, b->figures.moments.min),
                            fmax(a->figures.moments.max, b->figures.moments.max));
        buffer_add_string(out, "</div>");
    }
    buffer_add_string(out, "</div>");
    if (has_numbers) {
        double low = fmin(a->histogram.low, b->histogram.low),
               high = fmax(a->histogram.high, b->histogram.high);
        size_t bins = MAX(a->histogram.count, b->histogram.count) + 1 -
                      (MAX(a->histogram.count, b->histogram.count) == MOST_BINS);
        struct histogram first = histogram_of(a->sample, low, high, bins),
                         second = histogram_of(b->sample, low, high, bins);
        chart_of_histogram(out, &first, &second);
    }
    buffer_add_string(out, "</section>\n");
}

static void html_comparison(struct buffer *out, const struct findings sides[2],
                            const uint64_t alerts[2], struct drifts drifts) {
    markup(out, "<h1>%s <span class=\"faint\">%s against %s</span></h1>\n<div class=\"pair\">",
           sides[0].feed, sides[0].title, sides[1].title);
    for (int side = 0; side < 2; side++) {
        markup(out, "<div class=\"%s\"><h4>%s</h4>\n", side ? "b" : "a", sides[side].title);
        add_period(out, &sides[side]);
        add_overview(out, &sides[side], alerts[side]);
        buffer_add_string(out, "</div>");
    }
    markup(out,
           "</div>\n<h2>Drift</h2>\n<p class=\"faint\">The distance between the distributions runs "
           "from 0 to 1. The shift of the mean is in standard deviations.</p>\n"
           "<div class=\"scroll\"><table><tr><th>column<th>drift<th>distance<th>shift<th>mean, "
           "%s<th>%s<th>missing, %s<th>%s",
           sides[0].title, sides[1].title, sides[0].title, sides[1].title);
    ARRAY_EACH (drift, &drifts)
        add_drift_row(out, drift);
    buffer_add_string(out, "</table></div>\n<h2>Columns</h2>\n");
    ARRAY_EACH (drift, &drifts)
        add_drift_section(out, sides, drift);
}

static void html_index(struct buffer *out, struct page_links links) {
    markup(out, "<h1>%s reports</h1>\n<table><tr><th>device<th>from<th>rows<th>worth knowing",
           count_label(links.count).text);
    ARRAY_EACH (link, &links)
        markup(out, "\n<tr><th><a href=\"%s\">%s</a><td>%s<td>%s<td>%s", link->file,
               link->key ? link->key : link->feed,
               link->is_timed ? timestamp_label(link->period.start, "%F %T UTC").text
                              : count_label((uint64_t)(link->period.start / SECOND)).text,
               count_label(link->rows).text, count_label(link->warnings).text);
    buffer_add_string(out, "</table>\n");
}

const struct report_writer report_html = {".html",         html_begin, html_profile,
                                          html_comparison, html_index, html_end};
