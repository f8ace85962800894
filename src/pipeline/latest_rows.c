#include "latest_rows.h"

enum { SEGMENTS = 12, SEGMENT_CELLS = 32768, SEGMENT_TEXT_SIZE = 512 * 1024 };

struct row_segment {
    struct batch batch;
    ARRAY(uint64_t) previous;
    uint64_t first;
    size_t keyed_rows;
    uint32_t schema_version;
};

static struct row_segment *segment_with_room(struct latest_rows *latest, size_t most_rows) {
    struct row_segment *last = latest->segments.count > 0 ? &ARRAY_LAST(&latest->segments) : NULL,
                       reused = {0};
    if (last && last->batch.rows < most_rows && arena_size(&last->batch.arena) < SEGMENT_TEXT_SIZE)
        return last;
    if (last && latest->segments.count == SEGMENTS) {
        reused = latest->segments.items[0];
        ARRAY_REMOVE(&latest->segments, 0, 1);
    }
    batch_clear(&reused.batch);
    reused.previous.count = reused.keyed_rows = 0;
    reused.first = latest->count + 1;
    *ARRAY_PUSH(&latest->segments) = reused;
    return &ARRAY_LAST(&latest->segments);
}

void latest_rows_add(struct latest_rows *latest, const struct schema *schema, struct rows rows) {
    size_t most_rows = SEGMENT_CELLS / (schema->columns.count + 1) + 1;
    ARRAY_RESIZE(&latest->last_of_device, MAX(latest->last_of_device.count, rows.batch->devices));
    for (struct rows part = rows; part.first < rows.end; part.first = part.end) {
        struct row_segment *segment = segment_with_room(latest, most_rows);
        size_t at = segment->batch.rows;
        part.end = MIN(rows.end, part.first + most_rows - at);
        batch_append(&segment->batch, schema, part);
        ARRAY_RESIZE(&segment->previous, segment->batch.rows);
        for (size_t row = part.first; row < part.end; row++) {
            uint64_t *last = &latest->last_of_device.items[rows.batch->standings[row].device];
            segment->previous.items[at++] = *last;
            *last = ++latest->count;
        }
    }
}

uint64_t latest_rows_first(const struct latest_rows *latest) {
    return latest->segments.count > 0 ? latest->segments.items[0].first : latest->count + 1;
}

struct latest_row latest_rows_get(struct latest_rows *latest, const struct schema *schema,
                                  uint64_t number) {
    struct row_segment *segment = &ARRAY_LAST(&latest->segments);
    while (segment->first > number)
        segment--;
    struct batch *batch = &segment->batch;
    size_t index = (size_t)(number - segment->first);
    if (segment->schema_version != schema->version)
        batch_reserve(batch, schema, 0);
    segment->schema_version = schema->version;
    batch_make_keys(batch, schema, segment->keyed_rows);
    segment->keyed_rows = batch->rows;
    return (struct latest_row){batch, index,
                               schema->key.count > 0 ? batch->keys[index].slice : (struct slice){0},
                               segment->previous.items[index]};
}

void latest_rows_free(struct latest_rows *latest) {
    ARRAY_EACH (segment, &latest->segments) {
        batch_free(&segment->batch);
        ARRAY_FREE(&segment->previous);
    }
    ARRAY_FREE(&latest->segments);
    ARRAY_FREE(&latest->last_of_device);
}
