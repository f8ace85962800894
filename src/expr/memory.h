/* What a function remembers of each device from one row to the next. */
#pragma once

#include "term.h"

struct memory_kind {
    size_t device_size, shared_size; /* of states that start out zeroed */
    /* All of these are optional. Without `transfer`, a device's state holds no pointers. */
    void (*transfer)(struct memory *memory, void *state, struct codec *codec);
    void (*release)(struct memory *memory, void *state, uint32_t device);
    void (*transfer_shared)(void *shared, struct codec *codec);
    void (*release_shared)(void *shared);
    /* The next time after `after` at which the result may change with no new row. */
    timestamp (*next_change)(const struct memory *memory, const void *state, timestamp after);
};

/* It outlives the term, which is compiled again whenever the feed's columns change. */
struct memory {
    const struct memory_kind *kind;
    const struct reducer *reducer;
    struct span span;
    size_t stride, devices, capacity;
    char *states;
    void *shared;
};

struct memory *memory_for(const struct term *term);
/* Makes room for the devices of the rows at hand. */
void memory_meet_devices(struct memory *memory, const struct evaluation *evaluation);
void memory_forget(struct memory *memory, uint32_t device);
void memory_transfer(struct memory *memory, struct codec *codec);
void memory_release(struct memory *memory);

static inline void *memory_state(const struct memory *memory, uint32_t device) {
    return memory->states + device * memory->stride;
}

static inline void *state_at(const struct term *term, const struct evaluation *evaluation,
                             size_t row) {
    return memory_state(term->memory, evaluation->batch->standings[row].device);
}

/* A late row moves no history, and nor does a tick of the clock. */
static inline bool is_new_row(const struct evaluation *evaluation, size_t row) {
    return !evaluation->is_tick && !evaluation->batch->standings[row].is_late;
}

/* An argument of any type as a hash. It must be present. */
uint64_t hash_at(const struct term *argument, size_t row);
