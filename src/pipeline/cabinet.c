#include "feedtop/pipeline/cabinet.h"

#include "feedtop/base/text.h"
#include "feedtop/store/state.h"

/* A hash of the sources that it was built from, since saved bytes suit no other build. */
extern const char build_fingerprint[];

bool cabinet_transfer(struct cabinet *cabinet, const char *owner, const char *kind,
                      uint64_t definition, piece_transfer *transfer, void *part) {
    struct codec codec = {.mode = cabinet->mode};
    const char *texts[] = {build_fingerprint, owner, kind};
    TABLE_EACH (text, texts)
        definition = hash_combine(definition + 1, text_of(slice_of(*text)).hash);
    bool is_there = cabinet->mode == CODEC_SAVE ||
                    store_read_piece(cabinet->store, cabinet->feed, definition, &codec.saved);
    codec.unread = buffer_slice(&codec.saved);
    if (is_there)
        transfer(part, &codec);
    if (cabinet->mode == CODEC_SAVE) {
        store_write_piece(cabinet->store, cabinet->feed, definition, buffer_slice(&codec.saved));
        cabinet->bytes_saved += codec.saved.size;
    } else if (is_there && (codec.truncated || codec.unread.size > 0)) {
        store_drop_piece(cabinet->store, cabinet->feed, definition);
        cabinet->has_misfit = true;
        is_there = false;
    }
    buffer_free(&codec.saved);
    return is_there;
}
