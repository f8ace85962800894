#include "loader.h"

#include <stdarg.h>
#include <stdio.h>

enum { DEEPEST_RECURSION = 1000, MOST_WORDS = 64 << 20, MOST_SLOTS = 4 << 20 };

void pmml_refuse(struct pmml *pmml, const struct element *at, const char *format, ...) {
    if (pmml->is_refused)
        return;
    char cause[sizeof pmml->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_at(pmml->error, (struct place){pmml->origin, at->line, at->column}, "%s", cause);
    pmml->is_refused = true;
}

void pmml_refuse_attribute(struct pmml *pmml, const struct element *at, const char *name) {
    const char *value = xml_attribute(at, name);
    if (value)
        pmml_refuse(pmml, at, "%s=\"%s\" in this %s is not supported", name, value, at->name);
}

bool pmml_enter(struct pmml *pmml, const struct element *at) {
    if (pmml->is_refused)
        return false;
    if (pmml->depth == DEEPEST_RECURSION) {
        pmml_refuse(pmml, at, "this %s is nested more than %d deep, or calls itself", at->name,
                    DEEPEST_RECURSION);
        return false;
    }
    pmml->depth++;
    return true;
}

void pmml_leave(struct pmml *pmml) {
    pmml->depth--;
}

bool pmml_spend(struct pmml *pmml, const struct element *at, size_t words) {
    pmml->spent += words;
    if (pmml->spent > MOST_WORDS)
        pmml_refuse(pmml, at, "the model grows too large at this %s", at->name);
    return !pmml->is_refused;
}

uint32_t pmml_slots(struct pmml *pmml, const struct element *at, size_t count) {
    uint32_t first = pmml->model->slot_count;
    if (first + count > MOST_SLOTS)
        pmml_refuse(pmml, at, "the model grows too large at this %s", at->name);
    else
        pmml->model->slot_count += (uint32_t)count;
    return first;
}

const struct element *pmml_child(struct pmml *pmml, const struct element *parent,
                                 const char *name) {
    const struct element *child = xml_child(parent, name), *second = xml_next(child, name);
    if (!child && parent)
        pmml_refuse(pmml, parent, "this %s has no %s", parent->name, name);
    if (second)
        pmml_refuse(pmml, second, "a second %s is not supported here", name);
    return child;
}

const struct element *pmml_child_where(struct pmml *pmml, const struct element *parent,
                                       bool (*fits)(const char *name), const char *kind) {
    const struct element *child = xml_child_where(parent, fits);
    if (!child)
        pmml_refuse(pmml, parent, "this %s has no %s", parent->name, kind);
    for (const struct element *later = xml_next(child, NULL); later; later = later->next)
        if (fits(later->name))
            pmml_refuse(pmml, later, "this %s has a second %s", parent->name, kind);
    return child;
}

const char *pmml_text(struct pmml *pmml, const struct element *at, const char *name) {
    const char *text = xml_attribute(at, name);
    if (!text && at)
        pmml_refuse(pmml, at, "this %s has no %s", at->name, name);
    return text ? text : "";
}

double pmml_number(struct pmml *pmml, const struct element *at, const char *name) {
    return pmml_literal(pmml, at, pmml_text(pmml, at, name), DATUM_DOUBLE);
}

double pmml_number_or(struct pmml *pmml, const struct element *at, const char *name, double usual) {
    return xml_attribute(at, name) ? pmml_number(pmml, at, name) : usual;
}

bool pmml_flag(struct pmml *pmml, const struct element *at, const char *name, bool usual) {
    return pmml_number_or(pmml, at, name, usual) != 0;
}

unsigned pmml_choice(struct pmml *pmml, const struct element *at, const char *name,
                     const char *choices, int usual) {
    if (usual != REQUIRED && !xml_attribute(at, name))
        return (unsigned)usual;
    struct slice written = slice_of(pmml_text(pmml, at, name)), rest = slice_of(choices);
    /* JPMML wrote x-value for the choices that PMML 4.4 then added to these. */
    if (slice_among(slice_of(name), "multipleModelMethod invalidValueTreatment"))
        slice_take(&written, "x-");
    for (unsigned position = 0; rest.size > 0; position++)
        if (slice_equal(slice_cut(&rest, ' '), written))
            return position;
    pmml_refuse_attribute(pmml, at, name);
    return 0;
}

enum datum_type pmml_type(struct pmml *pmml, const struct element *at, enum datum_type usual) {
    return pmml_choice(pmml, at, "dataType", "boolean integer float double string", (int)usual);
}

/* A fraction is let through for an integer, since a tree splits whole numbers at halves. */
double pmml_literal(struct pmml *pmml, const struct element *at, const char *text,
                    enum datum_type type) {
    /* A function's constants are read again for each call. */
    enum { BYTES_PER_WORD_SPENT = 32 };
    if (at)
        pmml_spend(pmml, at, strlen(text) / BYTES_PER_WORD_SPENT);
    if (type == DATUM_STRING)
        return names_add(&pmml->model->texts, text_of(slice_of(text)));
    double value = 0;
    if (!datum_parse(slice_of(text), &value) && at)
        pmml_refuse(pmml, at, "\"%s\" in this %s is not a number", text, at->name);
    return datum_rounded(value, type);
}

double pmml_optional(struct pmml *pmml, const struct element *at, const char *name,
                     enum datum_type type) {
    const char *text = xml_attribute(at, name);
    return text ? pmml_literal(pmml, at, text, type) : NAN;
}

/* Items are separated by white space. One in quotes may hold spaces, and \" for a quote. */
static bool take_item(const char **rest, struct buffer *item) {
    const char *spaces = " \t\r\n", *at = *rest + strspn(*rest, spaces);
    if (!*at)
        return false;
    bool is_quoted = *at == '"';
    item->size = 0;
    for (at += is_quoted; *at && !is_one_of(*at, is_quoted ? "\"" : spaces); at++) {
        at += is_quoted && at[0] == '\\' && at[1] == '"';
        buffer_add_char(item, *at);
    }
    *rest = *at ? at + 1 : at;
    return true;
}

struct datum_set pmml_array(struct pmml *pmml, const struct element *parent, enum datum_type type) {
    const struct element *array = pmml_child(pmml, parent, "Array");
    const char *text = array ? array->text : "";
    struct buffer item = {0};
    size_t count = 0;
    for (const char *rest = text; take_item(&rest, &item);)
        count++;
    struct datum_set set = {PMML_NEW(pmml, double, count)};
    for (const char *rest = text; take_item(&rest, &item);)
        set.items[set.count++] = pmml_literal(pmml, array, buffer_string(&item), type);
    buffer_free(&item);
    return set;
}

struct interval pmml_interval(struct pmml *pmml, const struct element *interval) {
    enum { CLOSED_HIGH = 1, CLOSED_LOW = 2 };
    unsigned closure = pmml_choice(pmml, interval, "closure",
                                   "openOpen openClosed closedOpen closedClosed", REQUIRED);
    return (struct interval){
        .low = pmml_number_or(pmml, interval, "leftMargin", -INFINITY),
        .high = pmml_number_or(pmml, interval, "rightMargin", INFINITY),
        .has_low = closure & CLOSED_LOW || !xml_attribute(interval, "leftMargin"),
        .has_high = closure & CLOSED_HIGH || !xml_attribute(interval, "rightMargin"),
    };
}

void catalog_fill(struct catalog *catalog, struct pmml *pmml, const struct element *parent,
                  const char *kind) {
    XML_EACH (element, parent, kind) {
        const char *name = pmml_text(pmml, element, "name");
        if (names_add(&catalog->names, text_of(slice_of(name))) < catalog->elements.count)
            pmml_refuse(pmml, element, "the %s \"%s\" is defined twice", kind, name);
        else
            *ARRAY_PUSH(&catalog->elements) = element;
    }
}

uint32_t catalog_index(const struct catalog *catalog, const char *name) {
    return names_find(&catalog->names, text_of(slice_of(name)));
}

const struct element *catalog_find(const struct catalog *catalog, const char *name) {
    uint32_t index = catalog_index(catalog, name);
    return index == NO_ID ? NULL : catalog->elements.items[index];
}

void catalog_free(struct catalog *catalog) {
    names_free(&catalog->names);
    ARRAY_FREE(&catalog->elements);
}
