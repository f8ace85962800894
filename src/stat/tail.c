#include "feedtop/stat/tail.h"

#include "feedtop/base/memory.h"

#include <math.h>

/* It begins as if it had seen a few records of a power law, and weighs the latest thousand. */
#define PRIOR_RECORDS 4
#define PRIOR_MEAN 0.15
#define KEPT (1 - 1.0 / 1024)
/* No tail is trusted to be shorter than about the exponential's, whose index is 0. */
#define LEAST_INDEX 0.01

void tail_add(struct tail *tail, double ratio) {
    double excess = log(ratio);
    *tail = (struct tail){.expected = KEPT * tail->expected,
                          .count = KEPT * tail->count + 1,
                          .sum = KEPT * tail->sum + excess,
                          .squares = KEPT * tail->squares + excess * excess};
}

double tail_excess(const struct tail *tail, double due) {
    double count = tail->count + PRIOR_RECORDS;
    double mean = (tail->sum + PRIOR_RECORDS * PRIOR_MEAN) / count,
           square = (tail->squares + PRIOR_RECORDS * 2 * PRIOR_MEAN * PRIOR_MEAN) / count;
    double moment_index = mean + 1 - 0.5 / (1 - mean * mean / square);
    double index = CLAMP(moment_index, LEAST_INDEX, mean);
    double records = 1 + due * count / (tail->expected + PRIOR_RECORDS);
    return mean * (1 + mean - index) * (pow(records, index) - 1) / index;
}
