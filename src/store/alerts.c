#include "feedtop/store/alerts.h"

#include "sql.h"

/* One that is already firing in the store is the same trouble, seen again after a restart. */
void store_write_alert(struct store *store, int64_t edition, const char *feed, struct slice key,
                       const struct alert_event *event, struct slice cells, const char *column) {
    key = key.data ? key : slice_of("");
    store->pulse.alerts_version++;
    if (!event->is_firing)
        SQL_RUN(store,
                "update alert_log set resolved = max(fired, ?), resolved_tick = ? where (feed, "
                "rule, key, part) = (?, ?, ?, ?) and resolved is null",
                INTEGER(event->time), INTEGER(store->pulse.tick), STRING(feed), STRING(event->rule),
                TEXT(key), INTEGER(event->part));
    else
        SQL_RUN(store,
                "insert into alert_log values (null, ?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?8, ?7, "
                "null), ?9, ?10, ?11, ?12, null, null, ?13, iif(?8, ?13, null), 0) on conflict do "
                "update set (fired, severity, message, detail, cells, is_orphan, fired_tick) = "
                "(min(fired, ?7), ?6, ?9, ?10, ?11, 0, iif(edition = ?1, ?13, fired_tick))",
                INTEGER(edition), STRING(feed), STRING(event->rule), TEXT(key),
                INTEGER(event->part), STRING(severity_names[event->severity]), INTEGER(event->time),
                INTEGER(event->is_single), STRING(event->message), STRING(event->detail),
                TEXT(cells), STRING(column), INTEGER(store->pulse.tick));
}

#define ALERTS                                                                                     \
    "select id, rule, coalesce(message, '') || coalesce(' | ' || detail, ''), column_name, "       \
    "nullif(key, ''), part, severity, fired, coalesce(resolved, ?2), acknowledged_at is not "      \
    "null, is_orphan, fired_tick > (select max(saved_tick) from editions where feed = ?1), "       \
    "exists (select 1 from mutes where feed = ?1 and rule = alert_log.rule and key in ('', "       \
    "alert_log.key) and muted_tick < fired_tick) from alert_log "

static struct stored_alert alert_in(struct sql_rows *row, struct arena *arena) {
    return (struct stored_alert){
        sql_integer(row, 0),
        slice_copy(arena, sql_bytes(row, 1)).data,
        sql_string(row, 2, arena),
        sql_string(row, 3, arena),
        sql_is_null(row, 4) ? (struct slice){0} : slice_copy(arena, sql_bytes(row, 4)),
        (uint32_t)sql_integer(row, 5),
        (enum severity)MAX(sql_choice(row, 6, severity_names), SEVERITY_INFO),
        sql_time(row, 7),
        sql_time(row, 8),
        sql_integer(row, 9) != 0,
        sql_integer(row, 10) != 0,
        sql_integer(row, 11) != 0,
        sql_integer(row, 12) != 0};
}

void store_read_firing(struct store *store, const char *feed, struct stored_alerts *alerts,
                       struct arena *arena) {
    SQL_EACH (row, store,
              ALERTS "indexed by firing where feed = ?1 and resolved is null order by fired, id",
              STRING(feed), INTEGER(TIME_NEVER))
        *ARRAY_PUSH(alerts) = alert_in(row, arena);
}

void store_read_past(struct store *store, const char *feed, timestamp time, size_t most,
                     struct stored_alerts *alerts, struct arena *arena) {
    SQL_EACH (row, store,
              ALERTS "where id in (select id from (select id from alert_log where feed = ?1 and "
                     "resolved is not null order by fired desc limit ?4) union select id from "
                     "(select id from alert_log where feed = ?1 and fired <= ?3 and resolved is "
                     "not null order by fired desc limit ?4)) order by resolved, id",
              STRING(feed), INTEGER(TIME_NEVER), INTEGER(time), INTEGER(most))
        *ARRAY_PUSH(alerts) = alert_in(row, arena);
}

void store_orphan_alert(struct store *store, int64_t id) {
    SQL_RUN(store, "update alert_log set is_orphan = 1 where id = ?", INTEGER(id));
}

void store_acknowledge(struct store *store, int64_t id, struct slice user) {
    SQL_RUN(store,
            "update alert_log set acknowledged_at = iif(?1 is null, null, ?2), acknowledged_by = "
            "?1 where id = ?3",
            TEXT(user), INTEGER(wall_clock()), INTEGER(id));
    store->pulse.alerts_version++;
}

void store_mute(struct store *store, const char *feed, struct slice mute, struct slice user) {
    struct slice rule = slice_cut(&mute, '\n');
    SQL_RUN(store, "delete from mutes where (feed, rule, key) = (?, ?, ?)", STRING(feed),
            TEXT(rule), TEXT(mute));
    if (user.data)
        SQL_RUN(store, "insert into mutes values (?, ?, ?, ?, ?, ?)", STRING(feed), TEXT(rule),
                TEXT(mute), INTEGER(wall_clock()), TEXT(user), INTEGER(store->pulse.tick));
    store->pulse.alerts_version++;
}

void store_read_mutes(struct store *store, const char *feed, struct names *mutes) {
    SQL_EACH (row, store, "select rule || char(10) || key from mutes where feed = ?", STRING(feed))
        names_add(mutes, text_of(sql_bytes(row, 0)));
}
