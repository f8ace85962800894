/* Any other text: a `line` column, after the time that the lines start with, if they do. */
#include "named.h"
#include "times.h"

enum { MOST_TIME_WORDS = 6, PROSE_WORDS = 4, LINES_SEARCHED = 50 };

/* Takes the first `words` words, without any brackets round them. */
static struct slice take_time(struct slice *line, size_t words) {
    slice_take(line, "[");
    struct slice time = {line->data, 0};
    for (; words > 0 && line->size > 0; words--) {
        time = slice_between(time.data, slice_end(slice_cut(line, ' ')));
        *line = slice_trim(*line);
    }
    while (time.size > 0 && is_one_of(time.data[time.size - 1], "]:"))
        time.size--;
    return time;
}

/* How many words the time at the line's start has, or 0. A delimiter after it means a table. */
static size_t count_time_words(struct slice line) {
    for (size_t words = MOST_TIME_WORDS; words > 0; words--) {
        struct slice rest = line, time = take_time(&rest, words), next = slice_cut(&rest, ' ');
        if (next.size == 0 || slice_among(next, "am pm") || !memchr(time.data, ':', time.size) ||
            !cell_looks_like_time(time))
            continue;
        for (size_t i = 0; i < next.size; i++)
            if (is_one_of(next.data[i], ",;|\t"))
                return 0;
        return words;
    }
    return 0;
}

static bool is_log_line(struct slice line) {
    return count_time_words(line) > 0 || slice_starts_with(line, "at ");
}

static bool is_prose(struct slice line) {
    for (size_t i = 0; i < line.size; i++)
        if (is_one_of(line.data[i], ";|\t") || (line.data[i] == ',' && line.data[i + 1] != ' '))
            return false;
    return slice_count(line, ' ') + 1 >= PROSE_WORDS &&
           slice_count(line, ' ') > 3 * slice_count(line, ',');
}

/* A first line of bare names, with as many delimiters as the next. */
static bool starts_with_header(struct slice head) {
    struct slice first = slice_trim(slice_cut(&head, '\n')), second = slice_cut(&head, '\n');
    for (const char *delimiter = ",;|\t"; *delimiter && !is_log_line(first) && !is_prose(first);
         delimiter++)
        if (slice_count(first, *delimiter) > 0 &&
            slice_count(first, *delimiter) == slice_count(second, *delimiter))
            return true;
    return false;
}

static enum certainty lines_recognise(struct slice head, const struct feed_settings *settings) {
    bool is_table = starts_with_header(head) || settings->delimiter || settings->header ||
                    settings->columns.count > 0;
    return !is_table && (most_lines(head, is_log_line) || most_lines(head, is_prose)) ? PROBABLY
                                                                                      : NOT_THIS;
}

static bool lines_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                           const struct feed_settings *settings, struct error *error) {
    size_t *time_words = dialect->state = NEW(size_t);
    for (int line = 0; line < LINES_SEARCHED && *time_words == 0 && head.size > 0; line++)
        *time_words = count_time_words(slice_trim(slice_cut(&head, '\n')));
    bool fits = (*time_words == 0 || dialect_add_field(dialect, schema, slice_of("time"), false)) &&
                dialect_add_field(dialect, schema, slice_of("line"), false);
    return fits || error_set(error, "%s would make more than 4,096 columns", dialect->name);
}

static bool has_clock(struct slice text) {
    for (size_t i = 1; i + 3 < text.size; i++)
        if (text.data[i] == ':' && is_digit(text.data[i - 1]) && is_digit(text.data[i + 1]) &&
            is_digit(text.data[i + 2]))
            return true;
    return false;
}

static enum record_status lines_split(struct splitter *splitter, struct slice *text,
                                      struct slice *cells) {
    size_t time_words = *(const size_t *)splitter->dialect->state;
    struct slice line = slice_trim(slice_cut(text, '\n')), rest = line,
                 time = take_time(&rest, time_words);
    bool is_timed = has_clock(time);
    cells[0] = is_timed ? time : (struct slice){0};
    cells[time_words > 0] = is_timed ? rest : line;
    return RECORD_ROW;
}

static void lines_transfer(void *time_words, struct codec *codec) {
    codec_bytes(codec, time_words, sizeof(size_t));
}

const struct format_kind format_lines = {
    .name = "lines",
    .has_no_devices = true,
    .carries_time_over = true,
    .recognise = lines_recognise,
    .describe = lines_describe,
    .split = lines_split,
    .free_state = free,
    .transfer_state = lines_transfer,
};
