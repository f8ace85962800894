/* One feed of a whole group of workers, merged from their tallies. */
#pragma once

#include "feedtop/output/output.h"
#include "feedtop/store/feeds.h"
#include "tally.h"

struct merged_feed {
    const char *name, *zone;
    struct window_spec window;
    struct schema schema;
    struct shape shape;
    struct feed_standing standing;
    timestamp heard_at; /* on the steady clock */
    struct names devices;
    struct names places; /* of the windows, by start and key */
    ARRAY(struct merged_window) windows;
    uint64_t piece;      /* counts the times that those were let go */
    struct names alerts; /* that are firing, by rule, part and key */
    ARRAY(struct owned_alert) owned;

    struct store *store; /* or NULL */
    struct edition edition;
    uint64_t writings;
    struct printer printer; /* with no output if there is a store */
    struct arena arena;
};

/* Takes its summaries. `former` is a worker that `owner` has taken over from, or 0. */
bool merged_feed_take(struct merged_feed *feed, struct feed_tally *tally, uint64_t owner,
                      uint64_t former, struct error *error);
/* Writes what has changed to its store. */
void merged_feed_write(struct merged_feed *feed, size_t position, struct notes notes);
/* Later rows of those windows are stored beside them. */
void merged_feed_forget_windows(struct merged_feed *feed);
void merged_feed_print(struct merged_feed *feed);
void merged_feed_free(struct merged_feed *feed);
