#include "feedtop/data/batch.h"

#include "feedtop/data/envelope.h"

void batch_clear(struct batch *batch) {
    batch->rows = 0;
    batch->rejects.count = 0;
    arena_reset(&batch->arena);
}

void batch_reserve(struct batch *batch, const struct schema *schema, size_t extra) {
    bool grows = batch->rows + extra > batch->capacity || !batch->times;
    if (grows) {
        batch->capacity = MAX(batch->rows + extra, batch->capacity + batch->capacity / 2);
        batch->times = memory_resize(batch->times, batch->capacity, sizeof *batch->times);
        batch->keys = memory_resize(batch->keys, batch->capacity, sizeof *batch->keys);
        batch->standings =
            memory_resize(batch->standings, batch->capacity, sizeof *batch->standings);
    }
    ARRAY_RESIZE(&batch->columns, MAX(batch->columns.count, schema->columns.count));
    for (size_t i = 0; i < batch->columns.count; i++) {
        struct vector *vector = &batch->columns.items[i];
        const struct column *column = i < schema->columns.count ? &schema->columns.items[i] : NULL;
        bool is_new = !vector->numbers && column && column_is_numeric(column);
        if (is_new || (vector->numbers && grows))
            vector->numbers = memory_resize(vector->numbers, batch->capacity, sizeof(double));
        for (size_t row = 0; is_new && row < batch->rows; row++)
            vector->numbers[row] = NAN;
        if (vector->texts && grows)
            vector->texts = memory_resize(vector->texts, batch->capacity, sizeof(struct text));
        else if (!vector->texts && column && column_is_text(column))
            vector->texts = NEW_ARRAY(struct text, batch->capacity);
    }
}

#define GATHER(into, from, rows, count)                                                            \
    for (size_t i = 0; i < (count); i++)                                                           \
    (into)[i] = (from)[(rows)[i]]

void batch_gather(struct batch *into, const struct batch *from, const struct schema *schema,
                  const uint32_t *rows, size_t count) {
    into->rows = 0;
    batch_reserve(into, schema, count);
    into->rows = count;
    into->devices = from->devices;
    GATHER(into->times, from->times, rows, count);
    GATHER(into->standings, from->standings, rows, count);
    if (schema->key.count > 0)
        GATHER(into->keys, from->keys, rows, count);
    for (size_t column = 0; column < schema->columns.count && count > 0; column++) {
        struct vector to = into->columns.items[column], source = from->columns.items[column];
        if (column_is_numeric(&schema->columns.items[column]))
            GATHER(to.numbers, source.numbers, rows, count);
        if (column_is_text(&schema->columns.items[column]))
            GATHER(to.texts, source.texts, rows, count);
    }
}

size_t batch_add_row(struct batch *batch, const struct schema *schema, timestamp time) {
    batch_reserve(batch, schema, 1);
    size_t row = batch->rows++;
    batch->times[row] = time;
    batch->keys[row] = (struct text){0};
    batch->standings[row] = (struct standing){0};
    ARRAY_EACH (vector, &batch->columns) {
        if (vector->numbers)
            vector->numbers[row] = NAN;
        if (vector->texts)
            vector->texts[row] = (struct text){0};
    }
    return row;
}

struct text batch_own_text(struct batch *batch, struct text text) {
    return text.slice.data ? (struct text){slice_copy(&batch->arena, text.slice), text.hash} : text;
}

static void transfer_texts(struct batch *batch, struct text *texts, struct codec *codec) {
    for (size_t row = 0; row < batch->rows; row++) {
        struct text text = codec_is_loading(codec) ? (struct text){0} : texts[row];
        if (codec_present(codec, text.slice.data)) {
            CODEC_VALUE(codec, text.hash);
            text.slice.size = codec_count(codec, text.slice.size);
            char *bytes = text.slice.data ? (char *)text.slice.data
                                          : arena_allocate(&batch->arena, text.slice.size + 1);
            codec_bytes(codec, bytes, text.slice.size);
            text.slice.data = bytes;
        }
        texts[row] = text;
    }
}

void batch_transfer_cells(struct batch *batch, const struct schema *schema, struct codec *codec) {
    size_t rows = codec_count(codec, batch->rows);
    batch_reserve(batch, schema, rows - batch->rows);
    batch->rows = rows;
    codec_bytes(codec, batch->times, rows * sizeof *batch->times);

    for (size_t column = 0; column < schema->columns.count; column++) {
        if (column_is_numeric(&schema->columns.items[column]))
            codec_bytes(codec, batch->columns.items[column].numbers, rows * sizeof(double));
        else if (column_is_text(&schema->columns.items[column]))
            transfer_texts(batch, batch->columns.items[column].texts, codec);
    }
}

void batch_transfer(struct batch *batch, const struct schema *schema, struct codec *codec) {
    batch_transfer_cells(batch, schema, codec);
    codec_bytes(codec, batch->standings, batch->rows * sizeof *batch->standings);
    if (schema->key.count > 0)
        transfer_texts(batch, batch->keys, codec);
}

size_t batch_copy_row(struct batch *into, const struct batch *from, const struct schema *schema,
                      size_t row) {
    size_t copy = batch_add_row(into, schema, from->times[row]);
    into->standings[copy] = from->standings[row];
    if (schema->key.count > 0)
        into->keys[copy] = batch_own_text(into, from->keys[row]);
    for (size_t column = 0; column < schema->columns.count; column++) {
        if (column_is_numeric(&schema->columns.items[column]))
            into->columns.items[column].numbers[copy] = from->columns.items[column].numbers[row];
        else if (column_is_text(&schema->columns.items[column]))
            into->columns.items[column].texts[copy] =
                batch_own_text(into, from->columns.items[column].texts[row]);
    }
    return copy;
}

