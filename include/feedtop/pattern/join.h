/*
 * Pairs the rows of two feeds that are near in time. Each side's rows queue up, and take their
 * turns in one order of time, so the result does not depend on which side is read faster. In its
 * turn a row meets the other side's earlier rows, and then waits for the later ones.
 */
#pragma once

#include "feedtop/data/lineage.h"
#include "feedtop/expr/expr.h"

struct join *join_new(const struct settings *settings, const struct feed_settings *feed,
                      const struct references *references);
/* Before its first row. A side that has not begun has no columns. */
void join_begin_side(struct join *join, enum join_side side, struct scope scope);
/* It stays at the same address, and follows the sides' as rows are taken and made. */
const struct schema *join_schema(struct join *join);
bool join_check(struct join *join, bool is_lenient, struct error *error);

/* Rows that are `in_order` move the side's clock by their times, and others by their feed's clock.
 */
void join_take(struct join *join, enum join_side side, const struct batch *batch, bool in_order);
void join_advance_side(struct join *join, enum join_side side, timestamp clock);

struct join_side_status {
    timestamp clock, newest; /* each may be TIME_NONE */
    uint64_t queued;
};

struct join_side_status join_side_status(const struct join *join, enum join_side side);

/* Each row that may still find a match, oldest first. */
void join_visit_waiting(const struct join *join, enum join_side side,
                        void (*visit)(void *context, const struct batch *batch, size_t row),
                        void *context);

struct join_limits {
    timestamp turns[SIDE_COUNT]; /* rows before these may take their turns */
    timestamp settled;           /* no row before this is expected on either side */
    timestamp grace; /* rows are kept this much longer, for those that come out of order */
    uint64_t memory;
};

struct join_progress {
    struct batch *rows; /* good until the next call */
    bool has_worked;
    bool is_at_milestone; /* these come after the same rows, however they were cut into batches */
    bool has_shed;        /* rows were let go early, for want of memory */
    timestamp clock;      /* no more rows will be made before it */
    timestamp due;        /* how far `settled` has to come for there to be more to do */
};

/* Makes a batch's worth of rows at most. */
struct join_progress join_work(struct join *join, struct join_limits limits);
/* Loads into a new one, of which the same sides have begun. */
void join_transfer(struct join *join, struct codec *codec);
void join_free(struct join *join);
