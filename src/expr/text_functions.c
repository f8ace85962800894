/* Row functions of text. */
#include "feedtop/base/prose.h"
#include "feedtop/base/utf8.h"
#include "term.h"

static void build_texts(struct term *term, struct evaluation *evaluation, text_builder *builder) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        bool is_present = true;
        for (size_t i = 0; i < term->argument_count; i++)
            is_present &= !is_missing_at(term->arguments[i], row);
        evaluation->scratch.size = 0;
        is_present = is_present && builder(term, row, &evaluation->scratch);
        term->own.texts[row].slice =
            is_present ? slice_copy(&evaluation->arena, buffer_slice(&evaluation->scratch))
                       : (struct slice){0};
    }
}

static bool build_shown(struct term *term, size_t row, struct buffer *out) {
    double value = numbers_of(term, 0)[row];
    if (term->arguments[0]->type == TYPE_BOOL)
        buffer_add_string(out, value != 0 ? "true" : "false");
    else if (term->arguments[0]->type == TYPE_TIME)
        timestamp_print(out, llround(CLAMP(value, -6e10, 2e11) * 1e6));
    else
        number_print(out, value);
    return true;
}

static bool build_lower(struct term *term, size_t row, struct buffer *out) {
    utf8_add_in_case(out, text_at(term, 0, row), false);
    return true;
}

static bool build_upper(struct term *term, size_t row, struct buffer *out) {
    utf8_add_in_case(out, text_at(term, 0, row), true);
    return true;
}

static bool build_concat(struct term *term, size_t row, struct buffer *out) {
    for (size_t i = 0; i < term->argument_count; i++)
        buffer_add(out, text_at(term, i, row));
    return true;
}

/* With a third argument it keeps only that item, counted from 1. */
static bool build_split(struct term *term, size_t row, struct buffer *out) {
    struct slice rest = text_at(term, 0, row), separator = text_at(term, 1, row);
    bool wants_one = term->argument_count == 3;
    for (size_t number = 1;; number++) {
        const char *found =
            separator.size ? memmem(rest.data, rest.size, separator.data, separator.size) : NULL;
        struct slice item = found ? slice_between(rest.data, found) : rest;
        if (!wants_one || (double)number == numbers_of(term, 2)[row]) {
            buffer_add(out, item);
            if (wants_one)
                return true;
            buffer_add_char(out, LIST_SEPARATOR);
        }
        if (!found)
            return !wants_one;
        rest = slice_from(rest, item.size + separator.size);
    }
}

static struct slice extracted(const struct term *term) {
    return regex_group(&term->match, regex_group_count(term->regex) > 1);
}

static bool build_extract(struct term *term, size_t row, struct buffer *out) {
    if (!regex_find(term->regex, text_at(term, 0, row), 0, &term->match) || !extracted(term).data)
        return false;
    buffer_add(out, extracted(term));
    return true;
}

static bool build_extract_all(struct term *term, size_t row, struct buffer *out) {
    struct slice text = text_at(term, 0, row);
    for (size_t from = 0; from < text.size && regex_find(term->regex, text, from, &term->match);) {
        struct slice whole = regex_group(&term->match, 0);
        from = MAX((size_t)(slice_end(whole) - text.data), from + 1);
        if (extracted(term).size > 0) {
            buffer_add(out, extracted(term));
            buffer_add_char(out, LIST_SEPARATOR);
        }
    }
    return true;
}

static bool build_words(struct term *term, size_t row, struct buffer *out) {
    struct buffer word = {0};
    for (struct slice rest = text_at(term, 0, row); prose_take_word(&rest, &word);) {
        buffer_add(out, buffer_slice(&word));
        buffer_add_char(out, LIST_SEPARATOR);
    }
    buffer_free(&word);
    return true;
}

void evaluate_as_text(struct term *term, struct evaluation *evaluation) {
    build_texts(term, evaluation, build_shown);
}

static void build(struct term *term, struct evaluation *evaluation) {
    build_texts(term, evaluation, term->function->build);
}

/* clang-format off */
static const struct function functions[] = {
    {"lower",       "s:t",   build, .build = build_lower},
    {"upper",       "s:t",   build, .build = build_upper},
    {"concat",      "s+:t",  build, .build = build_concat},
    {"split",       "st:l",  build, .build = build_split},
    {"split",       "stn:t", build, .build = build_split},
    {"extract",     "sr:t",  build, .build = build_extract},
    {"extract_all", "sr:l",  build, .build = build_extract_all},
    {"words",       "s:l",   build, .build = build_words},
};
/* clang-format on */

const struct function_table text_functions = {functions, COUNT_OF(functions)};
