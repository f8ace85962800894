/* What a feed does to its rows before they are profiled. Each step is a batch in and a batch out.
 */
#pragma once

#include "feedtop/expr/expr.h"

/* Devices are known only after the first stage, and the last knows only those that passed the
 * second. */
enum stage {
    STAGE_SHAPE,  /* sequence, rename, explode, enrich, key, pivot */
    STAGE_FILTER, /* dedupe, where */
    STAGE_DERIVE, /* derive, keep */
    STAGE_COUNT
};

/* Checks all that can be checked without the data. */
bool steps_check_settings(const struct settings *settings, const struct feed_settings *feed,
                          struct error *error);

/* By `enrich`, or in an expression of its own or of its rules. */
bool feed_reads_table(const struct settings *settings, const struct feed_settings *feed,
                      const char *table);

struct steps *steps_new(const struct settings *settings, const struct feed_settings *feed,
                        struct scope input);
/* Whether the steps suit the columns as they now are. */
bool steps_check(struct steps *steps, bool is_lenient, struct error *error);
/* Brings the schemas up to date. They stay at the same addresses. */
void steps_adapt(struct steps *steps);
const struct schema *steps_schema(const struct steps *steps, enum stage after);
bool steps_has_stage(const struct steps *steps, enum stage stage);

/* The result is good until the next call. It never shares its standings with another feed's batch.
 */
struct batch *steps_run(struct steps *steps, enum stage stage, struct batch *batch);
/* Whether the first stage holds rows that more may yet be merged into. */
bool steps_hold_rows(const struct steps *steps);
struct batch *steps_release_rows(struct steps *steps);
/* What the first stage gives out as the clock reaches `now`, or NULL if it never does. TIME_NEVER
 * is the end. */
struct batch *steps_advance(struct steps *steps, timestamp now, timestamp *due);
uint64_t steps_filtered(const struct steps *steps);
/* The rows that went into a sequence. */
uint64_t steps_absorbed(const struct steps *steps);
struct pictured_state {
    const char *step; /* that leads to it */
    bool repeats, accepts;
};

struct pictured_match {
    struct slice key;
    uint32_t state;
    uint64_t rows;
    timestamp start;
};

/* A sequence's automaton, and where its partial matches stand. The first state is before any row.
 */
struct sequence_picture {
    ARRAY(struct pictured_state) states;
    ARRAY(struct pictured_match) matches;
};

/* Adds to a zeroed picture. The feed has a sequence. */
void steps_picture_sequence(const struct steps *steps, struct sequence_picture *picture);
/* Why some result may be lacking, or NULL. */
const char *steps_warning(const struct steps *steps);
/* A limit that the rows have passed, or NULL. */
const char *steps_fault(const struct steps *steps);

void steps_forget(struct steps *steps, enum stage stage, uint32_t device);
/* A sequence lets go of that share of its devices, the longest idle first. */
void steps_shed(struct steps *steps, double share);
void steps_transfer(struct steps *steps, struct codec *codec);
void steps_free(struct steps *steps);
