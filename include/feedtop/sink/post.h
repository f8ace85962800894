/* All the sinks. Each has a queue and a thread, so one that is slow or down holds up nothing else.
 */
#pragma once

#include "feedtop/base/file.h"
#include "feedtop/data/settings.h"

#include <stdatomic.h>

struct sink_status {
    const char *name, *kind;
    uint64_t delivered, waiting, lost;
    uint64_t changes;  /* counts the times that `trouble` has come or gone */
    bool is_failing;   /* and will be tried again */
    char trouble[300]; /* the last, if it is failing or has lost anything */
};

extern const struct option_table sink_options;
/* All that it takes, with spaces between. NULL if this build has no such kind of sink. */
const char *sink_keys_of_kind(const char *name, struct arena *arena);

/* Checks the sinks, and all that names one. `bell` is rung when a status changes. */
struct post *post_new(const struct settings *settings, const struct doorbell *bell,
                      struct error *error);
/* Takes over each sink that is defined as before, with its queue. The rest finish theirs. */
void post_inherit(struct post *post, struct post *old);
size_t post_sink_count(const struct post *post);
struct sink_status post_status(const struct post *post, size_t index);
/* "sink mail is failing, and 3 wait: Connection refused" */
const char *sink_describe_trouble(struct sink_status status, struct arena *arena);
/* Whether it is a file for rows alone, which a test opens but does not write to. */
bool post_is_archive(const struct post *post, size_t index);
/* Sends a test message through one sink, once, and waits for it. */
bool post_test(struct post *post, size_t index, struct error *error);
/*
 * Waits for the sinks while they make progress, but only briefly once `is_hurried`. Fails if
 * anything was not delivered.
 */
bool post_finish(struct post *post, const atomic_bool *is_hurried, struct error *error);
/* Where the messages that are still to be delivered are kept, each by its sink and a rising serial.
 */
struct outbox {
    void (*add)(void *context, const char *sink, const char *format, uint64_t serial,
                struct slice bytes);
    void (*drop_before)(void *context, const char *sink, uint64_t serial);
    void *context;
};

/* From now on each sink notes what the outbox has to be told. */
void post_keep_parcels(struct post *post);
void post_update_outbox(struct post *post, struct outbox outbox);
/* Queues one from an outbox. Fails if there is no such sink. */
bool post_restore(struct post *post, const char *sink, const char *format, struct slice bytes);
void post_free(struct post *post);
