/* Columns that are lined up with spaces, as vmstat prints them. */
#include "cell.h"
#include "named.h"
#include "table.h"
#include "times.h"

static const char padded_time_name[sizeof "time" + READ_PADDING] = "time";

/* Empty unless the line starts with one. */
static struct slice take_time_of_day(struct slice *line) {
    struct slice rest = *line, time = slice_take_word(&rest), after = rest,
                 next = slice_take_word(&after);
    if (!cell_is_time_of_day(time))
        return (struct slice){0};
    bool has_meridiem = slice_among(next, "am pm");
    *line = has_meridiem ? after : rest;
    return has_meridiem ? slice_between(time.data, slice_end(next)) : time;
}

/* As sar has it, every line starts with the time of day, even the header. */
static void add_time_of_day(struct slice *line, struct cell_list *cells) {
    struct slice time = take_time_of_day(line), rest = *line;
    if (time.size == 0)
        return;
    bool is_header = rest.size > 0;
    while (rest.size > 0 && is_header)
        is_header = cell_classify(slice_take_word(&rest), NULL) == CELL_TEXT;
    cell_list_add(cells, is_header ? slice_of(padded_time_name) : time);
}

static void add_words(struct slice line, bool joins_times, struct cell_list *cells) {
    cells->count = 0;
    cells->lost_text = false;
    add_time_of_day(&line, cells);
    while (line.size > 0) {
        struct slice word = slice_take_word(&line), rest = line,
                     both = slice_between(word.data, slice_end(slice_take_word(&rest)));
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
                        : head.typed_share >= 0.6);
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

/* sar and its like give the date once, in their first line, and then only times of day. */
struct first_instant {
    timestamp day, clock; /* `day` is TIME_NONE if no line gives it */
};

static bool read_clock(struct slice text, timestamp *clock) {
    struct written_time written;
    if (!time_parse(text, "%H:%M:%S", 0, &written))
        return false;
    *clock = written.time - round_down(written.time, DAY);
    return true;
}

/* The locales that have AM and PM put the month first. With any other, the date has to show it. */
static timestamp read_day(struct slice text, bool has_meridiem) {
    static const char *const orders[][2] = {
        {"%Y-%m-%d"}, {"%d.%m.%Y"}, {"%m/%d/%Y", "%d/%m/%Y"}, {"%m/%d/%y", "%d/%m/%y"}};
    TABLE_EACH (order, orders) {
        struct written_time own, rival;
        bool is_own = time_parse(text, (*order)[0], 0, &own),
             is_rival = (*order)[1] && time_parse(text, (*order)[1], 0, &rival);
        if (is_own && is_rival)
            return has_meridiem || own.time == rival.time ? own.time : TIME_NONE;
        if (is_own || is_rival)
            return is_own ? own.time : rival.time;
    }
    return TIME_NONE;
}

static struct first_instant find_first_instant(struct slice text) {
    struct first_instant first = {TIME_NONE, 0};
    struct slice banner = slice_cut(&text, '\n'), line = {0};
    while (line.size == 0 && text.size > 0)
        line = slice_trim(slice_cut(&text, '\n'));
    struct slice clock = take_time_of_day(&line);
    if (!slice_take(&banner, "Linux ") || clock.size == 0 || !read_clock(clock, &first.clock))
        return first;
    while (banner.size > 0 && first.day == TIME_NONE)
        first.day = read_day(slice_take_word(&banner), is_letter(clock.data[clock.size - 1]));
    return first;
}

static struct slice with_date(const struct first_instant *first, struct slice cell,
                              struct arena *arena) {
    timestamp clock;
    if (first->day == TIME_NONE || !read_clock(cell, &clock))
        return cell;
    timestamp time = first->day + clock + (clock < first->clock ? DAY : 0);
    return slice_copy(arena, slice_of(timestamp_label(time, "%F %T").text));
}

static bool columns_describe(struct dialect *dialect, struct schema *schema, struct slice text,
                             const struct feed_settings *settings, struct error *error) {
    struct first_instant first = find_first_instant(text);
    struct head head;
    head_read(&head, text,
              is_table(text, split_line) || !is_table(text, split_joining_times)
                  ? split_line
                  : split_joining_times,
              ' ');
    bool is_described = table_describe(dialect, schema, &head, settings, error);
    head_free(&head);
    /* It is described again once there are rows. Messages may be empty. */
    if (!dialect->kind && (text.size > 0 || dialect->envelopes))
        return is_described;
    dialect->state = memcpy(NEW(struct first_instant), &first, sizeof first);
    dialect->has_one_date = first.day != TIME_NONE;
    return is_described;
}

static enum record_status columns_split(struct splitter *splitter, struct slice *text,
                                        struct slice *items) {
    struct cell_list cells = {.items = items, .room = splitter->dialect->column_of_field.count};
    struct slice record = *text;
    split_line(splitter, text, ' ', &cells);
    if (cells.count > 0 && slice_among(items[0], "average: summary: total:"))
        return RECORD_SKIPPED;
    if (MIN(cells.count, cells.room) > 2 && slice_is(items[1], "LINUX") &&
        slice_is(items[2], "RESTART"))
        return RECORD_SKIPPED;
    enum record_status status = table_judge(splitter, split_line, record, text, &cells);
    if (status == RECORD_ROW && cells.room > 0)
        items[0] = with_date(splitter->dialect->state, items[0], splitter->arena);
    return status;
}

static void columns_transfer(void *first, struct codec *codec) {
    codec_bytes(codec, first, sizeof(struct first_instant));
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
    .free_state = free,
    .transfer_state = columns_transfer,
};
