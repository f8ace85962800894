/* Replies that are read as a pipe is, and are joined up where the connection drops. */
#pragma once

#include "letters.h"

/* Zeroed is before the first reply. */
struct web_stream {
    struct buffer out;     /* for the caller to take */
    struct buffer pending; /* a line with no end yet, or a start that is still being compared */
    struct buffer opening; /* of what was passed on */
    uint64_t passed, to_skip;
    bool is_comparing, has_news;
    struct buffer event;       /* its data so far */
    struct buffer id, last_id; /* of the event that is being read, and of the last whole one */
};

void web_stream_begin(struct web_stream *stream);
/* A reply that starts as the last did is the same one again, and goes on from where that stopped.
 */
void web_stream_take(struct web_stream *stream, struct slice bytes);
/* For server-sent events: each one's data is a message. */
void web_stream_take_events(struct web_stream *stream, struct slice bytes, struct letters *letters);
/* Whether a reply of no stated length, which has ended well, was a document and not a stream. */
bool web_stream_is_whole(const struct web_stream *stream);
/* Passes on a last line that has no newline. */
void web_stream_finish(struct web_stream *stream);
void web_stream_free(struct web_stream *stream);
