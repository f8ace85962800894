#include "scrapes.h"

#include "feedtop/data/envelope.h"
#include "feedtop/data/exposition.h"

struct scrapes {
    struct exposition *exposition;
    struct buffer unfinished;
    bool ends_lines_with_cr;
};

struct scrapes *scrapes_new(const char *format, struct slice first_bytes) {
    /* A message's samples were regrouped before they went into their envelopes. */
    if (envelope_take(&first_bytes).kind || !exposition_is_meant(format, first_bytes))
        return NULL;
    struct scrapes *scrapes = NEW(struct scrapes);
    scrapes->exposition = exposition_new();
    scrapes->ends_lines_with_cr =
        slice_count(first_bytes, '\r') > 1 && slice_count(first_bytes, '\n') == 0;
    return scrapes;
}

bool scrapes_regroup(struct scrapes *scrapes, struct buffer *bytes, size_t fresh,
                     enum source_status *status) {
    struct buffer *unfinished = &scrapes->unfinished;
    for (size_t i = fresh; scrapes->ends_lines_with_cr && i < bytes->size; i++)
        if (bytes->data[i] == '\r')
            bytes->data[i] = '\n';
    buffer_add(unfinished, slice_from(buffer_slice(bytes), fresh));
    bytes->size = fresh;
    bool is_over = *status != SOURCE_BYTES && *status != SOURCE_WAITING;
    struct slice lines = is_over || unfinished->size > RECORD_LIMIT
                             ? buffer_slice(unfinished)
                             : slice_whole_lines(buffer_slice(unfinished));
    exposition_add(scrapes->exposition, lines, bytes);
    buffer_drop_front(unfinished, lines.size);
    if (*status == SOURCE_BYTES)
        return bytes->size > fresh;
    /* A pause in the middle of a line is not the end of a scrape. */
    if (unfinished->size == 0)
        exposition_flush(scrapes->exposition, bytes);
    if (bytes->size > fresh && *status != SOURCE_FAILED)
        *status = SOURCE_BYTES;
    return true;
}

void scrapes_free(struct scrapes *scrapes) {
    if (!scrapes)
        return;
    exposition_free(scrapes->exposition);
    buffer_free(&scrapes->unfinished);
    free(scrapes);
}
