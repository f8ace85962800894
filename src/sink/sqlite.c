/* Inserts into a table, which is made, and gains columns, as needed. Values are always bound. */
#include "feedtop/base/names.h"
#include "sink.h"

#include <sqlite3.h>

enum { BUSY_MILLISECONDS = 1000 };
enum tag { TAG_NULL = '-', TAG_NUMBER = 'n', TAG_TEXT = 't' };

struct database {
    sqlite3 *connection;
    sqlite3_stmt *insert;
    struct buffer layout; /* that `insert` is for: the table's name and its columns' */
};

static void pack_text(struct packer *packer, struct slice text) {
    packer->field.size = 0;
    buffer_add_char(&packer->field, text.data ? TAG_TEXT : TAG_NULL);
    buffer_add(&packer->field, text);
    parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
}

static void pack_time(struct packer *packer, timestamp time) {
    bool is_timed = packer->scope.schema->time_basis != TIME_ABSENT;
    packer->field.size = 0;
    buffer_add_char(&packer->field, is_timed ? TAG_TEXT : TAG_NULL);
    if (is_timed)
        timestamp_print(&packer->field, time);
    parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
}

static void pack_alert(struct packer *packer) {
    static const char *const names[] = {"time",  "feed",     "rule",    "key",
                                        "state", "severity", "message", "cells"};
    const struct alert_event *event = packer->event;
    struct buffer layout = {0}, cells = {0};
    parcel_add_field(
        &layout, slice_of(packer->settings->table.text ? packer->settings->table.text : "alerts"));
    TABLE_EACH (name, names)
        parcel_add_field(&layout, slice_of(*name));
    parcel_add_field(&packer->parcel, buffer_slice(&layout));
    print_alert_values(&cells, packer->scope.schema, event);
    struct slice texts[] = {slice_of(packer->feed),
                            slice_of(event->rule),
                            packer->key,
                            slice_of(event_state(event)),
                            slice_of(severity_names[event->severity]),
                            slice_of(event_text(event)),
                            buffer_slice(&cells)};
    pack_time(packer, event->time);
    TABLE_EACH (text, texts)
        pack_text(packer, *text);
    buffer_free(&layout);
    buffer_free(&cells);
}

static bool is_stored(const struct column *column) {
    return column->role <= ROLE_KEY && column->type != COLUMN_UNTYPED;
}

/* SQLite takes names that differ only in case for the same. */
static void add_name(struct buffer *layout, struct names *taken, const char *name) {
    struct buffer own = {0}, folded = {0};
    size_t known = names_count(taken);
    for (buffer_add_string(&own, name); names_count(taken) == known;
         buffer_add_string(&own, "_2")) {
        folded.size = 0;
        for (size_t i = 0; i < own.size; i++)
            buffer_add_char(&folded, ascii_lower(own.data[i]));
        names_add(taken, text_of(buffer_slice(&folded)));
    }
    parcel_add_field(layout, slice_first(buffer_slice(&own), folded.size));
    buffer_free(&own);
    buffer_free(&folded);
}

static void pack_row(struct packer *packer) {
    const struct schema *schema = packer->scope.schema;
    if (packer->columns.size == 0) {
        struct names taken = {0};
        parcel_add_field(
            &packer->columns,
            slice_of(packer->settings->table.text ? packer->settings->table.text : packer->feed));
        add_name(&packer->columns, &taken, "time");
        ARRAY_EACH (column, &schema->columns)
            if (is_stored(column))
                add_name(&packer->columns, &taken, column->name);
        names_free(&taken);
    }
    parcel_add_field(&packer->parcel, buffer_slice(&packer->columns));
    pack_time(packer, packer->batch->times[packer->row]);
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        enum column_type type = schema->columns.items[index].type;
        if (!is_stored(&schema->columns.items[index]))
            continue;
        enum tag tag = !batch_has_value(packer->batch, schema, index, packer->row) ? TAG_NULL
                       : type == COLUMN_NUMBER || type == COLUMN_BOOL              ? TAG_NUMBER
                                                                                   : TAG_TEXT;
        packer->field.size = 0;
        buffer_add_char(&packer->field, (char)tag);
        if (tag == TAG_NUMBER)
            buffer_add_bytes(&packer->field,
                             &packer->batch->columns.items[index].numbers[packer->row],
                             sizeof(double));
        if (tag == TAG_TEXT)
            batch_print_cell(packer->batch, schema, index, packer->row, &packer->field);
        parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
    }
}

static void sqlite_pack(struct packer *packer) {
    if (packer->event)
        pack_alert(packer);
    else
        pack_row(packer);
}

static bool execute(sqlite3 *connection, char *statement) {
    int code = sqlite3_exec(connection, statement, NULL, NULL, NULL);
    sqlite3_free(statement);
    return code == SQLITE_OK;
}

