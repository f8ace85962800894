/* What a worker has made of some rows: their windows' summaries, which merge with any others', and
 * their alerts. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/profile/profile.h"

struct tallied_window {
    char *key; /* NULL in a feed with none */
    struct window window;
};

struct tallied_alert {
    char *rule, *key, *message, *cells;
    struct {
        timestamp time;
        uint32_t part;
        uint8_t severity, is_firing, is_single, unused;
    } facts;
};

/* Zeroed is empty. */
struct feed_tally {
    char *feed, *zone, *window;
    timestamp clock;
    uint64_t rows, filtered, late, rejected;
    struct schema schema;
    struct shape shape;
    ARRAY(struct tallied_window) windows;
    ARRAY(struct tallied_alert) alerts;
};

/* Topics keep these bytes, so a change of their layout, or of a summary's, takes a new mark in
 * source/ledger.c. */
void tally_transfer(struct feed_tally *tally, struct codec *codec);
/* Anyone who can write to the topic can send one, so its checksum proves little. */
bool tally_is_sound(const struct feed_tally *tally);
void tally_free(struct feed_tally *tally);
