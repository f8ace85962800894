/* The reducers that hold values. */
#include "feedtop/base/random.h"
#include "feedtop/base/wide.h"
#include "feedtop/stat/distinct.h"
#include "feedtop/stat/reducer.h"

enum { EXACT_VALUES = 512, EXACT_DISTINCT = 1024 };

static void add_rank(void *bag, double value, double seconds) {
    ranks_add(bag, value);
}
static void remove_rank(void *bag, double value) {
    ranks_remove(bag, value);
}
static void transfer_ranks(void *bag, struct codec *codec) {
    ranks_transfer(bag, codec);
}
static void free_ranks(void *bag) {
    ranks_free(bag);
}

const struct reducer ranks_reducer = {sizeof(struct ranks), add_rank, .remove = remove_rank,
                                      transfer_ranks, free_ranks};

static uint64_t hash_of(double value) {
    return random_bits(&(struct random){bits_of_double(value + 0.0)});
}
static void add_hash(void *bag, double value, double seconds) {
    multiset_add(bag, hash_of(value));
}
static void remove_hash(void *bag, double value) {
    multiset_remove(bag, hash_of(value), 1);
}
static void transfer_hashes(void *bag, struct codec *codec) {
    multiset_transfer(bag, codec);
}
static void free_hashes(void *bag) {
    multiset_free(bag);
}

const struct reducer multiset_reducer = {sizeof(struct multiset), add_hash, .remove = remove_hash,
                                         transfer_hashes, free_hashes};

/* Values wait until they are a 256th of all, so the answer is stale by no more than that. */
static void add_lasting_value(void *bag, double value, double seconds) {
    struct lasting_quantiles *own = bag;
    ranks_add(&own->recent, value);
    uint32_t count = own->recent.count;
    if (count < EXACT_VALUES && (own->folded.count == 0 || count < own->folded.count / 256))
        return;
    double sorted[EXACT_VALUES];
    for (uint32_t rank = 0; rank < count; rank++)
        sorted[rank] = ranks_at(&own->recent, rank);
    quantiles_add(&own->folded, (struct sorted_values){sorted, 1, count});
    ranks_free(&own->recent);
    own->has_answer = false;
}

double lasting_quantiles_at(struct lasting_quantiles *quantiles, double share) {
    if (quantiles->folded.count == 0)
        return ranks_quantile(&quantiles->recent, share);
    if (!quantiles->has_answer)
        quantiles->answer = quantiles_at(&quantiles->folded, share);
    quantiles->has_answer = true;
    return quantiles->answer;
}

static void transfer_lasting_values(void *bag, struct codec *codec) {
    ranks_transfer(&((struct lasting_quantiles *)bag)->recent, codec);
    quantiles_transfer(&((struct lasting_quantiles *)bag)->folded, codec);
}

static void free_lasting_values(void *bag) {
    ranks_free(&((struct lasting_quantiles *)bag)->recent);
    quantiles_free(&((struct lasting_quantiles *)bag)->folded);
}

const struct reducer lasting_quantiles_reducer = {
    sizeof(struct lasting_quantiles), add_lasting_value, .transfer = transfer_lasting_values,
    free_lasting_values};

static void add_lasting_hash(void *bag, double value, double seconds) {
    struct lasting_distinct *own = bag;
    if (own->estimator) {
        if (distinct_add(own->estimator, hash_of(value)))
            own->estimate = MAX(round(distinct_estimate(own->estimator)), own->estimate);
        return;
    }
    multiset_add(&own->exact, hash_of(value));
    own->estimate = (double)own->exact.distinct;
    if (own->exact.distinct < EXACT_DISTINCT)
        return;
    own->estimator = NEW(struct distinct);
    ARRAY_EACH (slot, &own->exact.slots)
        if (slot->count > 0)
            distinct_add(own->estimator, slot->hash);
    multiset_free(&own->exact);
}

static void transfer_lasting_hashes(void *bag, struct codec *codec) {
    struct lasting_distinct *own = bag;
    multiset_transfer(&own->exact, codec);
    CODEC_VALUE(codec, own->estimate);
    if (codec_present(codec, own->estimator))
        own->estimator = codec_block(codec, own->estimator, sizeof *own->estimator);
}

static void free_lasting_hashes(void *bag) {
    multiset_free(&((struct lasting_distinct *)bag)->exact);
    free(((struct lasting_distinct *)bag)->estimator);
}

const struct reducer lasting_distinct_reducer = {sizeof(struct lasting_distinct), add_lasting_hash,
                                                 .transfer = transfer_lasting_hashes,
                                                 free_lasting_hashes};
