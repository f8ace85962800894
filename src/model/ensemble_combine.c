/* Runs an ensemble's segments, and combines the results that they leave in their slots. */
#include "ensemble.h"

#define SEGMENT_EACH(segment, ensemble)                                                            \
    for (const struct segment *segment = (ensemble)->segments;                                     \
         (segment) < (ensemble)->segments + (ensemble)->count; (segment)++)

struct turnout {
    const struct segment *last; /* of those that ran and were not skipped */
    double present, missing;    /* by weight */
};

/* NaN also for a segment that did not run. */
static double result_of(const struct segment *segment, const struct scorer *scorer) {
    return scorer->slots[segment->part->result_slot];
}

/* False if a missing prediction leaves the ensemble without one. */
static bool run_segments(const struct part *part, struct scorer *scorer, struct turnout *turnout) {
    const struct ensemble *ensemble = part->details;
    SEGMENT_EACH (segment, ensemble) {
        if (predicate_test(&segment->predicate, scorer) != TRUTH_TRUE)
            continue;
        part_score(segment->part, scorer);
        if (!isnan(result_of(segment, scorer))) {
            turnout->present = part_rounded(part, turnout->present + segment->weight);
        } else {
            turnout->missing += segment->weight;
            if (ensemble->on_missing == ON_MISSING_SKIP)
                continue;
            if (ensemble->on_missing == ON_MISSING_RETURN || ensemble->method >= METHOD_AVERAGE)
                return false;
        }
        turnout->last = segment;
        if (ensemble->method == METHOD_SELECT_FIRST)
            break;
    }
    return turnout->last && (ensemble->method <= METHOD_CHAIN ||
                             !(turnout->missing / (turnout->missing + turnout->present) >
                               ensemble->missing_threshold));
}

static void add_probabilities(const struct part *part, struct scorer *scorer,
                              const struct segment *segment) {
    double *totals = part_probabilities(part, scorer);
    const double *own = part_probabilities(segment->part, scorer);
    for (size_t i = 0; i < part_class_count(segment->part); i++) {
        double *total = &totals[segment->classes[i]];
        *total = part_rounded(part, *total + part_rounded(part, own[i] * segment->weight));
    }
}

static void divide_probabilities(const struct part *part, struct scorer *scorer, double divisor) {
    double *totals = part_probabilities(part, scorer);
    for (size_t i = 0; i < part_class_count(part); i++)
        totals[i] = part_rounded(part, totals[i] / divisor);
}

static double pass_on(const struct part *part, struct scorer *scorer,
                      const struct segment *segment) {
    double result = segment->can_answer ? result_of(segment, scorer) : NAN;
    if (isnan(result) || part->function == PART_REGRESSION)
        return result;
    add_probabilities(part, scorer, segment);
    return segment->classes[(size_t)result];
}

static double probability_in(const struct segment *segment, const struct scorer *scorer,
                             size_t class) {
    const double *own = part_probabilities(segment->part, scorer);
    size_t count = part_class_count(segment->part);
    if (class < count && segment->classes[class] == class)
        return own[class];
    for (size_t i = 0; i < count; i++)
        if (segment->classes[i] == class)
            return own[i];
    return 0;
}

static double weight_up_to(const struct ensemble *ensemble, const struct scorer *scorer,
                           double limit) {
    double weight = 0;
    SEGMENT_EACH (segment, ensemble)
        if (result_of(segment, scorer) <= limit)
            weight += segment->weight;
    return weight;
}

/* The least result with half of the weight at or below it, as in AdaBoost. */
static double weighted_median(const struct ensemble *ensemble, const struct scorer *scorer,
                              const double *sorted, size_t count) {
    double half = weight_up_to(ensemble, scorer, INFINITY) / 2;
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (weight_up_to(ensemble, scorer, sorted[middle]) < half)
            low = middle + 1;
        else
            high = middle;
    }
    return sorted[low];
}

/* The one or two values that make the median or the maximum. */
struct middle {
    double low, high;
};

