#include "feedtop/order/time_index.h"

enum { MOST_MARKS = 16384 };

void time_index_add(struct time_index *index, struct time_mark mark) {
    if (index->offered++ % ((uint64_t)1 << index->thinnings) != 0)
        return;
    if (index->marks.count == MOST_MARKS) {
        index->marks.count /= 2;
        for (size_t i = 0; i < index->marks.count; i++)
            index->marks.items[i] = index->marks.items[2 * i];
        index->thinnings++;
    }
    *ARRAY_PUSH(&index->marks) = mark;
}

const struct time_mark *time_index_find(const struct time_index *index, timestamp time) {
    size_t low = 0, high = index->marks.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(index->marks.items[middle].time < time ? &low : &high) = middle;
    }
    return high > 0 ? &index->marks.items[low] : NULL;
}

void time_index_free(struct time_index *index) {
    ARRAY_FREE(&index->marks);
    *index = (struct time_index){0};
}
