#include "fields.h"

#include "feedtop/base/number.h"

enum on_invalid { RETURN_INVALID, INVALID_AS_IS, INVALID_AS_MISSING, INVALID_AS_VALUE };

/* A string category such as "1.0" or "TRUE", which a feed would hand over as a number or boolean.
 */
struct spelling {
    double number, text;
};

struct treatment {
    enum datum_type type;
    struct datum_set valid, invalid, missing;
    struct datum_set missing_words; /* such as NA, in a numeric field */
    struct interval *intervals;
    struct spelling *spellings;
    size_t interval_count, spelling_count;
    enum on_invalid on_invalid;
    enum outliers outliers;
    double low, high, for_invalid, for_missing;
    bool refuses_missing;
};

enum value_property value_property_of(struct pmml *pmml, const struct element *value) {
    return pmml_choice(pmml, value, "property", "valid invalid missing", VALUE_VALID);
}

enum outliers outliers_of(struct pmml *pmml, const struct element *element) {
    return pmml_choice(pmml, element, "outliers", "asIs asMissingValues asExtremeValues",
                       OUTLIERS_AS_IS);
}

static bool refuses_missing(const struct element *mining_field) {
    return xml_says(mining_field, "missingValueTreatment", "returnInvalid") ||
           xml_says(mining_field, "missingValueTreatment", "x-returnInvalid");
}

static void add_value(struct pmml *pmml, struct treatment *treatment, const struct element *value) {
    const char *text = pmml_text(pmml, value, "value");
    enum value_property property = value_property_of(pmml, value);
    struct datum_set *words = &treatment->missing_words;
    struct datum_set *set = property == VALUE_VALID     ? &treatment->valid
                            : property == VALUE_INVALID ? &treatment->invalid
                                                        : &treatment->missing;
    double number;
    bool is_number = datum_parse(slice_of(text), &number);
    if (treatment->type == DATUM_STRING || is_number || property == VALUE_VALID)
        set->items[set->count++] = pmml_literal(pmml, value, text, treatment->type);
    else if (property == VALUE_MISSING)
        words->items[words->count++] = pmml_literal(pmml, value, text, DATUM_STRING);
    if (treatment->type == DATUM_STRING && is_number && !isnan(number))
        treatment->spellings[treatment->spelling_count++] =
            (struct spelling){number, set->items[set->count - 1]};
}

static void load_domain(struct pmml *pmml, struct treatment *treatment,
                        const struct element *definition) {
    enum { WORDS_PER_VALUE = 6 };
    size_t count = xml_count(definition, NULL);
    if (count == 0 || !pmml_spend(pmml, definition, count * WORDS_PER_VALUE))
        return;
    treatment->valid.items = PMML_NEW(pmml, double, count);
    treatment->invalid.items = PMML_NEW(pmml, double, count);
    treatment->missing.items = PMML_NEW(pmml, double, count);
    treatment->missing_words.items = PMML_NEW(pmml, double, count);
    treatment->spellings = PMML_NEW(pmml, struct spelling, count);
    XML_EACH (value, definition, "Value")
        add_value(pmml, treatment, value);
    datum_set_sort(&treatment->valid);
    datum_set_sort(&treatment->invalid);
    datum_set_sort(&treatment->missing);
    datum_set_sort(&treatment->missing_words);
    array_sort(treatment->spellings, treatment->spelling_count, sizeof(struct spelling),
               datum_compare);
    treatment->intervals = PMML_NEW(pmml, struct interval, xml_count(definition, "Interval"));
    XML_EACH (element, definition, "Interval") {
        struct interval interval = pmml_interval(pmml, element);
        interval.low = datum_rounded(interval.low, treatment->type);
        interval.high = datum_rounded(interval.high, treatment->type);
        treatment->intervals[treatment->interval_count++] = interval;
        if (treatment->type == DATUM_STRING)
            pmml_refuse(pmml, element, "an Interval on a string is not supported");
    }
}

