#include "feedtop/intake/overlap.h"

/* A device's last time in the history, and its rows at that time. */
struct history_end {
    timestamp time;
    ARRAY(uint64_t) hashes;
    size_t matched; /* those before this have been seen again */
};

/* Each row of the history stands for one that comes again. They usually come in the same order. */
static bool take_twin(struct history_end *end, uint64_t hash) {
    for (size_t i = end->matched; i < end->hashes.count; i++) {
        if (end->hashes.items[i] == hash) {
            end->hashes.items[i] = end->hashes.items[end->matched++];
            return true;
        }
    }
    return false;
}

static void note_history(struct overlap *overlap, struct text key, timestamp time, uint64_t hash) {
    uint32_t device = names_add(&overlap->keys, key);
    if (device == overlap->ends.count)
        ARRAY_PUSH(&overlap->ends)->time = TIME_NONE;
    struct history_end *end = &overlap->ends.items[device];
    if (time > end->time)
        end->hashes.count = end->matched = 0;
    if (time >= end->time)
        *ARRAY_PUSH(&end->hashes) = hash;
    end->time = MAX(end->time, time);
}

/* Parts at rest come merged in time order, so of those only the rows that are really there twice
 * are skipped. */
struct batch *overlap_skip(struct overlap *overlap, struct batch *batch,
                           const struct schema *schema, struct slice source, bool is_history) {
    uint32_t origin = schema_find(schema, slice_of(SOURCE_COLUMN));
    const struct text *origins = origin == NO_ID ? NULL : batch_values(batch, schema, origin).texts;
    struct text only_key = text_of(slice_of(""));
    timestamp tomorrow =
        wall_clock() + DAY; /* a wrong date in the history must not hide all that follows */
    overlap->rows.count = 0;
    for (uint32_t row = 0; origins && row < batch->rows; row++) {
        struct text key = schema->key.count > 0 ? batch->keys[row] : only_key;
        timestamp time = batch->times[row];
        bool is_of_last = slice_equal(origins[row].slice, source);
        uint32_t device = is_of_last ? names_find(&overlap->keys, key) : NO_ID;
        struct history_end *end = device == NO_ID ? NULL : &overlap->ends.items[device];
        if (!is_of_last && is_history && time < tomorrow)
            note_history(overlap, key, time, batch_hash_row(batch, schema, row, origin));
        if (!end || time > end->time ||
            (time == end->time && !take_twin(end, batch_hash_row(batch, schema, row, origin))))
            *ARRAY_PUSH(&overlap->rows) = row;
    }
    if (!origins || overlap->rows.count == batch->rows)
        return batch;
    batch_gather(&overlap->kept, batch, schema, overlap->rows.items, overlap->rows.count);
    return &overlap->kept;
}

void overlap_transfer(struct overlap *overlap, struct codec *codec) {
    names_transfer(&overlap->keys, codec);
    CODEC_COUNT(codec, &overlap->ends);
    ARRAY_EACH (end, &overlap->ends) {
        CODEC_VALUE(codec, end->time);
        CODEC_ARRAY(codec, &end->hashes);
        CODEC_VALUE(codec, end->matched);
    }
}

void overlap_free(struct overlap *overlap) {
    ARRAY_EACH (end, &overlap->ends)
        ARRAY_FREE(&end->hashes);
    ARRAY_FREE(&overlap->ends);
    ARRAY_FREE(&overlap->rows);
    names_free(&overlap->keys);
    batch_free(&overlap->kept);
}
