#include "feedtop/stat/multiset.h"

static struct multiset_slot *slot_of(const struct multiset *set, uint64_t hash) {
    size_t mask = set->slots.count - 1, at = hash & mask;
    while (set->slots.items[at].count > 0 && set->slots.items[at].hash != hash)
        at = (at + 1) & mask;
    return &set->slots.items[at];
}

uint64_t multiset_add(struct multiset *set, uint64_t hash) {
    if (2 * set->distinct >= set->slots.count) {
        struct multiset larger = {.distinct = set->distinct};
        ARRAY_RESIZE(&larger.slots, MAX(2 * set->slots.count, 8));
        ARRAY_EACH (slot, &set->slots)
            if (slot->count > 0)
                *slot_of(&larger, slot->hash) = *slot;
        multiset_free(set);
        *set = larger;
    }
    struct multiset_slot *slot = slot_of(set, hash);
    set->distinct += slot->count == 0;
    slot->hash = hash;
    return ++slot->count;
}

uint64_t multiset_remove(struct multiset *set, uint64_t hash, uint64_t times) {
    struct multiset_slot *slots = set->slots.items, *slot = slot_of(set, hash);
    slot->count -= times;
    if (slot->count > 0)
        return slot->count;
    set->distinct--;
    /* Those that probed past the emptied slot must be placed again. */
    size_t mask = set->slots.count - 1;
    for (size_t at = (size_t)(slot + 1 - slots) & mask; slots[at].count > 0; at = (at + 1) & mask) {
        struct multiset_slot moved = slots[at];
        slots[at].count = 0;
        *slot_of(set, moved.hash) = moved;
    }
    return 0;
}

uint64_t multiset_count(const struct multiset *set, uint64_t hash) {
    return set->slots.count ? slot_of(set, hash)->count : 0;
}

void multiset_transfer(struct multiset *set, struct codec *codec) {
    CODEC_ARRAY(codec, &set->slots);
    CODEC_VALUE(codec, set->distinct);
}

void multiset_free(struct multiset *set) {
    ARRAY_FREE(&set->slots);
    set->distinct = 0;
}
