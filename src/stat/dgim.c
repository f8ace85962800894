#include "feedtop/stat/dgim.h"

void dgim_add_one(struct dgim *dgim, int64_t position, size_t buckets_per_size) {
    *ARRAY_PUSH(&dgim->buckets) = (struct dgim_bucket){position, 1};
    dgim->total++;
    struct dgim_bucket *buckets = dgim->buckets.items;
    /* Where a size has one bucket too many, its oldest two become the newest of the next size. */
    for (size_t last = dgim->buckets.count - 1;
         last >= buckets_per_size && buckets[last - buckets_per_size].size == buckets[last].size;) {
        last -= buckets_per_size;
        ARRAY_REMOVE(&dgim->buckets, last, 1);
        buckets[last].size *= 2;
    }
}

void dgim_expire(struct dgim *dgim, int64_t position) {
    size_t gone = 0;
    for (; gone < dgim->buckets.count && dgim->buckets.items[gone].newest <= position; gone++)
        dgim->total -= dgim->buckets.items[gone].size;
    ARRAY_REMOVE(&dgim->buckets, 0, gone);
}

double dgim_estimate(const struct dgim *dgim) {
    return dgim->buckets.count ? (double)dgim->total - (double)(dgim->buckets.items[0].size - 1) / 2
                               : 0;
}
