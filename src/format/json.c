/* JSON objects: one a line, one after another, or in an array. Nested fields get dotted names. */
#include "json_record.h"
#include "messages.h"

#include <json-c/json.h>

static enum certainty json_recognise(struct slice head, const struct feed_settings *settings) {
    /* Under `tail -f` the first line may be the end of a record. */
    for (int line = 0; line < 2 && head.size > 0; line++, slice_cut(&head, '\n')) {
        size_t opening = strspn(head.data, "[{ \t\r\n");
        if (memchr(head.data, '{', opening) &&
            (opening >= head.size || is_one_of(head.data[opening], "\"}")))
            return SURELY;
    }
    return NOT_THIS;
}

static struct slice value_text(struct json_object *value) {
    if (json_object_is_type(value, json_type_string))
        return (struct slice){json_object_get_string(value),
                              (size_t)json_object_get_string_len(value)};
    return slice_of(value ? json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE)
                          : "");
}

static void put_members(struct named_record *record, struct json_object *object,
                        struct buffer *path) {
    size_t prefix = path->size;
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator member = json_object_iter_begin(object);
         !json_object_iter_equal(&member, &end); json_object_iter_next(&member)) {
        struct json_object *value = json_object_iter_peek_value(&member);
        path->size = prefix;
        buffer_add_string(path, json_object_iter_peek_name(&member));
        if (json_object_is_type(value, json_type_object)) {
            buffer_add_char(path, '.');
            put_members(record, value, path);
        } else {
            named_put(record, buffer_slice(path),
                      slice_copy(record->splitter->arena, value_text(value)));
        }
    }
}

/* json-c cuts an integer down to 64 bits in silence, but keeps a string as it is written. Returns
 * whether there was any to quote. */
static bool quote_long_integers(struct slice text, struct buffer *out) {
    enum { LONGEST_SAFE = 19 }; /* with its sign */
    const char *copied = text.data;
    bool is_in_string = false;
    for (const char *at = text.data; at < slice_end(text); at++) {
        size_t size =
            is_in_string || (*at != '-' && !is_digit(*at)) ? 0 : strspn(at, "-+.eE0123456789");
        if (size > LONGEST_SAFE && strspn(at + 1, "0123456789") == size - 1) {
            buffer_add(out, slice_between(copied, at));
            buffer_printf(out, "\"%.*s\"", (int)size, at);
            copied = at + size;
        }
        is_in_string ^= *at == '"';
        at += size > 0 ? size - 1 : is_in_string && *at == '\\';
    }
    if (out->size > 0)
        buffer_add(out, slice_between(copied, slice_end(text)));
    return out->size > 0;
}

/*
 * json-c is fed up to one } at a time. Given more, it would take a slash after the object, even on
 * the next line, for the start of a comment, and fail for both. Adds what it took to `size`.
 */
static struct json_object *parse_first(struct json_tokener *tokener, struct slice text,
                                       size_t *size) {
    struct json_object *object;
    json_tokener_reset(tokener);
    do {
        struct slice rest = slice_from(text, *size);
        const char *brace = memchr(rest.data, '}', rest.size);
        size_t piece = brace ? (size_t)(brace + 1 - rest.data) : rest.size;
        object = json_tokener_parse_ex(tokener, rest.data, (int)piece);
        *size += piece;
    } while (json_tokener_get_error(tokener) == json_tokener_continue && *size < text.size);
    return object;
}

enum record_status json_library_split(struct named_record *record, struct slice *text) {
    struct splitter *splitter = record->splitter;
    if (!splitter->json)
        splitter->json = json_tokener_new_ex(NESTING_LIMIT + 1);
    size_t size = 0;
    struct json_object *object =
        parse_first(splitter->json, slice_first(*text, RECORD_LIMIT), &size);
    enum json_tokener_error fault = json_tokener_get_error(splitter->json);
    if (fault == json_tokener_continue && !splitter->is_last && text->size < RECORD_LIMIT)
        return RECORD_INCOMPLETE;
    if (!object) {
        slice_cut(text, '\n');
        return splitter_reject(
            splitter,
            fault == json_tokener_continue
                ? "the JSON object is never closed, or is longer than 1 MiB"
            : fault == json_tokener_error_depth
                ? CAUSE_TOO_DEEP
                : arena_printf(splitter->arena, "broken JSON: %s", json_tokener_error_desc(fault)));
    }
    struct slice written = slice_first(*text, size);
    struct buffer path = {0}, quoted = {0};
    struct json_object *exact = NULL;
    if (quote_long_integers(written, &quoted)) {
        json_tokener_reset(splitter->json);
        exact = json_tokener_parse_ex(splitter->json, quoted.data, (int)quoted.size);
    }
    put_members(record, exact ? exact : object, &path);
    buffer_free(&path);
    buffer_free(&quoted);
    json_object_put(exact);
    json_object_put(object);
    *text = slice_from(*text, written.size);
    return RECORD_ROW;
}

void json_library_free(struct json_tokener *tokener) {
    if (tokener)
        json_tokener_free(tokener);
}

/* Takes the commas, brackets and space that stand between objects, but no [ that starts a log line.
 */
static bool skip_between(struct slice *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] != '{' &&
           is_one_of(text->data[size], "\n\r\t ,[]"))
        size++;
    if (size < text->size && text->data[size] != '{')
        size = slice_whole_lines(slice_first(*text, size)).size;
    *text = slice_from(*text, size);
    return size > 0;
}

static enum record_status json_split(struct splitter *splitter, struct slice *text,
                                     struct slice *cells) {
    if (text->data[0] != '{') {
        if (splitter->dialect->envelopes == ENVELOPE_PUBLISHED)
            return messages_split_bare(splitter, text, cells);
        if (skip_between(text))
            return RECORD_SKIPPED;
        slice_cut(text, '\n');
        return splitter_reject(splitter, "this is not a JSON object");
    }
    struct slice start = *text;
    struct named_record record = named_begin(splitter, cells);
    if (!json_lane_split(&record, text)) {
        record = named_begin(splitter, cells);
        enum record_status status = json_library_split(&record, text);
        if (status != RECORD_ROW)
            return status;
    }
    slice_take(text, "\n");
    return named_end(&record, start, text);
}

const struct format_kind format_json = {
    .name = "json",
    .is_open = true,
    .recognise = json_recognise,
    .describe = named_describe,
    .split = json_split,
    .split_many = json_mould_split,
    .learn = named_learn,
};
