#include "feedtop/order/packed.h"

enum tag { TAG_NOTHING, TAG_NUMBER, TAG_TEXT, TAG_ABSENT };

void row_pack(const struct batch *batch, const struct schema *schema, size_t row,
              struct buffer *into) {
    size_t start = into->size, count = schema->columns.count;
    buffer_reserve(into, sizeof(struct packed_head));
    into->size += sizeof(struct packed_head);
    for (size_t i = 0; i < count; i++) {
        const struct column *column = &schema->columns.items[i];
        const struct vector *vector = &batch->columns.items[i];
        if (vector_is_absent(batch_values(batch, schema, (uint32_t)i), row)) {
            buffer_add_char(into, TAG_ABSENT);
        } else if (column_is_numeric(column) &&
                   bits_of_double(vector->numbers[row]) != QUIET_NAN_BITS) {
            buffer_add_char(into, TAG_NUMBER);
            buffer_add_bytes(into, &vector->numbers[row], sizeof(double));
        } else if (column_is_text(column) && vector->texts[row].slice.data) {
            uint32_t size = (uint32_t)vector->texts[row].slice.size;
            buffer_add_char(into, TAG_TEXT);
            buffer_add_bytes(into, &size, sizeof size);
            buffer_add(into, vector->texts[row].slice);
        } else {
            buffer_add_char(into, TAG_NOTHING);
        }
    }
    struct packed_head head = {batch->times[row], (uint32_t)(into->size - start), (uint32_t)count};
    memcpy(into->data + start, &head, sizeof head);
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
            vector->texts[row] =
                text_of(slice_copy(&batch->arena, (struct slice){bytes + sizeof size, size}));
            bytes += sizeof size + size;
        } else if (column_is_numeric(&schema->columns.items[i])) {
            vector->numbers[row] = tag == TAG_ABSENT ? ABSENT_VALUE : NAN;
        } else if (column_is_text(&schema->columns.items[i])) {
            vector->texts[row] = tag == TAG_ABSENT ? ABSENT_TEXT : (struct text){0};
        }
    }
}
