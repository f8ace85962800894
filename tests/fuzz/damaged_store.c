#include "damaged_store.h"

#include "feedtop/config/config.h"
#include "fixture.h"

#ifdef WITH_sqlite3
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

enum { ROWS = 45, LATER_ROWS = 15, MOST_CHANGES = 8, LARGEST_STORE = 1 << 22 };

static const char config[] =
    "feeds: {pumps: {source: pumps.csv, key: device, window: 5m, zone: '+01:00',\n"
    "                keep: [temp, status], show: [temp.p95], trending: [status]}}\n"
    "alerts: {hot: {when: temp > 80}, slow: {when: temp > 0, for: 1d}}\n";

static struct {
    const char *config_path, *path;
    struct buffer bytes;
} good;

/* A store that it cannot use is refused, by name. */
static bool run_engine(struct engine_plan plan, const char *keys) {
    struct error error = {0};
    plan.checks_alerts = true;
    plan.memory = 1U << 28;
    struct engine *engine = engine_new(plan, &error);
    bool has_run = engine && engine_run(engine, &error);
    if (!has_run)
        require_message(&error);
    else if (keys)
        fixture_press_keys(engine, keys);
    if (engine)
        engine_free(engine);
    return has_run;
}

static bool run_monitor(void) {
    struct settings settings = {0};
    struct output output = fixture_output(&output_json);
    REQUIRE(config_load_as_file(&settings, slice_of(config), good.config_path, &(struct error){0}));
    bool has_run = run_engine((struct engine_plan){&settings, &output, .store = good.path,
                                                   .store_limits = {730 * DAY, 1U << 30}},
                              NULL);
    settings_free(&settings);
    return has_run;
}

static bool attach(void) {
    struct settings settings = {0};
    struct attachment attachment = {good.path};
    bool has_run =
        attachment_read_settings(&attachment, &settings, &(struct error){0}) &&
        run_engine((struct engine_plan){&settings, .is_shown = true, .attached = attachment},
                   "w23\n4568[-2");
    settings_free(&settings);
    return has_run;
}

/* The file then grows, so a monitor that goes on has rows to add. */
static void make_good_store(void) {
    struct buffer csv = {0};
    fixture_add_rows(&csv, ROWS + LATER_ROWS, 2 * MINUTE);
    struct slice later = buffer_slice(&csv);
    for (int line = 0; line <= ROWS; line++)
        slice_cut(&later, '\n');
    const char *rows_path = fixture_file("pumps.csv", slice_between(csv.data, later.data));
    good.config_path = fixture_path("config.yaml");
    good.path = fixture_path("store.db");
    REQUIRE(run_monitor() && attach());
    int store = open(good.path, O_RDONLY | O_CLOEXEC),
        rows = open(rows_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    REQUIRE(file_read_at(store, 0, LARGEST_STORE, &good.bytes) && file_write_all(rows, later));
    close(store);
    close(rows);
    buffer_free(&csv);
}

/* Fails unless the store has such a column, so no text of the input's becomes SQL. */
static bool print_update(sqlite3 *database, const char *table, const char *column,
                         struct buffer *sql) {
    sqlite3_stmt *query;
    sqlite3_prepare_v2(database,
                       "select coalesce(group_concat(name) filter (where pk), 'rowid') from "
                       "pragma_table_info(?) having max(name = ?)",
                       -1, &query, NULL);
    sqlite3_bind_text(query, 1, table, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 2, column, -1, SQLITE_STATIC);
    const char *key =
        sqlite3_step(query) == SQLITE_ROW ? (const char *)sqlite3_column_text(query, 0) : NULL;
    if (key)
        buffer_printf(sql,
                      "update or ignore %s set %s = ? where (%s) in (select %s from %s limit ? "
                      "offset ?)",
                      table, column, key, key, table);
    sqlite3_finalize(query);
    return key;
}

/* The column's affinity makes a number of a text that is one. */
static bool change_cells(sqlite3 *database, struct slice line, struct arena *arena) {
    const char *table = slice_copy(arena, slice_cut(&line, ' ')).data,
               *column = slice_copy(arena, slice_cut(&line, ' ')).data,
               *row = slice_copy(arena, slice_cut(&line, ' ')).data;
    struct buffer sql = {0};
    sqlite3_stmt *update = NULL;
    bool has_changed = false;
    if (print_update(database, table, column, &sql) &&
        sqlite3_prepare_v2(database, buffer_string(&sql), -1, &update, NULL) == SQLITE_OK) {
        if (!slice_is(line, "null"))
            sqlite3_bind_text(update, 1, line.data, (int)line.size, SQLITE_STATIC);
        sqlite3_bind_int(update, 2, *row == '*' ? -1 : 1);
        sqlite3_bind_int64(update, 3, strtoll(row, NULL, 10));
        has_changed = sqlite3_step(update) == SQLITE_DONE && sqlite3_changes(database) > 0;
    }
    sqlite3_finalize(update);
    buffer_free(&sql);
    return has_changed;
}

void try_damaged_store(struct slice changes) {
    struct arena arena = {0};
    sqlite3 *database;
    bool has_changed = false;
    if (!good.path)
        make_good_store();
    REQUIRE(file_save(good.path, buffer_slice(&good.bytes), &(struct error){0}) &&
            sqlite3_open(good.path, &database) == SQLITE_OK);
    sqlite3_exec(database, "pragma synchronous = off", NULL, NULL, NULL);
    for (int i = 0; i < MOST_CHANGES && changes.size > 0; i++)
        has_changed |= change_cells(database, slice_cut(&changes, '\n'), &arena);
    sqlite3_close(database);
    arena_free(&arena);
    if (has_changed) {
        attach();
        run_monitor();
    }
}
#else
void try_damaged_store(struct slice changes) {
}
#endif
