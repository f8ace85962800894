/* Reads a table from a file, a command or a database, on a thread of its own. */
#pragma once

#include "feedtop/base/file.h"
#include "feedtop/reference/table.h"

struct table_order {
    const struct settings *settings;
    const struct table
        *current; /* the columns that are in use have to stay as they are in this one */
    uint64_t memory;
    const struct doorbell *bell; /* rung at the end */
};

struct table_load *table_load_start(struct table_order order);
bool table_load_is_done(const struct table_load *load);
/* Waits for it, and frees it. `table` is zeroed, and is left so on an error. */
bool table_load_finish(struct table_load *load, struct table *table, struct error *error);
void table_load_cancel(struct table_load *load);
