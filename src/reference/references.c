#include "feedtop/reference/references.h"

const struct reference *references_find(const struct references *references,
                                        enum reference_kind kind, struct slice name) {
    for (size_t i = 0; references && i < references->all.count; i++)
        if (references->all.items[i].kind == kind && slice_is(name, references->all.items[i].name))
            return &references->all.items[i];
    return NULL;
}

const struct reference *references_require(const struct references *references,
                                           enum reference_kind kind, struct word name,
                                           struct error *error) {
    static const char *const kinds[] = {"table", "shape", "model"};
    const struct reference *found = references_find(references, kind, slice_of(name.text));
    if (found)
        return found;
    struct hint hint = {.wrong = name.text};
    for (size_t i = 0; references && i < references->all.count; i++)
        if (references->all.items[i].kind == kind)
            hint_offer(&hint, references->all.items[i].name);
    error_at(error, name.place, "no %s \"%s\" under %ss: in the config", kinds[kind], name.text,
             kinds[kind]);
    error_add_hint(error, &hint);
    return NULL;
}

void references_free(struct references *references) {
    ARRAY_EACH (reference, &references->all) {
        table_clear(&reference->table);
        fence_free(&reference->fence);
        if (reference->model)
            model_free(reference->model);
    }
    ARRAY_FREE(&references->all);
}
