#include "feedtop/intake/inputs.h"

#include "feedtop/sim/sim.h"

static const struct source_kind *kind_for(const char *address,
                                          const struct feed_settings *settings) {
    if (slice_starts_with(slice_of(address), source_demo.scheme))
        return &source_demo;
    if (source_kind_of(address, settings))
        return source_kind_of(address, settings);
    return source_is_glob(address) ? &source_glob : &source_path;
}

static void add_input(struct inputs *inputs, struct source *source) {
    ARRAY_PUSH(&inputs->all)->source = source;
    ARRAY_LAST(&inputs->all).rest = inputs_chunker(inputs, inputs->all.count - 1);
}

static bool add_members(struct inputs *inputs, struct source *spawner, struct error *error) {
    for (;;) {
        struct source *member = NEW(struct source);
        enum source_status status = spawner->kind->spawn(spawner, member, error);
        if (status != SOURCE_BYTES) {
            free(member);
            return status != SOURCE_FAILED;
        }
        add_input(inputs, member);
    }
}

static bool open_source(struct source **opened, struct word address, struct source_plan plan,
                        struct error *error) {
    return source_open(*opened = NEW(struct source), kind_for(address.text, plan.settings), address,
                       plan, error);
}

static bool admit_source(struct inputs *inputs, struct source *source, struct error *error) {
    if (!source->kind || !source->kind->spawn) {
        add_input(inputs, source);
        return true;
    }
    *ARRAY_PUSH(&inputs->spawners) = source;
    inputs->has_globs |= source->kind == &source_glob;
    return add_members(inputs, source, error);
}

/* The live one of a list is opened first, so that nothing falls between it and its history. */
static bool open_sources(struct inputs *inputs, struct source_plan plan, struct error *error) {
    const struct feed_settings *settings = plan.settings;
    size_t count = settings->sources.count;
    struct source *last = NULL;
    bool is_open = !settings->reads_in_turn ||
                   open_source(&last, settings->sources.items[count - 1], plan, error);
    inputs->last_in_turn = last && is_open && !last->kind->spawn ? last : NULL;
    bool follows = plan.follows,
         is_history = inputs->last_in_turn && inputs->last_in_turn->modified == TIME_NONE;
    for (size_t i = 0; is_open && i < count - settings->reads_in_turn; i++) {
        struct source *source;
        /* Several of one kind, such as exporters, are followed side by side. */
        plan.follows = follows && (!is_history || kind_for(settings->sources.items[i].text,
                                                           settings) == last->kind);
        is_open = open_source(&source, settings->sources.items[i], plan, error);
        is_open &= admit_source(inputs, source, error);
    }
    return (!last || admit_source(inputs, last, error)) && is_open;
}

bool inputs_open(struct inputs *inputs, struct source_plan plan, struct error *error) {
    const struct feed_settings *settings = plan.settings;
    *inputs = (struct inputs){.last_live = TIME_NONE, .format = settings->format.text};
    if (settings->encoding.text && !encoding_check(settings->encoding, error))
        return false;
    if (settings->encoding.text && !slice_among(slice_of(settings->encoding.text), "utf-8 utf8"))
        inputs->encoding = settings->encoding.text;
    if (!source_check_keys(settings, error) || !open_sources(inputs, plan, error))
        return false;
    /* As an input with no bytes, a glob keeps the feed waiting even while it has no file. */
    ARRAY_EACH (spawner, &inputs->spawners)
        if ((*spawner)->follows)
            add_input(inputs, *spawner);
    return true;
}

void inputs_discover(struct inputs *inputs) {
    struct error ignored;
    size_t known = inputs->all.count;
    ARRAY_EACH (spawner, &inputs->spawners)
        if ((*spawner)->follows)
            add_members(inputs, *spawner, &ignored);
    for (; known < inputs->all.count; known++)
        inputs_finish_rest(inputs, known, &inputs->all.items[known].rest);
}

struct chunker inputs_chunker(const struct inputs *inputs, size_t index) {
    return (struct chunker){.source = inputs->all.items[index].source,
                            .encoding = inputs->encoding,
                            .format = inputs->format,
                            .next.input = (uint32_t)index};
}

void inputs_finish_rest(struct inputs *inputs, size_t index, struct chunker *chunker) {
    struct input *input = &inputs->all.items[index];
    if (input->has_live_chunker) {
        chunker_free(chunker);
    } else {
        input->live = *chunker;
        input->live.is_live = input->has_live_chunker = true;
    }
    *chunker = inputs_chunker(inputs, index);
}

