#include "engines.h"
#include "feedtop/base/buffer.h"

#include <poll.h>
#include <sqlite3.h>

enum { STEPS_BETWEEN_CHECKS = 10000, BUSY_MILLISECONDS = 10 };

static int is_to_stop(void *query) {
    struct error ignored;
    return database_is_overdue(query, &ignored);
}

static int waits_for_writer(void *query, int tries) {
    poll(NULL, 0, BUSY_MILLISECONDS);
    return !is_to_stop(query);
}

static bool bind_parameters(const struct database_query *query, sqlite3_stmt *statement,
                            struct error *error) {
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement); index++) {
        const char *name = sqlite3_bind_parameter_name(statement, index);
        const struct word *given = name ? words_find(query->parameters, name + 1) : NULL;
        if (!given)
            return error_set(error, "nothing is bound to %s", name ? name : "?");
        sqlite3_bind_text(statement, index, given->value, -1, SQLITE_STATIC);
    }
    return true;
}

/* SQLite's own text for a real number has only 15 digits, as feedtop's output has. */
static int take_rows(const struct database_query *query, sqlite3_stmt *statement) {
    int count = sqlite3_column_count(statement), status = SQLITE_ROW;
    struct slice *cells = NEW_ARRAY(struct slice, (size_t)count);
    for (int i = 0; i < count; i++)
        cells[i] = slice_of(sqlite3_column_name(statement, i));
    while (query->take_row(query->context, cells, (size_t)count) &&
           (status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < count; i++) {
            cells[i].data = (const char *)sqlite3_column_text(statement, i);
            cells[i].size = (size_t)sqlite3_column_bytes(statement, i);
        }
    }
    free(cells);
    return status;
}

static bool run(const struct database_query *query, sqlite3 *database, struct error *error) {
    sqlite3_stmt *statement = NULL;
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, is_to_stop, (void *)query);
    sqlite3_busy_handler(database, waits_for_writer, (void *)query);
    if (sqlite3_prepare_v2(database, query->sql, -1, &statement, NULL) != SQLITE_OK)
        return error_set(error, "%s", sqlite3_errmsg(database));
    bool is_fine =
        (statement && sqlite3_stmt_readonly(statement) && sqlite3_column_count(statement) > 0) ||
        error_set(error, "the query has to be one that reads rows");
    is_fine = is_fine && bind_parameters(query, statement, error);
    int status = is_fine ? take_rows(query, statement) : SQLITE_DONE;
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        is_fine =
            !database_is_overdue(query, error) && error_set(error, "%s", sqlite3_errmsg(database));
    sqlite3_finalize(statement);
    return is_fine;
}

bool sqlite_ask(const struct database_query *query, struct error *error) {
    struct slice name = slice_of(query->address.text);
    struct buffer path = {0};
    sqlite3 *database = NULL;
    slice_take(&name, "sqlite:");
    slice_take(&name, "//");
    buffer_printf(&path, "%s%s",
                  query->address.value && !is_one_of(name.data[0], "/:") ? query->address.value
                                                                         : "",
                  name.data);
    bool is_fine =
        sqlite3_open_v2(buffer_string(&path), &database, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK
            ? run(query, database, error)
            : error_set(error, "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    buffer_free(&path);
    return is_fine;
}
