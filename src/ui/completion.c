/* What the word at the cursor could become: a command, a column, a function or a device. */
#include "screen.h"

static bool starts_alike(struct slice word, struct slice typed) {
    return slice_equal_folded(slice_first(word, typed.size), typed);
}

static bool needs_backticks(struct slice name) {
    for (size_t i = 0; i < name.size; i++)
        if (!is_letter(name.data[i]) && !is_one_of(name.data[i], "_.") &&
            !(i > 0 && is_digit(name.data[i])))
            return true;
    return false;
}

static void offer_words(struct completion *completion, struct slice typed, const char *words,
                        const char *kinds, bool is_expression) {
    struct slice last = {0};
    slice_take(&typed, "`");
    for (struct slice rest = slice_of(words ? words : ""); rest.size > 0;) {
        struct slice line = slice_cut(&rest, '\n'), word = slice_from(line, MIN(line.size, 1));
        if (word.size == 0 || !is_one_of(line.data[0], kinds) || !starts_alike(word, typed) ||
            slice_equal(line, last))
            continue;
        const char *quote =
            is_expression && line.data[0] == 'c' && needs_backticks(word) ? "`" : "";
        buffer_printf(&completion->choices, "%s%.*s%s\n", quote, SLICE_ARGS(word),
                      line.data[0] == 'f' ? "(" : quote);
        last = line;
    }
}

static void offer_commands(struct completion *completion, struct slice name, bool is_whole) {
    command_line_list(&completion->commands);
    buffer_string(&completion->commands);
    for (struct slice rest = buffer_slice(&completion->commands); rest.size > 0;) {
        struct slice line = slice_cut(&rest, '\n'), after = line, command = slice_cut(&after, ' ');
        if (!is_whole && starts_alike(command, name))
            buffer_printf(&completion->choices, "%.*s \n", SLICE_ARGS(command));
        if (is_whole && slice_equal(command, name))
            completion->help = line.data;
    }
}

struct completion completion_find(const struct prompt *prompt, const struct view *view) {
    struct slice before = {prompt->text, prompt->cursor}, rest = before,
                 name = slice_cut(&rest, ' ');
    struct completion completion = {prompt->cursor};
    bool is_command = prompt->sign == ':', is_past_name = name.size < before.size;
    bool takes_devices = is_command && slice_among(name, "device compare"),
         is_expression = !is_command || slice_among(name, "alert where derive explode");
    const char *stops = takes_devices                  ? " "
                        : slice_count(before, '`') % 2 ? "`"
                        : is_expression                ? " (,=<>!+-*/["
                                                       : " ,=";
    while (completion.start > 0 && !is_one_of(prompt->text[completion.start - 1], stops))
        completion.start--;
    completion.start -= *stops == '`';
    struct slice typed = slice_from(before, completion.start);
    if (is_command)
        offer_commands(&completion, name, is_past_name);
    if (is_command && !is_past_name)
        completion.start = 0;
    else if (typed.size > 0 &&
             !(is_command && slice_among(name, "at save save! write window zone")))
        offer_words(&completion, typed, view->words,
                    takes_devices   ? "d"
                    : !is_command   ? "cd"
                    : is_expression ? "cf"
                                    : "c",
                    is_expression);
    return completion;
}

void completion_free(struct completion *completion) {
    buffer_free(&completion->choices);
    buffer_free(&completion->commands);
}
