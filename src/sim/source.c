/* A simulation as a source, with the address demo:NAME or demo:NAME:SEED:SECONDS. */
#include "feedtop/base/option.h"
#include "simulations.h"

#include <inttypes.h>

static const struct simulation *const simulations[] = {&simulation_fleet};

struct run {
    const struct simulation *simulation;
    void *state;
    struct random random;
    timestamp elapsed, length;
};

const struct simulation *simulation_named(const char *name, struct error *error) {
    int index;
    return WORD_CHOOSE_KIND((struct word){.text = name}, "a demo", simulations, &index, error)
               ? simulations[index]
               : NULL;
}

const char *simulation_address(const struct simulation *simulation, uint64_t seed, timestamp length,
                               struct arena *arena) {
    return arena_printf(arena, "demo:%s:%" PRIu64 ":%" PRId64, simulation->name, seed,
                        length / SECOND);
}

static bool demo_open(struct source *source, const char *address, struct error *error) {
    struct slice rest = slice_of(address);
    char *name = slice_duplicate(slice_cut(&rest, ':'));
    const struct simulation *simulation = simulation_named(name, error);
    free(name);
    if (!simulation)
        return false;
    double seed = 0, seconds = source->follows ? 0 : 30;
    number_parse(slice_cut(&rest, ':'), &seed);
    number_parse(rest, &seconds);
    struct run *run = source->state = NEW(struct run);
    *run = (struct run){simulation,
                        NULL,
                        {(uint64_t)CLAMP(seed, 0, 1e15)},
                        -simulation->head_start,
                        seconds > 0 ? (timestamp)MIN(seconds, 1e9) * SECOND : TIME_NEVER};
    run->state = simulation->begin(&run->random);
    source->name = simulation->name;
    source->is_unpaced = true;
    return true;
}

static enum source_status demo_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    struct run *run = source->state;
    size_t before = into->size;
    if (run->elapsed == -run->simulation->head_start)
        buffer_add_string(into, run->simulation->header);
    /* The head start comes in large pieces, and the rest a tick at a time. */
    for (; run->elapsed <= run->length && into->size - before < (run->elapsed < 0 ? most : 1);
         run->elapsed += SIMULATION_TICK)
        run->simulation->tick(run->state, &run->random, run->elapsed, into);
    return into->size > before ? SOURCE_BYTES : SOURCE_ENDED;
}

static void demo_close(struct source *source) {
    free(((struct run *)source->state)->state);
    free(source->state);
}

const struct source_kind source_demo = {
    .scheme = "demo:", .open = demo_open, .read = demo_read, .close = demo_close};
