/* A simulation as a source, with the address demo:NAME or demo:NAME:SEED:SECONDS; or a file of the
 * demos. */
#include "simulations.h"

#include <inttypes.h>

#define CONFIG_ENDING ".yaml"

static const struct simulation *const simulations[] = {
    &simulation_fleet,   &simulation_stations,      &simulation_sensors, &simulation_disks,
    &simulation_meters,  &simulation_meter_history, &simulation_room,    &simulation_requests,
    &simulation_answers, &simulation_payments,      &simulation_ball,    &simulation_players,
    &simulation_vans};

struct run {
    const struct simulation *simulation;
    void *state;
    struct random random;
    timestamp elapsed, length;
    struct slice file; /* what is left of it */
};

const struct simulation *simulation_at(const char *address) {
    struct slice rest = slice_of(address);
    struct slice name =
        slice_take(&rest, source_demo.scheme) ? slice_cut(&rest, ':') : slice_of("");
    TABLE_EACH (simulation, simulations)
        if (slice_is(name, (*simulation)->name))
            return *simulation;
    return NULL;
}

const char *simulation_address(const struct simulation *simulation, uint64_t seed, timestamp length,
                               struct arena *arena) {
    return arena_printf(arena, "demo:%s:%" PRIu64 ":%" PRId64, simulation->name, seed,
                        length / SECOND);
}

struct slice simulation_file(const char *address) {
    struct slice name = slice_of(address);
    for (const struct demo_file *file = demo_files;
         file->name && slice_starts_with(name, source_demo.scheme); file++)
        if (slice_is(slice_from(name, strlen(source_demo.scheme)), file->name))
            return slice_of(file->contents);
    return (struct slice){0};
}

void demos_list(struct demos *demos, struct arena *arena) {
    for (const struct demo_file *file = demo_files; file->name; file++)
        if (slice_ends_with(slice_of(file->name), CONFIG_ENDING))
            *ARRAY_PUSH(demos) = (struct demo){
                slice_copy(arena, slice_first(slice_of(file->name),
                                              strlen(file->name) - strlen(CONFIG_ENDING)))
                    .data,
                file->contents};
}

static bool demo_open(struct source *source, const char *rest_of_address, struct error *error) {
    const char *address = rest_of_address - strlen(source_demo.scheme);
    struct run run = {simulation_at(address), .file = simulation_file(address)};
    if (!run.simulation && !run.file.data) {
        struct hint hint = {.wrong = rest_of_address};
        TABLE_EACH (simulation, simulations)
            hint_offer(&hint, (*simulation)->name);
        error_at(error, (struct place){0}, "no simulated feed \"%s\"", rest_of_address);
        return error_add_hint(error, &hint);
    }
    if (run.simulation) {
        struct slice rest = slice_of(rest_of_address);
        double seed = 0, seconds = source->follows ? 0 : 30;
        slice_cut(&rest, ':');
        number_parse(slice_cut(&rest, ':'), &seed);
        number_parse(rest, &seconds);
        run.random.state = (uint64_t)CLAMP(seed, 0, 1e15);
        run.elapsed = -run.simulation->head_start;
        run.length = run.simulation->is_history ? -SIMULATION_TICK
                     : seconds > 0              ? (timestamp)MIN(seconds, 1e9) * SECOND
                                                : TIME_NEVER;
        run.state = run.simulation->begin(&run.random);
        source->name = run.simulation->name;
        source->is_unpaced = true;
        source->is_driven = run.simulation->hear;
    }
    source->state = memcpy(NEW(struct run), &run, sizeof run);
    return true;
}

static enum source_status demo_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    struct run *run = source->state;
    size_t before = into->size;
    if (!run->simulation) {
        buffer_add(into, slice_first(run->file, most));
        run->file = slice_from(run->file, into->size - before);
        return into->size > before ? SOURCE_BYTES : SOURCE_ENDED;
    }
    if (run->elapsed == -run->simulation->head_start)
        buffer_add_string(into, run->simulation->header);
    /* The head start comes in large pieces, and the rest a tick at a time. */
    for (size_t rows_from = into->size;
         run->elapsed <= run->length &&
         into->size - rows_from < (run->elapsed < 0 && !source->is_driven ? most : 1);
         run->elapsed += SIMULATION_TICK)
        run->simulation->tick(run->state, &run->random, run->elapsed, into);
    return into->size > before ? SOURCE_BYTES : SOURCE_ENDED;
}

void simulation_drive(struct source *source, double value) {
    const struct run *run = source->state;
    run->simulation->hear(run->state, value);
}

static void demo_close(struct source *source) {
    free(((struct run *)source->state)->state);
    free(source->state);
}

const struct source_kind source_demo = {
    .scheme = "demo:", .open = demo_open, .read = demo_read, .close = demo_close};
