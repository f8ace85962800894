#include "figure.h"

#include "feedtop/base/utf8.h"
#include "row_rate.h"

enum { ROUGH_DIGITS = 3, SHOWN_ITEM_SIZE = 60 };

enum statistic_id {
    SEEN,
    ROWS,
    RATE,
    MISSING,
    COUNT,
    LAST,
    MIN,
    MAX,
    MEAN,
    SD,
    SUM,
    SKEW,
    TREND,
    P50,
    P95,
    P99,
    DISTINCT,
    TOP
};

static const struct statistic {
    const char *name;
    enum statistic_id id;
    enum { OF_DEVICE, OF_ANY, OF_NUMBER, OF_TEXT } subject;
    int importance;
} statistics[] = {
    {"seen", SEEN, OF_DEVICE, 7},       {"rows", ROWS, OF_DEVICE, 4},
    {"rate", RATE, OF_DEVICE, 9},       {"missing", MISSING, OF_ANY, 6},
    {"count", COUNT, OF_ANY, 3},        {"last", LAST, OF_NUMBER, 9},
    {"min", MIN, OF_NUMBER, 2},         {"max", MAX, OF_NUMBER, 3},
    {"mean", MEAN, OF_NUMBER, 8},       {"sd", SD, OF_NUMBER, 4},
    {"sum", SUM, OF_NUMBER, 1},         {"skew", SKEW, OF_NUMBER, 1},
    {"trend", TREND, OF_NUMBER, 5},     {"p50", P50, OF_NUMBER, 1},
    {"p95", P95, OF_NUMBER, 1},         {"p99", P99, OF_NUMBER, 1},
    {"distinct", DISTINCT, OF_TEXT, 2}, {"top", TOP, OF_TEXT, 5},
};

struct reckoning reckoning_begin(const struct subject *subject, uint32_t device) {
    return (struct reckoning){.subject = subject,
                              .device = device,
                              .recent = recent_of(subject, device),
                              .moments_column = NO_ID};
}

struct reckoning reckoning_within(const struct subject *subject, uint32_t device,
                                  struct period period) {
    return (struct reckoning){.subject = subject,
                              .device = device,
                              .recent = recent_within(subject, device, period),
                              .moments_column = NO_ID};
}

const struct figures *reckoning_figures(struct reckoning *reckoning) {
    return estimates_of(&reckoning->estimates, reckoning->subject, &reckoning->recent,
                        reckoning->device);
}

void reckoning_end(struct reckoning *reckoning) {
    estimates_free(&reckoning->estimates);
}

struct figure figure_named(const char *statistic, uint32_t column) {
    TABLE_EACH (entry, statistics)
        if (strcmp(entry->name, statistic) == 0)
            return (struct figure){entry, column};
    return (struct figure){NULL, column};
}

static bool suits(const struct statistic *statistic, const struct column *column) {
    return statistic->subject == OF_ANY ||
           (statistic->subject != OF_DEVICE && column->type == COLUMN_UNTYPED) ||
           statistic->subject == (column->type == COLUMN_TEXT ? OF_TEXT : OF_NUMBER);
}

bool figure_parse(const struct schema *schema, struct word text, struct figure *figure,
                  struct error *error) {
    *figure = figure_named(text.text, ROW_RATE);
    if (figure->statistic && figure->statistic->subject <= OF_ANY && figure->statistic->id != COUNT)
        return true;
    const char *dot =
        schema_find(schema, slice_of(text.text)) == NO_ID ? strrchr(text.text, '.') : NULL;
    char *name = slice_duplicate(dot ? slice_between(text.text, dot) : slice_of(text.text));
    bool is_known = schema_require(schema, (struct word){.text = name, .place = text.place},
                                   &figure->column, error);
    free(name);
    if (!is_known)
        return false;
    const struct column *column = &schema->columns.items[figure->column];
    *figure = figure_named(dot                           ? dot + 1
                           : column->type == COLUMN_TEXT ? "top"
                                                         : "last",
                           figure->column);
    if (figure->statistic && suits(figure->statistic, column))
        return true;
    struct hint hint = {.wrong = dot ? dot + 1 : ""};
    TABLE_EACH (entry, statistics)
        if (suits(entry, column))
            hint_offer(&hint, entry->name);
    error_at(error, text.place, "%s has no figure \"%s\"", column->name, hint.wrong);
    return error_add_hint(error, &hint);
}

struct heading_view figure_heading(struct figure figure, const struct subject *subject,
                                   bool is_qualified, struct arena *arena) {
    const struct statistic *statistic = figure.statistic;
    const struct schema *schema = subject->schema;
    struct heading_view heading = {
        statistic->id == RATE ? rate_unit_of(subject).of_rows : statistic->name,
        statistic->importance, statistic->id == TOP, statistic->id == TREND};
    if (figure.column != ROW_RATE && statistic->id == TOP)
        heading.name = arena_printf(arena, "%s", schema->columns.items[figure.column].name);
    else if (figure.column != ROW_RATE && is_qualified)
        heading.name = arena_printf(arena, "%s.%s", schema->columns.items[figure.column].name,
                                    statistic->name);
    return heading;
}

