/* Simulated feeds, and the demos that show them. The same seed gives the same rows. */
#pragma once

#include "feedtop/base/number.h"
#include "feedtop/base/random.h"
#include "feedtop/source/source.h"

struct simulation {
    const char *name;
    const char *header;
    timestamp head_start; /* of healthy rows, before the moment at which the demo opens */
    void *(*begin)(struct random *random);
    /* Appends the rows of one tick. `elapsed` counts from the opening moment, so it starts below 0.
     */
    void (*tick)(void *state, struct random *random, timestamp elapsed, struct buffer *out);
    /* Optional: a column that is derived from its rows, and that acts on it. */
    const char *driven_by;
    void (*hear)(void *state, double value);
    bool is_history; /* it ends at the opening */
};

#define SIMULATION_TICK (20 * MILLISECOND)
/* 2025-06-02T09:00:00Z */
#define SIMULATION_OPENING (1748854800 * SECOND)

/* NULL unless the address is a simulation's. */
const struct simulation *simulation_at(const char *address);
/* The address of a simulation as a source. It ends after `length`, or never if that is 0. */
const char *simulation_address(const struct simulation *simulation, uint64_t seed, timestamp length,
                               struct arena *arena);
/* For a source that `is_driven`. */
void simulation_drive(struct source *source, double value);
/* A file of the demos by its address, such as demo:depot.geojson. It has no data if there is none.
 */
struct slice simulation_file(const char *address);

extern const struct source_kind source_demo;

struct demo {
    const char *name;
    const char *config; /* YAML, whose first line is a comment that sums it up */
};

struct demos {
    struct demo *items;
    size_t count, capacity;
};

void demos_list(struct demos *demos, struct arena *arena);
