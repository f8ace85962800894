#pragma once

#include "feedtop/database/database.h"

/* Each is left out of a build that lacks its library. An error is only the cause. */
bool sqlite_ask(const struct database_query *query, struct error *error);
bool postgres_ask(const struct database_query *query, struct error *error);

/* Sets the error if so. */
bool database_is_overdue(const struct database_query *query, struct error *error);
