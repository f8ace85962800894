#include "places.h"

#include "feedtop/pipeline/definition.h"

static bool is_history(const struct inputs *inputs, const struct input *input) {
    return inputs->last_in_turn && input->source != inputs->last_in_turn && input->has_ended;
}

bool places_can_replay(const struct inputs *inputs) {
    ARRAY_EACH (input, &inputs->all)
        if (!input->source->kind->tell && !input->source->kind->spawn && !is_history(inputs, input))
            return false;
    return true;
}

/* Decoded bytes cannot be counted back to the source's. */
bool places_are_clear(const struct intake *intake) {
    for (size_t i = 0; i < intake->unfinished.count; i++)
        if (intake->unfinished.items[i].text.size > 0 &&
            !chunker_is_verbatim(&intake->inputs->all.items[i].live))
            return false;
    return true;
}

void places_save(const struct intake *intake, struct store *store,
                 const struct feed_settings *feed) {
    const struct inputs *inputs = intake->inputs;
    struct buffer place = {0};
    for (size_t i = 0; i < inputs->all.count; i++) {
        const struct input *input = &inputs->all.items[i];
        const struct source *source = input->source;
        struct slice open_record = i < intake->unfinished.count
                                       ? buffer_slice(&intake->unfinished.items[i].text)
                                       : slice_of("");
        place.size = 0;
        if (source->kind->tell)
            source->kind->tell(source,
                               chunker_is_verbatim(&input->live)
                                   ? input->live.unfinished.size + open_record.size
                                   : 0,
                               &place);
        store_write_place(
            store, feed->name, definition_of_sources(feed),
            (struct stored_place){source->name, source->kind->tell ? buffer_string(&place) : NULL,
                                  input->live.next.line - slice_count(open_record, '\n'),
                                  is_history(inputs, input)});
    }
    buffer_free(&place);
}

static bool is_taken(const uint32_t *found, size_t count, size_t place) {
    for (size_t i = 0; i < count; i++)
        if (found[i] == place)
            return true;
    return false;
}

/* A glob's files may have been renamed, so each is known by its contents. One that kept its inode
 * is surer than a copy. */
static void match_files(const struct inputs *inputs, const struct stored_places *places,
                        uint32_t *found) {
    for (int needs_inode = 1; needs_inode >= 0; needs_inode--) {
        for (size_t place = 0; place < places->count; place++) {
            const char *text =
                is_taken(found, inputs->all.count, place) ? NULL : places->items[place].place;
            for (size_t i = 0; text && i < inputs->all.count; i++) {
                if (found[i] != NO_ID ||
                    !source_has_place(inputs->all.items[i].source, slice_of(text), needs_inode))
                    continue;
                found[i] = (uint32_t)place;
                break;
            }
        }
    }
}

/* Such as app.log.1, where app.log has a place. */
static bool is_rotated(const char *name, const struct stored_places *places) {
    ARRAY_EACH (place, places)
        if (place->place && slice_starts_with(slice_of(name), place->name) &&
            strcmp(name, place->name) != 0)
            return true;
    return false;
}

/* The rows of app.log.2.gz were read before it was compressed, or are read by way of app.log. */
static bool is_compressed_copy(const char *name, const struct stored_places *places) {
    return slice_ends_with(slice_of(name), ".gz") && is_rotated(name, places);
}

/* A place that is in none of a glob's files is looked for by the one that has its name now. */
static void match_by_name(const struct inputs *inputs, const struct stored_places *places,
                          uint32_t *found) {
    for (size_t i = 0; i < inputs->all.count; i++) {
        const struct source *source = inputs->all.items[i].source;
        for (uint32_t place = 0; found[i] == NO_ID && !source->kind->spawn && place < places->count;
             place++)
            if (strcmp(places->items[place].name, source->name) == 0 &&
                (source->modified == TIME_NONE ||
                 (!is_taken(found, inputs->all.count, place) && !is_rotated(source->name, places))))
                found[i] = place;
    }
}

void places_find(struct inputs *inputs, const struct stored_places *places, uint32_t *found) {
    size_t count = inputs->all.count;
    memset(found, 0xFF, count * sizeof *found);
    if (inputs->has_globs) {
        match_files(inputs, places, found);
        match_by_name(inputs, places, found);
    }
    for (size_t i = 0; i < count; i++) {
        struct source *source = inputs->all.items[i].source;
        bool is_member =
            inputs->has_globs && (source->modified != TIME_NONE || source->kind->spawn);
        if (!inputs->has_globs && !source->kind->spawn && i < places->count)
            found[i] = (uint32_t)i;
        const char *place = found[i] == NO_ID ? NULL : places->items[found[i]].place;
        inputs->all.items[i].has_ended =
            found[i] != NO_ID && !place && places->items[found[i]].has_ended;
        if (source->kind->resume && (place || (found[i] != NO_ID && !source->kind->tell) ||
                                     (is_member && !is_compressed_copy(source->name, places))))
            source->kind->resume(source, slice_of(place ? place : ""));
    }
}

/* A whole gzip file needs no decoder to go on from. Any other that is decoded is read again, to put
 * one in its state. */
bool places_skip_rest(struct inputs *inputs, size_t index, const struct stored_place *place,
                      struct error *error) {
    struct input *input = &inputs->all.items[index];
    struct source *source = input->source;
    struct chunker chunker = inputs_chunker(inputs, index);
    struct chunk chunk = {0};
    bool follows = source->follows, was_still = source->was_still;
    source->follows = true; /* so that a last line stays unfinished */
    source->was_still = false;
    enum source_status status = chunker_next(&chunker, &chunk, error);
    input->is_verbatim = chunker_is_verbatim(&chunker);
    if (status == SOURCE_BYTES &&
        (input->is_verbatim || (chunker.decoder && !chunker.encoding && was_still))) {
        chunker_free(&chunker);
        chunker_seek(&chunker, (struct position){(uint32_t)index, 0, source->rest_size,
                                                 (place ? place->line : 0) + 1});
        chunker.has_begun = input->is_verbatim;
        status = SOURCE_ENDED;
    }
    while (status == SOURCE_BYTES)
        status = chunker_next(&chunker, &chunk, error);
    if (place && source->rest_size > 0 && chunker.next.line < place->line)
        chunker.unfinished.size = 0; /* it was taken for a whole line */
    /* A source that begins anew is read as after a rotation, where a header is known by its names.
     */
    chunker.next.file += place && source->rest_size == 0;
    source->follows = follows;
    inputs_finish_rest(inputs, index, &chunker);
    buffer_free(&chunk.bytes);
    return status != SOURCE_FAILED;
}
