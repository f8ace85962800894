/* Stands in for sqlite.c in a build without the library. No store opens, so no row is ever read. */
#include "sql.h"

#ifndef WITH_sqlite3
void sql_connect(struct store *store) {
    error_at(&store->failure, (struct place){0}, "a store needs SQLite, which this build lacks");
}

/* clang-format off */
void sql_script(struct store *store, const char *sql) {}
bool sql_commit(struct store *store) { return false; }
void sql_defer(struct store *store, const char *sql, const struct sql_value *values, size_t count) {}
void sql_disconnect(struct store *store) {}
struct sql_rows *sql_query(struct store *store, const char *sql, const struct sql_value *values, size_t count) { return NULL; }
bool sql_next(struct store *store, struct sql_rows *rows) { return false; }
void sql_stop(struct sql_rows *rows) {}
bool sql_is_null(struct sql_rows *rows, int column) { return true; }
int64_t sql_integer(struct sql_rows *rows, int column) { return 0; }
double sql_real(struct sql_rows *rows, int column) { return 0; }
struct slice sql_bytes(struct sql_rows *rows, int column) { return slice_of(""); }
/* clang-format on */
#endif
