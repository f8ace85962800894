#include "feedtop/base/slice.h"

#include "feedtop/base/wide.h"

bool slice_equal_folded(struct slice a, struct slice b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

bool slice_contains_folded(struct slice text, struct slice part) {
    for (size_t i = 0; i + part.size <= text.size; i++)
        if (slice_equal_folded((struct slice){text.data + i, part.size}, part))
            return true;
    return false;
}

bool slice_among(struct slice text, const char *words) {
    for (struct slice rest = slice_of(words); rest.size > 0;)
        if (slice_equal_folded(text, slice_cut(&rest, ' ')))
            return true;
    return false;
}

bool slice_starts_with(struct slice text, const char *prefix) {
    return slice_is(slice_first(text, strlen(prefix)), prefix);
}

bool slice_ends_with(struct slice text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && slice_is(slice_from(text, text.size - size), suffix);
}

bool slice_take(struct slice *text, const char *prefix) {
    if (!slice_starts_with(*text, prefix))
        return false;
    *text = slice_from(*text, strlen(prefix));
    return true;
}

struct slice slice_cut(struct slice *text, char separator) {
    if (text->size == 0)
        return *text;
    const char *found = memchr(text->data, separator, text->size);
    struct slice before = found ? slice_between(text->data, found) : *text;
    *text = slice_from(*text, before.size + (found != NULL));
    return before;
}

struct slice slice_take_word(struct slice *text) {
    size_t size = 0;
    while (size < text->size && !is_blank(text->data[size]))
        size++;
    struct slice word = slice_first(*text, size);
    *text = slice_trim(slice_from(*text, size));
    return word;
}

VECTOR_CLONES size_t slice_count(struct slice text, char byte) {
    enum { BLOCK = 128 }; /* a byte-wide counter over a fixed block compiles to vector code */
    size_t total = 0;
    for (; text.size >= BLOCK; text = slice_from(text, BLOCK)) {
        uint8_t in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block = (uint8_t)(in_block + (text.data[i] == byte));
        total += in_block;
    }
    for (size_t i = 0; i < text.size; i++)
        total += text.data[i] == byte;
    return total;
}

struct slice slice_whole_lines(struct slice text) {
    while (text.size > 0 && text.data[text.size - 1] != '\n')
        text.size--;
    return text;
}

int slice_compare(struct slice a, struct slice b) {
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : COMPARE(a.size, b.size);
}

static struct slice take_number(struct slice *text) {
    while (text->size > 1 && text->data[0] == '0' && is_digit(text->data[1]))
        *text = slice_from(*text, 1);
    struct slice digits = {text->data, 0};
    while (digits.size < text->size && is_digit(text->data[digits.size]))
        digits.size++;
    *text = slice_from(*text, digits.size);
    return digits;
}

int slice_compare_natural(struct slice a, struct slice b) {
    struct slice left = a, right = b;
    while (left.size > 0 && right.size > 0) {
        int order;
        if (is_digit(left.data[0]) && is_digit(right.data[0])) {
            struct slice x = take_number(&left), y = take_number(&right);
            order = x.size != y.size ? COMPARE(x.size, y.size) : slice_compare(x, y);
        } else {
            order =
                COMPARE((uint8_t)ascii_lower(left.data[0]), (uint8_t)ascii_lower(right.data[0]));
            left = slice_from(left, 1);
            right = slice_from(right, 1);
        }
        if (order)
            return order;
    }
    return left.size != right.size ? COMPARE(left.size, right.size) : slice_compare(a, b);
}

static char *copy_into(char *zeroed, struct slice text) {
    return text.size ? memcpy(zeroed, text.data, text.size) : zeroed;
}

char *slice_duplicate(struct slice text) {
    return copy_into(memory_zeroed(text.size + 1, 1), text);
}

struct slice slice_copy(struct arena *arena, struct slice text) {
    return (struct slice){copy_into(arena_allocate(arena, text.size + 1), text), text.size};
}
