/* Gives a lesson's events to the product's code as a feed would: as batches, under a config. */
#pragma once

#include "feedtop/expr/expr.h"
#include "feedtop/order/clocks.h"
#include "stream.h"

enum { RIG_TIME, RIG_VALUE, RIG_ITEM };

/* Zeroed is none. */
struct rig {
    struct settings settings;
    struct schema schema;
    struct names devices;
    struct clocks *clocks;
    struct batch batch;
    ARRAY(bool) was_late; /* by row */
};

void rig_begin(struct rig *rig, struct slice config, const struct stream *stream);
/* A batch of one row, that is good until the next call. */
struct batch *rig_row(struct rig *rig, const struct event *event);
/* Gives the rows their devices, and moves the clocks on. */
struct batch *rig_admit(struct rig *rig, struct batch *batch);
/* The config's last feed. */
const struct feed_settings *rig_feed(const struct rig *rig);
struct scope rig_scope(const struct rig *rig);
/* One of the columns that the feed derives. */
struct expr *rig_derive(const struct rig *rig, const char *name, struct scope scope);
void rig_free(struct rig *rig);
