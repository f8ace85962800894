/* Readings after their labels, as microcontrollers print them: "Temp: 21.5 C, Humidity: 40%". */
#include "cell.h"
#include "named.h"
#include "vocabulary.h"

enum { LONGEST_LABEL = 32 };

static const char separators[] = " ,;|\t";

static struct slice take_token(struct slice *line) {
    size_t size = 0;
    while (size < line->size &&
           (!is_one_of(line->data[size], separators) ||
            (line->data[size] == ',' && size + 1 < line->size && is_digit(line->data[size + 1]))))
        size++;
    struct slice token = slice_first(*line, size);
    while (size < line->size && is_one_of(line->data[size], separators))
        size++;
    *line = slice_from(*line, size);
    return token;
}

/* No word of it starts with a digit, so a time of day is not taken for a label and its value. */
static bool take_label(struct slice *line, struct slice *label) {
    size_t size = 0;
    for (; size < MIN(line->size, LONGEST_LABEL) && !is_one_of(line->data[size], ":="); size++)
        if (is_one_of(line->data[size], ",;|\t\"") ||
            (size == 0 ? !is_letter(line->data[0])
                       : line->data[size - 1] == ' ' && is_digit(line->data[size])))
            return false;
    if (size == 0 || size == line->size || !is_one_of(line->data[size], ":="))
        return false;
    *label = slice_trim(slice_first(*line, size));
    *line = slice_trim(slice_from(*line, size + 1));
    return true;
}

static bool take_reading(struct slice *line, struct slice *label, struct slice *value) {
    if (!take_label(line, label))
        return false;
    *value = take_token(line);
    struct slice rest = *line, unit = take_token(&rest);
    if (rest.size > 0 && is_one_of(rest.data[0], ":="))
        return true;
    if (suffix_is_unit(unit) && slice_end(*value)[0] == ' ')
        *value = slice_between(value->data, slice_end(unit));
    if (suffix_is_unit(unit) || slice_among(unit, "*C *F"))
        *line = rest;
    return true;
}

/* Pairs with only spaces between them are logfmt's. */
static bool is_line_of_readings(struct slice line) {
    bool is_logfmt = slice_count(line, ':') + slice_count(line, ',') + slice_count(line, ';') == 0;
    size_t numbers = 0, others = 0;
    for (struct slice label, value; take_reading(&line, &label, &value);)
        ++*(cell_classify(value, NULL) == CELL_TEXT ? &others : &numbers);
    return line.size == 0 && numbers > 0 && numbers >= others && !is_logfmt;
}

static bool has_delimited_pairs(struct slice line) {
    struct slice rest = line, name, value;
    if (take_pair(&rest, NULL, &name, &value) && rest.size > 0 &&
        !is_one_of(line.data[name.size + value.size], ",;"))
        return false; /* logfmt, with a colon or a comma in some value */
    return is_line_of_readings(line);
}

static enum certainty labelled_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, has_delimited_pairs) ? SURELY : NOT_THIS;
}

static enum record_status labelled_split(struct splitter *splitter, struct slice *text,
                                         struct slice *cells) {
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, line = slice_trim(slice_cut(text, '\n')), label, value;
    for (struct slice rest = line; rest.size > 0;)
        if (!take_reading(&rest, &label, &value))
            return splitter_reject(splitter, "this is not all labels and their values");
    while (take_reading(&line, &label, &value))
        named_put(&record, label, value);
    return named_end(&record, start, text);
}

const struct format_kind format_labelled = {
    .name = "labelled",
    .is_open = true,
    .recognise = labelled_recognise,
    .describe = named_describe,
    .split = labelled_split,
    .learn = named_learn,
};
