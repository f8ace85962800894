#include "scorer.h"

#include "fields.h"
#include "part.h"

static struct slice row_text(const struct scorer *scorer, size_t index) {
    const size_t *ends = scorer->row_text_ends.items;
    return slice_from(slice_first(buffer_slice(&scorer->row_texts), ends[index]),
                      index > 0 ? ends[index - 1] : 0);
}

double scorer_number_text(struct scorer *scorer, struct slice text) {
    const struct names *known = &scorer->model->texts;
    uint32_t id = names_find(known, text_of(text));
    if (id != NO_ID)
        return id;
    size_t index = 0;
    while (index < scorer->row_text_ends.count && !slice_equal(row_text(scorer, index), text))
        index++;
    if (index == scorer->row_text_ends.count) {
        if (scorer->row_texts.size + text.size > MOST_ROW_TEXT)
            return datum_invalid();
        buffer_add(&scorer->row_texts, text);
        *ARRAY_PUSH(&scorer->row_text_ends) = scorer->row_texts.size;
    }
    return (double)(names_count(known) + index);
}

struct slice scorer_text(const struct scorer *scorer, double value) {
    const struct names *known = &scorer->model->texts;
    size_t id = (size_t)value;
    return id < names_count(known) ? names_get(known, (uint32_t)id)
                                   : row_text(scorer, id - names_count(known));
}

struct scorer *scorer_new(const struct model *model) {
    struct scorer *scorer = NEW(struct scorer);
    scorer->model = model;
    scorer->slots = NEW_ARRAY(double, model->slot_count);
    return scorer;
}

/* All ones is a NaN, so whatever a row never reaches is missing. */
static void forget_row(struct scorer *scorer) {
    memset(scorer->slots, 0xFF, scorer->model->slot_count * sizeof *scorer->slots);
    scorer->is_invalid = false;
    scorer->row_texts.size = 0;
    scorer->row_text_ends.count = 0;
}

struct prediction scorer_score(struct scorer *scorer, const struct model_cell *inputs) {
    const struct model *model = scorer->model;
    forget_row(scorer);
    ARRAY_EACH (input, &model->inputs)
        scorer->slots[input->slot] = treatment_take_cell(input->treatment, scorer, inputs++);
    if (!scorer->is_invalid)
        part_score(model->top, scorer);
    if (scorer->is_invalid)
        forget_row(scorer);
    double answer = scorer->slots[model->answer_slot];
    struct prediction prediction = {{NAN}, part_probabilities(model->top, scorer)};
    if (!isnan(answer) && model_predicts_text(model))
        prediction.value.text = names_get(&model->top->classes, (uint32_t)answer);
    else if (!isnan(answer))
        prediction.value.number = answer;
    return prediction;
}

void scorer_free(struct scorer *scorer) {
    if (!scorer)
        return;
    free(scorer->slots);
    buffer_free(&scorer->row_texts);
    ARRAY_FREE(&scorer->row_text_ends);
    buffer_free(&scorer->draft);
    free(scorer);
}
