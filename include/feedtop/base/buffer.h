/* Bytes that grow at the end. A zeroed buffer is empty. READ_PADDING follows its contents. */
#pragma once

#include "feedtop/base/slice.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Room for `extra` more bytes. The caller adds what it wrote to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra) {
    if (!buffer->data || buffer->capacity - buffer->size < extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (size > 0)
        memcpy(end, bytes, size);
    buffer->size += size;
}

static inline void buffer_add(struct buffer *buffer, struct slice text) {
    buffer_add_bytes(buffer, text.data, text.size);
}

/* `text` is not part of what it replaces. */
static inline void buffer_set(struct buffer *buffer, struct slice text) {
    buffer->size = 0;
    buffer_add(buffer, text);
}

static inline void buffer_add_string(struct buffer *buffer, const char *string) {
    buffer_add_bytes(buffer, string, strlen(string));
}

static inline void buffer_add_char(struct buffer *buffer, char c) {
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

static inline struct slice buffer_slice(const struct buffer *buffer) {
    return (struct slice){buffer->data ? buffer->data : "", buffer->size};
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds `item` to a list, after `separator` unless it is the first. */
void buffer_add_item(struct buffer *buffer, const char *separator, const char *item);
/* The contents with a NUL after them, good until the next change. */
const char *buffer_string(struct buffer *buffer);
/* Moves the contents into `arena` as a string, and frees the buffer. */
const char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_drop_front(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);
