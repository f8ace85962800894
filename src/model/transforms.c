/* The expressions that rescale, bin or look up a field. */
#include "fields.h"
#include "formula.h"

/* What a transformation gives for an input that is NaN. */
static double without_input(const struct formula *formula, double input) {
    return datum_is_invalid(input) ? input : formula->for_missing;
}

struct polyline {
    enum outliers outliers;
    size_t count;
    struct knot {
        double from, to;
    } * knots;
};

static double evaluate_polyline(const struct formula *formula, struct scorer *scorer) {
    const struct polyline *line = formula->details;
    const struct knot *left = line->knots, *last = &line->knots[line->count - 1];
    double value = scorer->slots[formula->slot];
    if (isnan(value))
        return without_input(formula, value);
    if (line->outliers != OUTLIERS_AS_IS && (value < left->from || value > last->from)) {
        if (line->outliers == OUTLIERS_AS_MISSING)
            return formula->for_missing;
        return value < left->from ? left->to : last->to;
    }
    while (left + 1 < last && value > left[1].from)
        left++;
    return left->to + (value - left->from) / (left[1].from - left->from) * (left[1].to - left->to);
}

const struct formula *formula_load_norm_continuous(struct pmml *pmml,
                                                   const struct field_scope *scope,
                                                   const struct element *element,
                                                   enum datum_type expected) {
    struct polyline *line = PMML_NEW(pmml, struct polyline, 1);
    line->outliers = outliers_of(pmml, element);
    line->knots = PMML_NEW(pmml, struct knot, xml_count(element, "LinearNorm"));
    XML_EACH (norm, element, "LinearNorm") {
        struct knot knot = {pmml_number(pmml, norm, "orig"), pmml_number(pmml, norm, "norm")};
        if (line->count > 0 && !(knot.from > line->knots[line->count - 1].from))
            pmml_refuse(pmml, norm, "each LinearNorm needs a greater orig than the one before");
        line->knots[line->count++] = knot;
    }
    if (line->count < 2)
        pmml_refuse(pmml, element, "a NormContinuous needs at least two LinearNorm");
    struct formula *formula =
        formula_on_field(pmml, evaluate_polyline,
                         field_scope_find_number(pmml, scope, element, "field"), DATUM_DOUBLE);
    formula->details = line;
    formula->for_missing = pmml_optional(pmml, element, "mapMissingTo", DATUM_DOUBLE);
    return formula;
}

static double evaluate_indicator(const struct formula *formula, struct scorer *scorer) {
    double value = scorer->slots[formula->slot];
    return isnan(value) ? without_input(formula, value) : value == formula->constant;
}

const struct formula *formula_load_norm_discrete(struct pmml *pmml, const struct field_scope *scope,
                                                 const struct element *element,
                                                 enum datum_type expected) {
    struct model_field field = field_scope_find(pmml, scope, element, "field");
    struct formula *formula = formula_on_field(pmml, evaluate_indicator, field, DATUM_DOUBLE);
    pmml_choice(pmml, element, "method", "indicator", 0);
    formula->constant = pmml_literal(pmml, element, pmml_text(pmml, element, "value"), field.type);
    formula->for_missing = pmml_optional(pmml, element, "mapMissingTo", DATUM_DOUBLE);
    return formula;
}

/* Discretize and MapValues say alike what they give. */
static void load_results(struct pmml *pmml, struct formula *formula, const struct element *element,
                         enum datum_type expected) {
    formula->type = pmml_type(pmml, element, expected == DATUM_ANY ? DATUM_STRING : expected);
    formula->for_missing = pmml_optional(pmml, element, "mapMissingTo", formula->type);
    formula->otherwise = pmml_optional(pmml, element, "defaultValue", formula->type);
}

struct bins {
    size_t count;
    struct bin {
        struct interval interval;
        double result;
    } * items;
};

static double evaluate_bins(const struct formula *formula, struct scorer *scorer) {
    const struct bins *bins = formula->details;
    double value = scorer->slots[formula->slot];
    if (isnan(value))
        return without_input(formula, value);
    for (size_t i = 0; i < bins->count; i++)
        if (interval_has(&bins->items[i].interval, value))
            return bins->items[i].result;
    return formula->otherwise;
}

