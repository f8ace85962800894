#include "feedtop/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(struct buffer *buffer, size_t extra) {
    buffer->capacity = MAX(buffer->size + extra, buffer->capacity * 2);
    buffer->data = memory_resize(buffer->data, buffer->capacity + READ_PADDING, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    for (size_t room = 64;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t size = (size_t)vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (size < room) {
            buffer->size += size;
            return;
        }
        room = size + 1;
    }
}

void buffer_add_item(struct buffer *buffer, const char *separator, const char *item) {
    if (buffer->size > 0)
        buffer_add_string(buffer, separator);
    buffer_add_string(buffer, item);
}

const char *buffer_string(struct buffer *buffer) {
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

const char *buffer_finish(struct buffer *buffer, struct arena *arena) {
    const char *string = slice_copy(arena, buffer_slice(buffer)).data;
    buffer_free(buffer);
    return string;
}

void buffer_drop_front(struct buffer *buffer, size_t size) {
    array_remove(buffer->data, 1, &buffer->size, 0, size);
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
