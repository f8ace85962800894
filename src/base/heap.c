#include "feedtop/base/heap.h"

static inline bool comes_before(struct heap_entry a, struct heap_entry b) {
    return (a.time < b.time) | ((a.time == b.time) & (a.value < b.value));
}

void heap_push(struct heap *heap, timestamp time, uint64_t value) {
    struct heap_entry entry = {time, value};
    size_t at = heap->entries.count;
    if (at == heap->entries.capacity)
        ARRAY_RESIZE(&heap->entries, at + 1);
    heap->entries.count = at + 1;
    struct heap_entry *entries = heap->entries.items;
    for (; at > 0 && comes_before(entry, entries[(at - 1) / 2]); at = (at - 1) / 2)
        entries[at] = entries[(at - 1) / 2];
    entries[at] = entry;
}

void heap_replace_first(struct heap *heap, struct heap_entry entry) {
    struct heap_entry *entries = heap->entries.items;
    size_t count = heap->entries.count, at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += comes_before(entries[child + 1], entries[child]);
        if (!comes_before(entries[child], entry))
            break;
        entries[at] = entries[child];
        at = child;
    }
    entries[at] = entry;
}

struct heap_entry heap_pop(struct heap *heap) {
    struct heap_entry first = heap->entries.items[0];
    heap->entries.count--;
    heap_replace_first(heap, heap->entries.items[heap->entries.count]);
    return first;
}
