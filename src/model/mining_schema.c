/* The fields that a model may read: those of its MiningSchema, and those derived from them. */
#include "fields.h"
#include "part.h"

enum usage { USAGE_ACTIVE, USAGE_PREDICTED, USAGE_TARGET };

static struct model_field compile_derived(struct pmml *pmml, const struct binding *binding) {
    return assignments_add(pmml, &binding->part->before, binding->element,
                           formula_load_inside(pmml, binding->scope, binding->element));
}

static void declare_derived(struct pmml *pmml, struct part *part, struct field_scope *scope,
                            const struct element *transformations) {
    XML_EACH (derived, transformations, "DerivedField")
        field_scope_declare(pmml, scope, (struct binding){compile_derived, derived, scope, part});
}

static struct model_field compile_input(struct pmml *pmml, const struct binding *binding) {
    const char *name = pmml_text(pmml, binding->element, "name");
    const struct element *definition = catalog_find(&pmml->data_fields, name);
    /* Old files may leave out the type. */
    enum datum_type type =
        pmml_type(pmml, definition,
                  xml_says(definition, "optype", "continuous") ? DATUM_DOUBLE : DATUM_STRING);
    struct model_input input = {slice_copy(&pmml->model->arena, slice_of(name)).data,
                                pmml_slots(pmml, binding->element, 1),
                                treatment_load(pmml, binding->element, definition, type)};
    *ARRAY_PUSH(&pmml->model->inputs) = input;
    return (struct model_field){input.slot, type, definition};
}

static double evaluate_treated(const struct formula *formula, struct scorer *scorer) {
    return treatment_apply(formula->details, scorer, scorer->slots[formula->slot]);
}

static struct model_field compile_treated(struct pmml *pmml, const struct binding *binding) {
    struct model_field outer = field_scope_find(pmml, binding->scope, binding->element, "name");
    struct formula *formula = formula_on_field(pmml, evaluate_treated, outer, outer.type);
    formula->details = treatment_load(pmml, binding->element, outer.definition, outer.type);
    struct model_field field =
        assignments_add(pmml, &binding->part->before, binding->element, formula);
    field.definition = outer.definition;
    return field;
}

static void set_target(struct pmml *pmml, struct part *part, const struct element *field) {
    const char *name = pmml_text(pmml, field, "name");
    if (part->target_name && strcmp(part->target_name, name) != 0)
        pmml_refuse(pmml, field, "a second target, \"%s\", is not supported", name);
    part->target_name = name;
    part->target_field = catalog_find(&pmml->data_fields, name);
}

static void declare_mining_field(struct pmml *pmml, struct part *part, struct field_scope *scope,
                                 const struct element *field, bool is_outermost) {
    enum usage usage = pmml_choice(
        pmml, field, "usageType",
        "active predicted target supplementary frequencyWeight analysisWeight", USAGE_ACTIVE);
    const char *name = pmml_text(pmml, field, "name");
    struct binding binding = {NULL, field, scope->outer, part};
    if (usage == USAGE_PREDICTED || usage == USAGE_TARGET)
        set_target(pmml, part, field);
    else if (is_outermost && catalog_find(&pmml->data_fields, name))
        binding.compile = compile_input;
    else if (!treatment_is_plain(field))
        binding.compile = compile_treated;
    if (!binding.compile)
        return;
    /* An active field can make a row invalid even if nothing reads it. */
    struct binding *declared = field_scope_declare(pmml, scope, binding);
    if (usage == USAGE_ACTIVE)
        binding_field(pmml, declared);
}

void part_load_fields(struct pmml *pmml, struct part *part, const struct part *outer) {
    struct field_scope *given = field_scope_new(pmml, part->scope),
                       *local = field_scope_new(pmml, given);
    const struct element *schema = pmml_child(pmml, part->element, "MiningSchema");
    XML_EACH (field, schema, "MiningField")
        declare_mining_field(pmml, part, given, field, !outer);
    if (!outer) {
        declare_derived(pmml, part, given, xml_child(pmml->root, "TransformationDictionary"));
    } else if (!part->target_name) {
        part->target_name = outer->target_name;
        part->target_field = outer->target_field;
    }
    XML_EACH (transformations, part->element, "LocalTransformations")
        declare_derived(pmml, part, local, transformations);
    part->scope = local;
}
