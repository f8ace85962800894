/* Someone outside the engine who wants every row and alert of its feeds. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/data/batch.h"
#include "feedtop/data/settings.h"

struct observed_feed {
    const struct feed_settings *settings;
    const struct schema *schema;
    struct window_grid grid;
};

/* Zeroed is nobody. */
struct observer {
    /* Called again whenever the feed starts over, by when the old schema is gone. Returns `feed`
     * for the rest. */
    void *(*begin)(void *context, struct observed_feed feed);
    void (*take_rows)(void *feed, const struct batch *batch);
    void (*take_alert)(void *feed, struct slice key, const struct alert_event *event);
    void *context;
};
