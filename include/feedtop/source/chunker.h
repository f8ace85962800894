/* Cuts a source's bytes into chunks of whole lines of UTF-8. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/source/source.h"

struct chunk {
    struct buffer bytes; /* ends with a newline */
    struct position start;
    uint64_t lines;
    timestamp arrival;
    timestamp earliest, latest; /* of its rows, once they have been applied; else TIME_NONE */
    bool has_header;            /* a new one, that is */
    bool was_heard;             /* what it causes was delivered under earlier settings */
    bool is_live;
    bool is_last;      /* of its file: no record runs on past it */
    bool is_oversized; /* the start of one line that is past RECORD_LIMIT */
};

/* Zeroed but for its first four fields, a chunker stands at the top of the part at rest. */
struct chunker {
    struct source *source;
    const char *encoding; /* NULL for UTF-8 */
    const char *format;   /* NULL unless one was given */
    struct position next;

    bool is_live;
    uint64_t stop;       /* where a verbatim part at rest is taken to end, or 0 */
    uint64_t bytes_read; /* from the source, before any decoding */
    struct decoder *decoder;
    struct scrapes *scrapes;
    struct buffer unfinished; /* a line with no end yet */
    struct {
        bool is_one_line, is_in_string, is_escaped;
        int depth;
    } json; /* for objects that follow one another with no newline */
    bool has_begun, is_vetted, skips_line, ends_lines_with_cr;
};

/*
 * Fills `chunk`, or says why not: SOURCE_WAITING, SOURCE_FAILED, or SOURCE_ENDED. The part at rest
 * ends too; set `is_live` to go on from there.
 */
enum source_status chunker_next(struct chunker *chunker, struct chunk *chunk, struct error *error);
/* Whether an offset in the chunks is the same offset in the part at rest. */
bool chunker_is_verbatim(const struct chunker *chunker);
/* Goes on at a line's start in a verbatim part at rest. */
void chunker_seek(struct chunker *chunker, struct position position);
/* Its last whole lines will come again. */
void chunker_put_back(struct chunker *chunker, struct slice lines);
void chunker_free(struct chunker *chunker);

bool encoding_check(struct word encoding, struct error *error);