const struct formula *formula_load_discretize(struct pmml *pmml, const struct field_scope *scope,
                                              const struct element *element,
                                              enum datum_type expected) {
    struct formula *formula = formula_on_field(
        pmml, evaluate_bins, field_scope_find_number(pmml, scope, element, "field"), expected);
    load_results(pmml, formula, element, expected);
    struct bins *bins = PMML_NEW(pmml, struct bins, 1);
    bins->items = PMML_NEW(pmml, struct bin, xml_count(element, "DiscretizeBin"));
    XML_EACH (bin, element, "DiscretizeBin")
        bins->items[bins->count++] =
            (struct bin){pmml_interval(pmml, pmml_child(pmml, bin, "Interval")),
                         pmml_literal(pmml, bin, pmml_text(pmml, bin, "binValue"), formula->type)};
    formula->details = bins;
    return formula;
}

struct mapping {
    struct model_field *keys;
    size_t key_count, row_count;
    /* In the order of their first keys, and then as written. */
    struct mapped_row {
        double *keys;
        double result;
        size_t position;
    } * rows;
};

static int compare_rows(const void *left, const void *right) {
    const struct mapped_row *a = left, *b = right;
    return a->keys[0] != b->keys[0] ? COMPARE(a->keys[0], b->keys[0])
                                    : COMPARE(a->position, b->position);
}

static size_t first_row_from(const struct mapping *mapping, double key) {
    size_t low = 0, high = mapping->row_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mapping->rows[middle].keys[0] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double evaluate_mapping(const struct formula *formula, struct scorer *scorer) {
    const struct mapping *mapping = formula->details;
    for (size_t key = 0; key < mapping->key_count; key++)
        if (isnan(scorer->slots[mapping->keys[key].slot]))
            return without_input(formula, scorer->slots[mapping->keys[key].slot]);
    double first = scorer->slots[mapping->keys[0].slot];
    for (size_t i = first_row_from(mapping, first);
         i < mapping->row_count && mapping->rows[i].keys[0] == first; i++) {
        size_t key = 1;
        while (key < mapping->key_count &&
               mapping->rows[i].keys[key] == scorer->slots[mapping->keys[key].slot])
            key++;
        if (key == mapping->key_count)
            return mapping->rows[i].result;
    }
    return formula->otherwise;
}

static double cell_value(struct pmml *pmml, const struct element *row, const char *column,
                         enum datum_type type) {
    const struct element *cell = pmml_child(pmml, row, xml_local_name(column));
    return cell ? pmml_literal(pmml, cell, cell->text, type) : NAN;
}

static void load_rows(struct pmml *pmml, struct mapping *mapping, const struct element *element,
                      enum datum_type type) {
    const struct element *table = xml_child(element, "InlineTable");
    const char *result_column = pmml_text(pmml, element, "outputColumn");
    size_t count = xml_count(table, "row");
    if (!pmml_spend(pmml, element, count * (mapping->key_count * mapping->key_count + 3)))
        return;
    mapping->rows = PMML_NEW(pmml, struct mapped_row, count);
    XML_EACH (row, table, "row") {
        double *keys = PMML_NEW(pmml, double, mapping->key_count);
        size_t key = 0;
        XML_EACH (pair, element, "FieldColumnPair") {
            keys[key] =
                cell_value(pmml, row, pmml_text(pmml, pair, "column"), mapping->keys[key].type);
            key++;
        }
        mapping->rows[mapping->row_count] = (struct mapped_row){
            keys, cell_value(pmml, row, result_column, type), mapping->row_count};
        if (!isnan(keys[0]))
            mapping->row_count++;
    }
    array_sort(mapping->rows, mapping->row_count, sizeof *mapping->rows, compare_rows);
}

const struct formula *formula_load_map_values(struct pmml *pmml, const struct field_scope *scope,
                                              const struct element *element,
                                              enum datum_type expected) {
    struct formula *formula = formula_new(pmml, evaluate_mapping, expected);
    load_results(pmml, formula, element, expected);
    struct mapping *mapping = PMML_NEW(pmml, struct mapping, 1);
    mapping->keys = PMML_NEW(pmml, struct model_field, xml_count(element, "FieldColumnPair"));
    XML_EACH (pair, element, "FieldColumnPair") {
        struct model_field key = field_scope_find(pmml, scope, pair, "field");
        mapping->keys[mapping->key_count++] = key;
        formula->follows_prediction |= key.follows_prediction;
    }
    if (mapping->key_count == 0)
        pmml_refuse(pmml, element, "this MapValues has no FieldColumnPair");
    load_rows(pmml, mapping, element, formula->type);
    formula->details = mapping;
    return formula;
}
