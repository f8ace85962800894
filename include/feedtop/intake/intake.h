/*
 * Chunks to batches: parsed in parallel, handed on in order. Each chunk is parsed as if it began a
 * record, under the reader as it stands. Where that proves wrong, it is parsed again here.
 */
#pragma once

#include "feedtop/intake/inputs.h"
#include "feedtop/intake/pool.h"
#include "feedtop/order/repeated_hour.h"

/* Deep enough to keep the helpers busy while the engine is held up. */
enum { INTAKE_DEPTH = 14 };

struct slot {
    struct chunk *chunk;
    struct job job;
};

/* The start of a record that runs on into the input's next chunk. */
struct unfinished {
    struct buffer text;
    struct position start;
    timestamp since; /* on the steady clock */
};

struct intake {
    struct inputs *inputs;
    struct pool *pool;
    struct reader *reader;

    struct slot slots[INTAKE_DEPTH];
    size_t first, count;
    bool is_midway; /* in the first slot's chunk */
    bool is_stale;  /* the later slots were withdrawn */
    struct buffer joined;
    struct chunk leftover;               /* stands in for a chunk that will never come */
    ARRAY(struct unfinished) unfinished; /* by input */

    ARRAY(struct fit) fits;
    bool day_order_mattered, past_has_changed, has_local_times;
    uint64_t rows;
    struct repeated_hour repeated_hour;
    timestamp last_plain_time;
};

void intake_begin(struct intake *intake, struct inputs *inputs, struct pool *pool,
                  struct reader *reader);
/* With INPUTS_CHUNK there is a batch, good until the next call. */
enum inputs_status intake_next(struct intake *intake, struct batch **batch, struct chunk **chunk,
                               struct error *error);
/* Makes sure that no other thread is using the reader, until the next call of intake_next. */
void intake_pause(struct intake *intake);
/* Takes on the inputs that were added since it began. */
void intake_admit_inputs(struct intake *intake);
bool intake_is_between_chunks(const struct intake *intake);
bool intake_has_unfinished(const struct intake *intake);
void intake_end(struct intake *intake);
