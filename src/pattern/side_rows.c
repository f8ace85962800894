#include "side_rows.h"

#include "feedtop/order/clocks.h"

enum { HASHED_AT_ONCE = 256 };

void side_open(struct side_rows *side) {
    *side = (struct side_rows){.first = SEGMENT_ROWS,
                               .next = SEGMENT_ROWS,
                               .hashed = SEGMENT_ROWS,
                               .end = SEGMENT_ROWS,
                               .clock = TIME_NONE};
    ARRAY_RESIZE(&side->buckets, SEGMENT_ROWS);
}

void side_adapt(struct side_rows *side) {
    if (!side->schema || side->schema_version == side->schema->version)
        return;
    side->schema_version = side->schema->version;
    ARRAY_EACH (segment, &side->segments)
        batch_reserve(&(*segment)->batch, side->schema, 0);
}

/* Rows that are ahead of the clock, and of one that follows them, must not keep that one waiting.
 */
static void bring_turns_forward(struct side_rows *side, timestamp turn) {
    for (uint64_t serial = side->end;
         serial-- > side->first && side_row(side, serial)->turn > turn;) {
        struct stored_row *row = side_row(side, serial);
        row->turn = turn;
        if (row->time - turn <= MOST_SLACK)
            side->slack = MAX(side->slack, row->time - turn);
    }
}

static void add_turns(struct side_rows *side, struct rows rows, bool in_order) {
    timestamp now = wall_clock();
    for (size_t row = rows.first; row < rows.end; row++) {
        timestamp time = rows.batch->times[row];
        side->clock = MAX(side->clock, in_order || llabs(time - now) < JITTER
                                           ? time
                                           : rows.batch->standings[row].feed_clock);
        timestamp turn = MAX(time, side->clock);
        bring_turns_forward(side, turn);
        *side_row(side, side->end++) = (struct stored_row){time, turn};
    }
}

static uint64_t memory_of(const struct segment *segment) {
    size_t row_size = sizeof(timestamp) + 2 * sizeof(uint64_t);
    ARRAY_EACH (vector, &segment->batch.columns)
        row_size += vector->texts ? sizeof(struct text) : vector->numbers ? sizeof(double) : 0;
    return sizeof *segment + SEGMENT_ROWS * row_size + arena_size(&segment->batch.arena);
}

void side_add(struct side_rows *side, const struct batch *batch, bool in_order) {
    side_adapt(side);
    for (struct rows rows = {batch, 0, 0}; rows.end < batch->rows; rows.first = rows.end) {
        if (side->end % SEGMENT_ROWS == 0) {
            *ARRAY_PUSH(&side->segments) = side->spare ? side->spare : NEW(struct segment);
            side->spare = NULL;
        }
        struct segment *segment = ARRAY_LAST(&side->segments);
        rows.end = MIN(batch->rows, rows.first + SEGMENT_ROWS - segment->batch.rows);
        batch_append(&segment->batch, side->schema, rows);
        add_turns(side, rows, in_order);
        if (segment->batch.rows == SEGMENT_ROWS)
            side->memory += segment->memory = memory_of(segment);
    }
}

struct stored_row *side_next(struct side_rows *side) {
    if (side->next == side->hashed) {
        struct segment *segment = side_segment(side, side->next);
        struct match_key key = match_key_of(&segment->batch, side->schema, &side->by);
        size_t first = side->next % SEGMENT_ROWS,
               count = MIN(segment->batch.rows - first, HASHED_AT_ONCE);
        uint64_t hashes[HASHED_AT_ONCE];
        match_key_hash(&key, first, count, hashes);
        for (size_t i = 0; i < count; i++)
            segment->rows[first + i].hash = hashes[i];
        side->hashed += count;
    }
    return side_row(side, side->next);
}

static void link_row(struct side_rows *side, uint64_t serial) {
    struct stored_row *row = side_row(side, serial);
    if (row->hash == 0)
        return;
    row->earlier = *side_bucket(side, row->hash);
    *side_bucket(side, row->hash) = serial;
}

void side_admit(struct side_rows *side) {
    link_row(side, side->next++);
    if (side->by.count == 0 || side->next - side->first <= side->buckets.count / 2)
        return;
    size_t count = 2 * side->buckets.count;
    side->buckets.count = 0;
    ARRAY_RESIZE(&side->buckets, count);
    for (uint64_t serial = side->first; serial < side->next; serial++)
        link_row(side, serial);
}

static void segment_free(struct segment *segment) {
    if (segment)
        batch_free(&segment->batch);
    free(segment);
}

void side_forget(struct side_rows *side, timestamp time) {
    size_t gone = 0;
    for (; side->first + SEGMENT_ROWS <= side->next &&
           side->segments.items[gone]->rows[SEGMENT_ROWS - 1].turn < time;
         gone++) {
        segment_free(side->spare);
        side->spare = side->segments.items[gone];
        side->memory -= side->spare->memory;
        side->first += SEGMENT_ROWS;
        batch_clear(&side->spare->batch);
    }
    ARRAY_REMOVE(&side->segments, 0, gone);
}

void side_transfer(struct side_rows *side, struct codec *codec) {
    CODEC_VALUE(codec, side->first);
    CODEC_VALUE(codec, side->next);
    CODEC_VALUE(codec, side->end);
    CODEC_VALUE(codec, side->clock);
    CODEC_VALUE(codec, side->slack);
    CODEC_VALUE(codec, side->memory);
    CODEC_VALUE(codec, side->hashed);
    CODEC_ARRAY(codec, &side->buckets);
    CODEC_COUNT(codec, &side->segments);
    ARRAY_EACH (segment, &side->segments) {
        *segment = *segment ? *segment : NEW(struct segment);
        batch_transfer_cells(&(*segment)->batch, side->schema, codec);
        codec_bytes(codec, (*segment)->rows, (*segment)->batch.rows * sizeof(struct stored_row));
        CODEC_VALUE(codec, (*segment)->memory);
    }
}

void side_close(struct side_rows *side) {
    ARRAY_EACH (segment, &side->segments)
        segment_free(*segment);
    segment_free(side->spare);
    ARRAY_FREE(&side->segments);
    ARRAY_FREE(&side->buckets);
    ARRAY_FREE(&side->by);
}
