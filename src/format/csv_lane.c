#include "csv_record.h"
#include "scan.h"

/* Trims a cell and unwraps its quotes, counting those. */
static inline struct slice unwrap(struct slice cell, size_t *wrapping_quotes) {
    if (cell.size == 0 || ((uint8_t)cell.data[0] > '"' && (uint8_t)cell.data[cell.size - 1] > '"'))
        return cell;
    if (cell.data[0] != '"' || cell.data[cell.size - 1] != '"')
        cell = slice_trim(cell);
    if (cell.size < 2 || cell.data[0] != '"' || cell.data[cell.size - 1] != '"')
        return cell;
    *wrapping_quotes += 2;
    return (struct slice){cell.data + 1, cell.size - 2};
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
