#include "last_rows.h"

struct last_text {
    struct buffer text; /* empty for a missing one */
    uint64_t hash;
};

struct last_column {
    ARRAY(double) numbers; /* by device */
    ARRAY(struct last_text) texts;
};

void last_rows_want(struct last_rows *last, const struct schema *schema,
                    const struct column_list *columns) {
    for (uint32_t column = (uint32_t)last->wanted.count; !columns && column < schema->columns.count;
         column++)
        *ARRAY_PUSH(&last->wanted) = column;
    for (size_t i = 0; columns && i < columns->count; i++)
        if (!column_list_has(&last->wanted, columns->items[i]))
            *ARRAY_PUSH(&last->wanted) = columns->items[i];
    ARRAY_RESIZE(&last->columns, last->wanted.count);
}

static void keep_numbers(struct last_column *kept, const double *numbers, struct rows rows,
                         size_t devices) {
    while (kept->numbers.count < devices)
        *ARRAY_PUSH(&kept->numbers) = NAN;
    for (size_t row = rows.first; row < rows.end; row++)
        if (!rows.batch->standings[row].is_late)
            kept->numbers.items[rows.batch->standings[row].device] = numbers[row];
}

static void keep_texts(struct last_column *kept, const struct text *texts, struct rows rows,
                       size_t devices) {
    ARRAY_RESIZE(&kept->texts, devices);
    for (size_t row = rows.first; row < rows.end; row++) {
        struct last_text *own = &kept->texts.items[rows.batch->standings[row].device];
        if (rows.batch->standings[row].is_late ||
            (own->hash == texts[row].hash && own->text.size == texts[row].slice.size))
            continue;
        own->hash = texts[row].hash;
        own->text.size = 0;
        buffer_add(&own->text, texts[row].slice);
    }
}

void last_rows_keep_key(struct last_rows *last, uint32_t device, struct slice key) {
    ARRAY_RESIZE(&last->keys, MAX(last->keys.count, (size_t)device + 1));
    last->keys.items[device] = key.data ? slice_duplicate(key) : NULL;
}

void last_rows_keep(struct last_rows *last, const struct schema *schema, struct rows rows) {
    size_t devices = rows.batch->devices;
    for (size_t i = 0; i < last->wanted.count; i++) {
        const struct column *column = &schema->columns.items[last->wanted.items[i]];
        struct vector vector = rows.batch->columns.items[last->wanted.items[i]];
        if (column_is_numeric(column))
            keep_numbers(&last->columns.items[i], vector.numbers, rows, devices);
        else if (column_is_text(column))
            keep_texts(&last->columns.items[i], vector.texts, rows, devices);
    }
}

void last_rows_recall(const struct last_rows *last, const struct schema *schema, uint32_t device,
                      timestamp time, struct batch *batch) {
    batch_clear(batch);
    batch_add_row(batch, schema, time);
    batch->devices = (size_t)device + 1;
    batch->standings[0] = (struct standing){device, false, time, time};
    if (last->keys.items[device])
        batch->keys[0].slice = slice_of(last->keys.items[device]);
    for (size_t i = 0; i < last->wanted.count; i++) {
        const struct last_column *kept = &last->columns.items[i];
        struct vector vector = batch->columns.items[last->wanted.items[i]];
        if (device < kept->numbers.count)
            vector.numbers[0] = kept->numbers.items[device];
        else if (device < kept->texts.count && kept->texts.items[device].text.size > 0)
            vector.texts[0] = (struct text){buffer_slice(&kept->texts.items[device].text),
                                            kept->texts.items[device].hash};
    }
}

void last_rows_forget(struct last_rows *last, uint32_t device) {
    if (device >= last->keys.count)
        return;
    free(last->keys.items[device]);
    last->keys.items[device] = NULL;
    ARRAY_EACH (kept, &last->columns)
        if (device < kept->texts.count)
            buffer_free(&kept->texts.items[device].text);
}

void last_rows_transfer(struct last_rows *last, struct codec *codec) {
    CODEC_ARRAY(codec, &last->wanted);
    CODEC_COUNT(codec, &last->keys);
    ARRAY_EACH (key, &last->keys)
        codec_string(codec, key);
    CODEC_COUNT(codec, &last->columns);
    ARRAY_EACH (kept, &last->columns) {
        CODEC_ARRAY(codec, &kept->numbers);
        CODEC_COUNT(codec, &kept->texts);
        ARRAY_EACH (text, &kept->texts) {
            codec_buffer(codec, &text->text);
            CODEC_VALUE(codec, text->hash);
        }
    }
}

void last_rows_free(struct last_rows *last) {
    ARRAY_EACH (key, &last->keys)
        free(*key);
    ARRAY_EACH (kept, &last->columns) {
        ARRAY_EACH (text, &kept->texts)
            buffer_free(&text->text);
        ARRAY_FREE(&kept->numbers);
        ARRAY_FREE(&kept->texts);
    }
    ARRAY_FREE(&last->columns);
    ARRAY_FREE(&last->wanted);
    ARRAY_FREE(&last->keys);
}
