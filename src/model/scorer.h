/* A loaded model, and what scores it. Every field and result has a slot in one array of doubles. */
#pragma once

#include "datum.h"
#include "feedtop/base/buffer.h"
#include "feedtop/base/names.h"
#include "feedtop/model/model.h"

/* Joining a text to itself over and over would otherwise fill the memory. */
enum { MOST_ROW_TEXT = 1 << 20 };

struct model_input {
    const char *name;
    uint32_t slot;
    const struct treatment *treatment;
};

struct model {
    struct arena arena;
    struct names texts;
    ARRAY(struct model_input) inputs;
    ARRAY(struct part *) parts;
    const struct part *top;
    uint32_t slot_count, answer_slot;
};

struct scorer {
    const struct model *model;
    double *slots;
    bool is_invalid; /* the row has no result */
    /* The row's texts that the model does not know. They are numbered on from the model's. */
    struct buffer row_texts;
    ARRAY(size_t) row_text_ends;
    struct buffer draft;
};

/* For a model's use of a value, which an invalid one spoils. */
static inline double scorer_read(struct scorer *scorer, uint32_t slot) {
    double value = scorer->slots[slot];
    if (isnan(value) && datum_is_invalid(value))
        scorer->is_invalid = true;
    return value;
}

double scorer_number_text(struct scorer *scorer, struct slice text);
/* Good until the next text is numbered. */
struct slice scorer_text(const struct scorer *scorer, double value);
