#include "feedtop/store/feeds.h"

#include "feedtop/store/windows.h"
#include "sql.h"

#include <stdio.h>

/* These are stored, so a name never changes. */
static const char *const basis_names[] = {
    [TIME_FROM_ROWS] = "rows", [TIME_OF_ARRIVAL] = "arrival", [TIME_ABSENT] = "none", NULL};
static const char *const type_names[] = {
    [COLUMN_UNTYPED] = "empty", [COLUMN_NUMBER] = "number", [COLUMN_BOOL] = "bool",
    [COLUMN_TIME] = "time",     [COLUMN_TEXT] = "text",     NULL};
static const char *const role_names[] = {
    [ROLE_VALUE] = "value", [ROLE_KEY] = "key", [ROLE_TIME] = "time", NULL};
static const char *const look_names[] = {[LOOK_MEASUREMENT] = "measurement",
                                         [LOOK_COUNTER] = "counter",
                                         [LOOK_FLAG] = "flag",
                                         [LOOK_CATEGORY] = "category",
                                         [LOOK_CONSTANT] = "constant",
                                         [LOOK_ID] = "id",
                                         [LOOK_PROSE] = "prose",
                                         NULL};

/* About so many of a device's rows are in its natural window. */
enum { NATURAL_ROWS = 20 };

static struct edition edition_of(int64_t id, struct window_spec window,
                                 struct window_spec natural) {
    int64_t naturals =
        window.kind == WINDOW_ROWS ? CLAMP(window.size / NATURAL_ROWS, 1, 100000) : 1;
    timestamp grain = window_spec_span(window)    ? window_spec_span(window)
                      : window_spec_span(natural) ? window_spec_span(natural) * naturals
                                                  : MAX(window.size, natural.size) * SECOND;
    return (struct edition){id, window, natural, MAX(grain, 1)};
}

static void close_open_windows(struct store *store, const struct edition *edition) {
    timestamp span = span_above(edition->grain);
    SQL_RUN(store,
            "insert or replace into figures select edition, 0, start, key, first_row, "
            "name, " FIGURE_VALUES
            " from figures as own where edition = ?1 and span = -1 and not exists (select 1 from "
            "figures where (edition, span, start, key, first_row) = (?1, 0, own.start, own.key, "
            "own.first_row) and rows >= own.rows)",
            INTEGER(edition->id));
    if (span > 0)
        SQL_RUN(store,
                "insert or ignore into to_roll_up select edition, ?2 / 1000000, start - (start % "
                "?2 + ?2) % ?2 from figures where edition = ?1 and span = -1",
                INTEGER(edition->id), INTEGER(span));
    store_clear_open_windows(store, edition->id, 0);
}

struct edition store_begin_edition(struct store *store, const char *feed, struct window_spec window,
                                   struct window_spec natural_window) {
    struct editions earlier = {0};
    struct label labels[] = {window_spec_label(window), window_spec_label(natural_window)};
    store_list_editions(store, feed, &earlier);
    if (earlier.count > 0)
        close_open_windows(store, &ARRAY_LAST(&earlier));
    ARRAY_FREE(&earlier);
    store->pulse.generation++;
    return edition_of(
        SQL_NUMBER(
            store, 0,
            "insert into editions (feed, window, natural_window) values (?, ?, ?) returning id",
            STRING(feed), STRING(labels[0].text), STRING(labels[1].text)),
        window, natural_window);
}

void store_drop_edition(struct store *store, int64_t id) {
    static const char *const deletions[] = {
        "delete from figures where edition = ?",    "delete from tiers where edition = ?",
        "delete from to_roll_up where edition = ?", "delete from blocks where edition = ?",
        "delete from columns where edition = ?",    "delete from alert_log where edition = ?",
        "delete from editions where id = ?"};
    TABLE_EACH (sql, deletions)
        SQL_RUN(store, *sql, INTEGER(id));
    store->pulse.generation++;
}

void store_list_editions(struct store *store, const char *feed, struct editions *editions) {
    SQL_EACH (row, store,
              "select id, window, natural_window from editions where feed = ? order by id",
              STRING(feed)) {
        struct window_spec window, natural;
        if (window_spec_parse(sql_bytes(row, 1), &window) &&
            window_spec_parse(sql_bytes(row, 2), &natural))
            *ARRAY_PUSH(editions) = edition_of(sql_integer(row, 0), window, natural);
    }
}

void store_write_columns(struct store *store, int64_t edition, const struct schema *schema) {
    SQL_RUN(store, "update editions set time_basis = ? where id = ?",
            STRING(basis_names[schema->time_basis]), INTEGER(edition));
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        const struct column *column = &schema->columns.items[index];
        size_t part = schema->key.count;
        while (part > 0 && schema->key.items[part - 1] != index)
            part--;
        if (column->role != ROLE_DROPPED)
            SQL_RUN(store,
                    "insert or replace into columns values (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, "
                    "?, ?)",
                    INTEGER(edition), STRING(column->name), INTEGER(index),
                    STRING(type_names[column->type]), STRING(role_names[column->role]),
                    STRING(look_names[column->look]), STRING(column->unit), INTEGER(part),
                    INTEGER(column->is_optional), INTEGER(column->is_counter),
                    INTEGER(column->holds_numbers));
    }
}

