#include "feedtop/base/utf8.h"
#include "feedtop/base/wide.h"
#include "json_record.h"

#include <limits.h>

enum { LONGEST_PATH = 256, DEEPEST = 8 };

/* The text ends with a newline and then padding, which is what stops each scan. */
struct lane {
    struct named_record *record;
    const char *at, *end;
    bool spans_lines, checks_numbers;
    char path[LONGEST_PATH];
};

static inline void skip_space(struct lane *lane) {
    while ((uint8_t)*lane->at <= ' ' && lane->at + 1 < lane->end && is_one_of(*lane->at, " \t\r\n"))
        lane->spans_lines |= *lane->at++ == '\n';
}

static inline bool accept(struct lane *lane, char c) {
    if (*lane->at != c)
        skip_space(lane);
    if (*lane->at != c)
        return false;
    lane->at++;
    return true;
}

/* The first quote, backslash or control character. */
static inline const char *find_string_stop(const char *at) {
    const uint64_t ones = 0x0101010101010101U;
    for (;; at += 8) {
        uint64_t word = word_at(at);
        uint64_t stops =
            (((word ^ '"' * ones) - ones) | ((word ^ '\\' * ones) - ones) | (word - ' ' * ones)) &
            ~word & 0x80 * ones;
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

/* The character of \uXXXX, or 0. Surrogates are left to the library. */
static uint32_t escaped_character(const char *at) {
    uint32_t character = 0;
    for (int i = 2; i < 6 && at[1] == 'u'; i++) {
        char c = ascii_lower(at[i]);
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return 0;
        character = 16 * character + (uint32_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return character >= 0xD800 && character <= 0xDFFF ? 0 : character;
}

__attribute__((noinline)) static bool take_escaped(struct lane *lane, struct slice *text) {
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    const char *end = find_string_stop(lane->at);
    while (*end == '\\' && (is_one_of(end[1], written) || escaped_character(end)))
        end = find_string_stop(end + 2);
    if (*end != '"')
        return false;
    size_t room = (size_t)(end - lane->at) + MB_LEN_MAX; /* so that the buffer never has to grow */
    struct buffer plain = {arena_allocate(lane->record->splitter->arena, room), 0, room};
    for (; lane->at < end; lane->at++) {
        if (*lane->at == '\\' && lane->at[1] == 'u') {
            utf8_add(&plain, escaped_character(lane->at));
            lane->at += 5;
        } else {
            buffer_add_char(&plain,
                            (char)(*lane->at == '\\' ? meant[strchr(written, *++lane->at) - written]
                                                     : *lane->at));
        }
    }
    *text = buffer_slice(&plain);
    lane->at++;
    return true;
}

/* The end of a string with no escape, or of a number that the library would print as it is. Or
 * NULL. */
static const char *find_item_end(const char *at) {
    if (*at == '"')
        return *find_string_stop(at + 1) == '"' ? find_string_stop(at + 1) + 1 : NULL;
    const char *digits = at + (*at == '-'), *end = digits;
    while (is_digit(*end))
        end++;
    if (end == digits || end - digits > 18 || (*digits == '0' && end - digits > 1))
        return NULL;
    if (*end != '.' || !is_digit(end[1]))
        return *at == '-' && *digits == '0' ? NULL : end;
    for (end++; is_digit(*end);)
        end++;
    return end;
}

/* An array of such items is text, without the spaces between them. */
__attribute__((noinline)) static bool take_array(struct lane *lane, struct slice *text) {
    const char *start = lane->at++;
    if (!accept(lane, ']')) {
        do {
            skip_space(lane);
            if (!(lane->at = find_item_end(lane->at)))
                return false;
        } while (accept(lane, ','));
        if (!accept(lane, ']'))
            return false;
    }
    char *compact = arena_allocate(lane->record->splitter->arena, (size_t)(lane->at - start));
    *text = (struct slice){compact, 0};
    for (bool is_in_string = false; start < lane->at; start++) {
        is_in_string ^= *start == '"';
        if (is_in_string || *start > ' ')
            compact[text->size++] = *start;
    }
    return true;
}

/* From just after the opening quote. */
static inline bool take_string(struct lane *lane, struct slice *text) {
    const char *stop = find_string_stop(lane->at);
    if (*stop != '"')
        return take_escaped(lane, text);
    *text = slice_between(lane->at, stop);
    lane->at = stop + 1;
    return true;
}

/* A number or a word, up to the first byte that is a brace, a comma, or below '#'. */
static inline bool take_bare(struct lane *lane, struct slice *text) {
    const uint64_t ones = 0x0101010101010101U;
    const char *end = lane->at;
    for (uint64_t stops = 0; !stops;) {
        uint64_t word = word_at(end);
        stops =
            (((word ^ ',' * ones) - ones) | ((word ^ '}' * ones) - ones) | (word - '#' * ones)) &
            ~word & 0x80 * ones;
        end += stops ? __builtin_ctzll(stops) / 8 : 8;
    }
    *text = slice_between(lane->at, end);
    lane->at = end;
    if (!is_digit(text->data[0]) && text->data[0] != '-')
        return json_take_word(text);
    return !lane->checks_numbers || number_parse_padded(*text, '.', &(double){0});
}

static bool take_members(struct lane *lane, size_t prefix, int depth) {
    if (accept(lane, '}'))
        return true;
    do {
        struct slice name, value;
        if (!accept(lane, '"') || !take_string(lane, &name) || !accept(lane, ':'))
            return false;
        skip_space(lane);
        bool is_object = *lane->at == '{';
        if (is_object || prefix > 0) {
            if (prefix + name.size >= LONGEST_PATH)
                return false;
            memcpy(lane->path + prefix, name.data, name.size);
            name = (struct slice){lane->path, prefix + name.size};
            lane->path[name.size] = '.';
        }
        if (is_object) {
            lane->at++;
            if (depth == DEEPEST || !take_members(lane, name.size + 1, depth + 1))
                return false;
        } else if (accept(lane, '"')  ? take_string(lane, &value)
                   : *lane->at == '[' ? take_array(lane, &value)
                                      : take_bare(lane, &value)) {
            named_put(lane->record, name, value);
        } else {
            return false;
        }
    } while (accept(lane, ','));
    return accept(lane, '}');
}

bool json_lane_split(struct named_record *record, struct slice *text) {
    struct lane lane;
    lane.record = record;
    lane.end = slice_end(*text);
    lane.spans_lines = false;
    /* An object of several lines goes to the library when a chunk cuts it, so there the lane may
     * take no number that the library would refuse. */
    do {
        lane.checks_numbers = lane.spans_lines;
        lane.at = text->data;
        if (!accept(&lane, '{') || !take_members(&lane, 0, 0))
            return false;
    } while (lane.spans_lines && !lane.checks_numbers);
    *text = slice_between(lane.at, lane.end);
    return true;
}
