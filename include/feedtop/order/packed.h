/* A row as bytes, for rows that wait outside any batch. It survives columns being added. */
#pragma once

#include "feedtop/data/batch.h"

struct packed_head {
    timestamp time;
    uint32_t size; /* with this head */
    uint32_t columns;
};

static inline struct packed_head packed_head_at(const char *bytes) {
    struct packed_head head;
    memcpy(&head, bytes, sizeof head);
    return head;
}

void row_pack(const struct batch *batch, const struct schema *schema, size_t row,
              struct buffer *into);
/* Appends the row to a batch that has room. The caller makes the keys. */
void row_unpack(const char *bytes, const struct schema *schema, struct batch *batch);
