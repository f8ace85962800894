/* Stored alerts, acknowledgements and mutes. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/store/feeds.h"

/* `cells` is a JSON object, and `column` the first that the alert is about, or NULL. */
void store_write_alert(struct store *store, int64_t edition, const char *feed, struct slice key,
                       const struct alert_event *event, struct slice cells, const char *column);

struct stored_alert {
    int64_t id;
    const char *rule, *message, *column;
    struct slice key; /* has no data for the whole feed */
    uint32_t part;
    enum severity severity;
    timestamp since, until; /* `until` is TIME_NEVER while it fires */
    bool is_acknowledged;
    bool is_orphan;  /* no rule remembers it, and it has not fired again */
    bool is_unsaved; /* it fired after the last checkpoint */
    bool is_untold;  /* it has been muted since before it fired */
};

struct stored_alerts {
    struct stored_alert *items;
    size_t count, capacity;
};

void store_read_firing(struct store *store, const char *feed, struct stored_alerts *alerts,
                       struct arena *arena);
/* Adds so many of those that are over: the latest, and the latest that had fired by `time`. */
void store_read_past(struct store *store, const char *feed, timestamp time, size_t most,
                     struct stored_alerts *alerts, struct arena *arena);
void store_orphan_alert(struct store *store, int64_t id);
/* With no user, it is taken back. */
void store_acknowledge(struct store *store, int64_t id, struct slice user);

/* A mute is a rule, a newline, and a key unless it is for every device. With no user, it is taken
 * off. */
void store_mute(struct store *store, const char *feed, struct slice mute, struct slice user);
void store_read_mutes(struct store *store, const char *feed, struct names *mutes);
