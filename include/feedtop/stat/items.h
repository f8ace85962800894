/* The distinct count and the commonest items of a text column, in bounded memory. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/text.h"
#include "feedtop/stat/distinct.h"

/* Exact up to ITEMS_EXACT distinct items. An item is shown cut to ITEM_SIZE_LIMIT bytes. */
enum { ITEMS_EXACT = 192, ITEM_SIZE_LIMIT = 1000 };

struct item_slot {
    uint64_t hash, count; /* a free slot has no count */
    uint32_t floor;       /* how often it may have come before it was counted */
    uint32_t offset : 22, size : 10;
};

/* Zeroed is empty. */
struct items {
    struct item_slot *slots;
    uint32_t slot_count, used;
    uint64_t floor; /* no item that was dropped had been seen more often */
    struct buffer texts;
    struct distinct *estimator; /* once items have been dropped */
};

struct item {
    struct slice text;
    uint64_t count; /* never more than the truth */
};

static inline struct item_slot *items_first_slot(const struct items *items, uint64_t hash) {
    return items->slots ? &items->slots[hash & (items->slot_count - 1)] : NULL;
}

/* A hint that the item is about to be added. */
static inline void items_fetch(const struct items *items, uint64_t hash) {
    __builtin_prefetch(items_first_slot(items, hash));
}

void items_add_anywhere(struct items *items, const struct text *text);

static inline void items_add(struct items *items, const struct text *text) {
    struct item_slot *slot = items_first_slot(items, text->hash);
    if (slot && slot->hash == text->hash && slot->count > 0)
        slot->count++;
    else
        items_add_anywhere(items, text);
}
void items_merge(struct items *into, const struct items *other);
uint64_t items_distinct(const struct items *items);
/* Fills `top` with up to `most` items, commonest first and ties by text. Returns how many. */
size_t items_top(const struct items *items, struct item *top, size_t most);
void items_transfer(struct items *items, struct codec *codec);
/* Whether one that was loaded from elsewhere can safely be merged into another. */
bool items_are_sound(const struct items *items);
void items_free(struct items *items);
