#include "join_store.h"

#include "feedtop/order/clocks.h"

enum { HASHED_AT_ONCE = 256 };

void store_open(struct join_store *store) {
    *store = (struct join_store){.first = SEGMENT_ROWS,
                                 .next = SEGMENT_ROWS,
                                 .hashed = SEGMENT_ROWS,
                                 .end = SEGMENT_ROWS,
                                 .clock = TIME_NONE};
    ARRAY_RESIZE(&store->buckets, SEGMENT_ROWS);
}

void store_adapt(struct join_store *store) {
    if (!store->schema || store->schema_version == store->schema->version)
        return;
    store->schema_version = store->schema->version;
    ARRAY_EACH (segment, &store->segments)
        batch_reserve(&(*segment)->batch, store->schema, 0);
}

/* Rows that are ahead of the clock, and of one that follows them, must not keep that one waiting.
 */
static void bring_turns_forward(struct join_store *store, timestamp turn) {
    for (uint64_t serial = store->end;
         serial-- > store->first && store_row(store, serial)->turn > turn;) {
        struct stored_row *row = store_row(store, serial);
        row->turn = turn;
        if (row->time - turn <= MOST_SLACK)
            store->slack = MAX(store->slack, row->time - turn);
    }
}

static void add_turns(struct join_store *store, struct rows rows, bool in_order) {
    timestamp now = wall_clock();
    for (size_t row = rows.first; row < rows.end; row++) {
        timestamp time = rows.batch->times[row];
        store->clock = MAX(store->clock, in_order || llabs(time - now) < JITTER
                                             ? time
                                             : rows.batch->standings[row].feed_clock);
        timestamp turn = MAX(time, store->clock);
        bring_turns_forward(store, turn);
        *store_row(store, store->end++) = (struct stored_row){time, turn};
    }
}

static uint64_t memory_of(const struct segment *segment) {
    size_t row_size = sizeof(timestamp) + 2 * sizeof(uint64_t);
    ARRAY_EACH (vector, &segment->batch.columns)
        row_size += vector->texts ? sizeof(struct text) : vector->numbers ? sizeof(double) : 0;
    return sizeof *segment + SEGMENT_ROWS * row_size + arena_size(&segment->batch.arena);
}

void store_add(struct join_store *store, const struct batch *batch, bool in_order) {
    store_adapt(store);
    for (struct rows rows = {batch, 0, 0}; rows.end < batch->rows; rows.first = rows.end) {
        if (store->end % SEGMENT_ROWS == 0) {
            *ARRAY_PUSH(&store->segments) = store->spare ? store->spare : NEW(struct segment);
            store->spare = NULL;
        }
        struct segment *segment = ARRAY_LAST(&store->segments);
        rows.end = MIN(batch->rows, rows.first + SEGMENT_ROWS - segment->batch.rows);
        batch_append(&segment->batch, store->schema, rows);
        add_turns(store, rows, in_order);
        if (segment->batch.rows == SEGMENT_ROWS)
            store->memory += segment->memory = memory_of(segment);
    }
}

struct stored_row *store_next(struct join_store *store) {
    if (store->next == store->hashed) {
        struct segment *segment = store_segment(store, store->next);
        struct match_key key = match_key_of(&segment->batch, store->schema, &store->by);
        size_t first = store->next % SEGMENT_ROWS,
               count = MIN(segment->batch.rows - first, HASHED_AT_ONCE);
        uint64_t hashes[HASHED_AT_ONCE];
        match_key_hash(&key, first, count, hashes);
        for (size_t i = 0; i < count; i++)
            segment->rows[first + i].hash = hashes[i];
        store->hashed += count;
    }
    return store_row(store, store->next);
}

static void link_row(struct join_store *store, uint64_t serial) {
    struct stored_row *row = store_row(store, serial);
    if (row->hash == 0)
        return;
    row->earlier = *store_bucket(store, row->hash);
    *store_bucket(store, row->hash) = serial;
}

void store_admit(struct join_store *store) {
    link_row(store, store->next++);
    if (store->by.count == 0 || store->next - store->first <= store->buckets.count / 2)
        return;
    size_t count = 2 * store->buckets.count;
    store->buckets.count = 0;
    ARRAY_RESIZE(&store->buckets, count);
    for (uint64_t serial = store->first; serial < store->next; serial++)
        link_row(store, serial);
}

static void segment_free(struct segment *segment) {
    if (segment)
        batch_free(&segment->batch);
    free(segment);
}

void store_forget(struct join_store *store, timestamp time) {
    size_t gone = 0;
    for (; store->first + SEGMENT_ROWS <= store->next &&
           store->segments.items[gone]->rows[SEGMENT_ROWS - 1].turn < time;
         gone++) {
        segment_free(store->spare);
        store->spare = store->segments.items[gone];
        store->memory -= store->spare->memory;
        store->first += SEGMENT_ROWS;
        batch_clear(&store->spare->batch);
    }
    ARRAY_REMOVE(&store->segments, 0, gone);
}

void store_close(struct join_store *store) {
    ARRAY_EACH (segment, &store->segments)
        segment_free(*segment);
    segment_free(store->spare);
    ARRAY_FREE(&store->segments);
    ARRAY_FREE(&store->buckets);
    ARRAY_FREE(&store->by);
}
