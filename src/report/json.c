/* A report as JSON Lines: an object for each feed's profile or comparison. */
#include "feedtop/output/json_text.h"
#include "writer.h"

static void add_numbers(struct buffer *out, const char *name, const double *values, size_t count) {
    json_add_name(out, name);
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(out, i ? "," : "");
        json_print_number(out, values[i]);
    }
    buffer_add_char(out, ']');
}

static void open_member(struct buffer *out, const char *name, char bracket) {
    json_add_name(out, name);
    buffer_add_char(out, bracket);
}

/* Starts an object in a list, or one that is named by the feed in another object. */
static void open_item(struct buffer *out, const char *name) {
    if (!is_one_of(out->data[out->size - 1], "[{"))
        buffer_add_char(out, ',');
    if (name)
        print_quoted(out, slice_of(name));
    buffer_add_string(out, name ? ":{" : "{");
}

static void add_number_findings(struct buffer *out, const struct column_findings *column) {
    const struct moments *moments = &column->figures.moments;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"zeros", (double)column->zeros},
        {"negatives", (double)column->negatives},
        {"min", moments->count > 0 ? moments->min : NAN},
        {"max", moments->count > 0 ? moments->max : NAN},
        {"sum", moments_sum(moments)},
        {"mean", moments_mean(moments)},
        {"sd", moments_sd(moments)},
        {"skew", moments_skew(moments)},
        {"kurtosis", column->kurtosis},
        {"missing_code", column->code},
        {"autocorrelation", column->autocorrelation},
        {"period", column->period ? seconds_of(column->period) : NAN},
        {"daily", column->daily.explained},
        {"weekly", column->weekly.explained},
    };
    TABLE_EACH (figure, figures)
        json_add_number(out, figure->name, figure->value);
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        buffer_printf(out, ",\"p%.0f\":", 100 * reported_quantiles[i]);
        json_print_number(out, column->quantiles[i]);
    }
    const struct histogram *histogram = &column->histogram;
    open_member(out, "histogram", '{');
    json_add_number(out, "low", histogram->low);
    json_add_number(out, "high", histogram->high);
    json_add_number(out, "below", histogram->below);
    json_add_number(out, "above", histogram->above);
    add_numbers(out, "shares", histogram->shares, histogram->count);
    buffer_add_char(out, '}');
}

static void add_column(struct buffer *out, const struct column_findings *column) {
    open_item(out, column->column->name);
    json_add_text(out, "type", slice_of(column_type_name(column->column)));
    json_add_count(out, "count", column->figures.count);
    json_add_count(out, "missing", column->figures.missing);
    json_add_count(out, "invalid", column->figures.invalid);
    json_add_count(out, "missing_runs", column->runs);
    json_add_count(out, "longest_missing_run", column->longest_run);
    json_add_count(out, "distinct", column->distinct);
    if (column_is_text(column->column))
        json_add_top(out, column->figures.top, column->figures.top_count);
    else
        add_number_findings(out, column);
    buffer_add_char(out, '}');
}

static void add_correlations(struct buffer *out, const struct deep *deep) {
    open_member(out, "correlations", '{');
    for (size_t a = 0; a < deep->correlated.count; a++) {
        open_item(out, deep->schema->columns.items[deep->correlated.items[a]].name);
        for (size_t b = 0; b < deep->correlated.count; b++) {
            buffer_add_string(out, b ? "," : "");
            print_quoted(out,
                         slice_of(deep->schema->columns.items[deep->correlated.items[b]].name));
            buffer_add_char(out, ':');
            json_print_number(out, findings_correlation(deep, a, b));
        }
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
}

static struct slice text_or_null(const char *text) {
    return text ? slice_of(text) : (struct slice){0};
}

static void add_findings(struct buffer *out, const struct findings *findings) {
    const struct deep *deep = findings->deep;
    bool has_times = findings->is_timed && deep->rows > 0;
    json_add_text(out, "feed", slice_of(findings->feed));
    json_add_text(out, "title", text_or_null(findings->title));
    json_add_time(out, "start", deep->period.start, has_times);
    json_add_time(out, "end", deep->period.end, has_times);
    json_add_count(out, "rows", deep->rows);
    json_add_count(out, "devices", findings->device_count);
    json_add_count(out, "silent", findings->silent_count);
    json_add_count(out, "duplicates", deep->duplicates);
    json_add_number(out, "cadence",
                    has_times && findings->cadence ? seconds_of(findings->cadence) : NAN);
    json_add_count(out, "gaps", has_times ? findings->long_gaps : 0);
    json_add_number(out, "longest_gap",
                    has_times && findings->cadence ? seconds_of(deep->longest_gaps[0].length)
                                                   : NAN);
    open_member(out, "warnings", '[');
    ARRAY_EACH (warning, &findings->warnings) {
        open_item(out, NULL);
        json_add_text(out, "kind", slice_of(warning->kind));
        json_add_text(out, "column", text_or_null(warning->column));
        json_add_text(out, "text", slice_of(warning->text));
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    open_member(out, "columns", '{');
    ARRAY_EACH (column, &findings->columns)
        add_column(out, column);
    buffer_add_char(out, '}');
    add_correlations(out, deep);
}

static void json_profile(struct buffer *out, const struct findings *findings,
                         const struct noted_alerts *alerts) {
    buffer_add_string(out, "{\"type\":\"profile\"");
    add_findings(out, findings);
    if (alerts)
        json_add_count(out, "alerts", alerts->total);
    buffer_add_string(out, "}\n");
}

static void json_comparison(struct buffer *out, const struct findings sides[2],
                            const uint64_t alerts[2], struct drifts drifts) {
    buffer_add_string(out, "{\"type\":\"comparison\"");
    open_member(out, "drift", '{');
    ARRAY_EACH (drift, &drifts) {
        open_item(out, drift->sides[!drift->sides[0]]->column->name);
        json_add_text(out, "verdict", slice_of(drift->verdict));
        json_add_number(out, "distance", drift->distance);
        json_add_number(out, "shift", drift->shift);
        json_add_number(out, "missing_change", drift->missing_change);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
    for (int side = 0; side < 2; side++) {
        open_member(out, side ? "b" : "a", '{');
        add_findings(out, &sides[side]);
        json_add_count(out, "alerts", alerts[side]);
        buffer_add_char(out, '}');
    }
    buffer_add_string(out, "}\n");
}

static void json_index(struct buffer *out, struct page_links links) {
    ARRAY_EACH (link, &links) {
        buffer_add_string(out, "{\"type\":\"page\"");
        json_add_text(out, "file", slice_of(link->file));
        json_add_text(out, "feed", slice_of(link->feed));
        json_add_text(out, "key", text_or_null(link->key));
        json_add_time(out, "start", link->period.start, link->is_timed);
        json_add_time(out, "end", link->period.end, link->is_timed);
        json_add_count(out, "rows", link->rows);
        buffer_add_string(out, "}\n");
    }
}

static void begin_nothing(struct buffer *out, const char *title) {
}
static void end_nothing(struct buffer *out) {
}

const struct report_writer report_json = {".json",         begin_nothing, json_profile,
                                          json_comparison, json_index,    end_nothing};
