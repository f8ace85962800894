#include "feedtop/base/time_stencil.h"

#include "feedtop/base/wide.h"

typedef uint8_t sixteen __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t two_words __attribute__((vector_size(16)));

#define CLOCK "00:00:00"
enum { CLOCK_SIZE = sizeof CLOCK - 1 };

static bool is_clock_at(struct slice text, size_t at) {
    for (size_t i = 0; i < CLOCK_SIZE; i++)
        if (CLOCK[i] == ':' ? text.data[at + i] != ':' : !is_digit(text.data[at + i]))
            return false;
    return at > 0 && !is_digit(text.data[at - 1]);
}

/* With AM or PM, or with no year, the clock has a say in the rest of the time. */
static bool has_plain_clock(const char *format, const struct time_stencil *stencil) {
    bool is_iso = strcmp(format, "iso") == 0;
    if (strpbrk(stencil->text + stencil->clock_at + CLOCK_SIZE, is_iso ? "aApP" : "aApP:"))
        return false;
    return is_iso ? stencil->clock_at == strlen("2020-07-12T")
                  : (strstr(format, "%T") || strstr(format, "%H:%M:%S")) && strpbrk(format, "YF");
}

void time_stencil_cut(struct time_stencil *stencil, struct slice text, const char *format) {
    size_t at = 0;
    stencil->size = 0;
    while (at + CLOCK_SIZE <= text.size && !is_clock_at(text, at))
        at++;
    if (at + CLOCK_SIZE > text.size || text.size >= STENCIL_SIZE)
        return;
    *stencil = (struct time_stencil){.clock_at = at};
    memcpy(stencil->text, text.data, text.size);
    memcpy(stencil->text + at, CLOCK, CLOCK_SIZE);
    memcpy(stencil->leeway + at, (uint8_t[]){3, 9, 0, 5, 9, 0, 5, 9}, CLOCK_SIZE);
    memset(stencil->leeway + text.size, UINT8_MAX, STENCIL_SIZE - text.size);
    at += CLOCK_SIZE;
    for (size_t i = at + 1; is_one_of(stencil->text[at], ".,") && is_digit(stencil->text[i]); i++) {
        stencil->text[i] = '0';
        stencil->leeway[i] = 9;
        stencil->fraction_mask |= i - at <= 6 ? (uint64_t)0x0F << 8 * (i - at + 1) : 0;
    }
    if (has_plain_clock(format, stencil) &&
        time_parse((struct slice){stencil->text, text.size}, format, 0, &stencil->midnight))
        stencil->size = text.size;
}

static inline bool fits(const struct time_stencil *stencil, const char *text) {
    two_words misfits = {0};
#pragma GCC unroll 3
    for (size_t at = 0; at < STENCIL_SIZE; at += sizeof(sixteen))
        misfits |=
            (two_words)((*(const sixteen *)(text + at) ^ *(const sixteen *)(stencil->text + at)) >
                        *(const sixteen *)(stencil->leeway + at));
    return (misfits[0] | misfits[1]) == 0;
}

size_t time_stencil_read(const struct time_stencil *stencil, const struct slice *cells,
                         size_t stride, size_t count, timestamp *restrict times) {
    for (size_t i = 0; i < count; i++, cells += stride) {
        if (cells->size != stencil->size || cells->size == 0 || !fits(stencil, cells->data))
            return i;
        const char *clock = cells->data + stencil->clock_at;
        uint64_t digits = word_at(clock) ^ word_at(CLOCK), pairs = 10 * digits + (digits >> 8);
        uint64_t seconds = 3600 * (pairs & 0xFF) + 60 * (pairs >> 24 & 0xFF) + (pairs >> 48 & 0xFF);
        if (seconds >= DAY / SECOND)
            return i;
        times[i] =
            stencil->midnight.time + (timestamp)seconds * SECOND +
            (timestamp)word_as_digits(word_at(clock + CLOCK_SIZE - 1) & stencil->fraction_mask);
    }
    return count;
}
