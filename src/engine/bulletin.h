/* How each feed stands, in the store's `feeds` and `notes`: all that the screens show besides its
 * history. */
#pragma once

#include "feed.h"
#include "feedtop/store/feeds.h"

/* Notes have these kinds. */
#define NOTE_NOTICE "notice"
#define NOTE_INFERRED "inferred"
#define NOTE_FACT "fact"
#define NOTE_REJECT "reject"
#define NOTE_SETTING                                                                               \
    "setting"              /* its label is show, sort or trending, and its text one word of it */
#define NOTE_LIMIT "limit" /* a column, a value and a severity */
#define NOTE_PENDING                                                                               \
    "pending" /* a rule, a key, and the time since which it has held with its severity */

/* Hashes of what was last written, by feed. Zeroed is none. */
struct bulletins {
    uint64_t *items;
    size_t count, capacity;
};

void bulletins_write(struct bulletins *written, struct store *store, const struct feed *feeds,
                     size_t count);
void bulletins_free(struct bulletins *written);
