/* The expression language. An expression is evaluated a column at a time, over a whole batch. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/option.h"
#include "feedtop/base/zone.h"
#include "feedtop/data/alert_event.h"
#include "feedtop/data/batch.h"
#include "feedtop/data/settings.h"

struct scope {
    const struct schema *schema; /* NULL checks the syntax alone */
    const struct zone *zone;
    /* A column that the schema lacks is missing, and one of the wrong type too, as it may yet
     * change. */
    bool is_lenient;
    timestamp half_life;                 /* of what `lift` takes for recent */
    struct moment align;                 /* of `this` windows */
    const struct references *references; /* or NULL */
};

/* It changes whenever a name could mean something new. */
uint32_t scope_version(const struct scope *scope);

enum expr_use {
    EXPR_CONDITION,
    EXPR_VALUE,
    EXPR_PAIR_CONDITION, /* of rows of several devices or steps, so with no function that remembers
                          */
    EXPR_ROW_VALUE,      /* before rows have devices, so with no function that remembers */
    EXPR_ROW_ITEMS,      /* the same as text; a list has LIST_SEPARATOR after each item */
};

#define LIST_SEPARATOR '\x1F'

/* Fails with an error that points into the source. */
bool expr_check(struct word source, enum expr_use use, struct scope scope, struct error *error);
bool expr_mentions(struct word source, const char *column);
/* Whether it has the name of a table or a step, alone or before a dot. */
bool expr_mentions_owner(struct word source, const char *owner);

/* A call of a function that remembers, as it is written. */
struct call_site {
    struct word whole;
    const char *function;
    const char *column; /* its first argument, if that is a bare name; or NULL */
    double number;      /* its second, if that is a plain number */
    bool spans_all;     /* it takes a window, and has none */
};

struct call_sites {
    struct call_site *items; /* each before those that are inside it */
    size_t count, capacity;
};

void expr_list_calls(struct word source, struct call_sites *calls, struct arena *arena);

/*
 * It follows the schema as that grows, and keeps what its functions remember. While it does not
 * suit the schema, it is missing. The source must outlive it.
 */
struct expr *expr_new(struct word source, enum expr_use use, struct scope scope);
/* The type and the look of a column that would hold it. It has no type until what it reads has. */
struct column expr_describe(struct expr *expr);
bool expr_is_list(struct expr *expr);
/* The columns that it reads, each once. */
const struct column_list *expr_columns(struct expr *expr);

/*
 * A condition is 1, 0, or NaN where it is missing. Texts have no hashes. The result is good until
 * the next call. Functions take the rows in, so each is to be given once, with its standing.
 */
struct vector expr_evaluate(struct expr *expr, const struct batch *batch);
/* The same for a device's last row at a later time. Windows move on, and nothing is taken in. */
struct vector expr_tick(struct expr *expr, const struct batch *batch);
/* The source with what was last evaluated filled in: "mean(temp, 5m) 91.4 > 80". */
void expr_explain(const struct expr *expr, size_t row, struct buffer *out);

void expr_list_limits(const struct expr *expr, enum severity severity, struct limits *limits);
/* Adds the name of each function, and a space. */
void expr_list_functions(struct buffer *out);

/* The shortest of its windows that time moves, or 0. */
timestamp expr_shortest_span(struct expr *expr);
/* When one of those next changes for the device with no new row, after `after`. */
timestamp expr_next_change(const struct expr *expr, uint32_t device, timestamp after);

void expr_forget(struct expr *expr, uint32_t device);
void expr_transfer(struct expr *expr, struct codec *codec);
void expr_free(struct expr *expr);