static void append_texts(struct text *into, const struct text *texts, size_t count,
                         struct arena *arena) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += texts[i].slice.size;
    char *bytes = arena_allocate(arena, size);
    for (size_t i = 0; i < count; i++) {
        into[i] = texts[i];
        if (!texts[i].slice.data)
            continue;
        into[i].slice.data = memcpy(bytes, texts[i].slice.data, texts[i].slice.size);
        bytes += texts[i].slice.size;
    }
}

void batch_append(struct batch *into, const struct schema *schema, struct rows rows) {
    size_t count = rows.end - rows.first, at = into->rows;
    batch_reserve(into, schema, count);
    if (count == 0)
        return;
    into->rows += count;
    memcpy(into->times + at, rows.batch->times + rows.first, count * sizeof *into->times);
    for (uint32_t column = 0; column < schema->columns.count; column++) {
        struct vector from = batch_values(rows.batch, schema, column),
                      to = into->columns.items[column];
        if (from.numbers)
            memcpy(to.numbers + at, from.numbers + rows.first, count * sizeof *to.numbers);
        if (from.texts)
            append_texts(to.texts + at, from.texts + rows.first, count, &into->arena);
    }
}

static struct text key_part(const struct batch *batch, uint32_t column, size_t row) {
    struct text part = batch->columns.items[column].texts[row];
    return part.slice.data ? part : text_of(slice_of(EMPTY_KEY));
}

static struct text join_key(struct batch *batch, const struct column_list *key, size_t row) {
    size_t size = 0;
    ARRAY_EACH (column, key)
        size += key_part(batch, *column, row).slice.size + 1;
    char *joined = arena_allocate(&batch->arena, size), *at = joined;
    uint64_t hash = 0; /* made from the parts, so that a/b + c and a + b/c stay two devices */
    ARRAY_EACH (column, key) {
        struct text part = key_part(batch, *column, row);
        memcpy(at, part.slice.data, part.slice.size);
        at += part.slice.size;
        *at++ = '/';
        hash = hash_combine(hash, part.hash);
    }
    return (struct text){{joined, size - 1}, hash};
}

void batch_make_keys(struct batch *batch, const struct schema *schema, size_t first) {
    for (size_t row = first; row < batch->rows && schema->key.count > 0; row++)
        batch->keys[row] = schema->key.count == 1 ? key_part(batch, schema->key.items[0], row)
                                                  : join_key(batch, &schema->key, row);
}

void batch_borrow(struct batch *part, struct rows rows) {
    const struct batch *whole = rows.batch;
    part->rows = rows.end - rows.first;
    part->times = whole->times + rows.first;
    part->keys = whole->keys + rows.first;
    part->standings = whole->standings + rows.first;
    part->devices = whole->devices;
    ARRAY_RESIZE(&part->columns, whole->columns.count);
    for (size_t i = 0; i < whole->columns.count; i++) {
        struct vector vector = whole->columns.items[i];
        part->columns.items[i] =
            (struct vector){vector.numbers ? vector.numbers + rows.first : NULL,
                            vector.texts ? vector.texts + rows.first : NULL};
    }
}

void batch_free(struct batch *batch) {
    ARRAY_EACH (vector, &batch->columns) {
        free(vector->numbers);
        free(vector->texts);
    }
    ARRAY_FREE(&batch->columns);
    ARRAY_FREE(&batch->rejects);
    free(batch->times);
    free(batch->keys);
    free(batch->standings);
    arena_free(&batch->arena);
    *batch = (struct batch){0};
}

void batch_print_cell(const struct batch *batch, const struct schema *schema, uint32_t column,
                      size_t row, struct buffer *out) {
    const struct column *described = &schema->columns.items[column];
    if (column_is_text(described))
        buffer_add(out, batch->columns.items[column].texts[row].slice);
    else if (described->role == ROLE_TIME)
        timestamp_print(out, batch->times[row]);
    if (!column_is_numeric(described))
        return;
    double value = batch->columns.items[column].numbers[row];
    uint64_t mark = bits_of_double(value) - bits_of_double(value_marked_missing(0));
    if (isnan(value))
        buffer_add_string(
            out, mark < schema->missing_marks.count ? schema->missing_marks.items[mark].text : "");
    else if (described->type == COLUMN_BOOL)
        buffer_add_string(out, value != 0 ? "true" : "false");
    else if (described->type == COLUMN_TIME)
        timestamp_print(out, llround(value * 1e6));
    else
        number_print(out, value);
}

/* Missing cells add nothing, so a column that appears does not make rows differ. */
uint64_t batch_hash_row(const struct batch *batch, const struct schema *schema, size_t row,
                        uint32_t ignored) {
    uint64_t hash = 0;
    for (uint32_t column = 0; column < schema->columns.count; column++) {
        const struct vector *vector = &batch->columns.items[column];
        bool is_origin =
            column == ignored ||
            (ignored != NO_ID && strcmp(schema->columns.items[column].name, TOPIC_COLUMN) == 0);
        if (!is_origin && batch_has_value(batch, schema, column, row))
            hash = hash_combine(hash_combine(hash, column + 1),
                                column_is_text(&schema->columns.items[column])
                                    ? vector->texts[row].hash
                                    : bits_of_double(vector->numbers[row] + 0.0));
    }
    return hash ? hash : 1;
}