/* Columns have no declared type, so that 007 stays text and a number stays a number. */
static bool prepare(struct database *database, struct slice layout) {
    sqlite3 *connection = database->connection;
    sqlite3_finalize(database->insert);
    database->insert = NULL;
    database->layout.size = 0;
    buffer_add(&database->layout, layout);
    const char *table = parcel_take_field(&layout).data;
    bool is_ready =
        execute(connection, sqlite3_mprintf("create table if not exists \"%w\" (time)", table));
    sqlite3_str *insert = sqlite3_str_new(connection);
    sqlite3_str_appendf(insert, "insert into \"%w\" (", table);
    int count = 0;
    for (; layout.size > 0 && is_ready; count++) {
        const char *column = parcel_take_field(&layout).data;
        is_ready =
            execute(connection, sqlite3_mprintf("alter table \"%w\" add \"%w\"", table, column)) ||
            slice_starts_with(slice_of(sqlite3_errmsg(connection)), "duplicate column");
        sqlite3_str_appendf(insert, "%s\"%w\"", count ? "," : "", column);
    }
    for (int i = 0; i < count; i++)
        sqlite3_str_appendall(insert, i ? ",?" : ") values (?");
    sqlite3_str_appendall(insert, ")");
    char *statement = sqlite3_str_finish(insert);
    is_ready = is_ready &&
               sqlite3_prepare_v2(connection, statement, -1, &database->insert, NULL) == SQLITE_OK;
    sqlite3_free(statement);
    return is_ready;
}

static bool insert(struct database *database, struct slice contents) {
    struct slice layout = parcel_take_field(&contents);
    if ((!database->insert || !slice_equal(layout, buffer_slice(&database->layout))) &&
        !prepare(database, layout))
        return false;
    for (int place = 1; contents.size > 0; place++) {
        struct slice field = parcel_take_field(&contents);
        double number = NAN;
        if (field.data[0] == TAG_NUMBER)
            memcpy(&number, field.data + 1, sizeof number);
        if (field.data[0] == TAG_TEXT)
            sqlite3_bind_text(database->insert, place, field.data + 1, (int)field.size - 1,
                              SQLITE_STATIC);
        else if (fabs(number) < 1e15 && number == floor(number))
            sqlite3_bind_int64(database->insert, place, (int64_t)number);
        else
            sqlite3_bind_double(database->insert, place, number); /* NaN is NULL */
    }
    sqlite3_step(database->insert);
    return sqlite3_reset(database->insert) == SQLITE_OK;
}

/* A table that the user made may refuse one row, and then SQLite takes back only that. */
static bool is_rows_own_fault(sqlite3 *connection) {
    int code = sqlite3_errcode(connection);
    return (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH) &&
           !sqlite3_get_autocommit(connection);
}

static void sqlite_close(struct sink *sink) {
    struct database *database = sink->state;
    sqlite3_finalize(database->insert);
    sqlite3_close(database->connection);
    buffer_free(&database->layout);
    *database = (struct database){0};
}

static enum net_outcome sqlite_send(struct sink *sink, struct parcel_list parcels,
                                    struct error *error) {
    struct database *database = sink->state;
    const char *path = sink->settings.target.text;
    bool is_fine = database->connection;
    if (!is_fine) {
        file_make_folders(path);
        is_fine = sqlite3_open(path, &database->connection) == SQLITE_OK &&
                  sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS) == SQLITE_OK;
    }
    is_fine = is_fine && execute(database->connection, sqlite3_mprintf("begin immediate"));
    size_t inserted = 0;
    for (size_t i = 0; is_fine && i < parcels.count; i++) {
        if (insert(database, parcels.items[i]->contents))
            inserted++;
        else if ((is_fine = is_rows_own_fault(database->connection)))
            error_set(error, "%s: %s", path, sqlite3_errmsg(database->connection));
    }
    if (is_fine && execute(database->connection, sqlite3_mprintf("commit"))) {
        sink->accepted = inserted;
        return inserted == parcels.count ? NET_DONE : NET_REFUSED;
    }
    int code = sqlite3_errcode(database->connection);
    error_set(error, "%s: %s", path, sqlite3_errmsg(database->connection));
    sqlite_close(sink); /* which rolls back */
    return code == SQLITE_ERROR || code == SQLITE_CONSTRAINT || code == SQLITE_NOTADB ? NET_REFUSED
                                                                                      : NET_FAILED;
}

const struct sink_kind sink_sqlite = {
    .name = "sqlite",
    .keys = "table",
    .is_local = true,
    .most_at_once = 32768,
    .state_size = sizeof(struct database),
    .pack = sqlite_pack,
    .send = sqlite_send,
    .close = sqlite_close,
};
