#include "part.h"

static void load_document(struct pmml *pmml) {
    const struct element *root = pmml->root, *element = xml_child_where(root, grammar_is_model);
    struct slice version = slice_of(pmml_text(pmml, root, "version"));
    if (!slice_among(slice_first(version, 3), "3.0 3.1 3.2 4.0 4.1 4.2 4.3 4.4"))
        pmml_refuse_attribute(pmml, root, "version");
    catalog_fill(&pmml->data_fields, pmml, pmml_child(pmml, root, "DataDictionary"), "DataField");
    catalog_fill(&pmml->functions, pmml, xml_child(root, "TransformationDictionary"),
                 "DefineFunction");
    if (!element) {
        pmml_refuse(pmml, root, "this PMML has no model");
        return;
    }
    pmml->model->top = part_load(pmml, element, NULL, NULL);
    pmml->model->answer_slot = part_answer_slot(pmml, pmml->model->top);
}

struct model *model_load(struct slice pmml, const char *origin, struct error *error) {
    struct pmml loader = {.model = NEW(struct model), .origin = origin, .error = error};
    loader.root = xml_read(pmml, origin, &loader.arena, error);
    if (loader.root)
        load_document(&loader);
    ARRAY_EACH (scope, &loader.scopes)
        field_scope_free(*scope);
    ARRAY_FREE(&loader.scopes);
    catalog_free(&loader.data_fields);
    catalog_free(&loader.functions);
    arena_free(&loader.arena);
    if (loader.root && !loader.is_refused)
        return loader.model;
    model_free(loader.model);
    return NULL;
}

void model_free(struct model *model) {
    if (!model)
        return;
    ARRAY_EACH (part, &model->parts)
        names_free(&(*part)->classes);
    ARRAY_FREE(&model->parts);
    ARRAY_FREE(&model->inputs);
    names_free(&model->texts);
    arena_free(&model->arena);
    free(model);
}

size_t model_input_count(const struct model *model) {
    return model->inputs.count;
}

const char *model_input_name(const struct model *model, size_t input) {
    return model->inputs.items[input].name;
}

bool model_predicts_text(const struct model *model) {
    return model->top->function != PART_REGRESSION;
}

size_t model_class_count(const struct model *model) {
    return model->top->has_probabilities ? part_class_count(model->top) : 0;
}

const char *model_class_name(const struct model *model, size_t index) {
    return names_get(&model->top->classes, (uint32_t)index).data;
}