static double estimated_value(struct figure figure, struct reckoning *reckoning) {
    const struct figures *figures = &reckoning_figures(reckoning)[figure.column];
    double top_share =
        figures->top_count ? (double)figures->top[0].count / (double)figures->count : NAN;
    double values[] = {figures->p50, figures->p95, figures->p99, (double)figures->distinct,
                       top_share};
    return figures->count > 0 ? values[figure.statistic->id - P50] : NAN;
}

static double moment_value(struct figure figure, struct reckoning *reckoning) {
    if (reckoning->moments_column != figure.column)
        reckoning->moments = recent_moments(reckoning->subject, &reckoning->recent, figure.column);
    reckoning->moments_column = figure.column;
    const struct moments *moments = &reckoning->moments;
    if (moments->count == 0)
        return figure.statistic->id == COUNT ? 0 : NAN;
    double slope = moments_trend(moments) == TREND_FLAT ? 0 : moments_slope(moments);
    double values[] = {moments->count,       moments->last,         moments->min,
                       moments->max,         moments_mean(moments), moments_sd(moments),
                       moments_sum(moments), moments_skew(moments), slope};
    return values[figure.statistic->id - COUNT];
}

double figure_value(struct figure figure, struct reckoning *reckoning) {
    const struct recent *recent = &reckoning->recent;
    switch (figure.statistic->id) {
    case SEEN:
        return recent->stops_short ? NAN : seconds_of(MAX(recent->now - recent->last_row, 0));
    case ROWS:
        return (double)recent->rows;
    case RATE:
        return recent_row_rate(reckoning->subject, recent);
    case MISSING:
        return recent_missing(reckoning->subject, recent, figure.column);
    default:
        return figure.statistic->id >= P50 ? estimated_value(figure, reckoning)
                                           : moment_value(figure, reckoning);
    }
}

const char *statistic_name(size_t index) {
    return index < COUNT_OF(statistics) ? statistics[index].name : NULL;
}

bool figure_is_text(struct figure figure) {
    return figure.statistic->id == TOP || figure.statistic->id == TREND;
}

struct text figure_text(struct figure figure, struct reckoning *reckoning) {
    if (isnan(figure_value(figure, reckoning)))
        return (struct text){0};
    if (figure.statistic->id == TOP)
        return text_of(reckoning_figures(reckoning)[figure.column].top[0].text);
    const char *trend = trend_name(moments_trend(&reckoning->moments));
    return trend ? text_of(slice_of(trend)) : (struct text){0};
}

const char *describe_top_items(const struct figures *figures, size_t most, struct arena *arena) {
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(figures->top_count, most); i++)
        buffer_printf(&text, "%s%.*s %s", i ? ", " : "",
                      SLICE_ARGS(utf8_first(figures->top[i].text, SHOWN_ITEM_SIZE)),
                      percent_label((double)figures->top[i].count / (double)figures->count).text);
    return buffer_finish(&text, arena);
}

struct figure_view figure_view(struct figure figure, struct reckoning *reckoning,
                               struct arena *arena) {
    enum statistic_id id = figure.statistic->id;
    double value = figure_value(figure, reckoning);
    struct figure_view view = {0};
    if (id == LAST && isnan(value)) {
        value = last_value(reckoning->subject, &reckoning->recent, figure.column);
        view.tone = TONE_FAINT;
    }
    if (isnan(value))
        return view;
    if (id == TREND)
        return (struct figure_view){.text = "", .direction = direction_of(&reckoning->moments)};
    if (id == TOP)
        return (struct figure_view){
            .text = describe_top_items(&reckoning->estimates.by_column[figure.column], 2, arena)};
    const struct moments *moments = &reckoning->moments;
    bool has_fractions =
        id >= LAST && id <= SKEW &&
        (moments->min != floor(moments->min) || moments->max != floor(moments->max) ||
         moments->sum_from_origin != floor(moments->sum_from_origin));
    int digits = id == SD || id == RATE || id == SKEW
                     ? ROUGH_DIGITS
                     : digits_for(moments_mean(moments), moments_sd(moments));
    struct label label =
        figure_label(id == SKEW ? to_hundredths(value) : value, digits, has_fractions);
    if (id == SEEN || id == MISSING) {
        label = id == SEEN ? duration_label((timestamp)value * SECOND) : percent_label(value);
        view.tone = value == 0 || (id == SEEN && reckoning->recent.rows > 0) ? TONE_FAINT
                    : value >= 0.1                                           ? TONE_NOTABLE
                                                                             : TONE_PLAIN;
    }
    view.text = arena_printf(arena, "%s", label.text);
    return view;
}
