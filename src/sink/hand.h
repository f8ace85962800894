/* The parcels that a sink's thread has taken from its queue, and which of them go out together. */
#pragma once

#include "feedtop/base/names.h"
#include "sink.h"

/* Zeroed is empty. */
struct hand {
    struct parcel_list
        parcels; /* oldest first; under `latest`, by key, and NULL where none waits */
    size_t size;
    struct names keys;
    ARRAY(timestamp) sent_at; /* by key */
    size_t turn;
    timestamp minute_start;
    unsigned sent_this_minute;
};

bool hand_is_full(const struct hand *hand, const struct sink_settings *settings);
/* Returns whether the parcel took the place of an older one, which is freed. */
bool hand_add(struct hand *hand, const struct sink_settings *settings, struct parcel *parcel);
/*
 * Moves those that are to be sent now into `bundle`. If there are none, returns when there may be.
 * With `is_last` no more are coming, so none wait for company.
 */
timestamp hand_choose(struct hand *hand, const struct sink_settings *settings, timestamp now,
                      bool is_last, struct parcel_list *bundle);
void hand_free(struct hand *hand);
