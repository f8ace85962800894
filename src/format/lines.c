/* Any other text: a `line` column, and the time and the level if the lines have them early on. */
#include "named.h"
#include "times.h"
#include "vocabulary.h"

enum {
    MOST_TIME_WORDS = 6,
    MOST_WORDS_BEFORE = 2,
    MOST_LEVEL_WORDS = 8,
    PROSE_WORDS = 4,
    LINES_SEARCHED = 50
};

struct line_layout {
    size_t words_before, time_words; /* the second is 0 if there is no time */
    bool has_level;
};

static struct slice without_colours(struct slice line, struct arena *arena) {
    if (line.size == 0 || !memchr(line.data, '\033', line.size))
        return line;
    char *plain = arena_allocate(arena, line.size);
    size_t size = 0;
    while (line.size > 0) {
        struct slice rest = line;
        bool is_code = slice_take(&rest, "\033[");
        while (is_code && rest.size > 0 && (is_digit(rest.data[0]) || rest.data[0] == ';'))
            rest = slice_from(rest, 1);
        is_code = is_code && slice_take(&rest, "m");
        if (!is_code)
            plain[size++] = line.data[0];
        line = is_code ? rest : slice_from(line, 1);
    }
    return slice_trim((struct slice){plain, size});
}

static struct slice take_words(struct slice *line, size_t words) {
    struct slice taken = {line->data, 0};
    for (; words > 0 && line->size > 0; words--) {
        taken = slice_between(taken.data, slice_end(slice_cut(line, ' ')));
        *line = slice_trim(*line);
    }
    return taken;
}

/* Without any brackets round it. */
static struct slice take_time(struct slice *line, size_t words) {
    slice_take(line, "[");
    struct slice time = take_words(line, words);
    while (time.size > 0 && is_one_of(time.data[time.size - 1], "]:"))
        time.size--;
    return time;
}

static bool has_delimiter(struct slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_one_of(text.data[i], ",;|\t"))
            return true;
    return false;
}

/*
 * How many words the time at the line's start has, or 0. A word that changes nothing, such as INFO
 * after a Z, is no part of it. A delimiter after it means a table.
 */
static size_t count_time_words(struct slice line) {
    struct written_time best = {0}, written;
    size_t found = 0;
    bool is_table = false;
    for (size_t words = 1; words <= MOST_TIME_WORDS; words++) {
        struct slice rest = line, time = take_time(&rest, words), next = slice_cut(&rest, ' ');
        if (next.size == 0 || slice_among(next, "am pm") || !memchr(time.data, ':', time.size) ||
            !cell_read_any_time(time, &written) ||
            (found > 0 && written.time == best.time && written.has_offset == best.has_offset))
            continue;
        best = written;
        found = words;
        is_table = has_delimiter(next);
    }
    return is_table ? 0 : found;
}

static struct line_layout find_time(struct slice line) {
    struct line_layout layout = {0};
    for (; layout.words_before <= MOST_WORDS_BEFORE && line.size > 0; layout.words_before++) {
        if ((layout.time_words = count_time_words(line)) > 0)
            return layout;
        struct slice word = take_words(&line, 1);
        if (has_delimiter(word) && !slice_among(word, "D, I, W, E, F,")) /* Ruby's levels */
            break;
    }
    return (struct line_layout){0};
}

/* In capitals or in brackets, so that the word "error" in a sentence is none. */
static struct slice find_level(struct slice line) {
    for (size_t at = 0, words = 0; at < line.size && words < MOST_LEVEL_WORDS; at++) {
        size_t start = at;
        while (at < line.size && is_letter(line.data[at]))
            at++;
        struct slice word = {line.data + start, at - start};
        bool ends_bracket = at < line.size && line.data[at] == ']';
        if (word.size >= 3 && (word.data[1] <= 'Z' || ends_bracket) && word_is_log_level(word))
            return word;
        words += word.size > 0;
    }
    return (struct slice){0};
}

static bool has_level(struct slice line) {
    struct arena arena = {0};
    bool is_found = find_level(without_colours(line, &arena)).size > 0;
    arena_free(&arena);
    return is_found;
}

static struct line_layout layout_of(struct slice line) {
    struct arena arena = {0};
    struct line_layout layout = find_time(without_colours(line, &arena));
    arena_free(&arena);
    return layout;
}

static bool is_log_line(struct slice line) {
    return layout_of(line).time_words > 0 || slice_starts_with(line, "at ");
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

/* A time further in has to be there in most lines, since any message may mention one. */
static bool lines_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                           const struct feed_settings *settings, struct error *error) {
    struct line_layout *layout = dialect->state = NEW(struct line_layout);
    bool is_log = most_lines(head, is_log_line);
    size_t entries = 0, levels = 0;
    for (int tried = 0; tried < LINES_SEARCHED && head.size > 0; tried++) {
        struct slice line = slice_trim(slice_cut(&head, '\n'));
        struct line_layout own = layout_of(line);
        if (own.time_words > 0 && (is_log || own.words_before == 0) &&
            (layout->time_words == 0 || own.words_before < layout->words_before))
            *layout = own;
        entries += own.time_words > 0 || layout->time_words == 0;
        levels += has_level(line);
    }
    layout->has_level = 2 * levels > entries;
    bool fits =
        (!layout->time_words || dialect_add_field(dialect, schema, slice_of("time"), false)) &&
        (!layout->has_level || dialect_add_field(dialect, schema, slice_of("level"), true)) &&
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
    const struct line_layout *layout = splitter->dialect->state;
    struct slice line = without_colours(slice_trim(slice_cut(text, '\n')), splitter->arena),
                 rest = line, before = take_words(&rest, layout->words_before),
                 time = take_time(&rest, layout->time_words);
    bool is_timed = has_clock(time);
    if (layout->time_words > 0)
        *cells++ = is_timed ? time : (struct slice){0};
    if (layout->has_level)
        *cells++ = find_level(line);
    if (is_timed && before.size > 0)
        rest = slice_of(
            arena_printf(splitter->arena, "%.*s %.*s", SLICE_ARGS(before), SLICE_ARGS(rest)));
    *cells = is_timed ? rest : line;
    return RECORD_ROW;
}

static void lines_transfer(void *state, struct codec *codec) {
    struct line_layout *layout = state;
    CODEC_VALUE(codec, layout->words_before);
    CODEC_VALUE(codec, layout->time_words);
    CODEC_VALUE(codec, layout->has_level);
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
