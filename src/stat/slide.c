#include "feedtop/stat/slide.h"

/* By a quarter at a time: a ring is gone round in full, so all of its room takes up cache. */
void slide_grow(struct slide *slide, size_t stride) {
    uint32_t extra = slide->capacity / 4 + 2;
    slide->ring = memory_resize(slide->ring, slide->capacity + extra, stride);
    if (slide->first > 0) {
        memmove(slide->ring + (slide->first + extra) * stride, slide->ring + slide->first * stride,
                (slide->capacity - slide->first) * stride);
        slide->first += extra;
    }
    slide->capacity += extra;
}

void slide_transfer(struct slide *slide, size_t stride, struct codec *codec) {
    codec_bytes(codec, &slide->capacity, sizeof *slide - offsetof(struct slide, capacity));
    if (slide->capacity > 0)
        slide->ring = codec_block(codec, slide->ring, slide->capacity * stride);
}
