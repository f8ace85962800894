/*
 * The state codec. A stateful part has one `transfer` function that walks its state, and the
 * codec's mode makes that walk a save, a load into a fresh part, or a count of the bytes in use.
 * The three therefore cannot drift apart. Saved bytes suit only the build that wrote them.
 */
#pragma once

#include "feedtop/base/buffer.h"

/* A count that is read back is damaged if it is greater. Thousands of these can still be added. */
#define LARGEST_COUNT ((int64_t)1 << 50)

enum codec_mode { CODEC_MEASURE, CODEC_SAVE, CODEC_LOAD };

struct codec {
    enum codec_mode mode;
    size_t bytes_used;   /* measuring adds to this */
    struct buffer saved; /* saving appends to this */
    struct slice unread; /* loading takes from this */
    bool truncated;      /* loading ran out of bytes or met wrong ones, and read zeros from there */
};

static inline bool codec_is_loading(const struct codec *codec) {
    return codec->mode == CODEC_LOAD;
}

void codec_bytes(struct codec *codec, void *bytes, size_t size);
/* Transfers a count of things that each take at least a byte, and returns it. */
size_t codec_count(struct codec *codec, size_t count);
/* Transfers a truth, whatever byte stands for it, and returns it. */
bool codec_flag(struct codec *codec, bool flag);
/* Transfers whether `pointer` is set, and returns that. */
bool codec_present(struct codec *codec, const void *pointer);
/* Transfers a heap block. Returns it, or the new block when loading. */
void *codec_block(struct codec *codec, void *block, size_t size);
void codec_string(struct codec *codec, char **string);
void codec_buffer(struct codec *codec, struct buffer *buffer);
/* Counts memory that is in use but not saved, such as an index or spare capacity. */
void codec_overhead(struct codec *codec, size_t size);

#define CODEC_VALUE(codec, value) codec_bytes(codec, &(value), sizeof(value))
/* Transfers an array's length. The caller transfers its items. */
#define CODEC_COUNT(codec, array)                                                                  \
    do {                                                                                           \
        size_t transferred = codec_count(codec, (array)->count);                                   \
        if (transferred != (array)->count)                                                         \
            ARRAY_RESIZE(array, transferred);                                                      \
    } while (0)
/* Transfers an array whose items hold no pointers. */
#define CODEC_ARRAY(codec, array)                                                                  \
    do {                                                                                           \
        CODEC_COUNT(codec, array);                                                                 \
        codec_bytes(codec, (array)->items, (array)->count * sizeof *(array)->items);               \
        codec_overhead(codec, ((array)->capacity - (array)->count) * sizeof *(array)->items);      \
    } while (0)
