#include "feedtop/store/state.h"

#include "feedtop/store/feeds.h"
#include "feedtop/store/rows.h"
#include "sql.h"

enum { PART_SIZE = 4 * 1024 * 1024 };

void store_clear_state(struct store *store, const char *feed) {
    SQL_RUN(store, "delete from pieces where feed = ?", STRING(feed));
    SQL_RUN(store, "delete from places where feed = ?", STRING(feed));
}

void store_mark_saved(struct store *store, int64_t edition, bool is_replayed) {
    SQL_RUN(store,
            "update editions set (saved_tick, saved_rows, is_replayed, unsaved_from) = (?, "
            "log_until, ?, null) where id = ?",
            INTEGER(store->pulse.tick), INTEGER(is_replayed), INTEGER(edition));
}

/* An alert that is still firing stays, with its acknowledgement, for the replay to find. */
static void undo_unsaved(struct store *store, int64_t edition) {
    static const char *const statements[] = {
        "delete from figures where edition = ?1 and span in (-1, 0) and start >= iif(span = 0, "
        "(select unsaved_from from editions where id = ?1), -1e19) and as_of > (select saved_rows "
        "from editions where id = ?1)",
        "delete from blocks where edition = ?1 and first_row > (select saved_rows from editions "
        "where id = ?1)",
        "delete from alert_log where edition = ?1 and resolved is not null and fired_tick > "
        "(select saved_tick from editions where id = ?1)",
        "update editions set log_from = min(log_from, saved_rows), log_until = saved_rows where id "
        "= ?1",
    };
    TABLE_EACH (sql, statements)
        SQL_RUN(store, *sql, INTEGER(edition));
}

void store_recover(struct store *store) {
    for (int64_t id;
         (id = SQL_NUMBER(store, 0, "select id from editions where saved_tick is null")) != 0;)
        store_drop_edition(store, id);
    for (int64_t id = 0;
         (id = SQL_NUMBER(store, 0, "select min(id) from editions where id > ? and is_replayed",
                          INTEGER(id))) != 0;)
        undo_unsaved(store, id);
    /* The saved rules take these to be firing, and will resolve them again. */
    SQL_RUN(store,
            "with saved as (select feed, max(saved_tick) as tick from editions group by feed) "
            "update or replace alert_log set resolved = null, resolved_tick = null from saved "
            "where saved.feed = alert_log.feed and fired_tick <= tick and resolved_tick > tick and "
            "alert_log.feed in (select name from feeds where position is not null)");
    store->pulse.generation++;
}

void store_write_piece(struct store *store, const char *feed, uint64_t key, struct slice bytes) {
    int64_t part = (int64_t)(bytes.size / PART_SIZE);
    for (; part >= 0;
         part--, bytes = slice_from(
                     bytes, MIN(bytes.size, PART_SIZE))) /* they count down, so that a lack shows */
        SQL_RUN(store, "insert or replace into pieces values (?, ?, ?, ?, ?)", STRING(feed),
                INTEGER(key), INTEGER(part), INTEGER(text_of(slice_first(bytes, PART_SIZE)).hash),
                BLOB(slice_first(bytes, PART_SIZE)));
}

bool store_read_piece(struct store *store, const char *feed, uint64_t key, struct buffer *bytes) {
    int64_t next = -1;
    bool is_whole = true, is_found = false;
    bytes->size = 0;
    SQL_EACH (
        row, store,
        "select part, checksum, bytes from pieces where feed = ? and key = ? order by part desc",
        STRING(feed), INTEGER(key)) {
        is_whole &= (!is_found || sql_integer(row, 0) == next) &&
                    (uint64_t)sql_integer(row, 1) == text_of(sql_bytes(row, 2)).hash;
        is_found = true;
        next = sql_count(row, 0) - 1;
        buffer_add(bytes, sql_bytes(row, 2));
    }
    return is_found && is_whole && next == -1;
}

void store_drop_piece(struct store *store, const char *feed, uint64_t key) {
    SQL_RUN(store, "delete from pieces where feed = ? and key = ?", STRING(feed), INTEGER(key));
}

void store_write_place(struct store *store, const char *feed, uint64_t sources,
                       struct stored_place place) {
    SQL_RUN(store, "insert into places values (?, ?, ?, ?, ?, ?)", STRING(feed), INTEGER(sources),
            STRING(place.name), STRING(place.place), INTEGER(place.line), INTEGER(place.has_ended));
}

void store_read_places(struct store *store, const char *feed, uint64_t sources,
                       struct stored_places *places, struct arena *arena) {
    SQL_EACH (row, store,
              "select coalesce(name, ''), place, line, has_ended from places where feed = ? and "
              "sources = ? order by rowid",
              STRING(feed), INTEGER(sources))
        *ARRAY_PUSH(places) =
            (struct stored_place){sql_string(row, 0, arena), sql_string(row, 1, arena),
                                  (uint64_t)sql_integer(row, 2), sql_integer(row, 3) != 0};
}

void store_write_parcel(struct store *store, struct stored_parcel parcel) {
    SQL_RUN(store, "insert or replace into outbox values (?, ?, ?, ?, ?)", STRING(parcel.sink),
            INTEGER(parcel.serial), STRING(parcel.format), INTEGER(text_of(parcel.bytes).hash),
            BLOB(parcel.bytes));
}

void store_drop_parcels(struct store *store, const char *sink, uint64_t serial) {
    SQL_RUN(store, "delete from outbox where sink = ? and serial < ?", STRING(sink),
            INTEGER(serial));
}

uint64_t store_take_parcels(struct store *store,
                            bool (*take)(void *context, struct stored_parcel parcel),
                            void *context) {
    struct arena arena = {0};
    uint64_t left = 0;
    SQL_EACH (row, store,
              "select sink, coalesce(format, ''), checksum, bytes from outbox where sink is not "
              "null order by sink, serial") {
        struct stored_parcel parcel = {sql_string(row, 0, &arena), sql_string(row, 1, &arena), 0,
                                       sql_bytes(row, 3)};
        left +=
            (uint64_t)sql_integer(row, 2) != text_of(parcel.bytes).hash || !take(context, parcel);
        arena_reset(&arena);
    }
    SQL_RUN(store, "delete from outbox");
    arena_free(&arena);
    return left;
}
