/* The engine's side of the screen: it keeps the standing request, and decides when to answer it. */
#pragma once

#include "close_up.h"

#include <pthread.h>

/* What the viewer remembers of one feed. */
struct watched_feed {
    struct feed *feed;
    struct member *member;
    struct query *query;
    timestamp paused_at;     /* on its clock, or TIME_NEVER */
    struct pipeline *frozen; /* a copy from then, unless it was too large or has started over */
    struct recall recall;
    struct close_up close_up;
    unsigned restarts;
    uint64_t rows, news, rate_rows;
    timestamp first_row_at, row_at, rate_at;
    double rate;
    enum feed_state state;
};

struct viewer {
    pthread_mutex_t lock; /* guards these four, which the screen's thread shares */
    struct view_request posted;
    struct view *ready;
    bool has_stopped;
    struct doorbell bell;

    size_t count, current;
    struct watched_feed *watched;
    struct view_request standing, answered;
    timestamp due_at, answered_at, published_at, slice_at, cost;
    bool is_unfinished, is_refreshing;
    struct error refusal; /* of an acknowledgement or a mute in the request with this serial */
    uint64_t refusal_serial;
};

bool viewer_open(struct viewer *viewer, struct feed *feeds, size_t count, struct error *error);
/* Publishes a view if one is due. Returns when the next is, on the steady clock. */
timestamp viewer_serve(struct viewer *viewer);
struct view *viewer_answer(struct viewer *viewer, struct asking asking);
/* Takes over the user's place in each feed of the same name. */
void viewer_inherit(struct viewer *viewer, struct viewer *old);
void viewer_announce_stop(struct viewer *viewer);
void viewer_close(struct viewer *viewer);
