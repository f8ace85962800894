#include "csv_record.h"
#include "feedtop/base/vector.h"
#include "grid.h"

static inline bool is_wrapped(struct slice cell) {
    return cell.data[0] == '"' && cell.size >= 2 && cell.data[cell.size - 1] == '"';
}

/* Trims a cell and unwraps its quotes, counting those. */
static inline struct slice unwrap(struct slice cell, size_t *wrapping_quotes) {
    if (!is_wrapped(cell)) {
        if (cell.size == 0 ||
            ((uint8_t)cell.data[0] > ' ' && (uint8_t)cell.data[cell.size - 1] > ' '))
            return cell;
        if (!is_wrapped(cell = slice_trim(cell)))
            return cell;
    }
    *wrapping_quotes += 2;
    return (struct slice){cell.data + 1, cell.size - 2};
}

size_t csv_lane_split_many(struct slice text, char delimiter, struct row_block block) {
    struct grid grid =
        BEST_KERNEL(grid_cut)(text, delimiter, block.width, block.room, block.cells, block.records);
    if (grid.lines == 0)
        return 0;
    /* Plain lines can only have a carriage return, or blanks, at their ends. */
    size_t step = grid.has_quotes || grid.has_padding ? 1 : block.width, wrapping_quotes = 0;
    for (size_t i = step - 1; i < grid.lines * block.width; i += step)
        block.cells[i] = unwrap(block.cells[i], &wrapping_quotes);
    struct slice taken = slice_between(text.data, slice_end(block.records[grid.lines - 1]));
    return !grid.has_quotes || slice_count(taken, '"') == wrapping_quotes ? grid.lines : 0;
}

VECTOR_CLONES bool csv_lane_split(struct slice *text, char delimiter, struct cell_list *cells) {
    struct cell_list found = {.items = cells->items, .room = cells->room};
    const char *cell_start = text->data;
    size_t quote_count = 0, wrapping_quotes = 0;
    uint64_t line_end = 0;
    for (const char *block = text->data; !line_end; block += SCAN_WIDTH) {
        uint64_t newlines = scan_for(block, '\n'), in_line = newlines ^ (newlines - 1);
        uint64_t quotes = scan_for(block, '"') & in_line,
                 ends = scan_for(block, delimiter) & in_line;
        line_end = newlines & in_line;
        if (quotes || quote_count % 2) {
            ends &= ~(scan_between_pairs(quotes) ^ -(uint64_t)(quote_count % 2));
            quote_count += (size_t)__builtin_popcountll(quotes);
        }
        for (ends |= line_end; ends; ends &= ends - 1) {
            const char *cell_end = block + __builtin_ctzll(ends);
            cell_list_add(&found, unwrap(slice_between(cell_start, cell_end), &wrapping_quotes));
            cell_start = cell_end + 1;
        }
    }
    if (quote_count != wrapping_quotes)
        return false;
    *cells = found;
    *text = slice_between(cell_start, slice_end(*text));
    return true;
}
