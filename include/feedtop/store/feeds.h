/* The store's feeds: how each stands, and the editions that its history is made of. */
#pragma once

#include "feedtop/data/schema.h"
#include "feedtop/data/window_spec.h"
#include "feedtop/store/store.h"

/* One feed under one definition of its rows and windows. */
struct edition {
    int64_t id;
    struct window_spec window, natural_window;
    timestamp grain; /* about how long its windows are */
    struct {
        timestamp period;
        int64_t tick;
    } marked; /* the writer's own: what it last noted as changed */
};

struct editions {
    struct edition *items; /* oldest first */
    size_t count, capacity;
};

/* The open windows of the feed's earlier edition are closed as they stand. */
struct edition store_begin_edition(struct store *store, const char *feed, struct window_spec window,
                                   struct window_spec natural_window);
/* With all that it has. */
void store_drop_edition(struct store *store, int64_t id);
void store_list_editions(struct store *store, const char *feed, struct editions *editions);
void store_write_columns(struct store *store, int64_t edition, const struct schema *schema);
/* Adds the columns that `schema` lacks, and types those that have none. The first edition that is
 * read gives the key. */
void store_read_columns(struct store *store, int64_t edition, struct schema *schema);

struct feed_standing {
    const char *name, *state, *zone; /* `zone` may be NULL */
    int depth;
    uint64_t rows, filtered, late, rejected, devices;
    timestamp first_time, clock, age;
};

struct feed_standings {
    struct feed_standing *items;
    size_t count, capacity;
};

/* Those that are not written again are the feeds of earlier settings, and are listed last. */
void store_begin_feeds(struct store *store);
void store_write_feed(struct store *store, size_t position, const struct feed_standing *feed);
void store_read_feeds(struct store *store, struct feed_standings *feeds, struct arena *arena);

/* A line of text for the screens, which holds for now. Any part but the kind may be NULL. */
struct note {
    const char *kind, *label, *text, *remark;
};

struct notes {
    struct note *items;
    size_t count, capacity;
};

void store_write_notes(struct store *store, const char *feed, const struct notes *notes);
void store_read_notes(struct store *store, const char *feed, struct notes *notes,
                      struct arena *arena);
