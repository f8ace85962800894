/* After Langdale and Lemire, "Parsing Gigabytes of JSON per Second" (2019). */
#include "feedtop/base/vector.h"
#include "grid.h"

/* `is_open` has all its bits set while a quote from an earlier block is. */
ALWAYS_INLINE uint64_t inside_quotes(uint64_t quotes, uint64_t *is_open) {
    uint64_t inside = scan_between_pairs(quotes) ^ *is_open;
    *is_open = -(inside >> 63);
    return inside;
}

ALWAYS_INLINE uint64_t first_bits(size_t count) {
    return count >= SCAN_WIDTH ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

struct grid KERNEL(grid_cut)(struct slice text, char separator, size_t width, size_t most,
                             struct slice *pieces, struct slice *lines) {
    /* Each list starts with the cut before the text, and has the place after each cut. */
    uint32_t starts[1 + GRID_PIECES + SCAN_WIDTH], line_starts[1 + GRID_LINES + SCAN_WIDTH];
    size_t start_count = 0, line_count = 0;
    uint64_t any_quotes = 0, is_open = 0, padding = 0, last_cut = 1, last_blank = 0;
    starts[0] = line_starts[0] = 0;
    for (uint32_t at = 0; at < text.size && start_count < width * most && line_count < most;
         at += SCAN_WIDTH) {
        const char *block = text.data + at;
        uint64_t in_text = first_bits(text.size - at), newlines = scan_for(block, '\n') & in_text;
        uint64_t separators = scan_for(block, separator) & in_text;
        any_quotes |= scan_for(block, '"');
        if (any_quotes)
            separators &= ~inside_quotes(scan_for(block, '"'), &is_open);
        uint64_t cuts = separators | newlines, blanks = scan_below(block, '!') & ~cuts & in_text;
        padding |= (blanks & (cuts << 1 | last_cut)) | (separators & (blanks << 1 | last_blank));
        last_cut = cuts >> 63;
        last_blank = blanks >> 63;
        start_count += scan_list(cuts, at + 1, &starts[1 + start_count]);
        line_count += scan_list_by_bit(newlines, at + 1, &line_starts[1 + line_count], 2);
    }

    size_t taken = 0;
    most = MIN(most, MIN(line_count, start_count / width));
    // NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): each list is filled in up to its count
    for (; taken < most && starts[(taken + 1) * width] == line_starts[taken + 1]; taken++)
        lines[taken] = (struct slice){text.data + line_starts[taken],
                                      line_starts[taken + 1] - line_starts[taken]};
#pragma omp simd
    for (size_t i = 0; i < taken * width; i++) {
        pieces[i].data = text.data + starts[i];
        pieces[i].size = starts[i + 1] - starts[i] - 1;
    }
    return (struct grid){taken, any_quotes != 0, padding != 0};
}

size_t KERNEL(grid_count_json_marks)(struct slice text) {
    size_t count = 0;
    uint64_t is_open = 0;
    for (size_t at = 0; at < text.size; at += SCAN_WIDTH) {
        const char *block = text.data + at;
        uint64_t quotes = scan_for(block, '"'), inside = inside_quotes(quotes, &is_open);
        uint64_t controls = scan_below(block, ' '), in_text = first_bits(text.size - at);
        uint64_t anywhere = quotes | scan_for(block, '\\') | controls;
        uint64_t outside = (scan_below(block, '"') | scan_for(block, '}')) & ~inside;
        if (controls & inside & in_text)
            return 0;
        count += (size_t)__builtin_popcountll((anywhere | outside) & in_text);
    }
    return count;
}
