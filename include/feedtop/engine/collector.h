/* Reads a topic of workers' summaries, and merges them: to print, or into a store that can be
 * attached to. */
#pragma once

#include "feedtop/data/settings.h"
#include "feedtop/output/output.h"

struct collector_plan {
    const struct feed_settings *topic; /* its source, and how to connect */
    const char *store;                 /* or NULL to print */
    struct output *output;
    bool follows;
    uint64_t memory;
};

struct collector *collector_new(struct collector_plan plan, struct error *error);
/* Returns at the end of the topic. One that follows returns once it has something to show, and goes
 * on on a thread of its own. */
bool collector_run(struct collector *collector, struct error *error);
void collector_free(struct collector *collector);
