#pragma once

#include "feedtop/sim/sim.h"

extern const struct simulation simulation_fleet, simulation_stations, simulation_sensors,
    simulation_disks, simulation_meters, simulation_meter_history, simulation_room,
    simulation_requests, simulation_answers, simulation_payments, simulation_ball,
    simulation_players, simulation_vans;

struct demo_file {
    const char *name, *contents;
};

/* The build makes this from the files in config/demos. It ends with an empty one. */
extern const struct demo_file demo_files[];

static inline void begin_row(struct buffer *out, timestamp elapsed) {
    timestamp_print(out, SIMULATION_OPENING + elapsed);
}

/* Rounded to a multiple of 1 / `scale`. */
static inline void add_value(struct buffer *out, double value, double scale) {
    buffer_add_char(out, ',');
    if (!isnan(value))
        number_print(out, round(value * scale) / scale);
}

#define TROUBLE_CYCLE (2 * MINUTE)

/* Before the opening, this is -1. */
static inline double second_of_cycle(timestamp elapsed) {
    return elapsed < 0 ? -1 : fmod(seconds_of(elapsed), seconds_of(TROUBLE_CYCLE));
}

/* Rises from 0 to 1 over `ramp` seconds from `start`, and falls back likewise from `end`. */
static inline double trouble(double second, double start, double ramp, double end) {
    return CLAMP(MIN(second - start, end + ramp - second) / ramp, 0, 1);
}

/* Which of `count` devices, each reporting every `ticks`, has its turn; or -1. */
static inline int reporter(timestamp elapsed, int count, int ticks) {
    int64_t tick = elapsed / SIMULATION_TICK;
    int phase = (int)(tick - round_down(tick, ticks));
    return phase < count ? phase : -1;
}

/* For two feeds of one world: the same numbers for the same event, whoever asks and when. */
static inline struct random random_for(const void *seed, int64_t event) {
    struct random mixed = {*(const uint64_t *)seed + (uint64_t)event * 0x2545F4914F6CDD1DU};
    return (struct random){random_bits(&mixed)};
}

static inline void *begin_with_seed(struct random *random) {
    return memcpy(NEW(uint64_t), &(uint64_t){random_bits(random)}, sizeof(uint64_t));
}
