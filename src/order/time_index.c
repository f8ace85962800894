#include "feedtop/order/time_index.h"

enum { MOST_STRETCHES = 16384 };

struct stretch stretch_of(const struct batch *batch) {
    struct stretch stretch = {batch->start, TIME_NEVER, TIME_NONE};
    for (size_t row = 0; row < batch->rows; row++) {
        stretch.earliest = MIN(stretch.earliest, batch->times[row]);
        stretch.latest = MAX(stretch.latest, batch->times[row]);
    }
    return stretch;
}

static bool join(struct stretch *into, struct stretch next) {
    if (into->start.input != next.start.input)
        return false;
    into->earliest = MIN(into->earliest, next.earliest);
    into->latest = MAX(into->latest, next.latest);
    return true;
}

static void thin(struct time_index *index) {
    struct stretch *stretches = index->stretches.items;
    size_t kept = 1;
    for (size_t i = 1; i < index->stretches.count; i++)
        if (i % 2 == 0 || !join(&stretches[kept - 1], stretches[i]))
            stretches[kept++] = stretches[i];
    index->stretches.count = kept;
    index->thinnings++;
}

void time_index_add(struct time_index *index, struct stretch stretch) {
    if (index->offered++ % ((uint64_t)1 << index->thinnings) != 0 &&
        join(&ARRAY_LAST(&index->stretches), stretch))
        return;
    if (index->stretches.count == MOST_STRETCHES)
        thin(index);
    *ARRAY_PUSH(&index->stretches) = stretch;
}

void time_index_free(struct time_index *index) {
    ARRAY_FREE(&index->stretches);
    *index = (struct time_index){0};
}
