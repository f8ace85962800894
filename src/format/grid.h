/* Cuts a run of lines into equal numbers of pieces at once, before anything looks at a piece. */
#pragma once

#include "feedtop/base/kernel.h"
#include "feedtop/base/slice.h"

enum { GRID_PIECES = 8192, GRID_LINES = 128 };

/* Of the text that it scanned, which may run a little past its lines. */
struct grid {
    size_t lines;
    bool has_quotes;
    bool has_padding; /* a blank stands next to a cut, other than one before the end of a line */
};

/*
 * Takes up to `most` lines from the start of `text`, while each has `width` pieces between
 * separators that are not in double quotes. All must fit in GRID_PIECES and GRID_LINES.
 */
KERNEL_DECLARE(struct grid, grid_cut,
               (struct slice text, char separator, size_t width, size_t most, struct slice *pieces,
                struct slice *lines));

/*
 * How many bytes are quotes, backslashes or controls, or outside quotes are blanks or }. It is 0 if
 * a control is in quotes, as a newline is after one that was left open.
 */
KERNEL_DECLARE(size_t, grid_count_json_marks, (struct slice text));
