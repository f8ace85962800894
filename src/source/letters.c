#include "letters.h"

#include "feedtop/base/utf8.h"
#include "feedtop/data/exposition.h"

struct letters letters_for(const struct feed_settings *settings) {
    const char *format = settings->format.text;
    return (struct letters){format && exposition_is_meant(format, slice_of("")), !format};
}

void letters_begin(struct letters *letters, enum envelope_kind kind, timestamp time) {
    letters->envelope.size = 0;
    envelope_begin(&letters->envelope, kind, time);
}

static void begin_line(struct letters *letters) {
    buffer_add(&letters->lines, buffer_slice(&letters->envelope));
    buffer_add_char(&letters->lines, '\t');
}

void letters_refuse(struct letters *letters, const char *cause) {
    size_t start = letters->lines.size;
    begin_line(letters);
    envelope_mark_refused(letters->lines.data + start);
    buffer_printf(&letters->lines, "%s\n", cause);
}

/* JSON has no use for its newlines, nor for the indents after them. */
static void add_record(struct letters *letters, struct slice record, bool is_json) {
    if (record.size > RECORD_LIMIT) {
        letters_refuse(letters, CAUSE_TOO_LONG);
        return;
    }
    if (is_json && letters->most_fields && record.size > 4 * letters->most_fields &&
        slice_count(record, ':') > letters->most_fields) {
        letters_refuse(letters, "it has too many fields to be a device's reading");
        return;
    }
    begin_line(letters);
    do {
        struct slice line = slice_cut(&record, '\n');
        buffer_add(&letters->lines, is_json ? slice_trim(line) : line);
        buffer_add_char(&letters->lines, (char)(record.size == 0 ? '\n'
                                                : is_json        ? ' '
                                                                 : HELD_NEWLINE));
    } while (record.size > 0);
}

/* A line, or several where a quoted cell runs on over them. */
static struct slice take_lines(struct slice *text) {
    struct slice record = slice_cut(text, '\n'), rest = *text;
    if (rest.size == 0 || slice_count(record, '"') % 2 == 0)
        return record;
    const char *quote = slice_end(record) - 1;
    while (*quote != '"')
        quote--;
    bool opens_cell = quote == record.data || is_one_of(quote[-1], ",;|\t\"");
    while (opens_cell && rest.size > 0) {
        struct slice line = slice_cut(&rest, '\n');
        if (slice_count(line, '"') % 2 == 1) {
            *text = rest;
            return slice_between(record.data, slice_end(line));
        }
    }
    return record;
}

/* One that is never closed ends where a line starts the next. */
static struct slice take_object(struct slice *text) {
    size_t size = 0, depth = 0;
    char last = 0; /* outside strings, and not space */
    for (bool is_in_string = false; size < text->size && (size == 0 || depth > 0); size++) {
        char c = text->data[size];
        bool starts_next = size + 1 < text->size && text->data[size + 1] == '{';
        if (c == '\n' && starts_next && (is_in_string || !is_one_of(last, "[,:")))
            break;
        size += is_in_string && c == '\\';
        is_in_string ^= c == '"';
        if (!is_in_string && (uint8_t)c > ' ') {
            depth += (size_t)((c == '{') - (c == '}'));
            last = c;
        }
    }
    struct slice object = slice_first(*text, size);
    *text = slice_from(*text, object.size);
    return object;
}

static struct slice skip_among(struct slice text, const char *characters) {
    while (text.size > 0 && is_one_of(text.data[0], characters))
        text = slice_from(text, 1);
    return text;
}

static void add_objects(struct letters *letters, struct slice text) {
    while ((text = skip_among(text, " \t\r\n,[]")).size > 0)
        add_record(letters, text.data[0] == '{' ? take_object(&text) : slice_cut(&text, '\n'),
                   true);
}

static void add_samples(struct letters *letters, struct slice text) {
    struct exposition *exposition = exposition_new();
    struct buffer rows = {0};
    exposition_add(exposition, text, &rows);
    exposition_flush(exposition, &rows);
    for (struct slice rest = buffer_slice(&rows); rest.size > 0;)
        add_record(letters, slice_cut(&rest, '\n'), false);
    buffer_free(&rows);
    exposition_free(exposition);
}

bool letters_are_samples(const struct letters *letters, struct slice first_bytes) {
    return letters->are_samples ||
           (letters->may_be_samples && exposition_is_meant(NULL, first_bytes));
}

static bool has_controls(struct slice text) {
    uint8_t found = 0;
#pragma omp simd reduction(| : found)
    for (size_t i = 0; i < text.size; i++)
        found |= (uint8_t)text.data[i] < ' ';
    return found;
}

static bool is_text(struct slice text) {
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)text.data[i] < ' ' && !is_one_of(text.data[i], "\t\n\r\x1b"))
            return false;
    return true;
}

void letters_add(struct letters *letters, struct slice message) {
    /* A device written in C may send its string's NUL too. */
    while (message.size > 0 &&
           (!slice_end(message)[-1] || is_one_of(slice_end(message)[-1], "\r\n")))
        message.size--;
    if (message.size == 0)
        return;
    slice_take(&message, BYTE_ORDER_MARK);
    bool is_one_line = !has_controls(message);
    if (is_one_line && slice_starts_with(message, "{") && !letters->are_samples)
        add_record(letters, message, true);
    else if (!is_one_line && !is_text(message))
        letters_refuse(letters, "the message is not text");
    else if (letters->are_samples || (!is_one_line && letters_are_samples(letters, message)))
        add_samples(letters, message);
    else if (slice_starts_with(skip_among(message, " \t\r\n["), "{"))
        add_objects(letters, message);
    else if (!slice_is(message, "[]"))
        while (message.size > 0)
            add_record(letters, take_lines(&message), false);
}

void letters_free(struct letters *letters) {
    buffer_free(&letters->envelope);
    buffer_free(&letters->lines);
}
