#include "feedtop/base/utf8.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <wchar.h>
#include <wctype.h>

static locale_t utf8_locale;

/* Older macOS has only the second. */
static void load_utf8_locale(void) {
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8"};
    for (size_t i = 0; i < COUNT_OF(names) && !utf8_locale; i++)
        utf8_locale = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
}

/* Switches this thread to UTF-8, and returns the locale to go back to. */
static locale_t enter_utf8(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8_locale);
    return uselocale(utf8_locale);
}

uint32_t utf8_take(struct slice *text) {
    wchar_t character = (unsigned char)text->data[0];
    size_t size = 1;
    if (character >= 0x80) {
        locale_t users = enter_utf8();
        size = mbrtowc(&character, text->data, text->size, &(mbstate_t){0});
        uselocale(users);
        if (size > 4 || character > 0x10FFFF) {
            character = REPLACEMENT_CHARACTER;
            size = 1;
        }
    }
    *text = slice_from(*text, size);
    return (uint32_t)character;
}

void utf8_add(struct buffer *out, uint32_t character) {
    if (character < 0x80) {
        buffer_add_char(out, (char)character);
        return;
    }
    locale_t users = enter_utf8();
    size_t size = wcrtomb(buffer_reserve(out, MB_LEN_MAX), (wchar_t)character, &(mbstate_t){0});
    uselocale(users);
    if (size <= 4)
        out->size += size;
    else
        buffer_add_string(out, "\uFFFD");
}

bool utf8_is_valid(struct slice text) {
    while (text.size > 0) {
        size_t before = text.size;
        if (utf8_take(&text) == REPLACEMENT_CHARACTER && before - text.size == 1)
            return false;
    }
    return true;
}

struct slice utf8_first(struct slice text, size_t size) {
    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    return slice_first(text, size);
}

void utf8_add_in_case(struct buffer *out, struct slice text, bool upper) {
    locale_t users = enter_utf8();
    while (text.size > 0) {
        wint_t character = (wint_t)utf8_take(&text);
        utf8_add(out, (uint32_t)(upper ? towupper(character) : towlower(character)));
    }
    uselocale(users);
}

int utf8_width(uint32_t character) {
    static const struct {
        uint32_t first, last;
    } unsafe[] = {{0x00, 0x1F},     {0x7F, 0x9F},     {0x61C, 0x61C},   {0x200B, 0x200B},
                  {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2060, 0x206F}, {0xFEFF, 0xFEFF}};
    if (character >= 0x20 && character < 0x7F)
        return 1;
    TABLE_EACH (range, unsafe)
        if (character >= range->first && character <= range->last)
            return -1;
    locale_t users = enter_utf8();
    int width = wcwidth((wchar_t)character);
    uselocale(users);
    return width;
}

static size_t printable_ascii_size(struct slice text) {
    size_t size = 0;
    while (size < text.size && (uint8_t)(text.data[size] - ' ') < 0x5F)
        size++;
    return size;
}

void utf8_add_visible(struct buffer *out, struct slice text) {
    while (text.size > 0) {
        size_t plain = printable_ascii_size(text);
        buffer_add(out, slice_first(text, plain));
        if ((text = slice_from(text, plain)).size == 0)
            return;
        uint32_t character = utf8_take(&text);
        if (utf8_width(character) >= 0)
            utf8_add(out, character);
        else if (character == '\t' || character == '\n' || character == '\r')
            buffer_printf(out, "\\%c", character == '\t' ? 't' : character == '\n' ? 'n' : 'r');
        else if (character < 0x80)
            buffer_printf(out, "\\x%02x", character);
        else
            buffer_printf(out, "\\u%04x", character);
    }
}

size_t utf8_visible_width(struct slice text) {
    if (printable_ascii_size(text) == text.size)
        return text.size;
    struct buffer visible = {0};
    utf8_add_visible(&visible, text);
    size_t width = 0;
    for (struct slice rest = buffer_slice(&visible); rest.size > 0;)
        width += (size_t)utf8_width(utf8_take(&rest));
    buffer_free(&visible);
    return width;
}
