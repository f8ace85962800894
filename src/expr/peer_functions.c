/* A device against the latest values of the others in its group, by medians, so one liar moves
 * nothing. */
#include "feedtop/base/deadlines.h"
#include "feedtop/base/names.h"
#include "feedtop/stat/cadence.h"
#include "feedtop/stat/ranks.h"
#include "memory.h"

/* A peer is left out once it has been quiet for as long as the `silent` watch allows. */
enum { SILENT_GAPS = 6, SMALL_GROUP = 12, SPREAD_MEMORY = 64, FINEST_PLACES = 12 };
#define LEAST_SILENCE (5 * SECOND)
/* Makes the median distance from the median an estimate of a normal distribution's sd. */
#define NORMAL_CONSISTENCY 1.4826

struct peer {
    double value, result;
    struct cadence cadence;
    timestamp heard; /* on the feed's clock */
    uint32_t group;
    bool is_counted, was_heard;
};

struct group {
    struct ranks values;
    /* A few peers often agree closely by chance, so a small group also goes by its usual spread. */
    struct {
        double spread, samples;
    } usual;
};

struct peers {
    struct names names;
    ARRAY(struct group) groups;
    struct deadlines silences;
    struct {
        int places; /* the decimals that the column has shown */
        float gap;  /* of the last device to have one, for those that have reported only once */
    } feed;
};

static void leave(struct peers *peers, struct peer *peer) {
    if (peer->is_counted)
        ranks_remove(&peers->groups.items[peer->group].values, peer->value);
    peer->is_counted = false;
}

static timestamp silent_from(const struct peers *peers, const struct peer *peer) {
    float gap = peer->cadence.gaps ? peer->cadence.usual : peers->feed.gap;
    return peer->heard +
           MAX((timestamp)MIN(MAX(SILENT_GAPS * gap, 2 * peer->cadence.longest), 1e16F),
               LEAST_SILENCE);
}

static void drop_silent(struct memory *memory, timestamp now) {
    struct peers *peers = memory->shared;
    uint32_t device;
    timestamp queued;
    while (peers->feed.gap > 0 && deadlines_take(&peers->silences, now - 1, &device, &queued)) {
        struct peer *peer = memory_state(memory, device);
        if (silent_from(peers, peer) < now)
            leave(peers, peer);
        else
            deadlines_set(&peers->silences, device, silent_from(peers, peer));
    }
}

static void hear(struct peers *peers, struct peer *peer, timestamp now, double value) {
    if (peer->was_heard && now > peer->heard) {
        cadence_observe(&peer->cadence, now - peer->heard);
        peers->feed.gap = peer->cadence.usual;
    }
    peer->was_heard = true;
    peer->heard = now;
    double scaled = value * (double)powers_of_ten[peers->feed.places];
    for (;
         peers->feed.places < FINEST_PLACES && fabs(scaled - round(scaled)) > 1e-13 * fabs(scaled);
         peers->feed.places++)
        scaled *= 10;
}

static double zscore_among(const struct peers *peers, const struct group *group, double value) {
    if (group->values.count < 2)
        return 0;
    double median = ranks_quantile(&group->values, 0.5),
           spread = NORMAL_CONSISTENCY * ranks_median_distance(&group->values, median);
    double usual = group->values.count < SMALL_GROUP ? group->usual.spread : 0;
    return (value - median) /
           MAX(MAX(spread, usual), 1 / (double)powers_of_ten[peers->feed.places]);
}

static void learn_spread(struct group *group) {
    double count = group->values.count;
    if (count < 3 || count > SMALL_GROUP)
        return;
    /* The factor for small samples is from Croux and Rousseeuw (1992). */
    double spread = NORMAL_CONSISTENCY * count / (count - 0.8) *
                    ranks_median_distance(&group->values, ranks_quantile(&group->values, 0.5));
    group->usual.samples = MIN(group->usual.samples + 1, SPREAD_MEMORY);
    group->usual.spread += (spread - group->usual.spread) / group->usual.samples;
}

static double compare_row(struct term *term, const struct evaluation *evaluation, size_t row,
                          bool wants_zscore) {
    struct peers *peers = term->memory->shared;
    struct peer *peer = state_at(term, evaluation, row);
    struct standing standing = evaluation->batch->standings[row];
    double value = numbers_of(term, 0)[row];
    bool has_groups = term->argument_count > 1, counts = !isnan(value) && !standing.is_late;
    if ((has_groups && is_missing_at(term->arguments[1], row)) || standing.is_late)
        return NAN;
    timestamp now = standing.feed_clock;
    if (counts)
        hear(peers, peer, now, value);
    drop_silent(term->memory, now);
    bool was_counted = peer->is_counted;
    leave(peers, peer);

    uint32_t id = names_add(&peers->names, has_groups ? hashed_text_at(term->arguments[1], row)
                                                      : text_of(slice_of("")));
    if (id == peers->groups.count)
        ARRAY_RESIZE(&peers->groups, (size_t)id + 1);
    struct group *group = &peers->groups.items[id];
    double result = !wants_zscore  ? ranks_quantile(&group->values, 0.5)
                    : isnan(value) ? NAN
                                   : zscore_among(peers, group, value);
    if (counts) {
        peer->value = value;
        peer->group = id;
        deadlines_set_if_sooner(&peers->silences, standing.device, silent_from(peers, peer));
    }
    peer->is_counted = counts || was_counted;
    if (peer->is_counted)
        ranks_add(&peers->groups.items[peer->group].values, peer->value);
    if (counts && wants_zscore)
        learn_spread(group);
    return result;
}

static void compare(struct term *term, struct evaluation *evaluation, bool wants_zscore) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct peer *peer = state_at(term, evaluation, row);
        term->own.numbers[row] =
            evaluation->is_tick ? peer->result : compare_row(term, evaluation, row, wants_zscore);
        if (is_new_row(evaluation, row))
            peer->result = term->own.numbers[row];
    }
}

static void peer_median(struct term *term, struct evaluation *evaluation) {
    compare(term, evaluation, false);
}
static void peer_zscore(struct term *term, struct evaluation *evaluation) {
    compare(term, evaluation, true);
}

static void release_peer(struct memory *memory, void *state, uint32_t device) {
    leave(memory->shared, state);
}

static void transfer_peers(void *shared, struct codec *codec) {
    struct peers *peers = shared;
    names_transfer(&peers->names, codec);
    deadlines_transfer(&peers->silences, codec);
    CODEC_VALUE(codec, peers->feed);
    CODEC_COUNT(codec, &peers->groups);
    ARRAY_EACH (group, &peers->groups) {
        ranks_transfer(&group->values, codec);
        CODEC_VALUE(codec, group->usual);
    }
}

static void release_peers(void *shared) {
    struct peers *peers = shared;
    ARRAY_EACH (group, &peers->groups)
        ranks_free(&group->values);
    ARRAY_FREE(&peers->groups);
    names_free(&peers->names);
    deadlines_free(&peers->silences);
}

static const struct memory_kind kind = {sizeof(struct peer), sizeof(struct peers),
                                        .release = release_peer, .transfer_shared = transfer_peers,
                                        .release_shared = release_peers};

/* clang-format off */
static const struct function functions[] = {
    {"peer_median", "ns:n", peer_median, .memory = &kind},
    {"peer_median", "n:n",  peer_median, .memory = &kind},
    {"peer_zscore", "ns:n", peer_zscore, .memory = &kind},
    {"peer_zscore", "n:n",  peer_zscore, .memory = &kind},
};
/* clang-format on */

const struct function_table peer_functions = {functions, COUNT_OF(functions)};
