/* Simulated feeds. The same seed gives the same rows. */
#pragma once

#include "feedtop/base/random.h"
#include "feedtop/source/source.h"

struct simulation {
    const char *name;
    const char *config; /* YAML */
    const char *header;
    timestamp head_start; /* of healthy rows, before the moment at which the demo opens */
    void *(*begin)(struct random *random);
    /* Appends the rows of one tick. `elapsed` counts from the opening moment, so it starts below 0.
     */
    void (*tick)(void *state, struct random *random, timestamp elapsed, struct buffer *out);
};

#define SIMULATION_TICK (20 * MILLISECOND)
/* 2025-06-02T09:00:00Z */
#define SIMULATION_OPENING (1748854800 * SECOND)

const struct simulation *simulation_named(const char *name, struct error *error);
/* The address of a simulation as a source. It ends after `length`, or never if that is 0. */
const char *simulation_address(const struct simulation *simulation, uint64_t seed, timestamp length,
                               struct arena *arena);

extern const struct source_kind source_demo;