static struct chunk *spare_chunk(struct inputs *inputs) {
    return inputs->spares.count > 0 ? inputs->spares.items[--inputs->spares.count]
                                    : NEW(struct chunk);
}

static void chunk_free(struct chunk *chunk) {
    buffer_free(&chunk->bytes);
    free(chunk);
}

static uint64_t chunk_memory(const struct chunk *chunk) {
    return sizeof *chunk + chunk->bytes.capacity + READ_PADDING + 32;
}

/* The ring gets a copy of just the right size, since a slow feed's chunks are a line each. */
static struct chunk *add_to_ring(struct inputs *inputs, const struct chunk *chunk) {
    struct chunk *kept = NEW(struct chunk);
    *kept = *chunk;
    kept->bytes = (struct buffer){0};
    buffer_add(&kept->bytes, buffer_slice(&chunk->bytes));
    memset(kept->bytes.data + kept->bytes.size, 0, READ_PADDING);
    *ARRAY_PUSH(&inputs->ring) = kept;
    inputs->ring_memory += chunk_memory(kept);
    return kept;
}

void inputs_put_first(struct inputs *inputs, const struct chunk *chunk) {
    struct chunk *kept = add_to_ring(inputs, chunk),
                 **first = &inputs->ring.items[inputs->ring_first];
    memmove(first + 1, first,
            (inputs->ring.count - 1 - inputs->ring_first) * sizeof(struct chunk *));
    *first = kept;
    inputs->ring_released++;
    inputs->ring_next++;
}

static void keep_live(struct inputs *inputs, const struct chunk *chunk) {
    add_to_ring(inputs, chunk);
    inputs->live_lines += chunk->lines;
    inputs->live_bytes += chunk->bytes.size;
    if (chunk->lines > 0)
        inputs->last_live = steady_clock();
}

/* In a list, each waits for those before it that are going to end. */
static bool has_its_turn(const struct inputs *inputs, const struct input *input) {
    for (const struct input *earlier = inputs->all.items; inputs->last_in_turn && earlier < input;
         earlier++)
        if (!earlier->has_ended && !earlier->source->kind->spawn && !earlier->source->is_endless &&
            (!earlier->source->follows || earlier->source->modified == TIME_NONE))
            return false;
    return input->has_live_chunker;
}

bool inputs_wait_on(const struct inputs *inputs, const struct input *input) {
    return !input->has_ended && (!input->has_live_chunker || has_its_turn(inputs, input));
}

static enum inputs_status read_live(struct inputs *inputs, struct error *error) {
    if (inputs->is_draining)
        return INPUTS_WAITING;
    enum inputs_status outcome = INPUTS_ENDED;
    struct chunk *chunk = spare_chunk(inputs);
    inputs->turn =
        inputs->last_in_turn && inputs->last_in_turn->modified == TIME_NONE ? 0 : inputs->turn;
    for (size_t tries = 0;
         tries < inputs->all.count && (outcome == INPUTS_ENDED || outcome == INPUTS_WAITING);
         tries++) {
        struct input *input = &inputs->all.items[inputs->turn++ % inputs->all.count];
        enum source_status status = input->has_ended ? SOURCE_ENDED
                                    : has_its_turn(inputs, input)
                                        ? chunker_next(&input->live, chunk, error)
                                        : SOURCE_WAITING;
        input->has_ended = status == SOURCE_ENDED;
        if (status == SOURCE_BYTES)
            keep_live(inputs, chunk);
        if (status != SOURCE_ENDED)
            outcome = status == SOURCE_BYTES     ? INPUTS_CHUNK
                      : status == SOURCE_WAITING ? INPUTS_WAITING
                                                 : INPUTS_FAILED;
    }
    *ARRAY_PUSH(&inputs->spares) = chunk;
    return outcome;
}

