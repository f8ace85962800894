/* expat's events to elements. Nothing here recurses, as a decision tree may be very deep. */
#include "xml.h"

#include <expat.h>

enum { LARGEST_FILE_MIB = 256, DEEPEST_ELEMENT = 100000, MOST_ELEMENTS = 8000000 };

struct xml_reader {
    XML_Parser parser;
    struct element *root, *open;
    struct buffer text;
    size_t count, depth, skipped_depth;
    bool is_refused;
    const char *origin;
    struct arena *arena;
    struct error *error;
};

static struct place here(const struct xml_reader *reader) {
    return (struct place){reader->origin, (int)XML_GetCurrentLineNumber(reader->parser),
                          (int)XML_GetCurrentColumnNumber(reader->parser) + 1};
}

#define STOP(reader, ...)                                                                          \
    (error_at((reader)->error, here(reader), __VA_ARGS__), (reader)->is_refused = true,            \
     (void)XML_StopParser((reader)->parser, XML_FALSE))

static const char *keep(struct xml_reader *reader, const char *text) {
    return slice_copy(reader->arena, slice_of(text)).data;
}

/* JPMML writes an attribute as x-name until a version of the standard adopts it. */
static void keep_attributes(struct xml_reader *reader, struct element *element,
                            const char **attributes) {
    size_t count = (size_t)XML_GetSpecifiedAttributeCount(reader->parser);
    element->attributes = ARENA_NEW(reader->arena, const char *, count + 1);
    for (size_t i = 0; i < count && !reader->is_refused; i += 2) {
        struct slice name = slice_of(attributes[i]);
        if (slice_take(&name, "x-") && !grammar_knows_extension(name.data))
            STOP(reader, "%s in %s is not supported", attributes[i], element->name);
        element->attributes[i] = keep(reader, name.data);
        element->attributes[i + 1] = keep(reader, attributes[i + 1]);
    }
}

static void open_element(struct xml_reader *reader, const struct grammar_rule *rule,
                         const char *name, const char **attributes) {
    struct element *parent = reader->open, *element = ARENA_NEW(reader->arena, struct element, 1);
    struct place place = here(reader);
    *element = (struct element){.name = rule->name[0] ? rule->name : keep(reader, name),
                                .text = "",
                                .rule = rule,
                                .parent = parent,
                                .line = place.line,
                                .column = place.column};
    keep_attributes(reader, element, attributes);
    if (parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
        parent->last_child = element;
    } else {
        reader->root = element;
    }
    reader->open = element;
    reader->text.size = 0;
}

static void on_start(void *context, const char *full_name, const char **attributes) {
    struct xml_reader *reader = context;
    const char *name = xml_local_name(full_name);
    const struct grammar_rule *parent = reader->open ? reader->open->rule : NULL,
                              *rule = grammar_child(parent, name);
    if (++reader->depth > DEEPEST_ELEMENT)
        STOP(reader, "the file is nested more than %d deep", DEEPEST_ELEMENT);
    else if (++reader->count > MOST_ELEMENTS)
        STOP(reader, "the file has more than %d elements", MOST_ELEMENTS);
    else if (reader->skipped_depth > 0 || (!rule && grammar_is_commentary(parent, name)))
        reader->skipped_depth++;
    else if (rule)
        open_element(reader, rule, name, attributes);
    else if (reader->open)
        STOP(reader, "%s in %s is not supported", name, reader->open->name);
    else
        STOP(reader, "this is not PMML: it starts with %s", name);
}

static void on_end(void *context, const char *name) {
    struct xml_reader *reader = context;
    if (reader->is_refused)
        return;
    reader->depth--;
    if (reader->skipped_depth > 0) {
        reader->skipped_depth--;
        return;
    }
    if (reader->open->rule->has_text)
        reader->open->text = slice_copy(reader->arena, buffer_slice(&reader->text)).data;
    reader->open = reader->open->parent;
}

static void on_text(void *context, const char *text, int size) {
    struct xml_reader *reader = context;
    if (reader->open && reader->open->rule->has_text && reader->skipped_depth == 0)
        buffer_add_bytes(&reader->text, text, (size_t)size);
}

/* Entities can only be declared in a DOCTYPE, so this rules them all out. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
    struct xml_reader *reader = context;
    STOP(reader, "DOCTYPE is not allowed, as it could declare entities; remove it");
}

const struct element *xml_read(struct slice text, const char *origin, struct arena *arena,
                               struct error *error) {
    struct xml_reader reader = {.origin = origin, .arena = arena, .error = error};
    if (text.size > (size_t)LARGEST_FILE_MIB << 20 || !(reader.parser = XML_ParserCreate(NULL))) {
        error_at(error, (struct place){origin}, "a model may be at most %d MiB", LARGEST_FILE_MIB);
        return NULL;
    }
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    bool is_read = XML_Parse(reader.parser, text.data, (int)text.size, XML_TRUE) == XML_STATUS_OK;
    if (!is_read && !reader.is_refused)
        error_at(error, here(&reader), "this is not valid XML: %s",
                 XML_ErrorString(XML_GetErrorCode(reader.parser)));
    XML_ParserFree(reader.parser);
    buffer_free(&reader.text);
    return is_read ? reader.root : NULL;
}

const char *xml_local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const struct element *element, const char *name) {
    for (size_t i = 0; element && element->attributes[i]; i += 2)
        if (strcmp(element->attributes[i], name) == 0)
            return element->attributes[i + 1];
    return NULL;
}

bool xml_says(const struct element *element, const char *attribute, const char *value) {
    const char *written = xml_attribute(element, attribute);
    return written && strcmp(written, value) == 0;
}

static const struct element *first_named(const struct element *element, const char *name) {
    while (element && name && !xml_is(element, name))
        element = element->next;
    return element;
}

const struct element *xml_child(const struct element *parent, const char *name) {
    return parent ? first_named(parent->first_child, name) : NULL;
}

const struct element *xml_next(const struct element *element, const char *name) {
    return element ? first_named(element->next, name) : NULL;
}

const struct element *xml_child_where(const struct element *parent,
                                      bool (*fits)(const char *name)) {
    XML_EACH (child, parent, NULL)
        if (fits(child->name))
            return child;
    return NULL;
}

size_t xml_count(const struct element *parent, const char *name) {
    size_t count = 0;
    XML_EACH (child, parent, name)
        count++;
    return count;
}
