/* What a monitor needs to go on where it stopped. */
#pragma once

#include "feedtop/store/store.h"

/* A checkpoint replaces all of the feed's pieces and places. */
void store_clear_state(struct store *store, const char *feed);
/* `is_replayed` says that the rows after this will come again after a crash. */
void store_mark_saved(struct store *store, int64_t edition, bool is_replayed);

/* A piece's key is a hash of its definition, and of the build that wrote it. */
void store_write_piece(struct store *store, const char *feed, uint64_t key, struct slice bytes);
/* Fails if there is none, or if it is not whole. */
bool store_read_piece(struct store *store, const char *feed, uint64_t key, struct buffer *bytes);

void store_drop_piece(struct store *store, const char *feed, uint64_t key);

/* How far one input had been read. */
struct stored_place {
    const char *name;
    const char *place; /* in its source's words, or NULL if that cannot be read again */
    uint64_t line;
    bool has_ended;
};

struct stored_places {
    struct stored_place *items; /* by input */
    size_t count, capacity;
};

/* `sources` is a hash of the feed's addresses. */
void store_write_place(struct store *store, const char *feed, uint64_t sources,
                       struct stored_place place);
void store_read_places(struct store *store, const char *feed, uint64_t sources,
                       struct stored_places *places, struct arena *arena);

/* A message that a sink has still to deliver. `format` names the sink's kind and the layout of the
 * bytes. */
struct stored_parcel {
    const char *sink, *format;
    uint64_t serial;
    struct slice bytes;
};

void store_write_parcel(struct store *store, struct stored_parcel parcel);
/* Those before `serial` are done with. */
void store_drop_parcels(struct store *store, const char *sink, uint64_t serial);
/* Hands over each in order, and drops them all. Returns how many were damaged, or were not taken.
 */
uint64_t store_take_parcels(struct store *store,
                            bool (*take)(void *context, struct stored_parcel parcel),
                            void *context);
