#include "feedtop/stat/ams.h"

#include <math.h>

static double increment(uint64_t count, double k) {
    return k == 2 ? 2 * (double)count - 1 : pow((double)count, k) - pow((double)count - 1, k);
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of_means(const struct ams *ams, double k) {
    double sums[AMS_GROUPS] = {0};
    for (size_t i = 0; i < AMS_VARIABLES; i++) {
        struct ams_variable variable = ams->variables.items[i];
        sums[i % AMS_GROUPS] +=
            increment(multiset_count(&ams->occurrences, variable.item) - variable.seen_before, k);
    }
    array_sort(sums, AMS_GROUPS, sizeof *sums, compare_numbers);
    return (double)ams->stream.length * sums[AMS_GROUPS / 2] / AMS_GROUP_SIZE;
}

/* Reservoir sampling keeps every place equally likely, however long the stream gets. */
static void sample(struct ams *ams, uint64_t item) {
    uint64_t length = ams->stream.length, place = length <= AMS_VARIABLES
                                                      ? length - 1
                                                      : random_bits(&ams->stream.random) % length;
    if (place >= AMS_VARIABLES)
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
    if (length <= AMS_VARIABLES) {
        ams->stream.estimate += increment(count, k);
    } else if (100 * (length - ams->stream.estimated_at) >= length) {
        ams->stream.estimate = median_of_means(ams, k);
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
