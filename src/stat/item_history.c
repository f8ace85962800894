#include "feedtop/stat/item_history.h"

#include "feedtop/base/names.h"

/* NO_ID wraps round to the first place. */
static size_t place_of(uint32_t id) {
    return (uint32_t)(id + 1);
}

static void move_on(struct history_tier *tier, timestamp step, timestamp now) {
    int64_t newest = floor_divide(now, step);
    ARRAY_EACH (item, &tier->items) {
        struct bucket_counts old = *item;
        *item = (struct bucket_counts){0};
        for (int age = 0; age < HISTORY_BUCKETS && tier->step > 0; age++) {
            int64_t later_age = newest - floor_divide((tier->newest - age) * tier->step, step);
            if (later_age < HISTORY_BUCKETS)
                item->counts[later_age] += old.counts[age];
        }
    }
    tier->step = step;
    tier->newest = newest;
}

static void count(struct history_tier *tier, uint32_t id) {
    if (place_of(id) >= tier->items.count)
        ARRAY_RESIZE(&tier->items, place_of(id) + 1);
    tier->items.items[place_of(NO_ID)].counts[0]++;
    tier->items.items[place_of(id)].counts[0]++;
}

void item_history_add(struct item_history *history, uint32_t id, timestamp now, timestamp step) {
    struct history_tier *coarse = &history->coarse;
    if (history->fine.step == 0 || now >= history->fine_end) {
        history->first_time = history->fine.step ? history->first_time : now;
        history->fine_end = round_down(now, step) + step;
        move_on(&history->fine, step, now);
        step = MAX(step, coarse->step);
        while ((now - history->first_time) / step >= HISTORY_BUCKETS - 1)
            step *= 2;
        if (step != coarse->step || floor_divide(now, step) != coarse->newest)
            move_on(coarse, step, now);
    }
    count(&history->fine, id);
    count(coarse, id);
}

void item_history_forget(struct item_history *history, uint32_t id) {
    if (place_of(id) < history->fine.items.count)
        history->fine.items.items[place_of(id)] = history->coarse.items.items[place_of(id)] =
            (struct bucket_counts){0};
}

const struct history_tier *item_history_tier(const struct item_history *history, timestamp time) {
    return MAX(time, history->first_time) >=
                   history->fine_end - HISTORY_BUCKETS * history->fine.step
               ? &history->fine
               : &history->coarse;
}

double history_tier_count(const struct history_tier *tier, uint32_t id, timestamp time) {
    int64_t age = tier->step ? tier->newest - floor_divide(time, tier->step) : -1;
    return age >= 0 && age < HISTORY_BUCKETS && place_of(id) < tier->items.count
               ? tier->items.items[place_of(id)].counts[age]
               : 0;
}

static void tier_transfer(struct history_tier *tier, struct codec *codec) {
    CODEC_VALUE(codec, tier->step);
    CODEC_VALUE(codec, tier->newest);
    CODEC_ARRAY(codec, &tier->items);
}

void item_history_transfer(struct item_history *history, struct codec *codec) {
    tier_transfer(&history->fine, codec);
    tier_transfer(&history->coarse, codec);
    CODEC_VALUE(codec, history->first_time);
    CODEC_VALUE(codec, history->fine_end);
}

void item_history_free(struct item_history *history) {
    ARRAY_FREE(&history->fine.items);
    ARRAY_FREE(&history->coarse.items);
}
