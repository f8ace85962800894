/* Where a device's values are heading, and the shapes that they have made. */
#include "feedtop/stat/swings.h"
#include "recent.h"

static const char *const trends[] = {
    [TREND_FLAT] = "flat", [TREND_RISING] = "rising", [TREND_FALLING] = "falling"};
static const char *const turns[] = {"trough", "none", "peak"};

static double slope(void *state, const struct reading *reading) {
    return moments_slope(state);
}

static double trend(void *state, const struct reading *reading) {
    enum trend found = moments_trend(state);
    return found == TREND_UNKNOWN ? NAN : (double)found;
}

static double fitted(const struct moments *moments, const struct reading *reading, double ahead) {
    return moments_mean(moments) +
           moments_slope(moments) *
               (seconds_in(reading->recent, reading->time) + ahead - moments->mean_time);
}

static double forecast(void *state, const struct reading *reading) {
    return fitted(state, reading,
                  numbers_of(reading->term, reading->term->argument_count - 1)[reading->row]);
}

/* "Never" is infinity and not missing, or an alert on it could not resolve. */
static double time_until(void *state, const struct reading *reading) {
    const struct moments *moments = state;
    double level = numbers_of(reading->term, 1)[reading->row],
           seconds = (level - fitted(moments, reading, 0)) / moments_slope(moments);
    enum trend heading = moments_trend(moments);
    if (heading == TREND_UNKNOWN || isnan(level))
        return NAN;
    if (moments->last == level)
        return 0;
    if (heading == TREND_FLAT)
        return INFINITY;
    bool has_started_short =
        heading == TREND_RISING ? moments->min <= level : moments->max >= level;
    return seconds >= 0 ? seconds : has_started_short ? 0 : INFINITY;
}

/* Takes the row in. `start` is the last position that is not in the window. */
static const struct swings *follow_swings(const struct roughness *window,
                                          const struct reading *reading, int64_t *start) {
    struct swings *swings = (struct swings *)((struct roughness *)reading->recent->state + 1);
    struct span span = reading->term->span;
    int64_t position = span.kind == SPAN_ROWS ? (int64_t)reading->recent->rows : reading->time;
    if (reading->is_new && !isnan(reading->value))
        swings_observe(swings, (struct turn){reading->value, position}, window);
    *start = span.kind == SPAN_ROWS || span.kind == SPAN_TIME ? position - span.size : TIME_NONE;
    return swings;
}

static double turn(void *state, const struct reading *reading) {
    int64_t start;
    const struct swings *swings = follow_swings(state, reading, &start);
    return ((struct roughness *)state)->spread.count > 0
               ? (double)(1 + swings_last_turn(swings, start, state))
               : NAN;
}

static double repeats(const struct roughness *window, const struct reading *reading, int side,
                      int count) {
    int64_t start;
    const struct swings *swings = follow_swings(window, reading, &start);
    return window->spread.count > 0 ? (double)swings_repeat(swings, side, count, start, window)
                                    : NAN;
}

static double double_top(void *state, const struct reading *reading) {
    return repeats(state, reading, 1, 2);
}
static double double_bottom(void *state, const struct reading *reading) {
    return repeats(state, reading, -1, 2);
}
static double triple_top(void *state, const struct reading *reading) {
    return repeats(state, reading, 1, 3);
}
static double triple_bottom(void *state, const struct reading *reading) {
    return repeats(state, reading, -1, 3);
}

#define OF_A_LINE evaluate_window, .memory = &recent_memory, .reducer = &moments_reducer
#define OF_SWINGS                                                                                  \
    evaluate_window, .memory = &recent_memory, .reducer = &roughness_reducer,                      \
                     .extra_size = sizeof(struct swings), .refused_spans = 1 << SPAN_UNIQUE

/* clang-format off */
static const struct function functions[] = {
    {"slope",         "nw:n",  OF_A_LINE, .result = slope},
    {"trend",         "nw:t",  OF_A_LINE, .result = trend, .labels = trends},
    {"forecast",      "nwn:n", OF_A_LINE, .result = forecast},
    {"forecast",      "nn:n",  OF_A_LINE, .result = forecast},
    {"time_until",    "nnw:n", OF_A_LINE, .result = time_until, .gives_seconds = true},
    {"turn",          "nw:t",  OF_SWINGS, .result = turn, .labels = turns},
    {"double_top",    "nw:b",  OF_SWINGS, .result = double_top},
    {"double_bottom", "nw:b",  OF_SWINGS, .result = double_bottom},
    {"triple_top",    "nw:b",  OF_SWINGS, .result = triple_top},
    {"triple_bottom", "nw:b",  OF_SWINGS, .result = triple_bottom},
};
/* clang-format on */

const struct function_table trend_functions = {functions, COUNT_OF(functions)};
