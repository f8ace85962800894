/* Makes a lesson's events of a student's feed. */
#pragma once

#include "stream.h"

/* Stepping back goes over all the events again, and that has to feel instant. */
enum { MOST_OWN_EVENTS = 10000 };

/* Zeroed but for its first two fields, it has seen nothing. */
struct own_feed {
    const struct stream_kind *kind;
    struct word wanted; /* the column, or no text */
    struct observed_feed feed;
    struct stream stream;
    uint32_t column;
    const char *device, *sides[2];
    bool has_more;
};

struct observer own_feed_observer(struct own_feed *own);
/* Gives its stream a title, a pace and a source, or says why it has no event. */
bool own_feed_finish(struct own_feed *own, const char *source, struct error *error);
