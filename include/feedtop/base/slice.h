/* Bytes that belong to someone else. */
#pragma once

#include "feedtop/base/memory.h"

struct slice {
    const char *data;
    size_t size;
};

/* For printf: "%.*s", SLICE_ARGS(text). */
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data ? (slice).data : ""

static inline struct slice slice_of(const char *string) {
    return (struct slice){string, strlen(string)};
}

static inline struct slice slice_between(const char *start, const char *end) {
    return (struct slice){start, (size_t)(end - start)};
}

static inline const char *slice_end(struct slice text) {
    return text.data + text.size;
}

static inline struct slice slice_from(struct slice text, size_t offset) {
    return (struct slice){text.data + offset, text.size - offset};
}

static inline struct slice slice_first(struct slice text, size_t most) {
    return (struct slice){text.data, MIN(text.size, most)};
}

static inline bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size &&
           (a.size == 0 || (a.data && b.data && memcmp(a.data, b.data, a.size) == 0));
}

static inline bool slice_is(struct slice text, const char *string) {
    return slice_equal(text, slice_of(string));
}

/* Unlike <ctype.h>, these mean the same in every locale. */
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c);
}

static inline char ascii_lower(char c) {
    return (char)(is_letter(c) ? c | 0x20 : c);
}

static inline struct slice slice_trim(struct slice text) {
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    while (text.size > 0 && is_blank(text.data[0]))
        text = slice_from(text, 1);
    return text;
}

/* "Folded" ignores the case of ASCII letters. */
bool slice_equal_folded(struct slice a, struct slice b);
bool slice_contains_folded(struct slice text, struct slice part);
/* Whether `text` is, folded, one of the space-separated `words`. */
bool slice_among(struct slice text, const char *words);
bool slice_starts_with(struct slice text, const char *prefix);
bool slice_ends_with(struct slice text, const char *suffix);
/* Drops `prefix` from the front of `text`, if it is there. */
bool slice_take(struct slice *text, const char *prefix);
/* Returns what comes before the first `separator`, and leaves in `text` what comes after it. */
struct slice slice_cut(struct slice *text, char separator);
/* Takes what comes before the first blank, and the blanks after it. */
struct slice slice_take_word(struct slice *text);
size_t slice_count(struct slice text, char byte);
/* `text` up to and including its last newline. */
struct slice slice_whole_lines(struct slice text);
int slice_compare(struct slice a, struct slice b);
/* Orders runs of digits by value, so that pump-2 comes before pump-10. */
int slice_compare_natural(struct slice a, struct slice b);

/* Copies end in a NUL. */
char *slice_duplicate(struct slice text);
struct slice slice_copy(struct arena *arena, struct slice text);
