/* Which columns give the time, and how it is written. */
#pragma once

#include "feedtop/base/time_format.h"
#include "sample.h"

enum { LONGEST_TIME = 96 };

/* A time that is spread over several cells, put together with spaces. */
struct joined_time {
    char text[LONGEST_TIME + READ_PADDING];
    size_t size;
};

static inline void joined_time_add(struct joined_time *joined, struct slice cell) {
    if (joined->size > 0 && joined->size < LONGEST_TIME && cell.size > 0)
        joined->text[joined->size++] = ' ';
    cell = slice_first(cell, LONGEST_TIME - joined->size);
    if (cell.size > 0)
        memcpy(joined->text + joined->size, cell.data, cell.size);
    joined->size += cell.size;
}

/* By the first format that fits, so the day and the month may be swapped. */
bool cell_read_any_time(struct slice cell, struct written_time *written);
bool cell_looks_like_time(struct slice cell);
/* As in 11:58:00 AM, with no date. */
bool cell_is_time_of_day(struct slice cell);
/* Reads by the format, or else as ISO 8601, which cannot be mistaken for anything. */
bool read_time(struct slice text, const char *format, timestamp now, struct written_time *written);
/* Sets the reader's time columns, format and zone, and the time of each row of the sample. */
bool infer_time(struct reader *reader, struct sample *sample, bool is_stream, struct error *error);