enum inputs_status inputs_next(struct inputs *inputs, struct chunk **chunk, struct error *error) {
    for (; inputs->resting < inputs->all.count; inputs->resting++) {
        struct input *input = &inputs->all.items[inputs->resting];
        *chunk = spare_chunk(inputs);
        enum source_status status = chunker_next(&input->rest, *chunk, error);
        if (status == SOURCE_BYTES)
            return INPUTS_CHUNK;
        *ARRAY_PUSH(&inputs->spares) = *chunk;
        if (status == SOURCE_FAILED)
            return INPUTS_FAILED;
        inputs_finish_rest(inputs, inputs->resting, &input->rest);
    }
    if (!inputs->is_caught_up)
        return INPUTS_CAUGHT_UP;
    enum inputs_status status =
        inputs->ring_next < inputs->ring.count ? INPUTS_CHUNK : read_live(inputs, error);
    if (status == INPUTS_CHUNK)
        *chunk = inputs->ring.items[inputs->ring_next++];
    return status;
}

void inputs_release(struct inputs *inputs, struct chunk *chunk) {
    if (!chunk->is_live) {
        *ARRAY_PUSH(&inputs->spares) = chunk;
        return;
    }
    inputs->ring_released++;
    while (inputs->may_forget && inputs->ring_memory > RING_SIZE &&
           inputs->ring_first < inputs->ring_released) {
        inputs->all.items[inputs->ring.items[inputs->ring_first]->start.input].has_lost_lines =
            true;
        inputs->ring_memory -= chunk_memory(inputs->ring.items[inputs->ring_first]);
        chunk_free(inputs->ring.items[inputs->ring_first++]);
    }
    if (2 * inputs->ring_first > inputs->ring.count) {
        ARRAY_REMOVE(&inputs->ring, 0, inputs->ring_first);
        inputs->ring_removed += inputs->ring_first;
        inputs->ring_released -= inputs->ring_first;
        inputs->ring_next -= inputs->ring_first;
        inputs->ring_first = 0;
    }
}

enum inputs_status inputs_gather(struct inputs *inputs, struct error *error) {
    enum inputs_status status = INPUTS_CHUNK;
    bool is_unpaced = inputs->all.items[0].source->is_unpaced;
    while (status == INPUTS_CHUNK && inputs->live_lines < (is_unpaced ? 1 : SETTLING_LINES) &&
           inputs->live_bytes < RING_SIZE && inputs->ring_memory < (uint64_t)4 * RING_SIZE)
        status = read_live(inputs, error);
    return status;
}

void inputs_rewind(struct inputs *inputs) {
    for (size_t i = 0; i < inputs->all.count; i++) {
        chunker_free(&inputs->all.items[i].rest);
        inputs->all.items[i].rest = inputs_chunker(inputs, i);
    }
    inputs->resting = 0;
    inputs->is_caught_up = false;
    inputs->ring_released = inputs->ring_next = inputs->ring_first;
}

bool inputs_can_rewind(const struct inputs *inputs) {
    ARRAY_EACH (input, &inputs->all)
        if (input->source->rest_size > 0 && input->source->rest_descriptor < 0)
            return false;
    return true;
}

uint64_t inputs_rest_size(const struct inputs *inputs) {
    uint64_t size = 0;
    ARRAY_EACH (input, &inputs->all)
        size += input->source->rest_size;
    return size;
}

double inputs_progress(const struct inputs *inputs) {
    uint64_t done = 0;
    for (size_t i = 0; i < inputs->all.count; i++)
        done += i < inputs->resting ? inputs->all.items[i].source->rest_size
                                    : inputs->all.items[i].rest.bytes_read;
    return (double)done / (double)MAX(inputs_rest_size(inputs), 1);
}

static void source_free(struct source *source) {
    source_close(source);
    free(source);
}

void inputs_hang_up(struct inputs *inputs) {
    ARRAY_EACH (input, &inputs->all)
        if (input->source->kind && input->source->kind->hang_up)
            input->source->kind->hang_up(input->source);
}

void inputs_close(struct inputs *inputs) {
    ARRAY_EACH (input, &inputs->all) {
        chunker_free(&input->rest);
        chunker_free(&input->live);
        if (!input->source->kind || !input->source->kind->spawn)
            source_free(input->source);
    }
    ARRAY_EACH (spawner, &inputs->spawners)
        source_free(*spawner);
    ARRAY_FREE(&inputs->spawners);
    for (size_t i = inputs->ring_first; i < inputs->ring.count; i++)
        chunk_free(inputs->ring.items[i]);
    ARRAY_EACH (chunk, &inputs->spares)
        chunk_free(*chunk);
    ARRAY_FREE(&inputs->all);
    ARRAY_FREE(&inputs->ring);
    ARRAY_FREE(&inputs->spares);
}