static struct middle pick_by_rank(const struct part *part, struct scorer *scorer, size_t class) {
    const struct ensemble *ensemble = part->details;
    double *values = &scorer->slots[ensemble->scratch_slot];
    size_t count = 0;
    SEGMENT_EACH (segment, ensemble) {
        double result = result_of(segment, scorer);
        if (!isnan(result))
            values[count++] =
                part->function == PART_REGRESSION ? result : probability_in(segment, scorer, class);
    }
    datum_sort(values, count);
    if (ensemble->method == METHOD_MEDIAN)
        return (struct middle){values[(count - 1) / 2], values[count / 2]};
    double picked = ensemble->method == METHOD_MAX
                        ? values[count - 1]
                        : weighted_median(ensemble, scorer, values, count);
    return (struct middle){picked, picked};
}

static double combine_numbers(const struct part *part, struct scorer *scorer, double weight) {
    const struct ensemble *ensemble = part->details;
    if (ensemble_goes_by_rank(ensemble)) {
        struct middle middle = pick_by_rank(part, scorer, 0);
        return part_rounded(part, (middle.low + middle.high) / 2);
    }
    double sum = 0;
    SEGMENT_EACH (segment, ensemble) {
        double result = result_of(segment, scorer);
        if (!isnan(result))
            sum = part_rounded(part, sum + part_rounded(part, result * segment->weight));
    }
    return ensemble->method >= METHOD_SUM ? sum : part_rounded(part, sum / weight);
}

/* The probabilities are the average over the segments that gave the winner its median or maximum.
 */
static double combine_by_rank(const struct part *part, struct scorer *scorer) {
    const struct ensemble *ensemble = part->details;
    struct middle best = {-INFINITY, -INFINITY};
    size_t winner = 0, givers = 0;
    for (size_t class = 0; class < part_class_count(part); class ++) {
        struct middle middle = pick_by_rank(part, scorer, class);
        if (middle.low + middle.high > best.low + best.high) {
            best = middle;
            winner = class;
        }
    }
    SEGMENT_EACH (segment, ensemble) {
        double given = probability_in(segment, scorer, winner);
        if (!isnan(result_of(segment, scorer)) && (given == best.low || given == best.high)) {
            add_probabilities(part, scorer, segment);
            givers++;
        }
    }
    divide_probabilities(part, scorer, (double)givers);
    return givers > 0 ? (double)winner : NAN;
}

static double combine_classes(const struct part *part, struct scorer *scorer,
                              const struct turnout *turnout) {
    const struct ensemble *ensemble = part->details;
    double *totals = part_probabilities(part, scorer);
    SEGMENT_EACH (segment, ensemble) {
        double result = result_of(segment, scorer);
        if (!isnan(result) && ensemble->method >= METHOD_AVERAGE)
            add_probabilities(part, scorer, segment);
        else if (!isnan(result))
            totals[segment->classes[(size_t)result]] += segment->weight;
    }
    double winner = part_likeliest(part, totals);
    /* Unless they are skipped, missing predictions vote together, and may win. */
    if (isnan(winner) || turnout->present == 0 ||
        (ensemble->on_missing == ON_MISSING_CONTINUE && turnout->missing > totals[(size_t)winner]))
        return NAN;
    divide_probabilities(part, scorer, turnout->present);
    return winner;
}

double ensemble_score(const struct part *part, struct scorer *scorer) {
    const struct ensemble *ensemble = part->details;
    struct turnout turnout = {0};
    if (!run_segments(part, scorer, &turnout))
        return NAN;
    memset(part_probabilities(part, scorer), 0, part_class_count(part) * sizeof(double));
    if (ensemble->method <= METHOD_CHAIN)
        return pass_on(part, scorer, turnout.last);
    if (part->function == PART_REGRESSION)
        return combine_numbers(part, scorer, turnout.present);
    if (ensemble_goes_by_rank(ensemble))
        return combine_by_rank(part, scorer);
    return combine_classes(part, scorer, &turnout);
}
