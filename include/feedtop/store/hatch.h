/* The socket beside a store, through which those who only read it ask its monitor to acknowledge or
 * to mute. */
#pragma once

#include "feedtop/base/buffer.h"
#include "feedtop/base/error.h"

struct wish {
    enum { WISH_ACKNOWLEDGE, WISH_MUTE } kind;
    bool is_on;
    int64_t alert; /* its id, to acknowledge it */
    struct slice feed, mute, user;
};

/* It is its owner's alone until store_share_permissions. Returns its descriptor, or -1. */
int hatch_open(const char *store, struct error *error);

/* Hands over the wishes that are waiting. Returns whether there were any. */
bool hatch_take(int descriptor, void (*take)(void *context, struct wish wish), void *context);
void hatch_close(int descriptor, const char *store);

/* Whether it is sure that no monitor listens. */
bool hatch_is_deserted(const char *store);
bool hatch_send(const char *store, const struct wish *wishes, size_t count, struct error *error);
