#include "predicate.h"

#include "fields.h"

static enum truth test_compound(const struct predicate *predicate, struct scorer *scorer) {
    bool is_unknown = false, is_odd = false;
    for (uint32_t i = 0; i < predicate->operand_count; i++) {
        enum truth truth = predicate_test(&predicate->operands[i], scorer);
        if ((predicate->kind == PREDICATE_SURROGATE && truth != TRUTH_UNKNOWN) ||
            (predicate->kind == PREDICATE_AND && truth == TRUTH_FALSE) ||
            (predicate->kind == PREDICATE_OR && truth == TRUTH_TRUE))
            return truth;
        is_unknown |= truth == TRUTH_UNKNOWN;
        is_odd ^= truth == TRUTH_TRUE;
    }
    if (is_unknown)
        return TRUTH_UNKNOWN;
    return predicate->kind == PREDICATE_XOR ? is_odd : predicate->kind == PREDICATE_AND;
}

enum truth predicate_test_slowly(const struct predicate *predicate, struct scorer *scorer) {
    if (predicate->kind >= PREDICATE_AND)
        return test_compound(predicate, scorer);
    if (predicate->kind == PREDICATE_FALSE)
        return TRUTH_FALSE;
    double value = scorer_read(scorer, predicate->slot);
    if (predicate->kind == PREDICATE_MISSING || predicate->kind == PREDICATE_PRESENT)
        return !isnan(value) == (predicate->kind == PREDICATE_PRESENT);
    if (isnan(value))
        return TRUTH_UNKNOWN;
    return datum_set_has(predicate->set, value) == (predicate->kind == PREDICATE_IN);
}

/* Ordinal strings rank as their field lists them, so a comparison is a set of them. */
static const struct datum_set *ranked_set(struct pmml *pmml, const struct element *element,
                                          const struct element *definition, unsigned outcomes) {
    struct datum_set *set = PMML_NEW(pmml, struct datum_set, 1);
    size_t count = xml_count(definition, "Value");
    if (!pmml_spend(pmml, element, count))
        return set;
    set->items = PMML_NEW(pmml, double, count);
    unsigned outcome = IF_LESS;
    XML_EACH (value, definition, "Value") {
        if (value_property_of(pmml, value) != VALUE_VALID)
            continue;
        const char *text = pmml_text(pmml, value, "value");
        bool is_equal = xml_says(element, "value", text);
        if (outcomes & (is_equal ? IF_EQUAL : outcome))
            set->items[set->count++] = pmml_literal(pmml, value, text, DATUM_STRING);
        outcome = is_equal ? IF_GREATER : outcome;
    }
    if (outcome == IF_LESS || !xml_says(definition, "optype", "ordinal"))
        pmml_refuse(pmml, element, "%s on strings needs an ordinal field that lists the value",
                    pmml_text(pmml, element, "operator"));
    datum_set_sort(set);
    return set;
}

static struct predicate load_simple(struct pmml *pmml, const struct field_scope *scope,
                                    const struct element *element) {
    /* The comparisons stand at the positions that are their outcomes. */
    enum { IS_MISSING = 0, IS_NOT_MISSING = 7 };
    unsigned outcomes = pmml_choice(
        pmml, element, "operator",
        "isMissing lessThan equal lessOrEqual greaterThan notEqual greaterOrEqual isNotMissing",
        REQUIRED);
    struct model_field field = field_scope_find(pmml, scope, element, "field");
    struct predicate predicate = {PREDICATE_COMPARE, (uint8_t)outcomes, .slot = field.slot};
    if (outcomes == IS_MISSING || outcomes == IS_NOT_MISSING) {
        predicate.kind = outcomes == IS_MISSING ? PREDICATE_MISSING : PREDICATE_PRESENT;
    } else if (field.type == DATUM_STRING && !(outcomes & IF_LESS) != !(outcomes & IF_GREATER)) {
        predicate.kind = PREDICATE_IN;
        predicate.set = ranked_set(pmml, element, field.definition, outcomes);
    } else {
        predicate.value =
            pmml_literal(pmml, element, pmml_text(pmml, element, "value"), field.type);
        if (isnan(predicate.value))
            pmml_refuse_attribute(pmml, element, "value");
    }
    return predicate;
}

static struct predicate load_set(struct pmml *pmml, const struct field_scope *scope,
                                 const struct element *element) {
    struct model_field field = field_scope_find(pmml, scope, element, "field");
    struct datum_set *set = PMML_NEW(pmml, struct datum_set, 1);
    *set = pmml_array(pmml, element, field.type);
    datum_set_sort(set);
    unsigned choice = pmml_choice(pmml, element, "booleanOperator", "isIn isNotIn", REQUIRED);
    return (struct predicate){(uint8_t)(PREDICATE_IN + choice), .slot = field.slot, .set = set};
}

static struct predicate load_any(struct pmml *pmml, const struct field_scope *scope,
                                 const struct element *element);

static struct predicate load_compound(struct pmml *pmml, const struct field_scope *scope,
                                      const struct element *element) {
    unsigned choice =
        pmml_choice(pmml, element, "booleanOperator", "and or xor surrogate", REQUIRED);
    struct predicate *operands = PMML_NEW(pmml, struct predicate, xml_count(element, NULL));
    struct predicate predicate = {(uint8_t)(PREDICATE_AND + choice), .operands = operands};
    if (!element->first_child)
        pmml_refuse(pmml, element, "this CompoundPredicate is empty");
    if (pmml_enter(pmml, element)) {
        XML_EACH (child, element, NULL)
            operands[predicate.operand_count++] = load_any(pmml, scope, child);
        pmml_leave(pmml);
    }
    return predicate;
}

static struct predicate load_any(struct pmml *pmml, const struct field_scope *scope,
                                 const struct element *element) {
    if (xml_is(element, "SimplePredicate"))
        return load_simple(pmml, scope, element);
    if (xml_is(element, "SimpleSetPredicate"))
        return load_set(pmml, scope, element);
    if (xml_is(element, "CompoundPredicate"))
        return load_compound(pmml, scope, element);
    return (struct predicate){xml_is(element, "True") ? PREDICATE_TRUE : PREDICATE_FALSE};
}

struct predicate predicate_load(struct pmml *pmml, const struct field_scope *scope,
                                const struct element *parent) {
    const struct element *element =
        pmml_child_where(pmml, parent, grammar_is_predicate, "predicate");
    return element ? load_any(pmml, scope, element) : (struct predicate){PREDICATE_FALSE};
}