static void read_key(struct store *store, int64_t edition, struct schema *schema) {
    SQL_EACH (row, store, "select time_basis from editions where id = ?", INTEGER(edition))
        schema->time_basis = (enum time_basis)sql_choice(row, 0, basis_names);
    SQL_EACH (row, store,
              "select name from columns where edition = ? and key_part and type = 'text' and role "
              "= 'key' order by key_part",
              INTEGER(edition))
        if (schema_find(schema, sql_bytes(row, 0)) != NO_ID)
            *ARRAY_PUSH(&schema->key) = schema_find(schema, sql_bytes(row, 0));
}

void store_read_columns(struct store *store, int64_t edition, struct schema *schema) {
    bool is_first = schema->columns.count == 0;
    SQL_EACH (row, store,
              "select name, type, role, look, unit, is_optional, is_counter, holds_numbers from "
              "columns where edition = ? order by position",
              INTEGER(edition)) {
        enum column_role role = (enum column_role)sql_choice(row, 2, role_names);
        uint32_t index =
            is_first || role == ROLE_VALUE ? schema_add(schema, sql_bytes(row, 0)) : NO_ID;
        struct column *column = index == NO_ID ? NULL : &schema->columns.items[index];
        if (!column || column->type != COLUMN_UNTYPED || column->role != ROLE_VALUE)
            continue;
        *column = (struct column){column->name,
                                  (enum column_type)sql_choice(row, 1, type_names),
                                  role,
                                  (enum column_look)sql_choice(row, 3, look_names),
                                  sql_integer(row, 5) != 0,
                                  sql_integer(row, 6) != 0,
                                  .holds_numbers = sql_integer(row, 7) != 0};
        snprintf(column->unit, sizeof column->unit, "%.*s", SLICE_ARGS(sql_bytes(row, 4)));
        schema->version += column->type != COLUMN_UNTYPED;
    }
    if (is_first)
        read_key(store, edition, schema);
}

void store_begin_feeds(struct store *store) {
    SQL_RUN(store, "update feeds set position = null, state = 'ended'");
    store->pulse.generation++;
}

void store_write_feed(struct store *store, size_t position, const struct feed_standing *feed) {
    SQL_RUN(store,
            "insert or replace into feeds values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, "
            "coalesce((select min(first_time, coalesce(nullif(?11, ?14), first_time)) from feeds "
            "where name = ?1), nullif(?11, ?14)), coalesce(nullif(?12, ?14), (select clock from "
            "feeds where name = ?1)), ?13)",
            STRING(feed->name), INTEGER(position), INTEGER(feed->depth), STRING(feed->state),
            STRING(feed->zone), INTEGER(feed->rows), INTEGER(feed->filtered), INTEGER(feed->late),
            INTEGER(feed->rejected), INTEGER(feed->devices), INTEGER(feed->first_time),
            INTEGER(feed->clock), INTEGER(feed->age), INTEGER(TIME_NONE));
}

void store_read_feeds(struct store *store, struct feed_standings *feeds, struct arena *arena) {
    SQL_EACH (row, store,
              "select name, coalesce(state, ''), zone, iif(position is null, 0, depth), rows, "
              "filtered, late, rejected, devices, coalesce(first_time, ?1), coalesce(clock, ?1), "
              "age from feeds where position is not null or name in (select feed from editions) "
              "order by position nulls last, name",
              INTEGER(TIME_NONE))
        *ARRAY_PUSH(feeds) =
            (struct feed_standing){sql_string(row, 0, arena),
                                   sql_string(row, 1, arena),
                                   sql_string(row, 2, arena),
                                   (int)CLAMP(sql_integer(row, 3), 0, NESTING_LIMIT),
                                   (uint64_t)sql_count(row, 4),
                                   (uint64_t)sql_count(row, 5),
                                   (uint64_t)sql_count(row, 6),
                                   (uint64_t)sql_count(row, 7),
                                   (uint64_t)sql_count(row, 8),
                                   sql_time(row, 9),
                                   MIN(sql_time(row, 10), TIME_FURTHEST),
                                   sql_time(row, 11)};
}

void store_write_notes(struct store *store, const char *feed, const struct notes *notes) {
    SQL_RUN(store, "delete from notes where feed = ?", STRING(feed));
    ARRAY_EACH (note, notes)
        SQL_RUN(store, "insert into notes values (?, ?, ?, ?, ?, ?)", STRING(feed),
                INTEGER(note - notes->items), STRING(note->kind), STRING(note->label),
                STRING(note->text), STRING(note->remark));
}

void store_read_notes(struct store *store, const char *feed, struct notes *notes,
                      struct arena *arena) {
    SQL_EACH (row, store,
              "select kind, coalesce(label, ''), text, remark from notes where feed = ? order by "
              "position",
              STRING(feed))
        *ARRAY_PUSH(notes) =
            (struct note){slice_copy(arena, sql_bytes(row, 0)).data, sql_string(row, 1, arena),
                          sql_string(row, 2, arena), sql_string(row, 3, arena)};
}
