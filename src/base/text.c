#include "feedtop/base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

__attribute__((flatten)) void texts_hash(struct text *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        texts[i].hash = text_of(texts[i].slice).hash;
}

struct text text_of(struct slice slice) {
    return (struct text){slice, slice.data ? XXH3_64bits(slice.data, slice.size) : 0};
}
