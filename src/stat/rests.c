#include "feedtop/stat/rests.h"

/* Dusk drifts, and the clocks change. */
#define MOST_DRIFT (2 * HOUR)
/* Two rests within this many times their length are frequent. */
enum { FREQUENT_WITHIN = 20 };

bool rest_comes_round(struct rest rest, timestamp time, timestamp slack) {
    bool is_weekly = rest.length > DAY;
    timestamp period = is_weekly ? WEEK : DAY, since = time - rest.start;
    timestamp nearest = round_down(since + period / 2, period);
    return rest.length > 0 && nearest > 0 && nearest <= (is_weekly ? 2 * WEEK : WEEK) &&
           llabs(since - nearest) <= MAX(MIN(rest.length / 4, MOST_DRIFT), slack);
}

/* One that came only once gives way first, and then the oldest. */
static bool gives_way_to(const struct rests *rests, size_t a, size_t b, timestamp now) {
    bool holds[] = {rests->has_recurred[a] && now - rests->kept[a].start <= 2 * WEEK,
                    rests->has_recurred[b] && now - rests->kept[b].start <= 2 * WEEK};
    if (rests->kept[a].length == 0 || rests->kept[b].length == 0)
        return rests->kept[a].length == 0;
    return holds[0] != holds[1] ? holds[1] : rests->kept[a].start < rests->kept[b].start;
}

void rests_learn(struct rests *rests, struct rest rest, timestamp slack) {
    size_t place = 0;
    bool recurs = false;
    for (size_t i = 0; i < RESTS_KEPT && !recurs; i++) {
        struct rest kept = rests->kept[i];
        recurs = rest_comes_round(kept, rest.start, slack) && rest.length < 2 * kept.length &&
                 kept.length < 2 * rest.length;
        place = recurs || gives_way_to(rests, i, place, rest.start) ? i : place;
    }
    rests->kept[place] = rest;
    rests->has_recurred[place] = recurs;
}

static bool is_lately(const struct rests *rests, size_t index, timestamp time, timestamp length) {
    return !rests->has_recurred[index] && rests->kept[index].length >= length &&
           (time - rests->kept[index].start) / FREQUENT_WITHIN <= length;
}

timestamp rests_expect(const struct rests *rests, timestamp time, timestamp slack) {
    timestamp expected = 0;
    TABLE_EACH (rest, rests->kept) {
        size_t alike = 0;
        for (size_t i = 0; i < RESTS_KEPT; i++)
            alike += is_lately(rests, i, time, rest->length);
        if (alike >= 2 || rest_comes_round(*rest, time, slack))
            expected = MAX(expected, rest->length);
    }
    return expected;
}