const struct treatment *treatment_load(struct pmml *pmml, const struct element *mining_field,
                                       const struct element *definition, enum datum_type type) {
    struct treatment *treatment = PMML_NEW(pmml, struct treatment, 1);
    *treatment = (struct treatment){
        .type = type,
        .on_invalid = pmml_choice(pmml, mining_field, "invalidValueTreatment",
                                  "returnInvalid asIs asMissing asValue", RETURN_INVALID),
        .outliers = outliers_of(pmml, mining_field),
        .low = datum_rounded(pmml_number_or(pmml, mining_field, "lowValue", -INFINITY), type),
        .high = datum_rounded(pmml_number_or(pmml, mining_field, "highValue", INFINITY), type),
        .for_invalid = pmml_optional(pmml, mining_field, "invalidValueReplacement", type),
        .for_missing = pmml_optional(pmml, mining_field, "missingValueReplacement", type),
        .refuses_missing = refuses_missing(mining_field),
    };
    /* Before asValue was in the standard, a replacement went with asIs. */
    if (treatment->on_invalid == INVALID_AS_IS && !isnan(treatment->for_invalid))
        treatment->on_invalid = INVALID_AS_VALUE;
    if (treatment->on_invalid == INVALID_AS_VALUE)
        pmml_text(pmml, mining_field, "invalidValueReplacement");
    if (type == DATUM_STRING && treatment->outliers != OUTLIERS_AS_IS)
        pmml_refuse_attribute(pmml, mining_field, "outliers");
    load_domain(pmml, treatment, definition);
    return treatment;
}

bool treatment_is_plain(const struct element *field) {
    return !xml_attribute(field, "missingValueReplacement") &&
           !xml_attribute(field, "invalidValueReplacement") && !refuses_missing(field) &&
           (!xml_attribute(field, "outliers") || xml_says(field, "outliers", "asIs")) &&
           (!xml_attribute(field, "invalidValueTreatment") ||
            xml_says(field, "invalidValueTreatment", "returnInvalid") ||
            xml_says(field, "invalidValueTreatment", "asIs"));
}

static bool is_valid(const struct treatment *treatment, double value) {
    if (isnan(datum_narrowed(value, treatment->type)) || datum_set_has(&treatment->invalid, value))
        return false;
    for (size_t i = 0; i < treatment->interval_count; i++)
        if (interval_has(&treatment->intervals[i], value))
            return true;
    const struct datum_set *valid = &treatment->valid;
    return valid->count + treatment->interval_count == 0 || datum_set_has(valid, value);
}

static double treat_missing(const struct treatment *treatment, struct scorer *scorer) {
    scorer->is_invalid |= treatment->refuses_missing;
    return treatment->for_missing;
}

double treatment_apply(const struct treatment *treatment, struct scorer *scorer, double value) {
    if (datum_is_missing(value) || datum_set_has(&treatment->missing, value))
        return treat_missing(treatment, scorer);
    if (!is_valid(treatment, value)) {
        if (treatment->on_invalid == INVALID_AS_MISSING)
            return treat_missing(treatment, scorer);
        if (treatment->on_invalid == INVALID_AS_VALUE)
            return treatment->for_invalid;
        scorer->is_invalid |= treatment->on_invalid == RETURN_INVALID;
    }
    if (treatment->outliers == OUTLIERS_AS_IS ||
        !(value < treatment->low || value > treatment->high))
        return value;
    return treatment->outliers == OUTLIERS_AS_MISSING
               ? treat_missing(treatment, scorer)
               : CLAMP(value, treatment->low, treatment->high);
}

/* The category as `text` spells it if there is one, or else one that means the same `number`. */
static double category_of(const struct treatment *treatment, struct scorer *scorer,
                          struct slice text, double number) {
    double value = scorer_number_text(scorer, text);
    if (isnan(number) || treatment->spelling_count == 0 || datum_set_has(&treatment->valid, value))
        return value;
    const struct spelling *spelling = bsearch(
        &number, treatment->spellings, treatment->spelling_count, sizeof *spelling, datum_compare);
    return spelling ? spelling->text : value;
}

static double string_of(const struct treatment *treatment, struct scorer *scorer,
                        const struct model_cell *cell) {
    if (cell->text.data) {
        bool is_true = slice_is(cell->text, "true"), is_false = slice_is(cell->text, "false");
        return category_of(treatment, scorer, cell->text,
                           is_true || is_false ? (double)is_true : NAN);
    }
    if (isnan(cell->number))
        return NAN;
    scorer->draft.size = 0;
    number_print(&scorer->draft, cell->number);
    return category_of(treatment, scorer, buffer_slice(&scorer->draft), cell->number);
}

static double number_of(const struct treatment *treatment, struct scorer *scorer,
                        const struct model_cell *cell) {
    double number = cell->number;
    if (!cell->text.data || datum_parse(cell->text, &number))
        return isnan(number) ? NAN : datum_rounded(number, treatment->type);
    bool is_missing = cell->text.size == 0 || datum_set_has(&treatment->missing_words,
                                                            scorer_number_text(scorer, cell->text));
    return is_missing ? NAN : datum_invalid();
}

double treatment_take_cell(const struct treatment *treatment, struct scorer *scorer,
                           const struct model_cell *cell) {
    return treatment_apply(treatment, scorer,
                           treatment->type == DATUM_STRING ? string_of(treatment, scorer, cell)
                                                           : number_of(treatment, scorer, cell));
}
