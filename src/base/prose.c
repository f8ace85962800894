#include "feedtop/base/prose.h"

#include "feedtop/base/utf8.h"

#define COMMONEST                                                                                  \
    "the and for are was were with that this from has have had you your its but our will been "    \
    "they"

/* Any script's letters count, but not the blocks of punctuation and symbols. */
static bool is_word_character(uint32_t c) {
    if (c < 0x80)
        return is_letter((char)c) || is_digit((char)c) || c == '_';
    return c >= 0xC0 && !(c >= 0x2000 && c < 0x2C00) && !(c >= 0x3000 && c < 0x3040) &&
           !(c >= 0xFE00 && c < 0xFF10) && c < 0x1F000 && c != REPLACEMENT_CHARACTER;
}

static struct slice take_run(struct slice *text) {
    const char *start = text->data, *end = start;
    while (text->size > 0) {
        uint32_t c = utf8_take(text);
        bool joins = c < 0x80 && is_one_of((char)c, "-.'/") && end > start && text->size > 0 &&
                     (is_letter(*text->data) || is_digit(*text->data));
        if (!is_word_character(c) && !joins && !(end == start && (c == '#' || c == '@')))
            break;
        end = text->data;
    }
    return slice_between(start, end);
}

bool prose_take_word(struct slice *text, struct buffer *word) {
    while (text->size > 0) {
        struct slice run = take_run(text);
        bool has_letter = false;
        for (size_t i = 0; i < run.size && !has_letter; i++)
            has_letter = is_letter(run.data[i]) || (run.data[i] & 0x80);
        if (!has_letter || (run.size < 3 && !is_one_of(run.data[0], "#@")) ||
            (run.size <= 4 && slice_among(run, COMMONEST)))
            continue;
        word->size = 0;
        utf8_add_in_case(word, run, false);
        return true;
    }
    return false;
}

struct slice name_take_word(struct slice *name) {
    while (name->size > 0 && !is_letter(name->data[0]) && !(name->data[0] & 0x80)) {
        if (is_one_of(name->data[0], "([")) /* a unit or a remark */
            slice_cut(name, name->data[0] == '(' ? ')' : ']');
        else
            *name = slice_from(*name, 1);
    }
    size_t size = 0;
    while (size < name->size && (is_letter(name->data[size]) || (name->data[size] & 0x80))) {
        size++;
        if (size < name->size && name->data[size - 1] >= 'a' && name->data[size] >= 'A' &&
            name->data[size] <= 'Z')
            break;
    }
    struct slice word = slice_first(*name, size);
    *name = slice_from(*name, size);
    return word;
}

bool name_has_word(struct slice name, const char *words) {
    while (name.size > 0)
        if (slice_among(name_take_word(&name), words))
            return true;
    return false;
}
