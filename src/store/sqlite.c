#include "scribe.h"

#include <math.h>
#include <sqlite3.h>

enum { BUSY_MILLISECONDS = 5000, MOST_LOGGED_PAGES = 500 };

/* The store's own file is at most this far behind, for whoever copies it alone. */
#define LONGEST_IN_LOG (10 * SECOND)

struct sql_rows {
    const char *sql;
    sqlite3_stmt *statement;
};

struct connection {
    sqlite3 *database;
    ARRAY(struct sql_rows *) prepared;
    struct scribe *scribe;
    int logged_pages;
    timestamp empty_log_at; /* on the steady clock */
};

static bool check(struct store *store, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE ||
        store->failure.status)
        return !store->failure.status;
    if (status == SQLITE_NOTADB)
        return error_set(&store->failure,
                         "%s is not a store, or its beginning is damaged; it was left as it is",
                         store->path);
    if (status == SQLITE_CORRUPT)
        return error_set(&store->failure, CORRUPT_STORE, store->path);
    sqlite3 *database = store->connection->database;
    int cause = sqlite3_system_errno(database);
    bool is_of_system = cause != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN);
    return error_set(&store->failure, "cannot %s the store %s: %s%s",
                     store->use == STORE_FOR_WRITING ? "write to" : "read", store->path,
                     status == SQLITE_FULL ? "the disk is full"
                     : is_of_system        ? strerror(cause)
                                           : sqlite3_errmsg(database),
                     store->use == STORE_FOR_WRITING
                         ? "; what it had is whole, and the next start goes on from there"
                         : "");
}

static scribe_run run_deferred;

static int note_log(void *connection, sqlite3 *database, const char *name, int pages) {
    ((struct connection *)connection)->logged_pages = pages;
    return SQLITE_OK;
}

void sql_connect(struct store *store) {
    struct connection *connection = store->connection = NEW(struct connection);
    connection->scribe = scribe_new(store, run_deferred);
    struct buffer name = {0};
    int is_on = 1;
    buffer_printf(&name, "%s%s", store->path[0] == '/' ? "" : "./",
                  store->path); /* so that it is no URI */
    check(store, sqlite3_open_v2(buffer_string(&name), &connection->database,
                                 SQLITE_OPEN_NOMUTEX |
                                     (store->use == STORE_FOR_WRITING ? SQLITE_OPEN_READWRITE
                                                                      : SQLITE_OPEN_READONLY),
                                 NULL));
    sqlite3_busy_timeout(connection->database, BUSY_MILLISECONDS);
    sqlite3_wal_hook(connection->database, note_log, connection);
    /* Someone who may not write to the folder can read a store only while its two side files are
     * there. */
    sqlite3_file_control(connection->database, "main", SQLITE_FCNTL_PERSIST_WAL, &is_on);
    buffer_free(&name);
}

static void run_script(struct store *store, const char *sql) {
    if (!store->failure.status)
        check(store, sqlite3_exec(store->connection->database, sql, NULL, NULL, NULL));
}

void sql_script(struct store *store, const char *sql) {
    scribe_finish(store->connection->scribe);
    run_script(store, sql);
}

bool sql_commit(struct store *store) {
    struct connection *connection = store->connection;
    scribe_finish(connection->scribe);
    ARRAY_EACH (rows, &connection->prepared)
        sql_stop(*rows);
    if (!sqlite3_get_autocommit(connection->database))
        run_script(store, "commit");
    if (store->failure.status)
        return false;
    /* Only this waits for the disk. */
    if (connection->logged_pages >
        (steady_clock() < connection->empty_log_at ? MOST_LOGGED_PAGES : 0)) {
        connection->empty_log_at = steady_clock() + LONGEST_IN_LOG;
        connection->logged_pages = 0;
        sql_defer(store, "pragma wal_checkpoint", NULL, 0);
        scribe_hand_over(connection->scribe);
    }
    return true;
}

void sql_disconnect(struct store *store) {
    scribe_free(store->connection->scribe);
    ARRAY_EACH (rows, &store->connection->prepared) {
        sqlite3_finalize((*rows)->statement);
        free(*rows);
    }
    sqlite3_close(store->connection->database);
    ARRAY_FREE(&store->connection->prepared);
    free(store->connection);
}

static struct sql_rows *prepare(struct store *store, const char *sql) {
    struct connection *connection = store->connection;
    sqlite3_stmt *statement;
    ARRAY_EACH (rows, &connection->prepared)
        if ((*rows)->sql == sql)
            return *rows;
    if (!check(store, sqlite3_prepare_v2(connection->database, sql, -1, &statement, NULL)))
        return NULL;
    struct sql_rows *rows = *ARRAY_PUSH(&connection->prepared) = NEW(struct sql_rows);
    *rows = (struct sql_rows){sql, statement};
    return rows;
}

static int bind(sqlite3_stmt *statement, int index, const struct sql_value *value) {
    if (value->type == SQL_INTEGER)
        return sqlite3_bind_int64(statement, index, value->integer);
    if (value->type == SQL_REAL)
        return sqlite3_bind_double(statement, index, value->real);
    if (value->type == SQL_BLOB)
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC);
    return sqlite3_bind_text64(statement, index, value->bytes.data, value->bytes.size,
                               SQLITE_STATIC, SQLITE_UTF8);
}

static struct sql_rows *begin_query(struct store *store, const char *sql,
                                    const struct sql_value *values, size_t count) {
    if (!store->failure.status && sqlite3_get_autocommit(store->connection->database))
        run_script(store, store->use == STORE_FOR_WRITING ? "begin immediate" : "begin");
    struct sql_rows *rows = store->failure.status ? NULL : prepare(store, sql);
    for (size_t i = 0; rows && i < count; i++)
        if (!check(store, bind(rows->statement, (int)i + 1, &values[i])))
            return NULL;
    return rows;
}

struct sql_rows *sql_query(struct store *store, const char *sql, const struct sql_value *values,
                           size_t count) {
    if (store->connection)
        scribe_finish(store->connection->scribe);
    return begin_query(store, sql, values, count);
}

static void run_deferred(struct store *store, const char *sql, const struct sql_value *values,
                         size_t count) {
    if (values)
        sql_next(store, begin_query(store, sql, values, count));
    else
        run_script(store, sql);
}

void sql_defer(struct store *store, const char *sql, const struct sql_value *values, size_t count) {
    scribe_add(store->connection->scribe, sql, values, count);
}

bool sql_next(struct store *store, struct sql_rows *rows) {
    int status = rows && !store->failure.status ? sqlite3_step(rows->statement) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    check(store, status);
    sql_stop(rows);
    return false;
}

void sql_stop(struct sql_rows *rows) {
    if (rows)
        sqlite3_reset(rows->statement);
}

bool sql_is_null(struct sql_rows *rows, int column) {
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t sql_integer(struct sql_rows *rows, int column) {
    return sqlite3_column_int64(rows->statement, column);
}

double sql_real(struct sql_rows *rows, int column) {
    sqlite3_value *value = sqlite3_column_value(rows->statement, column);
    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}

struct slice sql_bytes(struct sql_rows *rows, int column) {
    const char *bytes = sqlite3_column_blob(rows->statement, column);
    return (struct slice){bytes ? bytes : "",
                          (size_t)sqlite3_column_bytes(rows->statement, column)};
}
