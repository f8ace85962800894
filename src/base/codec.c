#include "feedtop/base/codec.h"

enum { ALLOCATOR_OVERHEAD = 16 };

void codec_bytes(struct codec *codec, void *bytes, size_t size) {
    if (size == 0 || !bytes)
        return;
    if (codec->mode == CODEC_MEASURE) {
        codec->bytes_used += size;
    } else if (codec->mode == CODEC_SAVE) {
        buffer_add_bytes(&codec->saved, bytes, size);
    } else if (!codec->truncated && size <= codec->unread.size) {
        memcpy(bytes, codec->unread.data, size);
        codec->unread = slice_from(codec->unread, size);
    } else {
        memset(bytes, 0, size);
        codec->truncated = true;
    }
}

size_t codec_count(struct codec *codec, size_t count) {
    CODEC_VALUE(codec, count);
    codec_overhead(codec, count ? ALLOCATOR_OVERHEAD : 0);
    if (codec_is_loading(codec) && count > codec->unread.size) {
        codec->truncated = true;
        return 0;
    }
    return count;
}

bool codec_flag(struct codec *codec, bool flag) {
    uint8_t byte = flag;
    CODEC_VALUE(codec, byte);
    return byte != 0;
}

bool codec_present(struct codec *codec, const void *pointer) {
    bool present = codec_flag(codec, pointer != NULL);
    codec_overhead(codec, sizeof pointer + (present ? ALLOCATOR_OVERHEAD : 0));
    return present;
}

void *codec_block(struct codec *codec, void *block, size_t size) {
    if (codec_is_loading(codec))
        block = memory_resize(block, size, 1);
    codec_bytes(codec, block, size);
    return block;
}

void codec_string(struct codec *codec, char **string) {
    if (!codec_present(codec, *string))
        return;
    size_t length = codec_count(codec, *string ? strlen(*string) : 0);
    *string = codec_block(codec, *string, length + 1);
    if (codec_is_loading(codec))
        (*string)[length] = '\0';
}

void codec_buffer(struct codec *codec, struct buffer *buffer) {
    size_t size = codec_count(codec, buffer->size);
    if (size > buffer->size)
        buffer_reserve(buffer, size - buffer->size);
    buffer->size = size;
    codec_bytes(codec, buffer->data, size);
    codec_overhead(codec, buffer->data ? buffer->capacity - size + READ_PADDING : 0);
}

void codec_overhead(struct codec *codec, size_t size) {
    if (codec->mode == CODEC_MEASURE)
        codec->bytes_used += size;
}
