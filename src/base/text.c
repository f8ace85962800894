#include "feedtop/base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct text text_of(struct slice slice) {
    return (struct text){slice, slice.data ? XXH3_64bits(slice.data, slice.size) : 0};
}
