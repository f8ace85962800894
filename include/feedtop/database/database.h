/* One query to SQLite or PostgreSQL. The database is only ever read. */
#pragma once

#include "feedtop/base/option.h"
#include "feedtop/base/timestamp.h"

#include <stdatomic.h>

struct database_query {
    struct word address; /* sqlite:FILE, whose value is its folder, or postgres://... */
    const char *sql;
    struct words parameters;         /* each stands for :NAME, and is bound, never pasted in */
    timestamp deadline;              /* on the steady clock */
    const atomic_bool *is_cancelled; /* or NULL */
    /* Gets the names first. A cell that is NULL has no data. False ends the query, with no error.
     */
    bool (*take_row)(void *context, const struct slice *cells, size_t count);
    void *context;
};

bool database_is_address(const char *address);
/* Whether it is an address, and this build can reach such a database. */
bool database_check(struct word address, struct error *error);
/* The address as it may be shown. */
const char *database_shown(struct word address, struct arena *arena);
bool database_ask(const struct database_query *query, struct error *error);
