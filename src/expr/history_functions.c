/* Functions of a device's row before. On a tick of the clock, each repeats its last result. */
#include "memory.h"

struct last_two {
    double last, before;
    uint32_t rows; /* up to 2 */
};

static double previous_value(const struct term *term, const struct evaluation *evaluation,
                             size_t row) {
    struct last_two *held = state_at(term, evaluation, row);
    if (is_new_row(evaluation, row))
        *held = (struct last_two){numbers_of(term, 0)[row], held->last, MIN(held->rows + 1, 2)};
    return held->rows == 2 && !evaluation->batch->standings[row].is_late ? held->before : NAN;
}

static void previous_number(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = previous_value(term, evaluation, row);
}

static void change(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = numbers_of(term, 0)[row] - previous_value(term, evaluation, row);
    for (size_t row = 0; term->arguments[0]->type == TYPE_TIME && row < evaluation->rows; row++)
        term->own.numbers[row] = time_between(term->own.numbers[row], 0);
}

struct last_texts {
    struct buffer texts[2]; /* the last, and the one before */
    bool is_present[2];
};

static void previous_text(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct last_texts *held = state_at(term, evaluation, row);
        if (is_new_row(evaluation, row)) {
            *held = (struct last_texts){{held->texts[1], held->texts[0]},
                                        {text_at(term, 0, row).data, held->is_present[0]}};
            held->texts[0].size = 0;
            buffer_add(&held->texts[0], text_at(term, 0, row));
        }
        bool is_known = held->is_present[1] && !evaluation->batch->standings[row].is_late;
        term->own.texts[row].slice =
            is_known ? slice_copy(&evaluation->arena, buffer_slice(&held->texts[1]))
                     : (struct slice){0};
    }
}

static void transfer_texts(struct memory *memory, void *state, struct codec *codec) {
    struct last_texts *held = state;
    CODEC_VALUE(codec, held->is_present);
    TABLE_EACH (text, held->texts)
        codec_buffer(codec, text);
}

static void release_texts(struct memory *memory, void *state, uint32_t device) {
    TABLE_EACH (text, ((struct last_texts *)state)->texts)
        buffer_free(text);
}

static void streak(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        double *length = state_at(term, evaluation, row), holds = numbers_of(term, 0)[row];
        if (is_new_row(evaluation, row) && !isnan(holds))
            *length = (*length + 1) * holds;
        term->own.numbers[row] = *length;
    }
}

static const struct memory_kind numbers = {.device_size = sizeof(struct last_two)},
                                lengths = {.device_size = sizeof(double)};
static const struct memory_kind texts = {
    .device_size = sizeof(struct last_texts), .transfer = transfer_texts, .release = release_texts};

/* clang-format off */
static const struct function functions[] = {
    {"prev",   "T:x", previous_text,   .memory = &texts},
    {"prev",   "x:x", previous_number, .memory = &numbers},
    {"change", "n:n", change,          .memory = &numbers},
    {"change", "m:n", change,          .memory = &numbers, .gives_seconds = true},
    {"streak", "b:n", streak,          .memory = &lengths},
};
/* clang-format on */

const struct function_table history_functions = {functions, COUNT_OF(functions)};
