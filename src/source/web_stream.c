#include "web_stream.h"

enum { OPENING_SIZE = 4096, LONGEST_ID = 4096 };

void web_stream_begin(struct web_stream *stream) {
    buffer_set(&stream->id, buffer_slice(&stream->last_id));
    stream->pending.size = stream->event.size = stream->to_skip = 0;
    stream->is_comparing = stream->passed > 0;
    stream->has_news = false;
}

static void pass_on(struct web_stream *stream, size_t size) {
    struct slice bytes = slice_first(buffer_slice(&stream->pending), size);
    buffer_add(&stream->out, bytes);
    buffer_add(&stream->opening, slice_first(bytes, OPENING_SIZE - stream->opening.size));
    stream->passed += size;
    stream->has_news |= size > 0;
    buffer_drop_front(&stream->pending, size);
}

static void compare(struct web_stream *stream) {
    struct slice opening = buffer_slice(&stream->opening), start = buffer_slice(&stream->pending);
    bool is_alike = slice_equal(slice_first(start, opening.size), slice_first(opening, start.size));
    stream->is_comparing = is_alike && start.size < opening.size;
    if (!is_alike)
        stream->passed = stream->opening.size = 0;
    else if (!stream->is_comparing)
        stream->to_skip = stream->passed;
}

void web_stream_take(struct web_stream *stream, struct slice bytes) {
    buffer_add(&stream->pending, bytes);
    if (stream->is_comparing)
        compare(stream);
    if (stream->is_comparing)
        return;
    size_t skipped = (size_t)MIN(stream->to_skip, stream->pending.size);
    buffer_drop_front(&stream->pending, skipped);
    stream->to_skip -= skipped;
    struct slice pending = buffer_slice(&stream->pending);
    pass_on(stream, pending.size > RECORD_LIMIT ? pending.size : slice_whole_lines(pending).size);
}

void web_stream_take_events(struct web_stream *stream, struct slice bytes,
                            struct letters *letters) {
    buffer_add(&stream->pending, bytes);
    struct slice lines = slice_whole_lines(buffer_slice(&stream->pending));
    for (struct slice rest = lines; rest.size > 0;) {
        struct slice line = slice_trim(slice_cut(&rest, '\n'));
        if (line.size == 0) {
            letters_begin(letters, ENVELOPE_PLAIN, wall_clock());
            if (stream->event.size > RECORD_LIMIT)
                letters_refuse(letters, CAUSE_TOO_LONG);
            else
                letters_add(letters, buffer_slice(&stream->event));
            stream->event.size = 0;
            buffer_set(&stream->last_id, buffer_slice(&stream->id));
        } else if (slice_take(&line, "id:")) {
            /* It goes back in a header, so it ends where a header's line would. */
            line = slice_trim(slice_cut(&line, '\r'));
            buffer_set(&stream->id, line.size <= LONGEST_ID ? line : slice_of(""));
        } else if (slice_take(&line, "data:") && stream->event.size <= RECORD_LIMIT) {
            slice_take(&line, " ");
            buffer_add(&stream->event, line);
            buffer_add_char(&stream->event, '\n');
        }
    }
    buffer_drop_front(&stream->pending, lines.size);
    stream->pending.size = MIN(stream->pending.size, (size_t)2 * RECORD_LIMIT);
}

bool web_stream_is_whole(const struct web_stream *stream) {
    struct slice tail = slice_trim(buffer_slice(&stream->pending));
    bool is_repeat = stream->passed > 0 && !stream->is_comparing;
    return slice_among(tail, "} ] }] ]}") ||
           (!stream->has_news && (is_repeat || (tail.size > 0 && !stream->is_comparing)));
}

void web_stream_finish(struct web_stream *stream) {
    if (!stream->is_comparing)
        pass_on(stream, stream->pending.size);
}

void web_stream_free(struct web_stream *stream) {
    buffer_free(&stream->out);
    buffer_free(&stream->pending);
    buffer_free(&stream->opening);
    buffer_free(&stream->event);
    buffer_free(&stream->id);
    buffer_free(&stream->last_id);
}
