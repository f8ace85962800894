/* One record of delimited text. libcsv is the authority, and a lane takes the plain lines. */
#pragma once

#include "kind.h"

/* Cells go into `items` while there is room, and all of them are counted. */
struct cell_list {
    struct slice *items;
    size_t room, count;
    bool lost_text; /* a cell that found no room was not empty */
};

static inline void cell_list_add(struct cell_list *cells, struct slice cell) {
    if (cells->count < cells->room)
        cells->items[cells->count] = cell;
    else
        cells->lost_text |= cell.size > 0;
    cells->count++;
}

/* Takes a line whose quotes, if any, only wrap whole cells. Takes nothing from any other line. */
bool csv_lane_split(struct slice *text, char delimiter, struct cell_list *cells);
/* The same for the first lines of `text` that each fill a row. Returns how many. */
size_t csv_lane_split_many(struct slice text, char delimiter, struct row_block block);

enum record_status csv_library_split(struct splitter *splitter, struct slice *text, char delimiter,
                                     struct cell_list *cells);
void csv_library_free(struct csv_library *library);

static inline enum record_status csv_split_record(struct splitter *splitter, struct slice *text,
                                                  char delimiter, struct cell_list *cells) {
    return csv_lane_split(text, delimiter, cells)
               ? RECORD_ROW
               : csv_library_split(splitter, text, delimiter, cells);
}
