#include "parcel.h"

#include "feedtop/base/number.h"

enum { BACKLOG_MEMORY = 1024 * 1024 };

void parcel_add_field(struct buffer *parcel, struct slice text) {
    uint32_t size = (uint32_t)text.size;
    buffer_add_bytes(parcel, &size, sizeof size);
    buffer_add(parcel, text);
    buffer_add_char(parcel, '\0');
}

static uint32_t size_at(const char *bytes) {
    uint32_t size;
    memcpy(&size, bytes, sizeof size);
    return size;
}

struct slice parcel_take_field(struct slice *contents) {
    struct slice field = {contents->data + sizeof(uint32_t), size_at(contents->data)};
    *contents = slice_from(*contents, sizeof(uint32_t) + field.size + 1);
    return field;
}

struct slice parcel_field(const struct parcel *parcel, size_t index) {
    struct slice contents = parcel->contents;
    for (; index > 0; index--)
        parcel_take_field(&contents);
    return parcel_take_field(&contents);
}

struct parcel *parcel_unpack(struct slice bytes) {
    struct parcel *parcel =
        memory_resize(NULL, 1, sizeof *parcel + bytes.size - sizeof parcel->head);
    memcpy(&parcel->head, bytes.data, sizeof parcel->head);
    bytes = slice_from(bytes, sizeof parcel->head);
    parcel->contents = (struct slice){memcpy(parcel->bytes, bytes.data, bytes.size), bytes.size};
    parcel->feed = parcel_take_field(&parcel->contents);
    parcel->rule = parcel_take_field(&parcel->contents);
    parcel->key = parcel_take_field(&parcel->contents);
    parcel->traits = parcel_take_field(&parcel->contents);
    return parcel;
}

/* The file is made of blocks of whole parcels, each after its size. */
bool backlog_add(struct backlog *backlog, struct slice parcel, uint64_t limit,
                 struct error *error) {
    if (backlog->newest.size >= BACKLOG_MEMORY) {
        if (backlog->file.size + backlog->newest.size > limit)
            return error_set(error, "more than %s was waiting", bytes_label(limit).text);
        struct buffer block = {0};
        parcel_add_field(&block, buffer_slice(&backlog->newest));
        bool is_kept = scratch_append(&backlog->file, buffer_slice(&block), error);
        buffer_free(&block);
        if (!is_kept)
            return false;
        backlog->newest.size = 0;
    }
    buffer_add(&backlog->newest, parcel);
    backlog->count++;
    return true;
}

static void read_block(struct backlog *backlog) {
    struct error ignored;
    struct buffer *block = &backlog->oldest;
    uint32_t size = scratch_read(&backlog->file, backlog->read, sizeof size, block, &ignored) &&
                            block->size == sizeof size
                        ? size_at(block->data)
                        : 0;
    block->size = 0;
    bool is_read =
        size > 0 &&
        scratch_read(&backlog->file, backlog->read + sizeof size, size, block, &ignored) &&
        block->size == size;
    backlog->read += sizeof size + size + 1;
    if (!is_read)
        block->size = 0; /* the count stays up, so these show as never delivered */
    if (!is_read || backlog->read >= backlog->file.size) {
        scratch_close(&backlog->file);
        backlog->read = 0;
    }
}

struct slice backlog_take(struct backlog *backlog) {
    if (backlog->taken == backlog->oldest.size) {
        backlog->taken = backlog->oldest.size = 0;
        if (backlog->file.size > 0)
            read_block(backlog);
    }
    if (backlog->oldest.size == 0) {
        struct buffer spare = backlog->oldest;
        backlog->oldest = backlog->newest;
        backlog->newest = spare;
    }
    if (backlog->oldest.size == 0)
        return (struct slice){0};
    struct slice parcel = {backlog->oldest.data + backlog->taken,
                           size_at(backlog->oldest.data + backlog->taken)};
    backlog->taken += parcel.size;
    backlog->count--;
    return parcel;
}

void backlog_free(struct backlog *backlog) {
    buffer_free(&backlog->newest);
    buffer_free(&backlog->oldest);
    scratch_close(&backlog->file);
    *backlog = (struct backlog){0};
}
