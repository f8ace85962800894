/* Which values of a field are valid, and what a model does with those that are not. */
#pragma once

#include "scope.h"

/* `definition` lists the values and intervals, and may be NULL. */
const struct treatment *treatment_load(struct pmml *pmml, const struct element *mining_field,
                                       const struct element *definition, enum datum_type type);
/* Whether an inner model's MiningField just takes the value that the outer model has. */
bool treatment_is_plain(const struct element *mining_field);
double treatment_apply(const struct treatment *treatment, struct scorer *scorer, double value);
/* Converts the cell to the field's type first. */
double treatment_take_cell(const struct treatment *treatment, struct scorer *scorer,
                           const struct model_cell *cell);

enum value_property { VALUE_VALID, VALUE_INVALID, VALUE_MISSING };
enum value_property value_property_of(struct pmml *pmml, const struct element *value);

enum outliers { OUTLIERS_AS_IS, OUTLIERS_AS_MISSING, OUTLIERS_AS_EXTREME };
enum outliers outliers_of(struct pmml *pmml, const struct element *element);
