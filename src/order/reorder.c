#include "feedtop/order/reorder.h"

#include "feedtop/base/heap.h"
#include "feedtop/order/packed.h"

/* Past this, the oldest rows go on early. None is dropped. */
enum { HELD_BYTES_LIMIT = 128 * 1024 * 1024 };

struct reorder {
    timestamp lateness;
    struct heap waiting;       /* by time, and then by number of arrival */
    ARRAY(struct buffer) rows; /* by that number, less `first_number` */
    struct {
        timestamp previous, newest;
        uint64_t first_number;
        size_t gone, bytes; /* `gone` counts the rows at the front that have left */
    } state;
};

struct reorder *reorder_new(timestamp lateness) {
    struct reorder *reorder = NEW(struct reorder);
    reorder->lateness = lateness;
    reorder->state.previous = reorder->state.newest = TIME_NONE;
    return reorder;
}

static void release_until(struct reorder *reorder, timestamp until, const struct schema *schema,
                          struct batch *ready) {
    while (!reorder_is_empty(reorder) && (heap_first_time(&reorder->waiting) <= until ||
                                          reorder->state.bytes > HELD_BYTES_LIMIT)) {
        struct buffer *row =
            &reorder->rows.items[heap_pop(&reorder->waiting).value - reorder->state.first_number];
        batch_reserve(ready, schema, 1);
        row_unpack(row->data, schema, ready);
        reorder->state.bytes -= row->capacity;
        buffer_free(row);
    }
    size_t *gone = &reorder->state.gone;
    while (*gone < reorder->rows.count && !reorder->rows.items[*gone].data)
        ++*gone;
    if (2 * *gone > reorder->rows.count) {
        ARRAY_REMOVE(&reorder->rows, 0, *gone);
        reorder->state.first_number += *gone;
        *gone = 0;
    }
}

static timestamp reorder_watermark(const struct reorder *reorder) {
    return reorder->state.newest - reorder->lateness;
}

void reorder_pass(struct reorder *reorder, const struct batch *batch, const struct schema *schema,
                  struct batch *ready) {
    batch_clear(ready);
    for (size_t row = 0; row < batch->rows; row++) {
        timestamp time = batch->times[row],
                  previous = reorder->state.previous == TIME_NONE ? time : reorder->state.previous;
        /* It takes two rows to move time on, so a wrong clock neither flushes nor waits for years.
         */
        timestamp place =
            MIN(time, MAX(previous, reorder->state.newest) + MAX(2 * reorder->lateness, HOUR));
        heap_push(&reorder->waiting, place, reorder->state.first_number + reorder->rows.count);
        row_pack(batch, schema, row, ARRAY_PUSH(&reorder->rows));
        reorder->state.bytes += ARRAY_LAST(&reorder->rows).capacity;
        reorder->state.previous = time;
        /* It takes two to move it back, too, so one late row holds up neither itself nor others. */
        reorder->state.newest = MAX(time, previous) < reorder_watermark(reorder)
                                    ? MAX(time, previous)
                                    : MAX(reorder->state.newest, MIN(time, previous));
        release_until(reorder, reorder_watermark(reorder), schema, ready);
    }
    batch_make_keys(ready, schema, 0);
}

void reorder_release(struct reorder *reorder, timestamp idle, const struct schema *schema,
                     struct batch *ready) {
    batch_clear(ready);
    release_until(reorder,
                  idle >= reorder->lateness ? TIME_NEVER
                                            : reorder->state.newest + idle - reorder->lateness,
                  schema, ready);
    batch_make_keys(ready, schema, 0);
}

bool reorder_is_empty(const struct reorder *reorder) {
    return reorder->waiting.entries.count == 0;
}

void reorder_transfer(struct reorder *reorder, struct codec *codec) {
    CODEC_VALUE(codec, reorder->state);
    CODEC_ARRAY(codec, &reorder->waiting.entries);
    CODEC_COUNT(codec, &reorder->rows);
    reorder->state.bytes = 0;
    ARRAY_EACH (row, &reorder->rows) {
        codec_buffer(codec, row);
        reorder->state.bytes += row->capacity;
    }
}

void reorder_free(struct reorder *reorder) {
    ARRAY_EACH (row, &reorder->rows)
        buffer_free(row);
    ARRAY_FREE(&reorder->rows);
    ARRAY_FREE(&reorder->waiting.entries);
    free(reorder);
}
