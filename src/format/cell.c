#include "cell.h"

#include "vocabulary.h"

enum { LONGEST_NUMBER = 64 };

bool cell_is_missing_word(struct slice cell) {
    if (cell.data[0] == ' ')
        return slice_trim(cell).size == 0;
    if (cell.size < 2 || cell.size > 8 ||
        (is_digit(cell.data[0]) && (cell.size < 3 || cell.data[2] != '#')))
        return false;
    return slice_among(cell, "NA N/A NaN null -nan #N/A [N/A] 1.#QNAN -1.#QNAN 1.#IND -1.#IND");
}

bool cell_is_gap_word(struct slice cell) {
    return slice_among(
        cell, "mm err error fault invalid unknown unavailable offline none nil - -- --- ? * ***");
}

struct slice cell_unprotect(struct slice cell) {
    if (cell.size >= 3 && slice_starts_with(cell, "=\"") && slice_ends_with(cell, "\""))
        return (struct slice){cell.data + 2, cell.size - 3};
    return cell;
}

static bool take_space(struct slice *text) {
    return slice_take(text, " ") || slice_take(text, "\u00A0") || slice_take(text, "\u202F") ||
           slice_take(text, "\u2009");
}

static size_t leading_digits(struct slice text) {
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

static bool take_group_mark(struct slice *text, char decimal_mark) {
    struct slice rest = *text;
    if (!slice_take(&rest, decimal_mark == '.' ? "," : ".") && !slice_take(&rest, "'") &&
        !slice_take(&rest, "\u2019") && !take_space(&rest))
        return false;
    size_t digits = leading_digits(rest);
    bool is_lakh = digits == 2 && decimal_mark == '.' && text->data[0] == ',' && rest.size >= 6 &&
                   rest.data[2] == ',';
    if (digits != 3 && !is_lakh)
        return false;
    *text = rest;
    return true;
}

struct digits {
    char text[LONGEST_NUMBER + READ_PADDING];
    size_t size;
};

static size_t move_digits(struct slice *text, struct digits *digits) {
    size_t count = leading_digits(*text);
    memcpy(digits->text + digits->size, text->data, count);
    digits->size += count;
    *text = slice_from(*text, count);
    return count;
}

static bool take_whole_part(struct slice *text, char decimal_mark, struct digits *digits) {
    struct slice whole = *text;
    size_t first = move_digits(text, digits), groups = 0;
    while (first >= 1 && first <= 3 && whole.data[0] != '0' && take_group_mark(text, decimal_mark))
        groups += move_digits(text, digits) > 0;
    return groups != 3 || whole.data[first] != '.' ||
           text->size > 0; /* that would be an IP address */
}

static void take_fraction(struct slice *text, char decimal_mark, struct digits *digits) {
    if (text->size > 0 && text->data[0] == decimal_mark) {
        *text = slice_from(*text, 1);
        digits->text[digits->size++] = '.';
        move_digits(text, digits);
    }
    size_t marker = text->size >= 2 && ascii_lower(text->data[0]) == 'e'
                        ? 1 + (size_t)is_one_of(text->data[1], "+-")
                        : 0;
    if (marker && leading_digits(slice_from(*text, marker)) > 0) {
        memcpy(digits->text + digits->size, text->data, marker);
        digits->size += marker;
        *text = slice_from(*text, marker);
        move_digits(text, digits);
    }
}

static bool take_minus(struct slice *text) {
    return !slice_take(text, "+") && (slice_take(text, "-") || slice_take(text, "\u2212"));
}

/* Accounts write a loss as (82.00) or as 82.00- */
static bool take_ledger_minus(struct slice *text) {
    bool is_bracketed = text->size > 2 && text->data[0] == '(' && slice_ends_with(*text, ")");
    if (!is_bracketed &&
        !(text->size > 1 && slice_ends_with(*text, "-") && is_digit(text->data[text->size - 2])))
        return false;
    *text = (struct slice){text->data + is_bracketed, text->size - 1 - is_bracketed};
    return true;
}

bool cell_number(struct slice cell, char decimal_mark, double *value, struct slice *unit) {
    *unit = (struct slice){0};
    if (number_parse_padded(cell, decimal_mark, value))
        return true;
    cell = slice_trim(cell_unprotect(cell));
    if (cell.size == 0 || cell.size > LONGEST_NUMBER || is_letter(cell.data[0]))
        return false;
    while (take_space(&cell))
        continue;
    bool negative = take_minus(&cell) || take_ledger_minus(&cell);
    struct slice signed_cell = cell;
    if (slice_take(&cell, "$") || slice_take(&cell, "€") || slice_take(&cell, "£") ||
        slice_take(&cell, "¥")) {
        *unit = slice_between(signed_cell.data, cell.data);
        take_space(&cell);
        negative |= take_minus(&cell);
    }
    struct digits digits = {0};
    if (!take_whole_part(&cell, decimal_mark, &digits))
        return false;
    take_fraction(&cell, decimal_mark, &digits);
    while (take_space(&cell))
        continue;
    if (!number_parse_padded((struct slice){digits.text, digits.size}, '.', value) ||
        (cell.size > 0 && (is_one_of(cell.data[0], ":-.,") || !suffix_is_unit(cell))))
        return false;
    if (cell.size > 0)
        *unit = cell;
    *value = negative ? -*value : *value;
    return true;
}

bool cell_bool(struct slice cell, bool loosely, double *value) {
    cell = slice_trim(cell);
    bool is_true = slice_equal_folded(cell, slice_of("true")) ||
                   (loosely && slice_among(cell, "yes on 1 t y"));
    *value = is_true;
    return is_true || slice_equal_folded(cell, slice_of("false")) ||
           (loosely && slice_among(cell, "no off 0 f n"));
}

/* Most cells are digits with at most one point, whose kind is plain to see. */
static enum cell_kind classify_plain(struct slice cell) {
    const char *point = memchr(cell.data, '.', cell.size);
    if (!point)
        return CELL_INTEGER;
    slice_take(&cell, "-");
    bool could_group = slice_end(cell) - point == 4 && point > cell.data &&
                       point - cell.data <= 3 && cell.data[0] != '0';
    return could_group ? CELL_POINT_OR_GROUP : CELL_POINT;
}

enum cell_kind cell_classify(struct slice cell, struct slice *unit) {
    struct slice point_unit = {0}, comma_unit = {0};
    double by_point, by_comma;
    if (unit)
        *unit = point_unit;
    if (cell_is_missing(cell))
        return CELL_MISSING;
    if (number_parse_padded(cell, '.', &by_point))
        return classify_plain(cell);
    if (is_letter(cell.data[0]))
        return cell_bool(cell, false, &by_point) ? CELL_BOOL : CELL_TEXT;
    bool point = cell_number(cell, '.', &by_point, &point_unit),
         comma = cell_number(cell, ',', &by_comma, &comma_unit);
    if (unit)
        *unit = point ? point_unit : comma_unit;
    if (!point || !comma)
        return point ? CELL_POINT : comma ? CELL_COMMA : CELL_TEXT;
    if (by_point == by_comma)
        return CELL_INTEGER;
    return memchr(cell.data, ',', cell.size) ? CELL_COMMA_OR_GROUP : CELL_POINT_OR_GROUP;
}
