#include "feedtop/data/envelope.h"

#include "feedtop/base/utf8.h"

void envelope_begin(struct buffer *out, enum envelope_kind kind, timestamp time) {
    buffer_add_string(out, ENVELOPE_MARK);
    buffer_add_char(out, (char)kind);
    integer_print(out, MAX(time, 0));
}

void envelope_add_label(struct buffer *out, const char *name, struct slice value) {
    bool is_plain = true;
    for (size_t i = 0; i < value.size; i++)
        is_plain &= (uint8_t)value.data[i] >= ' ';
    buffer_add_char(out, LABEL_SEPARATOR);
    buffer_add_string(out, name);
    buffer_add_char(out, '=');
    (is_plain ? buffer_add : utf8_add_visible)(out, value);
}

void envelope_mark_refused(char *envelope) {
    envelope[strlen(ENVELOPE_MARK)] += 'A' - 'a';
}

struct envelope envelope_take(struct slice *line) {
    if (line->size <= strlen(ENVELOPE_MARK) || !slice_take(line, ENVELOPE_MARK))
        return (struct envelope){0};
    struct envelope envelope = {(enum envelope_kind)ascii_lower(line->data[0]),
                                line->data[0] < 'a'};
    *line = slice_from(*line, 1);
    envelope.labels = slice_cut(line, '\t');
    envelope.time = slice_cut(&envelope.labels, LABEL_SEPARATOR);
    return envelope;
}

struct slice envelope_take_label(struct envelope *envelope, struct slice *name) {
    if (envelope->labels.size == 0)
        return *name = (struct slice){0};
    struct slice value = slice_cut(&envelope->labels, LABEL_SEPARATOR);
    *name = slice_cut(&value, '=');
    return value;
}

timestamp envelope_time(struct slice time) {
    uint64_t microseconds = 0;
    for (size_t i = 0; i < time.size; i++)
        microseconds = 10 * microseconds + (uint64_t)(time.data[i] - '0');
    return time.size > 0 && microseconds < TIME_NEVER ? (timestamp)microseconds : TIME_NONE;
}

void envelope_print(struct buffer *out, struct slice line) {
    struct envelope envelope = envelope_take(&line);
    struct slice name, topic = envelope_take_label(&envelope, &name);
    buffer_add(out, topic);
    if (envelope.is_refused)
        return;
    buffer_add_string(out, topic.size > 0 ? "  " : "");
    buffer_add(out, line);
}
