/* Figures of a device's values in a window. */
#include "recent.h"

static const struct reducer total_reducer = TOTAL_REDUCER, level_reducer = LEVEL_REDUCER,
                            extremes_reducer = EXTREMES_REDUCER, spread_reducer = SPREAD_REDUCER;

static double one_if_present(const struct term *argument, size_t row) {
    return is_missing_at(argument, row) ? NAN : 1;
}
static double one_if_missing(const struct term *argument, size_t row) {
    return is_missing_at(argument, row);
}

static double identity_of(const struct term *argument, size_t row) {
    if (!type_is_textual(argument->type))
        return argument->values.numbers[row];
    return is_missing_at(argument, row) ? NAN : (double)(hash_at(argument, row) >> 11);
}

static double sum(void *state, const struct reading *reading) {
    return ((struct total *)state)->sum;
}

/* Whole numbers are summed before they are divided, so that one in twenty is exactly 0.05. */
static double mean(void *state, const struct reading *reading) {
    const struct level *level = state;
    if (level->count == 0)
        return NAN;
    return level->sum_from_origin == 0
               ? level->origin
               : (level->origin * level->count + level->sum_from_origin) / level->count;
}

static double min(void *state, const struct reading *reading) {
    return ((struct extremes *)state)->count > 0 ? ((struct extremes *)state)->min : NAN;
}
static double max(void *state, const struct reading *reading) {
    return ((struct extremes *)state)->count > 0 ? ((struct extremes *)state)->max : NAN;
}
static double var(void *state, const struct reading *reading) {
    return spread_variance(state);
}
static double sd(void *state, const struct reading *reading) {
    return sqrt(spread_variance(state));
}

static double zscore(void *state, const struct reading *reading) {
    const struct spread *spread = state;
    double n = spread->count, scaled_squares = n * spread->squares_from_origin -
                                               spread->sum_from_origin * spread->sum_from_origin;
    if (!(scaled_squares > 0 && n > 1 + 1e-9))
        return NAN;
    return ((reading->value - spread->origin) * n - spread->sum_from_origin) *
           sqrt((n - 1) / (n * scaled_squares));
}

static double skew(void *state, const struct reading *reading) {
    return moments_skew(state);
}
static double kurtosis(void *state, const struct reading *reading) {
    return tails_kurtosis(state);
}

static double rate(void *state, const struct reading *reading) {
    const struct climb *climb = state;
    double rise = climb->last - climb->first +
                  (reading->term->arguments[0]->is_counter ? climb->before_drops : 0);
    return climb->last_time > climb->first_time ? rise / (climb->last_time - climb->first_time)
                                                : NAN;
}

static double quantile(void *state, const struct reading *reading) {
    double share = reading->term->arguments[1]->number;
    return reading->term->memory->reducer == &ranks_reducer ? ranks_quantile(state, share)
                                                            : lasting_quantiles_at(state, share);
}

static const char *check_share(const struct term *term) {
    return term->arguments[1]->number <= 1 ? NULL : "a share from 0 to 1, such as 0.95";
}

static double distinct(void *state, const struct reading *reading) {
    return reading->term->memory->reducer == &multiset_reducer
               ? (double)((struct multiset *)state)->distinct
               : ((struct lasting_distinct *)state)->estimate;
}

/* clang-format off */
#define QUICK(result, reducer) \
    __attribute__((flatten)) static void quick_##result(struct term *term, struct evaluation *evaluation) { \
        recent_evaluate_quickly(term, evaluation, &reducer##_reducer, result); \
    }
QUICK(sum, total)
QUICK(mean, level)
QUICK(min, extremes)
QUICK(max, extremes)
QUICK(sd, spread)
QUICK(zscore, spread)

#define OVER(reducer_name) .memory = &recent_memory, .reducer = &reducer_name##_reducer

static const struct function functions[] = {
    {"count",        "bw:n",  quick_sum,       OVER(total),    .result = sum},
    {"count",        "aw:n",  quick_sum,       OVER(total),    .result = sum, .prepare = one_if_present},
    {"sum",          "nw:n",  quick_sum,       OVER(total),    .result = sum},
    {"mean",         "nw:n",  quick_mean,      OVER(level),    .result = mean},
    {"missing_rate", "aw:n",  quick_mean,      OVER(level),    .result = mean, .prepare = one_if_missing},
    {"min",          "nw:n",  quick_min,       OVER(extremes), .result = min},
    {"min",          "mw:m",  quick_min,       OVER(extremes), .result = min},
    {"max",          "nw:n",  quick_max,       OVER(extremes), .result = max},
    {"max",          "mw:m",  quick_max,       OVER(extremes), .result = max},
    {"sd",           "nw:n",  quick_sd,        OVER(spread),   .result = sd},
    {"zscore",       "nw:n",  quick_zscore,    OVER(spread),   .result = zscore, .looks_before = true},
    {"var",          "nw:n",  evaluate_window, OVER(spread),   .result = var},
    {"skew",         "nw:n",  evaluate_window, OVER(moments),  .result = skew},
    {"kurtosis",     "nw:n",  evaluate_window, OVER(tails),    .result = kurtosis},
    {"rate",         "nw:n",  evaluate_window, OVER(climb),    .result = rate, .refused_spans = 1 << SPAN_UNIQUE},
    {"quantile",     "ncw:n", evaluate_window, OVER(ranks),    .result = quantile, .check = check_share,
                                               .lasting_reducer = &lasting_quantiles_reducer},
    {"distinct",     "aw:n",  evaluate_window, OVER(multiset), .result = distinct, .prepare = identity_of,
                                               .lasting_reducer = &lasting_distinct_reducer},
};
/* clang-format on */

const struct function_table window_functions = {functions, COUNT_OF(functions)};
