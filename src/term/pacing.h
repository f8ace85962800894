/*
 * Keeps a slow link from queueing frames. The buffers of SSH hide how far behind the far end is, so
 * the terminal is asked for a *receipt* after each frame, and only so many bytes may be without
 * one. Lines that have to wait are sent later as they then stand. A terminal that gives no receipts
 * gets everything at once.
 */
#pragma once

#include "feedtop/base/timestamp.h"
#include "feedtop/ui/canvas.h"

enum { MOST_UNCONFIRMED = 16 };

/* A change that is still to be sent in answer to a key. Zeroed is none. */
struct answer {
    timestamp key_at;
    bool has_cursor;
};

/* Zeroed is ready. */
struct pacing {
    struct canvas wanted, shown;
    ARRAY(struct answer) answers; /* by line */
    int next_line;
    struct frame_sent {
        timestamp at;
        size_t bytes, queued; /* its own, and with those that were still ahead of it */
    } unconfirmed[MOST_UNCONFIRMED];
    size_t unconfirmed_count, queued_bytes, drafted_bytes;
    size_t allowed_bytes; /* 0 until the first receipt */
    timestamp quickest_trip, wary_until;
};

void pacing_want(struct pacing *pacing, const struct canvas *canvas, timestamp last_key,
                 timestamp now);
/* The screen was cleared, or may have been. */
void pacing_start_over(struct pacing *pacing);
/* Brings a line of `shown` nearer to `wanted`, and returns it. -1 if there is none, or no room. */
int pacing_take_line(struct pacing *pacing);
/* Ends the frame of the lines taken. Returns whether to ask for a receipt. */
bool pacing_end_frame(struct pacing *pacing, timestamp now);
void pacing_take_receipt(struct pacing *pacing, timestamp now);
/* The receipts that are owed will not come. */
void pacing_give_up(struct pacing *pacing);
/* Until when a receipt is worth waiting for, lest it be typed into the shell. It may be past. */
timestamp pacing_awaits_until(const struct pacing *pacing);
void pacing_free(struct pacing *pacing);
