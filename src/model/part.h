/* One model element: the file's own, or a member of an ensemble. */
#pragma once

#include "formula.h"

enum part_function { PART_REGRESSION, PART_CLASSIFICATION, PART_CLUSTERING };

/* Fields to work out, each after those that it reads. */
struct assignments {
    struct assignment {
        const struct formula *formula;
        uint32_t slot;
        struct assignment *next;
    } * first, *last;
};

struct part {
    /* Gives a number or a class's index, and fills in the probabilities. NaN is no prediction. */
    double (*score)(const struct part *part, struct scorer *scorer);
    const void *details;
    struct assignments before, after;
    const struct target *target;
    uint32_t result_slot, probability_slot;
    enum part_function function;
    enum datum_type math_type;
    bool has_probabilities;
    struct names classes;
    /* These last only for the load. */
    const struct element *element, *target_field;
    const char *target_name;
    const struct field_scope *scope;
    struct field_scope *outputs;
    const struct part *last_link; /* of a chain, whose outputs count as the chain's own */
};

/* `outer` and `scope` are NULL for the file's own model. */
struct part *part_load(struct pmml *pmml, const struct element *element, const struct part *outer,
                       const struct field_scope *scope);
void part_score(const struct part *part, struct scorer *scorer);

/* Each kind sets `score` and `details`, names its classes, and says if it has probabilities. */
typedef void part_loader(struct pmml *pmml, struct part *part);
part_loader part_load_tree, part_load_regression, part_load_general_regression, part_load_ensemble,
    part_load_clustering;

/* The stages that all kinds share. Targets and outputs come after the kind's own loader. */
void part_load_fields(struct pmml *pmml, struct part *part, const struct part *outer);
void part_load_target(struct pmml *pmml, struct part *part);
void part_load_outputs(struct pmml *pmml, struct part *part);
double target_apply(const struct part *part, struct scorer *scorer, double result);
/* The slot with what the file's own model answers. */
uint32_t part_answer_slot(struct pmml *pmml, const struct part *part);

/* The index of a class, which is added if it is new. */
uint32_t part_class(struct pmml *pmml, struct part *part, const struct element *at,
                    const char *name);
/* NO_ID if there is no such class. */
uint32_t part_find_class(struct pmml *pmml, const struct part *part, const char *name);
/* The index of the greatest of one number for each class: the first of equals, or NaN if any is. */
double part_likeliest(const struct part *part, const double *weights);
struct model_field assignments_add(struct pmml *pmml, struct assignments *assignments,
                                   const struct element *definition, const struct formula *formula);

static inline size_t part_class_count(const struct part *part) {
    return names_count(&part->classes);
}

static inline double *part_probabilities(const struct part *part, const struct scorer *scorer) {
    return &scorer->slots[part->probability_slot];
}

static inline double part_rounded(const struct part *part, double value) {
    return datum_rounded(value, part->math_type);
}
