/* Opening a store: its permissions, its lock, its format and its health. */
#include "feedtop/base/file.h"
#include "feedtop/base/system.h"
#include "sql.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* "fdtp" */
#define APPLICATION_ID 1717859440
#define WRITTEN_OUT(number) #number
#define AS_TEXT(number) WRITTEN_OUT(number)

struct locked_store {
    struct store store;
    int lock; /* it stays open, since to close it would release SQLite's own locks */
};

static int open_file(struct store *store) {
    bool writes = store->use == STORE_FOR_WRITING;
    if (writes)
        file_make_folders(store->path);
    int descriptor =
        open(store->path, (writes ? O_RDWR | O_CREAT : O_RDONLY) | O_NONBLOCK | O_CLOEXEC, 0600);
    if (descriptor < 0)
        error_set(&store->failure, "%s: %s", store->path, strerror(errno));
    else if (writes && !file_claim(descriptor))
        error_set(
            &store->failure,
            "%s is in use by another feedtop; stop that one, or look at it with feedtop attach",
            store->path);
    if (!writes && descriptor >= 0)
        close(descriptor);
    return writes ? descriptor : -1;
}

/* Returns whether it is empty. */
static bool check_format(struct store *store) {
    int64_t application = SQL_NUMBER(store, 0, "pragma application_id"),
            format = SQL_NUMBER(store, 0, "pragma user_version");
    bool is_empty =
        SQL_NUMBER(store, 0, "select count(*) from sqlite_master") == 0 && application == 0;
    if (store->failure.status || (is_empty && store->use == STORE_FOR_WRITING))
        return is_empty;
    if (is_empty)
        return error_set(&store->failure, "%s is empty; feedtop run --store fills it", store->path);
    if (application != APPLICATION_ID)
        return error_set(&store->failure,
                         "%s is a database, but not a feedtop store; it was left as it is",
                         store->path);
    if (format > STORE_FORMAT)
        error_set(&store->failure,
                  "%s was written by a newer release, in format %d where this one reads %d; it was "
                  "left as it is",
                  store->path, (int)format, STORE_FORMAT);
    return false;
}

/* To write to a damaged file would damage it further. */
static void check_health(struct store *store) {
    if (SQL_NUMBER(store, 1, "select quick_check = 'ok' from pragma_quick_check(1)") == 0)
        error_set(&store->failure, CORRUPT_STORE, store->path);
}

static void prepare_to_write(struct store *store, bool is_empty) {
    check_health(store);
    sql_commit(store);
    sql_script(store, "pragma journal_mode = wal; pragma synchronous = normal; pragma cache_size = "
                      "-8000; pragma journal_size_limit = 16000000");
    if (is_empty) {
        sql_script(store, "begin immediate; pragma application_id = " AS_TEXT(
                              APPLICATION_ID) "; pragma user_version = " AS_TEXT(STORE_FORMAT));
        sql_script(store, store_layout);
    }
    store->pulse = store_read_pulse(store);
    store->pulse.tick++;
    store_recover(store);
    store_beat(store, true);
}

struct store *store_open(const char *path, enum store_use use, struct error *error) {
    struct locked_store *locked = NEW(struct locked_store);
    struct store *store = &locked->store;
    *store = (struct store){path, use};
    locked->lock = open_file(store);
    if (!store->failure.status)
        sql_connect(store);
    if (!store->failure.status && use == STORE_FOR_WRITING)
        sql_script(store, "pragma page_size = 8192"); /* for a new file */
    bool is_empty = check_format(store);
    if (use == STORE_FOR_WRITING && !store->failure.status)
        prepare_to_write(store, is_empty);
    if (store_commit(store, error))
        return store;
    store_close(store);
    return NULL;
}

bool store_commit(struct store *store, struct error *error) {
    if (store->connection && sql_commit(store))
        return true;
    *error = store->failure;
    return false;
}

void store_close(struct store *store) {
    struct locked_store *locked = (struct locked_store *)store;
    if (!store)
        return;
    /* Then the one file is all of it, to copy or to send. A reader in the way is not waited for. */
    if (store->use == STORE_FOR_WRITING && store->connection)
        sql_script(store, "pragma busy_timeout = 200; pragma wal_checkpoint(truncate)");
    if (store->connection)
        sql_disconnect(store);
    if (locked->lock >= 0)
        close(locked->lock);
    buffer_free(&store->scratch);
    free(locked);
}

void store_share_permissions(const struct store *store) {
    static const char *const endings[] = {"-wal", "-shm", ".sock"};
    struct buffer name = {0};
    struct stat wanted, own;
    char *path = realpath(store->path, NULL);
    for (size_t i = 0; i < COUNT_OF(endings) && path && stat(path, &wanted) == 0; i++) {
        name.size = 0;
        buffer_printf(&name, "%s%s", path, endings[i]);
        if (lstat(buffer_string(&name), &own) != 0 || S_ISLNK(own.st_mode) ||
            (own.st_gid == wanted.st_gid && ((own.st_mode ^ wanted.st_mode) & 0777) == 0))
            continue;
        bool has_group = lchown(buffer_string(&name), (uid_t)-1, wanted.st_gid) == 0;
        fchmodat(AT_FDCWD, buffer_string(&name), wanted.st_mode & (has_group ? 0777 : 0707), 0);
    }
    buffer_free(&name);
    free(path);
}

struct store_pulse store_read_pulse(struct store *store) {
    struct store_pulse pulse = {0};
    SQL_EACH (row, store,
              "select tick, written_at, is_running, generation, alerts_version from monitor")
        pulse = (struct store_pulse){sql_count(row, 0), sql_time(row, 1), sql_integer(row, 2) != 0,
                                     sql_count(row, 3), sql_count(row, 4)};
    return pulse;
}

void store_beat(struct store *store, bool is_running) {
    SQL_RUN(store,
            "update monitor set tick = ?, written_at = ?, is_running = ?, generation = ?, "
            "alerts_version = ?",
            INTEGER(store->pulse.tick), INTEGER(wall_clock()), INTEGER(is_running),
            INTEGER(store->pulse.generation), INTEGER(store->pulse.alerts_version));
    store->pulse.tick++;
}
