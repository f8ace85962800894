/* An engine's tables, shapes and models. It keeps the tables up to date, and a broken one never
 * replaces a good one. */
#pragma once

#include "feedtop/engine/engine.h"
#include "feedtop/pipeline/pipeline.h"
#include "feedtop/reference/references.h"
#include "table_load.h"

struct shelved_table {
    struct shelf *shelf;
    struct table *table;
    enum { TABLE_OF_FILES, TABLE_ON_REQUEST, TABLE_OF_FEED } kind;

    struct table_load *load;         /* that is under way, or NULL */
    uint64_t files_read, files_seen; /* what their sizes and times were */
    timestamp due_at, read_at;       /* on the steady clock */
    struct buffer trouble;
    bool is_missed; /* rows have gone on without it */

    const struct feed *root; /* whose family makes its rows, or NULL */
    const struct schema *schema;
};

struct shelf {
    const struct engine_plan *plan;
    const struct doorbell *bell;
    struct references references;
    ARRAY(struct shelved_table) tables;
    timestamp opened_at, wake_at; /* on the steady clock */
};

/* Reads the shapes, the models and the tables that are files, and asks for the other tables. */
bool shelf_open(struct shelf *shelf, const struct engine_plan *plan, const struct doorbell *bell,
                struct error *error);
/* Where the rows of a TABLE_OF_FEED go. */
struct outlet shelf_outlet(struct shelved_table *shelved);
/*
 * Takes a table that has been read into use, and reads again where that is due and `is_live`.
 * `news` gets a line for the user, if there is any. No row before `horizon` is expected.
 */
bool shelf_tend(struct shelf *shelf, bool is_live, timestamp horizon, struct buffer *news,
                struct error *error);
/* What is wrong with some table, or NULL. */
const char *shelf_trouble(const struct shelf *shelf, struct arena *arena);
/* Waits a moment for the tables that are being read, since saved state may depend on their columns.
 */
void shelf_await_loads(struct shelf *shelf);
void shelf_close(struct shelf *shelf);
