#include "scope.h"

struct field_scope *field_scope_new(struct pmml *pmml, const struct field_scope *outer) {
    struct field_scope *scope = ARENA_NEW(&pmml->arena, struct field_scope, 1);
    scope->outer = outer;
    *ARRAY_PUSH(&pmml->scopes) = scope;
    return scope;
}

static void add_binding(struct pmml *pmml, struct field_scope *scope, struct binding *binding) {
    const char *name = pmml_text(pmml, binding->element, "name");
    if (names_add(&scope->names, text_of(slice_of(name))) < scope->bindings.count)
        pmml_refuse(pmml, binding->element, "the field \"%s\" is defined twice", name);
    else
        *ARRAY_PUSH(&scope->bindings) = binding;
}

struct binding *field_scope_declare(struct pmml *pmml, struct field_scope *scope,
                                    struct binding binding) {
    struct binding *kept = ARENA_NEW(&pmml->arena, struct binding, 1);
    *kept = binding;
    add_binding(pmml, scope, kept);
    return kept;
}

static struct binding *look_up(struct pmml *pmml, const struct field_scope *scope,
                               const struct element *at, const char *name) {
    struct text key = text_of(slice_of(name));
    for (size_t climbed = 0; scope; scope = scope->outer, climbed++) {
        /* Only a very long chain of models makes the search itself costly. */
        enum { FREE_SCOPES = 64 };
        if (climbed > FREE_SCOPES && !pmml_spend(pmml, at, 1))
            break;
        uint32_t id = names_find(&scope->names, key);
        if (id != NO_ID)
            return scope->bindings.items[id];
    }
    return NULL;
}

static struct model_field refuse_ambiguous(struct pmml *pmml, const struct binding *binding) {
    pmml_refuse(pmml, binding->element, "the field \"%s\" is defined twice",
                pmml_text(pmml, binding->element, "name"));
    return (struct model_field){0};
}

const struct field_scope *field_scope_import(struct pmml *pmml, const struct field_scope *outer,
                                             const struct field_scope *from, bool may_hide) {
    enum { WORDS_PER_NAME = 16 };
    if (!from || from->bindings.count == 0 ||
        !pmml_spend(pmml, from->bindings.items[0]->element, from->bindings.count * WORDS_PER_NAME))
        return outer;
    struct field_scope *scope = field_scope_new(pmml, outer);
    ARRAY_EACH (binding, &from->bindings) {
        const struct element *element = (*binding)->element;
        if (!may_hide && look_up(pmml, outer, element, pmml_text(pmml, element, "name")))
            field_scope_declare(pmml, scope, (struct binding){refuse_ambiguous, element});
        else
            add_binding(pmml, scope, *binding);
    }
    return scope;
}

struct model_field binding_field(struct pmml *pmml, struct binding *binding) {
    if (binding->state == BINDING_COMPILING)
        pmml_refuse(pmml, binding->element, "the field \"%s\" depends on itself",
                    pmml_text(pmml, binding->element, "name"));
    if (binding->state == BINDING_UNUSED && pmml_enter(pmml, binding->element)) {
        binding->state = BINDING_COMPILING;
        binding->field = binding->compile(pmml, binding);
        binding->state = BINDING_READY;
        pmml_leave(pmml);
    }
    return binding->field;
}

struct model_field field_scope_find(struct pmml *pmml, const struct field_scope *scope,
                                    const struct element *at, const char *attribute) {
    const char *name = pmml_text(pmml, at, attribute);
    struct binding *binding = look_up(pmml, scope, at, name);
    if (binding)
        return binding_field(pmml, binding);
    pmml_refuse(pmml, at, "this %s uses \"%s\", which is neither an input nor a derived field",
                at->name, name);
    return (struct model_field){0};
}

struct model_field field_scope_find_number(struct pmml *pmml, const struct field_scope *scope,
                                           const struct element *at, const char *attribute) {
    struct model_field field = field_scope_find(pmml, scope, at, attribute);
    if (field.type == DATUM_STRING)
        pmml_refuse(pmml, at, "this %s needs a number, and \"%s\" is a string", at->name,
                    pmml_text(pmml, at, attribute));
    return field;
}

void field_scope_free(struct field_scope *scope) {
    names_free(&scope->names);
    ARRAY_FREE(&scope->bindings);
}
