/* One feed's pieces of state in the store, as they are saved or loaded. One walk over them serves
 * both. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/store/store.h"

struct cabinet {
    struct store *store;
    const char *feed; /* the one with the source or the join */
    enum codec_mode mode;
    uint64_t bytes_saved;
    bool has_misfit; /* a piece was loaded only in part, and has been thrown away */
};

typedef void piece_transfer(void *part, struct codec *codec);

/* Returns whether the piece was there to load, or was saved. `owner` is the feed that it belongs
 * to. */
bool cabinet_transfer(struct cabinet *cabinet, const char *owner, const char *kind,
                      uint64_t definition, piece_transfer *transfer, void *part);
