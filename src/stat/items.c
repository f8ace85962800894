/*
 * Counts in a small hash table. When it is full the rarer half goes, as in Anderson et al., "A
 * High-Performance Algorithm for Identifying Frequent Items in Data Streams" (2017), so an item
 * costs constant time and a count is short by at most 2 / ITEMS_EXACT of all rows. Items are told
 * apart by their 64-bit hash.
 */
#include "feedtop/stat/items.h"

#include "feedtop/base/utf8.h"

#include <math.h>

static inline struct item_slot *slot_for(const struct items *items, uint64_t hash) {
    uint32_t mask = items->slot_count - 1, at = (uint32_t)hash & mask;
    while (items->slots[at].hash != hash && items->slots[at].count > 0)
        at = (at + 1) & mask;
    return &items->slots[at];
}

static struct slice text_in(const struct items *items, const struct item_slot *slot) {
    return (struct slice){items->texts.data + slot->offset, slot->size};
}

static uint64_t upper_bound(const struct item_slot *slot) {
    return slot->count + slot->floor;
}

static void place(struct items *items, struct item_slot slot, struct slice text) {
    text = utf8_first(text, ITEM_SIZE_LIMIT);
    slot.offset = items->texts.size & 0x3FFFFF;
    slot.size = text.size & 0x3FF;
    buffer_add(&items->texts, text);
    *slot_for(items, slot.hash) = slot;
    items->used++;
}

/* Moves the items that are above the floor into a new table. */
static void rebuild(struct items *items, uint32_t slot_count) {
    struct items old = *items;
    items->slots = NEW_ARRAY(struct item_slot, slot_count);
    items->slot_count = slot_count;
    items->used = 0;
    items->texts = (struct buffer){0};
    buffer_reserve(&items->texts, MAX(old.texts.size, 32));
    for (uint32_t i = 0; old.slots && i < old.slot_count; i++)
        if (old.slots[i].count > 0 && upper_bound(&old.slots[i]) > items->floor)
            place(items, old.slots[i], text_in(&old, &old.slots[i]));
    free(old.slots);
    buffer_free(&old.texts);
}

static void start_estimating(struct items *items) {
    if (items->estimator)
        return;
    items->estimator = NEW(struct distinct);
    for (uint32_t i = 0; i < items->slot_count; i++)
        if (items->slots[i].count > 0)
            distinct_add(items->estimator, items->slots[i].hash);
}

static uint32_t count_above(const struct items *items, uint64_t floor) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < items->slot_count; i++)
        count += upper_bound(&items->slots[i]) > floor;
    return count;
}

static void drop_rarer_half(struct items *items) {
    start_estimating(items);
    uint64_t step = 1;
    while (count_above(items, items->floor + step) > ITEMS_EXACT / 2) {
        items->floor += step;
        step *= 2;
    }
    for (; step > 1; step /= 2)
        if (count_above(items, items->floor + step / 2) > ITEMS_EXACT / 2)
            items->floor += step / 2;
    items->floor++;
    rebuild(items, items->slot_count);
}

__attribute__((noinline)) static void add_new(struct items *items, struct text text,
                                              uint64_t count) {
    if (items->slots && items->used == ITEMS_EXACT)
        drop_rarer_half(items);
    else if (!items->slots || 4 * items->used >= 3 * items->slot_count)
        rebuild(items, MAX(items->slot_count * 2, 8));
    if (items->estimator)
        distinct_add(items->estimator, text.hash);
    place(items,
          (struct item_slot){
              .hash = text.hash, .count = count, .floor = (uint32_t)MIN(items->floor, UINT32_MAX)},
          text.slice);
}

static inline void add_counted(struct items *items, struct text text, uint64_t count) {
    struct item_slot *slot = items->slots ? slot_for(items, text.hash) : NULL;
    if (slot && slot->count > 0)
        slot->count += count;
    else
        add_new(items, text, count);
}

void items_add_anywhere(struct items *items, const struct text *text) {
    add_counted(items, *text, 1);
}

void items_merge(struct items *into, const struct items *other) {
    if (other->estimator) {
        start_estimating(into);
        distinct_merge(into->estimator, other->estimator);
    }
    for (uint32_t i = 0; i < other->slot_count; i++) {
        const struct item_slot *slot = &other->slots[i];
        if (slot->count > 0)
            add_counted(into, (struct text){text_in(other, slot), slot->hash}, slot->count);
    }
}

uint64_t items_distinct(const struct items *items) {
    if (!items->estimator)
        return items->used;
    return (uint64_t)MAX(round(distinct_estimate(items->estimator)), ITEMS_EXACT + 1);
}

static bool ranks_above(struct item a, struct item b) {
    return a.count != b.count ? a.count > b.count : slice_compare(a.text, b.text) < 0;
}

size_t items_top(const struct items *items, struct item *top, size_t most) {
    size_t count = 0;
    for (uint32_t i = 0; i < items->slot_count && most > 0; i++) {
        if (items->slots[i].count == 0)
            continue;
        struct item item = {text_in(items, &items->slots[i]), items->slots[i].count};
        if (count == most && !ranks_above(item, top[most - 1]))
            continue;
        count = MIN(count + 1, most);
        size_t at = count - 1;
        for (; at > 0 && ranks_above(item, top[at - 1]); at--)
            top[at] = top[at - 1];
        top[at] = item;
    }
    return count;
}

void items_transfer(struct items *items, struct codec *codec) {
    items->slot_count = (uint32_t)codec_count(codec, items->slot_count);
    CODEC_VALUE(codec, items->used);
    CODEC_VALUE(codec, items->floor);
    if (items->slot_count > 0)
        items->slots = codec_block(codec, items->slots, items->slot_count * sizeof *items->slots);
    codec_buffer(codec, &items->texts);
    if (codec_present(codec, items->estimator))
        items->estimator = codec_block(codec, items->estimator, sizeof *items->estimator);
}

bool items_are_sound(const struct items *items) {
    for (uint32_t i = 0; i < items->slot_count; i++) {
        const struct item_slot *slot = &items->slots[i];
        if (slot->count > LARGEST_COUNT ||
            (slot->count > 0 && (size_t)slot->offset + slot->size > items->texts.size))
            return false;
    }
    return !items->estimator || distinct_estimate(items->estimator) <= LARGEST_COUNT;
}

void items_free(struct items *items) {
    free(items->slots);
    free(items->estimator);
    buffer_free(&items->texts);
    *items = (struct items){0};
}
