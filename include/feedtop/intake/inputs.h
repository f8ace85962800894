/*
 * A feed's sources as one series of chunks: each one's part at rest in turn, and then live chunks
 * as they come. Live chunks stay in a ring, so the series can be read again from the top until the
 * ring is allowed to forget.
 */
#pragma once

#include "feedtop/format/reader.h"
#include "feedtop/source/chunker.h"

/* A stream's inference is settled by this many lines, or by as many bytes as the ring keeps. */
enum { SETTLING_LINES = 65536, RING_SIZE = 8 * 1024 * 1024 };

struct input {
    struct source *source;
    struct chunker rest, live;
    bool has_live_chunker, has_ended;
    bool is_verbatim;                     /* its part at rest can be read from any line on */
    bool has_lost_lines;                  /* the ring has forgotten some */
    bool is_searched, lacks_line_numbers; /* because its top was skipped */
};

struct inputs {
    ARRAY(struct input) all;
    ARRAY(struct source *) spawners;
    bool has_globs;
    const struct source *last_in_turn; /* the live one, where the others are its history; or NULL */
    const char *encoding, *format;
    size_t resting; /* the input whose part at rest is being read */
    bool is_caught_up;
    bool is_draining; /* no more is read from the sources for now */
    size_t turn;

    ARRAY(struct chunk *) ring;
    size_t ring_first, ring_released, ring_next;
    uint64_t ring_removed; /* a chunk's serial is its index plus this */
    uint64_t ring_memory;
    bool may_forget;
    uint64_t live_lines, live_bytes;
    timestamp last_live; /* on the steady clock, or TIME_NONE */
    ARRAY(struct chunk *) spares;
};

enum inputs_status { INPUTS_CHUNK, INPUTS_CAUGHT_UP, INPUTS_WAITING, INPUTS_ENDED, INPUTS_FAILED };

bool inputs_open(struct inputs *inputs, struct source_plan plan, struct error *error);
/* Adds the files that have come to match a glob. */
void inputs_discover(struct inputs *inputs);
/* INPUTS_CAUGHT_UP is given until `is_caught_up` is set. Chunks are released in the same order. */
enum inputs_status inputs_next(struct inputs *inputs, struct chunk **chunk, struct error *error);
/* Whether new bytes in that input would be read. */
bool inputs_wait_on(const struct inputs *inputs, const struct input *input);
void inputs_release(struct inputs *inputs, struct chunk *chunk);
/* Reads what is ready into the ring, up to the settling limits. INPUTS_CHUNK means a limit. */
enum inputs_status inputs_gather(struct inputs *inputs, struct error *error);
/* Puts a copy in front of all that the ring has, as one that was released long ago. */
void inputs_put_first(struct inputs *inputs, const struct chunk *chunk);
/* No chunk is out. */
void inputs_rewind(struct inputs *inputs);
/* False once a part at rest has been rotated or cut away. */
bool inputs_can_rewind(const struct inputs *inputs);
uint64_t inputs_rest_size(const struct inputs *inputs);
double inputs_progress(const struct inputs *inputs);
/* For the sake of speed, where many are about to be closed. */
void inputs_hang_up(struct inputs *inputs);
void inputs_close(struct inputs *inputs);

/* A chunker at the top of an input's part at rest. */
struct chunker inputs_chunker(const struct inputs *inputs, size_t index);
/* `chunker` has reached the end of the part at rest. The live part goes on from the first that
 * does. */
void inputs_finish_rest(struct inputs *inputs, size_t index, struct chunker *chunker);

/* Infers from samples of what the inputs have had so far. `is_whole` says if that is all at rest.
 */
enum inference inputs_infer(struct inputs *inputs, const struct feed_settings *settings,
                            bool has_ended, struct reader **reader, bool *is_whole,
                            struct error *error);
