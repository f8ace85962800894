/* Columns that are lined up with spaces, as vmstat prints them. */
#include "cell.h"
#include "named.h"
#include "table.h"
#include "times.h"

static const char padded_time_name[sizeof "time" + READ_PADDING] = "time";

static struct slice take_word(struct slice *line) {
    size_t size = 0;
    while (size < line->size && !is_blank(line->data[size]))
        size++;
    struct slice word = slice_first(*line, size);
    *line = slice_trim(slice_from(*line, size));
    return word;
}

/* As sar has it, every line starts with the time of day, even the header. */
static void take_time_of_day(struct slice *line, struct cell_list *cells) {
    struct slice rest = *line, time = take_word(&rest), after = rest, next = take_word(&after);
    if (!cell_is_time_of_day(time))
        return;
    if (slice_among(next, "am pm")) {
        time = slice_between(time.data, slice_end(next));
        rest = after;
    }
    *line = rest;
    bool is_header = rest.size > 0;
    while (rest.size > 0 && is_header)
        is_header = cell_classify(take_word(&rest), NULL) == CELL_TEXT;
    cell_list_add(cells, is_header ? slice_of(padded_time_name) : time);
}

static void add_words(struct slice line, bool joins_times, struct cell_list *cells) {
    cells->count = 0;
    cells->lost_text = false;
    take_time_of_day(&line, cells);
    while (line.size > 0) {
        struct slice word = take_word(&line), rest = line,
                     both = slice_between(word.data, slice_end(take_word(&rest)));
        if (joins_times && memchr(line.data, ':', MIN(line.size, 3)) &&
            cell_looks_like_time(both)) {
            word = both;
            line = rest;
        }
        cell_list_add(cells, word);
    }
}

/* A date and its time of day are one cell where the header has one name for them. */
static enum record_status split_line(struct splitter *splitter, struct slice *text, char delimiter,
                                     struct cell_list *cells) {
    struct slice line = slice_trim(slice_cut(text, '\n'));
    add_words(line, false, cells);
    if (cells->lost_text)
        add_words(line, true, cells);
    return RECORD_ROW;
}

static enum record_status split_joining_times(struct splitter *splitter, struct slice *text,
                                              char delimiter, struct cell_list *cells) {
    add_words(slice_trim(slice_cut(text, '\n')), true, cells);
    return RECORD_ROW;
}

static bool has_no_delimiter(struct slice line) {
    for (size_t i = 0; i < line.size; i++)
        if (is_one_of(line.data[i], ",;|\t"))
            return false;
    return true;
}

static bool is_table(struct slice text, table_splitter *split) {
    struct head head;
    head_read(&head, text, split, ' ');
    const struct head_row *header = head.rows.count ? head_find_layout(&head).header : NULL;
    bool fits = head.usual_count >= 2 && head.consistency >= 0.8 &&
                (header ? header->count >= head.usual_count && head.typed_share > 0
                        : head.typed_share >= 0.7);
    head_free(&head);
    return fits;
}

static enum certainty columns_recognise(struct slice text, const struct feed_settings *settings) {
    bool is_w3c_log =
        slice_starts_with(text, "#") && memmem(text.data, MIN(text.size, 1000), "#Fields: ", 9);
    if (settings->delimiter || !(is_w3c_log || most_lines(text, has_no_delimiter)))
        return NOT_THIS;
    return is_table(text, split_line) || is_table(text, split_joining_times) ? PROBABLY : NOT_THIS;
}

static bool columns_describe(struct dialect *dialect, struct schema *schema, struct slice text,
                             const struct feed_settings *settings, struct error *error) {
    struct head head;
    head_read(&head, text,
              is_table(text, split_line) || !is_table(text, split_joining_times)
                  ? split_line
                  : split_joining_times,
              ' ');
    bool is_described = table_describe(dialect, schema, &head, settings, error);
    head_free(&head);
    return is_described;
}

static enum record_status columns_split(struct splitter *splitter, struct slice *text,
                                        struct slice *items) {
    struct cell_list cells = {.items = items, .room = splitter->dialect->column_of_field.count};
    struct slice record = *text;
    split_line(splitter, text, ' ', &cells);
    if (cells.count > 0 && slice_among(items[0], "average: summary: total:"))
        return RECORD_SKIPPED;
    return table_judge(splitter, split_line, record, text, &cells);
}

static void columns_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                          struct slice *text) {
    table_learn(splitter, split_line, dialect, schema, text);
}

const struct format_kind format_columns = {
    .name = "columns",
    .recognise = columns_recognise,
    .describe = columns_describe,
    .split = columns_split,
    .learn = columns_learn,
};
