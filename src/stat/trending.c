/*
 * Every count is multiplied down a few times per half-life, so an arriving item costs one addition.
 * The slow count less the quick one is the past without the present, which is what "usual" means.
 */
#include "feedtop/stat/trending.h"

#include "feedtop/base/utf8.h"

#include <math.h>

enum { TRACKED_ITEMS = 1024, TRACKED_ITEM_SIZE = 200, STEPS_PER_HALF_LIFE = 8 };

/* A rise by this much of the whole stands out even in a slow feed. */
#define LEAP 0.25

static uint32_t most_items(const struct trending *trending) {
    return trending->most_items ? (uint32_t)trending->most_items : TRACKED_ITEMS;
}

static void decay(struct trending *trending, timestamp now, timestamp half_life) {
    /* An outage counts as a short wait, or it would wipe out what is usual. */
    double half_lives =
        CLAMP((double)(now - trending->decayed_at) / (double)MAX(half_life, 1), 0, 8);
    double quick = exp2(-half_lives), slow = exp2(-half_lives / TRENDING_MEMORY);
    ARRAY_EACH (count, &trending->counts) {
        count->quick = count->quick > 1e-9 ? count->quick * quick : 0;
        count->slow = count->slow > 1e-9 ? count->slow * slow : 0;
    }
    trending->total.quick *= quick;
    trending->total.slow *= slow;
    trending->decayed_at = now;
}

static double importance(const struct trending *trending, uint32_t id) {
    struct trending_count count = trending->counts.items[id];
    return count.quick / trending->total.quick + count.slow / trending->total.slow;
}

/* Importances add up to 2 at most, so no more than half of the items can pass this bar. */
static void drop_unimportant(struct trending *trending) {
    for (uint32_t id = 0; id < trending->counts.count; id++) {
        if (names_get(&trending->names, id).data &&
            importance(trending, id) < 4.0 / most_items(trending)) {
            names_remove(&trending->names, id);
            item_history_forget(&trending->history, id);
            trending->counts.items[id] = (struct trending_count){0};
        }
    }
}

void trending_add(struct trending *trending, struct text item, timestamp now, timestamp half_life) {
    if (llabs(now - trending->decayed_at) >= half_life / STEPS_PER_HALF_LIFE)
        decay(trending, now, half_life);
    if (names_count(&trending->names) == most_items(trending))
        drop_unimportant(trending);
    item.slice = utf8_first(item.slice, TRACKED_ITEM_SIZE);
    uint32_t id = names_add(&trending->names, item);
    if (id >= trending->counts.count)
        ARRAY_RESIZE(&trending->counts, (size_t)id + 1);
    trending->counts.items[id].quick++;
    trending->counts.items[id].slow++;
    trending->total.quick++;
    trending->total.slow++;
    if (trending->keeps_history)
        item_history_add(&trending->history, id, now, MAX(half_life, 1));
}

static double deviance(double count, double expected) {
    return count > 0 && expected > 0 ? 2 * count * log(count / expected) : 0;
}

/* The root of the G statistic for two shares. It needs fewer rows than the normal approximation. */
static double surprise_of_leap(double share, double rows, double usual_share, double past_rows) {
    double pooled = (share * rows + usual_share * past_rows) / (rows + past_rows);
    double g = rows * (deviance(share, pooled) + deviance(1 - share, 1 - pooled)) +
               past_rows * (deviance(usual_share, pooled) + deviance(1 - usual_share, 1 - pooled));
    return sqrt(fmax(g, 0));
}

static struct trend_item describe(const struct trending *trending, uint32_t id) {
    struct trending_count count = trending->counts.items[id], total = trending->total;
    double share = count.quick / total.quick, past = total.slow - total.quick;
    double usual_share = past >= 1 ? (count.slow - count.quick) / past : share;
    double expected = usual_share * total.quick;
    /* While there is little past, what is expected is itself uncertain. */
    double variance = (expected + 1) * (1 + total.quick / MAX(past, 1));
    double surprise = (count.quick - expected) / sqrt(variance);
    if (share - usual_share >= LEAP)
        surprise = fmax(surprise, surprise_of_leap(share, total.quick, usual_share, past));
    return (struct trend_item){
        .text = names_get(&trending->names, id),
        .id = id,
        .share = share,
        .usual_share = usual_share,
        .lift = (count.quick + 0.5) / (expected + 0.5),
        .surprise = surprise,
    };
}

double trending_lift(const struct trending *trending, struct text item) {
    item.slice = utf8_first(item.slice, TRACKED_ITEM_SIZE);
    uint32_t id = names_find(&trending->names, item);
    return id == NO_ID ? NAN : describe(trending, id).lift;
}

static int compare_items(const void *a, const void *b) {
    const struct trend_item *x = a, *y = b;
    if (trend_item_is_rising(x) != trend_item_is_rising(y))
        return trend_item_is_rising(x) ? -1 : 1;
    int order = trend_item_is_rising(x)
                    ? COMPARE(y->surprise, x->surprise)
                    : COMPARE(y->share + y->usual_share, x->share + x->usual_share);
    return order ? order : slice_compare(x->text, y->text);
}

size_t trending_top(const struct trending *trending, struct trend_item *top, size_t most) {
    ARRAY(struct trend_item) all = {0};
    for (uint32_t id = 0; id < trending->counts.count; id++)
        if (trending->counts.items[id].slow > 0.01)
            *ARRAY_PUSH(&all) = describe(trending, id);
    ARRAY_SORT(&all, compare_items);
    size_t count = MIN(all.count, most);
    for (size_t i = 0; i < count; i++)
        top[i] = all.items[i];
    ARRAY_FREE(&all);
    return count;
}

struct trending trending_as_of(const struct trending *trending, timestamp time,
                               timestamp half_life) {
    const struct history_tier *tier =
        item_history_tier(&trending->history, time - TRENDING_MEMORY * half_life);
    struct trending then = {.names = trending->names, .history = trending->history};
    ARRAY_RESIZE(&then.counts, trending->counts.count);
    for (int age = 0; age < HISTORY_BUCKETS; age++) {
        double quick = exp2(-age), slow = exp2(-(double)age / TRENDING_MEMORY);
        for (uint32_t id = NO_ID; id == NO_ID || id < then.counts.count; id++) {
            struct trending_count *sum = id == NO_ID ? &then.total : &then.counts.items[id];
            double count = history_tier_count(tier, id, time - age * tier->step);
            sum->quick += quick * count;
            sum->slow += slow * count;
        }
    }
    return then;
}

void trending_transfer(struct trending *trending, struct codec *codec) {
    item_history_transfer(&trending->history, codec);
    CODEC_VALUE(codec, trending->decayed_at);
    CODEC_VALUE(codec, trending->total);
    CODEC_ARRAY(codec, &trending->counts);
    names_transfer(&trending->names, codec);
}

void trending_free(struct trending *trending) {
    item_history_free(&trending->history);
    names_free(&trending->names);
    ARRAY_FREE(&trending->counts);
    *trending = (struct trending){0};
}
