/* UTF-8, whatever the user's locale is. */
#pragma once

#include "feedtop/base/buffer.h"

#define REPLACEMENT_CHARACTER 0xFFFDU
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Takes one character from text that is not empty. An invalid byte gives REPLACEMENT_CHARACTER. */
uint32_t utf8_take(struct slice *text);
void utf8_add(struct buffer *out, uint32_t character);
bool utf8_is_valid(struct slice text);
/* At most `size` bytes of `text`, ending between characters. */
struct slice utf8_first(struct slice text, size_t size);
void utf8_add_in_case(struct buffer *out, struct slice text, bool upper);

/* Cells on a terminal, or -1 for what could move the cursor, hide or reorder text. */
int utf8_width(uint32_t character);
/* Adds `text` with those characters spelled out, as \x1b or \u202e. */
void utf8_add_visible(struct buffer *out, struct slice text);
/* The cells that text takes once it is made visible. */
size_t utf8_visible_width(struct slice text);
