/* What is worth knowing about the findings, in plain words, the gravest first. */
#include "feedtop/base/number.h"
#include "findings.h"

#define HIGH_CORRELATION 0.9
enum { PARTNERS_NAMED = 4, SILENT_NAMED = 5 };

static void warn(struct findings *findings, const char *kind, const char *column,
                 const char *text) {
    if (text)
        *ARRAY_PUSH(&findings->warnings) = (struct warning){kind, column, text};
}

static const char *of_code(struct findings *findings, const struct column_findings *column) {
    if (isnan(column->code))
        return NULL;
    return arena_printf(
        &findings->arena,
        "has %.15g in %s of its values, far from all the others. That looks like a code for "
        "\"missing\"; if so, pass --missing %.15g",
        column->code,
        percent_label((double)column->code_count / (double)column->figures.count).text,
        column->code);
}

static const char *of_missing(struct findings *findings, const struct column_findings *column) {
    double share = missing_share(&column->figures);
    return share < 0.5 ? NULL
           : share == 1
               ? "has no value at all"
               : arena_printf(&findings->arena, "is mostly missing: %s of the rows have no value",
                              percent_label(share).text);
}

static const char *of_invalid(struct findings *findings, const struct column_findings *column) {
    uint64_t count = column->figures.invalid;
    return count ? arena_printf(&findings->arena, "has %s cell%s that could not be read as a %s",
                                count_label(count).text, count == 1 ? "" : "s",
                                column_type_name(column->column))
                 : NULL;
}

static const char *of_constant(struct findings *findings, const struct column_findings *column) {
    if (column->distinct != 1 || column->figures.count < 2)
        return NULL;
    if (column_is_text(column->column))
        return arena_printf(&findings->arena, "is constant: it is always \"%.*s\"",
                            SLICE_ARGS(column->figures.top[0].text));
    return arena_printf(&findings->arena, "is constant: it is always %.15g",
                        column->figures.moments.min);
}

static const char *of_outage(struct findings *findings, const struct column_findings *column) {
    double share = missing_share(&column->figures);
    bool is_beyond_chance =
        (double)findings->deep->rows * pow(share, (double)column->longest_run) < 0.001;
    if (share >= 0.5 || column->longest_run < 6 || !is_beyond_chance)
        return NULL;
    return arena_printf(&findings->arena, "is missing in %s of the rows, once for %s in a row",
                        percent_label(share).text, count_label(column->longest_run).text);
}

static const char *of_zeros(struct findings *findings, const struct column_findings *column) {
    double share = (double)column->zeros / (double)column->figures.count;
    return share >= 0.5 && column->distinct > 2
               ? arena_printf(&findings->arena, "is mostly zero: %s of its values are",
                              percent_label(share).text)
               : NULL;
}

static const char *of_skew(struct findings *findings, const struct column_findings *column) {
    double skew = moments_skew(&column->figures.moments);
    if (!(fabs(skew) >= 2) || column->distinct <= 2 || !isnan(column->code) ||
        column->figures.count < 30)
        return NULL;
    return arena_printf(
        &findings->arena,
        "is skewed (%.1f), with a long tail of %s values; the median says more than the mean", skew,
        skew > 0 ? "high" : "low");
}

static const char *of_correlation(struct findings *findings, const struct column_findings *column) {
    const struct deep *deep = findings->deep;
    size_t own = deep->columns.items[column->index].correlated, partners = 0;
    struct buffer text = {0};
    for (size_t other = own; own > 0 && other < deep->correlated.count; other++) {
        double correlation = findings_correlation(deep, own - 1, other);
        if (!(fabs(correlation) >= HIGH_CORRELATION) ||
            deep->pairs.items[pair_index(other, own - 1)].count < 10 || ++partners > PARTNERS_NAMED)
            continue;
        buffer_printf(&text, "%s%s (%.2f)", partners > 1 ? ", " : "is highly correlated with ",
                      deep->schema->columns.items[deep->correlated.items[other]].name, correlation);
    }
    if (partners > PARTNERS_NAMED)
        buffer_printf(&text, " and %zu more", partners - PARTNERS_NAMED);
    return partners > 0 ? buffer_finish(&text, &findings->arena) : NULL;
}

static const char *of_season(struct findings *findings, const struct column_findings *column) {
    if (column->daily.explained >= 0.15)
        return arena_printf(&findings->arena,
                            "has a daily cycle: the hour explains %s of its variance",
                            percent_label(column->daily.explained).text);
    if (column->weekly.explained >= 0.15)
        return arena_printf(&findings->arena,
                            "has a weekly cycle: the day explains %s of its variance",
                            percent_label(column->weekly.explained).text);
    if (column->period == 0)
        return NULL;
    return arena_printf(&findings->arena, "repeats about every %s%s",
                        findings->is_timed ? duration_label(column->period).text
                                           : count_label((uint64_t)(column->period / SECOND)).text,
                        findings->is_timed ? "" : " rows");
}

static const char *of_silence(struct findings *findings) {
    const struct device_findings *devices = findings->devices.items;
    struct buffer text = {0};
    if (findings->silent_count == 0)
        return NULL;
    for (size_t i = 0; i < MIN(findings->silent_count, SILENT_NAMED); i++)
        buffer_add_item(&text, ", ", devices[i].key.data);
    if (findings->silent_count > SILENT_NAMED)
        buffer_printf(&text, " and %s more",
                      count_label(findings->silent_count - SILENT_NAMED).text);
    buffer_printf(&text, " stopped reporting %s before the end",
                  findings->silent_count == 1
                      ? duration_label(findings->deep->period.end - devices->last_time).text
                      : "well");
    return buffer_finish(&text, &findings->arena);
}

void findings_warn(struct findings *findings) {
    static const struct {
        const char *kind;
        const char *(*find)(struct findings *findings, const struct column_findings *column);
    } checks[] = {
        {"missing code", of_code}, {"missing", of_missing},        {"invalid", of_invalid},
        {"constant", of_constant}, {"outage", of_outage},          {"zeros", of_zeros},
        {"skewed", of_skew},       {"correlated", of_correlation}, {"seasonal", of_season},
    };
    const struct deep *deep = findings->deep;
    warn(findings, "silent", NULL, of_silence(findings));
    /* Rows with no time of their own are often alike by chance. */
    if (deep->duplicates > 0 && deep->schema->time_basis == TIME_FROM_ROWS)
        warn(findings, "duplicates", NULL,
             arena_printf(&findings->arena, "%s row%s another exactly",
                          count_label(deep->duplicates).text,
                          deep->duplicates == 1 ? " repeats" : "s repeat"));
    if (findings->is_timed && findings->long_gaps > 0 && 20 * findings->long_gaps < deep->rows)
        warn(findings, "gaps", NULL,
             arena_printf(&findings->arena,
                          "Rows usually come every %s, but %s gap%s three times that or more; the "
                          "longest is %s",
                          duration_label(findings->cadence).text,
                          count_label(findings->long_gaps).text,
                          findings->long_gaps == 1 ? " is" : "s are",
                          duration_label(deep->longest_gaps[0].length).text));
    TABLE_EACH (check, checks)
        ARRAY_EACH (column, &findings->columns)
            warn(findings, check->kind, column->column->name, check->find(findings, column));
}
