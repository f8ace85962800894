#include "feedtop/base/names.h"

#define AHEAD ((size_t)8)
enum { CACHED_NAMES = 4096 };

/*
 * The slot that holds `name`, or the empty one where it belongs. Names are told apart by their size
 * and 64-bit hash: the text itself is in the cache of the core that parsed it, and dear to fetch.
 * The chance that any two of a million names are confused is 1 in 37 million.
 */
__attribute__((always_inline)) static inline size_t slot_of(const struct names *names,
                                                            struct text name) {
    size_t mask = names->slot_count - 1, slot = name.hash & mask;
    for (; names->slots[slot]; slot = (slot + 1) & mask) {
        const struct text *held = &names->by_id.items[names->slots[slot] - 1];
        if (held->hash == name.hash && held->slice.size == name.slice.size)
            break;
    }
    return slot;
}

static void rebuild_slots(struct names *names) {
    free(names->slots);
    names->slot_count = 16;
    while (names->slot_count < 8 * names->by_id.count)
        names->slot_count *= 2;
    names->slots = NEW_ARRAY(uint32_t, names->slot_count);
    for (uint32_t id = 0; id < names->by_id.count; id++)
        if (names_get(names, id).data)
            names->slots[slot_of(names, names->by_id.items[id])] = id + 1;
}

uint32_t names_find(const struct names *names, struct text name) {
    return names->slots ? names->slots[slot_of(names, name)] - 1 : NO_ID;
}

uint32_t names_add(struct names *names, struct text name) {
    uint32_t id = names_find(names, name);
    if (id != NO_ID)
        return id;
    /* A sparse table makes the first probe the last, which the processor can predict. */
    if (4 * names->by_id.count >= names->slot_count)
        rebuild_slots(names);
    if (names->unused_ids.count > 0) {
        id = names->unused_ids.items[--names->unused_ids.count];
    } else {
        id = (uint32_t)names->by_id.count;
        ARRAY_RESIZE(&names->by_id, (size_t)id + 1);
    }
    names->slots[slot_of(names, name)] = id + 1;
    name.slice.data = slice_duplicate(name.slice);
    names->by_id.items[id] = name;
    return id;
}

void names_add_all(struct names *names, const struct text *texts, size_t count, uint32_t *ids,
                   size_t stride) {
    if (!names->slots)
        rebuild_slots(names);
    for (size_t i = 0; i < count; i++, ids += stride) {
        size_t mask = names->slot_count - 1;
        __builtin_prefetch(&texts[MIN(i + 4 * AHEAD, count - 1)]);
        if (names->by_id.count > CACHED_NAMES && i + 2 * AHEAD < count) {
            uint32_t soon = names->slots[texts[i + AHEAD].hash & mask];
            __builtin_prefetch(&names->slots[texts[i + 2 * AHEAD].hash & mask]);
            __builtin_prefetch(&names->by_id.items[soon - (soon > 0)]);
        }
        uint32_t held = names->slots[slot_of(names, texts[i])];
        *ids = held ? held - 1 : names_add(names, texts[i]);
    }
}

void names_remove(struct names *names, uint32_t id) {
    size_t mask = names->slot_count - 1, slot = slot_of(names, names->by_id.items[id]);
    names->slots[slot] = 0;
    /* Names that probed past the emptied slot must be placed again. */
    for (slot = (slot + 1) & mask; names->slots[slot]; slot = (slot + 1) & mask) {
        uint32_t moved = names->slots[slot];
        names->slots[slot] = 0;
        names->slots[slot_of(names, names->by_id.items[moved - 1])] = moved;
    }
    free((char *)names_get(names, id).data);
    names->by_id.items[id] = (struct text){0};
    *ARRAY_PUSH(&names->unused_ids) = id;
}

void names_transfer(struct names *names, struct codec *codec) {
    CODEC_COUNT(codec, &names->by_id);
    ARRAY_EACH (name, &names->by_id) {
        CODEC_VALUE(codec, name->hash);
        CODEC_VALUE(codec, name->slice.size);
        if (codec_present(codec, name->slice.data))
            name->slice.data = codec_block(codec, (char *)name->slice.data, name->slice.size + 1);
    }
    CODEC_ARRAY(codec, &names->unused_ids);
    codec_overhead(codec, names->slot_count * sizeof *names->slots +
                              names->by_id.capacity * sizeof(struct text));
    if (codec_is_loading(codec))
        rebuild_slots(names);
}

void names_free(struct names *names) {
    ARRAY_EACH (name, &names->by_id)
        free((char *)name->slice.data);
    ARRAY_FREE(&names->by_id);
    ARRAY_FREE(&names->unused_ids);
    free(names->slots);
    *names = (struct names){0};
}
