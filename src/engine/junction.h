/* What a join has in place of sources: the two feeds that it joins, and how far each has come. */
#pragma once

#include "feed.h"
#include "feedtop/pattern/join.h"

struct junction_input {
    struct junction *junction;
    enum join_side side;
    struct feed *root;               /* of the family that it is in */
    const struct pipeline *pipeline; /* NULL until it has begun */
    bool keeps_order;                /* of its root's rows */
    timestamp live_from;             /* its clock as its live rows began, or TIME_NONE */
    timestamp live_since;            /* the same moment on the steady clock */
};

struct junction {
    struct join *join;
    struct junction_input inputs[SIDE_COUNT];
    timestamp clock;
    bool has_drained; /* it has had a step since both sides caught up */
    bool is_busy, is_checked, is_stopping;
};

/* The feeds that it joins are among those before it, which are prepared. */
void junction_open(struct feed *feed, struct feed *first);
/* Makes its pipelines, and commits. Its left side has begun. */
bool junction_begin(struct feed *feed, struct error *error);
void junction_transfer(struct junction *junction, struct codec *codec);
enum feed_step junction_step(struct feed *feed, struct error *error);
/* The feed that has to get further before more of that side's rows are of use, or NULL. */
const struct feed *junction_awaited(const struct feed *feed, enum join_side side);
void junction_free(struct junction *junction);
