/* The tables, shapes and models that expressions can name. */
#pragma once

#include "feedtop/model/model.h"
#include "feedtop/reference/fence.h"
#include "feedtop/reference/table.h"

enum reference_kind { REFERENCE_TABLE, REFERENCE_SHAPE, REFERENCE_MODEL };

/* Only the part of its kind is in use. */
struct reference {
    enum reference_kind kind;
    const char *name;
    struct table table;
    struct fence fence;
    struct model *model;
};

/* They stay where they are. */
struct references {
    ARRAY(struct reference) all; /* the tables first, in the order of the settings */
    uint32_t version;            /* changes with any table's columns */
};

/* `references` may be NULL. */
const struct reference *references_find(const struct references *references,
                                        enum reference_kind kind, struct slice name);
/* The same, or NULL with an error that offers the names there are. */
const struct reference *references_require(const struct references *references,
                                           enum reference_kind kind, struct word name,
                                           struct error *error);
void references_free(struct references *references);
