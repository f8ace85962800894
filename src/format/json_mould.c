/*
 * Most lines of JSON differ from the one before only in their values. So the first line is a mould:
 * the others are cut at their commas, and each piece must have the same text round its value.
 */
#include "feedtop/base/wide.h"
#include "grid.h"
#include "json_record.h"

struct member {
    struct slice before, after;
    uint32_t field;
};

struct json_mould {
    struct member members[COLUMN_LIMIT];
    struct slice pieces[GRID_PIECES];
};

/* Whether `at` starts with `expected`. READ_PADDING follows both. */
static inline bool repeats(const char *at, struct slice expected) {
    uint64_t differences = 0;
    for (; expected.size > 8; at += 8, expected = slice_from(expected, 8))
        differences |= word_at(at) ^ word_at(expected.data);
    return (differences | (word_at(at) ^ word_at(expected.data)) << (64 - 8 * expected.size)) == 0;
}

static int compare_with_piece(const void *cell, const void *piece) {
    uintptr_t at = (uintptr_t)((const struct slice *)cell)->data;
    const struct slice *within = piece;
    return at < (uintptr_t)within->data ? -1 : at >= (uintptr_t)slice_end(*within);
}

/* Fails unless each piece of the first line has the value of one field, as it was written. */
static bool make_mould(struct row_block block, const struct slice *pieces, size_t count,
                       struct member *members) {
    memset(members, 0, count * sizeof *members);
    for (uint32_t field = 0; field < block.width; field++) {
        struct slice cell = block.cells[field];
        if (!cell.data)
            continue;
        const struct slice *piece =
            bsearch(&cell, pieces, count, sizeof *pieces, compare_with_piece);
        if (!piece || members[piece - pieces].before.data)
            return false;
        bool is_string = cell.data[-1] == '"';
        const char *end = slice_end(cell) + (is_string ? 1 : cell.size == 0 ? strlen("null") : 0);
        members[piece - pieces] = (struct member){slice_between(piece->data, cell.data - is_string),
                                                  slice_between(end, slice_end(*piece)), field};
    }
    return true;
}

/* Adds to `quotes` the two that a string has. */
static inline bool take_value(struct slice *value, size_t *quotes) {
    if (is_digit(value->data[0]) || value->data[0] == '-')
        return true;
    if (value->data[0] != '"')
        return json_take_word(value);
    if (value->size < 2 || value->data[value->size - 1] != '"')
        return false;
    *value = (struct slice){value->data + 1, value->size - 2};
    *quotes += 2;
    return true;
}

/* Takes one member from each line, and returns how many lines in a row had it. */
static size_t take_member(struct member member, const struct slice *pieces, size_t stride,
                          size_t lines, struct row_block block, size_t *quotes) {
    size_t around = member.before.size + member.after.size, counted = *quotes;
    struct slice *cell = &block.cells[member.field];
    for (size_t line = 0; line < lines; line++, pieces += stride, cell += block.width) {
        struct slice value = {pieces->data + member.before.size, pieces->size - around};
        if (pieces->size <= around || !repeats(pieces->data, member.before) ||
            (member.after.size > 0 && !repeats(slice_end(value), member.after)) ||
            !take_value(&value, &counted))
            return line;
        *cell = value;
    }
    *quotes = counted;
    return lines;
}

static size_t count_marks(const struct slice *records, size_t lines) {
    return BEST_KERNEL(grid_count_json_marks)(
        slice_between(records[0].data, slice_end(records[lines - 1])));
}

/* Returns how many lines fit the mould. If that is all of them, `quotes` has their strings'. */
static size_t take_members(const struct json_mould *mould, size_t count, size_t lines,
                           struct row_block block, size_t *quotes) {
    *quotes = 0;
    for (size_t i = 0; i < count; i++)
        lines = take_member(mould->members[i], &mould->pieces[i], count, lines, block, quotes);
    return lines;
}

/* The number of values in the first line, or 0 unless the line is one object with no escape. */
static size_t split_first_line(struct splitter *splitter, struct slice text, struct slice *cells) {
    struct slice line = slice_cut(&text, '\n'), rest = {line.data, line.size + 1};
    struct named_record record = named_begin(splitter, cells);
    if (text.size == 0 || line.data[0] != '{' || memchr(line.data, '\\', line.size) ||
        !json_lane_split(&record, &rest) || record.has_new_names ||
        !(slice_is(rest, "\n") || slice_is(rest, "\r\n")))
        return 0;
    size_t count = 0;
    for (size_t field = 0; field < record.width; field++)
        count += cells[field].data != NULL;
    return count;
}

size_t json_mould_split(struct splitter *splitter, struct slice text, struct row_block block) {
    size_t count = split_first_line(splitter, text, block.cells), first_quotes, quotes;
    if (count == 0)
        return 0;
    if (!splitter->mould)
        splitter->mould = memory_resize(NULL, 1, sizeof *splitter->mould);
    struct json_mould *mould = splitter->mould;
    size_t lines =
        BEST_KERNEL(grid_cut)(text, ',', count, block.room, mould->pieces, block.records).lines;
    if (lines < 2 || !make_mould(block, mould->pieces, count, mould->members) ||
        take_members(mould, count, 1, block, &first_quotes) == 0)
        return 0;
    if (count < block.width)
        memset(block.cells, 0, lines * block.width * sizeof *block.cells);
    size_t fitting = take_members(mould, count, lines, block, &quotes);
    if (fitting < lines)
        take_members(mould, count, fitting, block, &quotes);
    /* The mould's own marks and the strings' quotes are all, unless a value has one within it. */
    size_t own_marks = count_marks(block.records, 1) - first_quotes;
    return count_marks(block.records, fitting) == fitting * own_marks + quotes ? fitting : 0;
}
