/*
 * A record that came in a message is one line, with an envelope in front of it: when the message
 * came, and labels such as its topic. So it can be kept and read again like any other line.
 *
 *     MARK kind microseconds [SEPARATOR name=value]... TAB record NEWLINE
 *
 * The kind is a letter, which is a capital if the record is refused.
 */
#pragma once

#include "feedtop/base/timestamp.h"

#define TOPIC_COLUMN "_topic"
#define ENVELOPE_MARK "\x1f\f"
#define LABEL_SEPARATOR '\x1f'
/* Stands for a newline inside a record. */
#define HELD_NEWLINE '\v'

enum { LABEL_LIMIT = 16 };

enum envelope_kind {
    ENVELOPE_PLAIN = 'm',
    ENVELOPE_PUBLISHED = 'p', /* its topic may name its device, and it may be a bare value */
};

struct envelope {
    enum envelope_kind kind; /* 0 where a line has none */
    bool is_refused;         /* in place of the record, there is why it cannot be read */
    struct slice time, labels;
};

/* These write one, without its tab. */
void envelope_begin(struct buffer *out, enum envelope_kind kind, timestamp time);
void envelope_add_label(struct buffer *out, const char *name, struct slice value);
void envelope_mark_refused(char *envelope);

/* Takes it from the front of `line`, if it is there. */
struct envelope envelope_take(struct slice *line);
/* Returns the value of the next label. */
struct slice envelope_take_label(struct envelope *envelope, struct slice *name);
/* TIME_NONE for no text. */
timestamp envelope_time(struct slice time);
/* A line as people should see it: its topic, if it has one, and its record. */
void envelope_print(struct buffer *out, struct slice line);
