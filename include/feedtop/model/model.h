/* A trained model from a PMML file, and the scoring of one row at a time. */
#pragma once

#include "feedtop/base/error.h"

/* Whatever it could not score exactly as the specification says is refused here, by name. */
struct model *model_load(struct slice pmml, const char *origin, struct error *error);
void model_free(struct model *model);

/* The fields that it reads from a row. */
size_t model_input_count(const struct model *model);
const char *model_input_name(const struct model *model, size_t input);
/* A classifier predicts a class, and a clustering a cluster's id, or else its name. */
bool model_predicts_text(const struct model *model);
/* The classes that have a probability. There are none in a model that gives none. */
size_t model_class_count(const struct model *model);
const char *model_class_name(const struct model *model, size_t index);

/*
 * A cell is text if that has data, and otherwise a number, which is NaN if it is missing. It is
 * converted to its field's type. A boolean comes as the text true or false.
 */
struct model_cell {
    double number;
    struct slice text;
};

/* Whatever could not be scored is NaN, or has no data. It lasts until the scorer's next row. */
struct prediction {
    struct model_cell value;
    const double *probabilities; /* by class */
};

/* One thread's working memory. The model is never changed, so threads can share it. */
struct scorer *scorer_new(const struct model *model);
struct prediction scorer_score(struct scorer *scorer, const struct model_cell *inputs);
void scorer_free(struct scorer *scorer);
