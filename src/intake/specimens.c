/* Picks the lines that inference sees: all of a small input, and a spread from a large one. */
#include "feedtop/intake/inputs.h"

enum { WHOLE_SIZE = 1024 * 1024, LEAST_WHOLE_SIZE = 32 * 1024, BLOCK_COUNT = 32 };

static struct slice whole_lines_within(struct slice bytes, struct arena *arena) {
    slice_cut(&bytes, '\n');
    return slice_copy(arena, slice_whole_lines(bytes));
}

/* Reads the top of the part at rest, and all of it if that is within `most`. */
static bool read_top(struct inputs *inputs, size_t index, size_t most, struct buffer *text,
                     struct specimen *specimen, bool *is_verbatim, struct error *error) {
    struct chunker chunker = inputs_chunker(inputs, index);
    struct chunk chunk = {0};
    enum source_status status;
    bool is_large = inputs->all.items[index].source->rest_size > most;
    while ((status = chunker_next(&chunker, &chunk, error)) == SOURCE_BYTES) {
        if (chunk.is_oversized && text->size == 0) {
            error_set(error, "%s: the first line is longer than 1 MiB", specimen->name);
            status = SOURCE_FAILED;
            break;
        }
        buffer_add(text, chunk.is_oversized ? slice_of("\n") : buffer_slice(&chunk.bytes));
        if (text->size > (is_large && chunker_is_verbatim(&chunker) ? most / 5 : most))
            break;
    }
    *is_verbatim = chunker_is_verbatim(&chunker);
    specimen->is_whole = status == SOURCE_ENDED;
    if (specimen->is_whole)
        inputs_finish_rest(inputs, index, &chunker);
    chunker_free(&chunker);
    buffer_free(&chunk.bytes);
    return status != SOURCE_FAILED;
}

/* The live lines up to the settling limits, wherever the chunks happen to end. */
static bool add_live_lines(const struct inputs *inputs, size_t index, struct buffer *text,
                           struct specimen *specimen, struct error *error) {
    uint64_t lines = 0;
    timestamp first_arrival = TIME_NONE;
    for (size_t i = inputs->ring_first; i < inputs->ring.count; i++) {
        const struct chunk *chunk = inputs->ring.items[i];
        if (chunk->start.input != index)
            continue;
        if (chunk->is_oversized && text->size == 0)
            return error_set(error, "%s: the first line is longer than 1 MiB", specimen->name);
        struct slice rest = chunk->is_oversized ? slice_of("\n") : buffer_slice(&chunk->bytes);
        for (; rest.size > 0 && lines < SETTLING_LINES && text->size < RING_SIZE - RECORD_LIMIT;
             lines++) {
            buffer_add(text, slice_cut(&rest, '\n'));
            buffer_add_char(text, '\n');
        }
        specimen->is_whole &= rest.size == 0;
        first_arrival = first_arrival == TIME_NONE ? chunk->arrival : first_arrival;
        specimen->arrival_span = chunk->arrival - first_arrival;
    }
    return true;
}

/* The blocks come from `text` if it is all in memory, and otherwise from the file. */
static bool spread_blocks(const struct source *file, struct slice text, size_t most,
                          struct specimen *specimen, struct arena *arena, struct error *error) {
    uint64_t start = specimen->head.size, size = file ? file->rest_size : text.size;
    uint64_t step = (size - MIN(start, size)) / BLOCK_COUNT;
    size_t block_size = (size_t)MIN(most / 3 / BLOCK_COUNT, step);
    struct slice *blocks = ARENA_NEW(arena, struct slice, BLOCK_COUNT);
    struct buffer read = {0};
    bool is_read = true;
    for (size_t i = 0; i < BLOCK_COUNT && is_read; i++) {
        uint64_t offset = size - (BLOCK_COUNT - 1 - i) * step - block_size;
        read.size = 0;
        is_read =
            !file || source_read_rest(file, offset, block_size, &read, error) != SOURCE_FAILED;
        blocks[i] = whole_lines_within(
            file ? buffer_slice(&read) : slice_first(slice_from(text, (size_t)offset), block_size),
            arena);
    }
    buffer_free(&read);
    specimen->blocks = blocks;
    specimen->block_count = BLOCK_COUNT;
    specimen->is_whole = false;
    return is_read;
}

static bool take_specimen(struct inputs *inputs, size_t index, struct specimen *specimen,
                          bool *is_rest_whole, struct arena *arena, struct error *error) {
    const struct source *source = inputs->all.items[index].source;
    size_t most = CLAMP((size_t)2 * WHOLE_SIZE / inputs->all.count, LEAST_WHOLE_SIZE, WHOLE_SIZE);
    struct buffer text = {0};
    bool is_verbatim;
    specimen->name = source->name;
    specimen->prefers_arrival = source->prefers_arrival;
    bool is_taken = read_top(inputs, index, most, &text, specimen, &is_verbatim, error);
    bool is_in_memory = specimen->is_whole;
    inputs->all.items[index].is_verbatim = is_taken && is_verbatim;
    *is_rest_whole &= is_in_memory;
    specimen->is_stream = slice_count(slice_first(buffer_slice(&text), most), '\n') < 2 &&
                          (source->follows || source->modified == TIME_NONE);
    is_taken = is_taken && (!is_in_memory || add_live_lines(inputs, index, &text, specimen, error));
    struct slice all = buffer_slice(&text), top = slice_whole_lines(slice_first(all, most / 4));
    bool is_cut = is_in_memory && all.size > 2 * most && top.size > 0;
    specimen->head = slice_copy(arena, is_cut ? top : all);
    if (is_taken && (is_cut || (!is_in_memory && is_verbatim)))
        is_taken = spread_blocks(is_cut ? NULL : source, all, most, specimen, arena, error);
    buffer_free(&text);
    return is_taken;
}

enum inference inputs_infer(struct inputs *inputs, const struct feed_settings *settings,
                            bool has_ended, struct reader **reader, bool *is_whole,
                            struct error *error) {
    struct arena arena = {0};
    struct specimen *specimens = ARENA_NEW(&arena, struct specimen, inputs->all.count);
    bool is_taken = *is_whole = true;
    for (size_t i = 0; i < inputs->all.count && is_taken; i++) {
        const struct source *source = inputs->all.items[i].source;
        if (source->kind->begin)
            source->kind->begin(inputs->all.items[i].source);
        specimens[i].is_recorded = has_ended || source_is_still(source);
        is_taken = take_specimen(inputs, i, &specimens[i], is_whole, &arena, error);
    }
    *reader = NULL;
    enum inference outcome = is_taken
                                 ? reader_infer(reader, settings, specimens, inputs->all.count,
                                                inputs->all.count > 1 || inputs->has_globs, error)
                                 : INFERENCE_FAILED;
    arena_free(&arena);
    return outcome;
}
