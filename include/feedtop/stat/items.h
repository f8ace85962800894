/* The distinct count and the commonest items of a text column, in bounded memory. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/text.h"
#include "feedtop/stat/distinct.h"

/* Exact up to ITEMS_EXACT distinct items. An item is shown cut to ITEM_SIZE_LIMIT bytes. */
enum { ITEMS_EXACT = 192, ITEM_SIZE_LIMIT = 1000 };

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

void items_add(struct items *items, const struct text *text);
void items_merge(struct items *into, const struct items *other);
uint64_t items_distinct(const struct items *items);
/* Fills `top` with up to `most` items, commonest first and ties by text. Returns how many. */
size_t items_top(const struct items *items, struct item *top, size_t most);
void items_transfer(struct items *items, struct codec *codec);
/* Whether one that was loaded from elsewhere can safely be merged into another. */
bool items_are_sound(const struct items *items);
void items_free(struct items *items);
