#include "feedtop/order/packed.h"

enum tag { TAG_NOTHING, TAG_NUMBER, TAG_TEXT, TAG_ABSENT };

static inline char *put(char *at, const void *bytes, size_t size) {
    return (char *)memcpy(at, bytes, size) + size;
}

void row_pack(const struct batch *batch, const struct schema *schema, size_t row,
              struct buffer *into) {
    const struct column *columns = schema->columns.items;
    const struct vector *vectors = batch->columns.items;
    size_t count = schema->columns.count,
           most = sizeof(struct packed_head) + count * (1 + sizeof(double));
    for (size_t i = 0; i < count; i++)
        most += column_is_text(&columns[i]) ? vectors[i].texts[row].slice.size : 0;
    char *start = buffer_reserve(into, most), *at = start + sizeof(struct packed_head);
    for (size_t i = 0; i < count; i++) {
        if (column_is_numeric(&columns[i])) {
            *at = bits_of_double(vectors[i].numbers[row]) == QUIET_NAN_BITS ? TAG_NOTHING
                                                                            : TAG_NUMBER;
            put(at + 1, &vectors[i].numbers[row], sizeof(double));
            at += 1 + (*at == TAG_NUMBER) * sizeof(double);
        } else if (column_is_text(&columns[i]) && vectors[i].texts[row].slice.data) {
            struct slice text = vectors[i].texts[row].slice;
            *at = TAG_TEXT;
            at = put(put(at + 1, &(uint32_t){(uint32_t)text.size}, sizeof(uint32_t)), text.data,
                     text.size);
        } else {
            *at++ = vector_is_absent(batch_values(batch, schema, (uint32_t)i), row) ? TAG_ABSENT
                                                                                    : TAG_NOTHING;
        }
    }
    put(start, &(struct packed_head){batch->times[row], (uint32_t)(at - start), (uint32_t)count},
        sizeof(struct packed_head));
    into->size += (size_t)(at - start);
}

void row_unpack(const char *bytes, const struct schema *schema, struct batch *batch) {
    struct packed_head head = packed_head_at(bytes);
    size_t row = batch->rows++;
    batch->times[row] = head.time;
    bytes += sizeof head;
    for (size_t i = 0; i < schema->columns.count; i++) {
        struct vector *vector = &batch->columns.items[i];
        enum tag tag = i < head.columns ? (enum tag) * bytes++ : TAG_NOTHING;
        if (tag == TAG_NUMBER) {
            memcpy(&vector->numbers[row], bytes, sizeof(double));
            bytes += sizeof(double);
        } else if (tag == TAG_TEXT) {
            uint32_t size;
            memcpy(&size, bytes, sizeof size);
            struct slice copy =
                slice_copy(&batch->arena, (struct slice){bytes + sizeof size, size});
            vector->texts[row] =
                (struct text){copy, text_of((struct slice){bytes + sizeof size, size}).hash};
            bytes += sizeof size + size;
        } else if (column_is_numeric(&schema->columns.items[i])) {
            vector->numbers[row] = tag == TAG_ABSENT ? ABSENT_VALUE : NAN;
        } else if (column_is_text(&schema->columns.items[i])) {
            vector->texts[row] = tag == TAG_ABSENT ? ABSENT_TEXT : (struct text){0};
        }
    }
}
