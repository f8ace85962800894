/*
 * A source whose thread may block: it connects, waits and tries again, and sends what it gets
 * through a bounded queue. When that is full the thread waits, and so in turn does the sender.
 */
#pragma once

#include "feedtop/source/source.h"

#include <poll.h>
#include <stdatomic.h>

struct relay;

struct relay_work {
    void (*run)(struct relay *relay, void *state); /* its return is the source's end */
    void (*free)(void *state);
    timestamp patience; /* how long it may be down before that is a failure, or TIME_NEVER */
};

/* It owns `state` from here on, even if it fails. The thread starts when the source begins. */
bool relay_open(struct source *source, struct relay_work work, void *state, struct error *error);
/* Until it has begun. */
void *relay_state(const struct source *source);
/* These serve as the members of a `source_kind`. */
#define RELAY_MEMBERS                                                                              \
    .begin = relay_begin, .read = relay_read, .hang_up = relay_hang_up, .close = relay_close
void relay_begin(struct source *source);
enum source_status relay_read(struct source *source, size_t most, struct buffer *into,
                              struct error *error);
void relay_tell(const struct source *source, uint64_t unused, struct buffer *place);
void relay_resume(struct source *source, struct slice place);
void relay_hang_up(struct source *source);
void relay_close(struct source *source);

/* The rest is for the thread. Once the relay is over, nothing waits any more. */
bool relay_is_over(struct relay *relay);
const atomic_bool *relay_closed_flag(const struct relay *relay);
/* As poll, with a first entry that is the relay's own. Returns false once it is over. */
bool relay_poll(struct relay *relay, struct pollfd *polled, size_t count, timestamp longest);
bool relay_sleep(struct relay *relay, timestamp span);

/* Both empty `bytes`. A place counts as reached when the last of the bytes has been read. */
void relay_send(struct relay *relay, struct buffer *bytes);
void relay_send_up_to(struct relay *relay, struct buffer *lines, struct slice place);
/* Whether sending would not wait. If it would, relay_poll returns once there is room. */
bool relay_has_room(struct relay *relay);
/* Waits until all that was sent has been read. */
void relay_drain(struct relay *relay, timestamp longest);
/* Appends the place that has been reached. */
void relay_place(struct relay *relay, struct buffer *place);
void relay_set_newest(struct relay *relay, timestamp time);

/* The reader will find the source rotated here. */
void relay_begin_anew(struct relay *relay);

/* What source_publish was given, and the place that had been reached then. */
struct dispatch {
    uint32_t assignment;
    struct buffer tally, place;
};

/* The one that waits, or NULL. */
const struct dispatch *relay_dispatch(struct relay *relay);
void relay_finish_dispatch(struct relay *relay);

/* For a thread that still has to tidy up after its last bytes. */
void relay_end(struct relay *relay);

void relay_report_up(struct relay *relay);
void relay_report_down(struct relay *relay, const char *cause);
void relay_fail(struct relay *relay, const char *cause);
void relay_remark(struct relay *relay, const char *remark);
/* Sleeps longer each time, and at least `least`. Returns whether to try again. */
bool relay_back_off(struct relay *relay, timestamp least);
