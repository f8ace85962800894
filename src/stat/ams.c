#include "feedtop/stat/ams.h"

#include <math.h>

static double increment(uint64_t count, double k) {
    return k == 2 ? 2 * (double)count - 1 : pow((double)count, k) - pow((double)count - 1, k);
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static uint64_t most_variables(const struct ams *ams) {
    return ams->stream.few_variables ? ams->stream.few_variables : AMS_VARIABLES;
}

uint64_t ams_variable_count(const struct ams *ams, size_t variable) {
    const struct ams_variable *held = &ams->variables.items[variable];
    return multiset_count(&ams->occurrences, held->item) - held->seen_before;
}

double ams_estimate(const struct ams *ams, double k) {
    double sums[AMS_GROUPS] = {0};
    size_t count = ams->variables.count, groups = count == AMS_VARIABLES ? AMS_GROUPS : 1;
    for (size_t i = 0; i < count; i++)
        sums[i % groups] += increment(ams_variable_count(ams, i), k);
    array_sort(sums, groups, sizeof *sums, compare_numbers);
    return count > 0
               ? (double)ams->stream.length * sums[groups / 2] * (double)groups / (double)count
               : 0;
}

/* Reservoir sampling keeps every place equally likely, however long the stream gets. */
static void sample(struct ams *ams, uint64_t item) {
    uint64_t length = ams->stream.length, place = length <= most_variables(ams)
                                                      ? length - 1
                                                      : random_bits(&ams->stream.random) % length;
    if (place >= most_variables(ams))
        return;
    multiset_add(&ams->holders, item);
    if (place == ams->variables.count) {
        ARRAY_RESIZE(&ams->variables, ams->variables.count + 1);
    } else {
        uint64_t old = ams->variables.items[place].item;
        if (multiset_remove(&ams->holders, old, 1) == 0)
            multiset_remove(&ams->occurrences, old, multiset_count(&ams->occurrences, old));
    }
    ams->variables.items[place] =
        (struct ams_variable){item, multiset_count(&ams->occurrences, item)};
}

void ams_add(struct ams *ams, uint64_t item, double k) {
    uint64_t length = ++ams->stream.length;
    sample(ams, item);
    uint64_t count =
        multiset_count(&ams->holders, item) > 0 ? multiset_add(&ams->occurrences, item) : 0;
    if (length <= most_variables(ams)) {
        ams->stream.estimate += increment(count, k);
    } else if (100 * (length - ams->stream.estimated_at) >= length) {
        ams->stream.estimate = ams_estimate(ams, k);
        ams->stream.estimated_at = length;
    }
}

void ams_transfer(struct ams *ams, struct codec *codec) {
    CODEC_ARRAY(codec, &ams->variables);
    CODEC_VALUE(codec, ams->stream);
    multiset_transfer(&ams->holders, codec);
    multiset_transfer(&ams->occurrences, codec);
}

void ams_free(struct ams *ams) {
    ARRAY_FREE(&ams->variables);
    multiset_free(&ams->holders);
    multiset_free(&ams->occurrences);
}
