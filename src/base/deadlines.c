#include "feedtop/base/deadlines.h"

void deadlines_set(struct deadlines *deadlines, uint32_t id, timestamp due) {
    while (deadlines->queued.count <= id)
        *ARRAY_PUSH(&deadlines->queued) = TIME_NEVER;
    deadlines->queued.items[id] = due;
    if (due != TIME_NEVER)
        heap_push(&deadlines->queue, due, id);
}

void deadlines_queue_again(struct deadlines *deadlines) {
    deadlines->queue.entries.count = 0;
    for (uint32_t id = 0; id < deadlines->queued.count; id++)
        deadlines_set(deadlines, id, deadlines->queued.items[id]);
}

bool deadlines_take(struct deadlines *deadlines, timestamp now, uint32_t *id, timestamp *due) {
    while (deadlines->queue.entries.count > 0 && deadlines_next(deadlines) <= now) {
        struct heap_entry entry = heap_pop(&deadlines->queue);
        if (deadlines->queued.items[entry.value] != entry.time)
            continue;
        deadlines->queued.items[entry.value] = TIME_NEVER;
        *id = (uint32_t)entry.value;
        *due = entry.time;
        return true;
    }
    return false;
}

void deadlines_transfer(struct deadlines *deadlines, struct codec *codec) {
    CODEC_ARRAY(codec, &deadlines->queue.entries);
    CODEC_ARRAY(codec, &deadlines->queued);
}

void deadlines_free(struct deadlines *deadlines) {
    ARRAY_FREE(&deadlines->queue.entries);
    ARRAY_FREE(&deadlines->queued);
}
