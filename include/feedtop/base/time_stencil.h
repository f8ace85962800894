/* A lane for times. Neighbouring rows mostly differ only in the digits of their clocks. */
#pragma once

#include "feedtop/base/time_format.h"

enum { STENCIL_SIZE = 48 };

/* Zeroed, it fits nothing. */
struct time_stencil {
    size_t size, clock_at;
    uint64_t fraction_mask;
    struct written_time midnight;
    char text[STENCIL_SIZE];      /* with the clock at zero */
    uint8_t leeway[STENCIL_SIZE]; /* the most by which each character may differ */
};

/* Cuts it from a time that has HH:MM:SS in it, and that time_parse reads by `format`. */
void time_stencil_cut(struct time_stencil *stencil, struct slice text, const char *format);

/*
 * Reads the first of `count` cells, which lie `stride` apart, for as long as they fit. Returns how
 * many. READ_PADDING must follow each.
 */
size_t time_stencil_read(const struct time_stencil *stencil, const struct slice *cells,
                         size_t stride, size_t count, timestamp *times);
