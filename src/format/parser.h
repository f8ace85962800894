/* A block of split records on its way into a batch. */
#pragma once

#include "grid.h"
#include "times.h"

enum { BLOCK_CELLS = GRID_PIECES, BLOCK_RECORDS = GRID_LINES };
_Static_assert(BLOCK_CELLS >= 2 * COLUMN_LIMIT, "the widest row and its labels must fit");

struct parser {
    struct splitter splitter;
    const struct reader *reader;
    const struct dialect *dialect;
    struct passage passage;
    timestamp now; /* for dates with no year */
    struct parsed *parsed;

    size_t rows, width;
    struct slice cells[BLOCK_CELLS];
    struct slice records[BLOCK_RECORDS];
    const char *lesson; /* the first record that has something to teach, or NULL */

    const char *counted_to; /* newlines are counted only when a reject needs its line */
    uint64_t counted_line;
};

void parser_begin(struct parser *parser, const struct reader *reader, struct passage passage,
                  struct arena *arena);
/* Ends the block before `row`, and the parse with it. Does not if that row was just learned from.
 */
bool parser_stop_for_lesson(struct parser *parser, size_t row);
struct slice parser_time_text(const struct parser *parser, size_t row, struct joined_time *joined);
/* Converts the block's cells of one column into the batch, after the rows that it has. */
void convert_column(struct parser *parser, uint32_t column);
