/* A table is read as a feed is, by a small engine of its own. A query's rows go there as CSV. */
#include "table_load.h"

#include "feedtop/base/thread.h"
#include "feedtop/data/lineage.h"
#include "feedtop/database/database.h"
#include "feedtop/engine/engine.h"

#define QUERY_PATIENCE (10 * MINUTE)

enum { WRITE_SIZE = 256 * 1024 };

struct table_load {
    struct table_order order;
    struct feed_settings feed;
    struct word_list types;
    struct word_list used; /* the current table's columns that the config mentions */
    bool had_rows;
    struct arena arena;

    struct table table;
    const struct schema *schema; /* of the rows that are coming */
    struct scratch_file answer;
    struct buffer csv;
    struct error error;
    bool has_failed;

    pthread_t thread;
    bool has_thread;
    atomic_bool is_done, is_cancelled;
    pthread_mutex_t lock; /* guards `engine` */
    struct engine *engine;
};

static bool fail_for_size(struct table_load *load) {
    load->has_failed = true;
    return error_set(&load->error, "it needs more than --memory, which is %s",
                     bytes_label(load->order.memory).text);
}

static bool write_out(struct table_load *load) {
    load->has_failed |= !scratch_append(&load->answer, buffer_slice(&load->csv), &load->error);
    load->csv.size = 0;
    return !load->has_failed && (load->answer.size < load->order.memory || fail_for_size(load));
}

static bool take_answered_row(void *context, const struct slice *cells, size_t count) {
    struct table_load *load = context;
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(&load->csv, i ? ",\"" : "\"");
        for (size_t at = 0; at < cells[i].size; at++)
            buffer_add_bytes(&load->csv, cells[i].data[at] == '"' ? "\"\"" : &cells[i].data[at],
                             cells[i].data[at] == '"' ? 2 : 1);
        buffer_add_char(&load->csv, '"');
    }
    buffer_add_char(&load->csv, '\n');
    return load->csv.size < WRITE_SIZE || write_out(load);
}

static bool ask_database(struct table_load *load) {
    struct word address = load->feed.sources.items[0],
                *file = ARENA_NEW(&load->arena, struct word, 1);
    struct database_query query = {address,
                                   load->table.settings->query.text,
                                   .deadline = steady_clock() + QUERY_PATIENCE,
                                   .is_cancelled = &load->is_cancelled,
                                   .take_row = take_answered_row,
                                   .context = load};
    if (!database_ask(&query, &load->error) || !write_out(load))
        return false;
    *file = (struct word){arena_printf(&load->arena, "/dev/fd/%d", load->answer.descriptor),
                          .written = "the query"};
    load->feed.sources.items = file;
    load->feed.format.text = "csv";
    load->feed.delimiter = ',';
    load->feed.decimal = '.';
    load->feed.header = 1;
    return true;
}

static void *begin_rows(void *context, struct observed_feed feed) {
    struct table_load *load = context;
    table_clear(&load->table);
    load->schema = feed.schema;
    return load;
}

static void take_rows(void *context, const struct batch *batch) {
    struct table_load *load = context;
    if (table_memory(&load->table) < load->order.memory)
        table_add(&load->table, batch, load->schema);
    else if (!fail_for_size(load))
        engine_stop(load->engine);
}

static void set_engine(struct table_load *load, struct engine *engine) {
    pthread_mutex_lock(&load->lock);
    load->engine = engine;
    pthread_mutex_unlock(&load->lock);
}

static bool read_rows(struct table_load *load) {
    struct settings settings = {.feeds = {&load->feed, 1},
                                .secrets = load->order.settings->secrets};
    struct error error;
    load->feed.types = (struct words){load->types.items, load->types.count, true};
    struct engine *engine =
        engine_new((struct engine_plan){&settings, .observer = {begin_rows, take_rows, NULL, load},
                                        .memory = UINT64_MAX / 2, .parser_threads = 1},
                   &load->error);
    if (!engine)
        return false;
    set_engine(load, engine);
    bool is_read = !atomic_load(&load->is_cancelled) && engine_run(engine, &error);
    struct engine_outcome outcome = engine_outcome(engine);
    if (is_read && outcome.rejected > 0)
        is_read = error_set(&error, "%s: %s", outcome.reject_place, outcome.reject_cause);
    if (is_read && !load->has_failed && load->schema)
        table_add(&load->table, &(struct batch){0}, load->schema);
    if (!is_read && !load->has_failed && !atomic_load(&load->is_cancelled))
        load->error = error;
    set_engine(load, NULL);
    engine_free(engine);
    return is_read && !load->has_failed && !atomic_load(&load->is_cancelled);
}

static void declare(struct table_load *load, const char *column, const char *type) {
    struct word name = feed_source_column(&load->feed, (struct word){.text = column});
    if (!feed_makes_column(&load->feed, column) &&
        !words_find((struct words){load->types.items, load->types.count}, name.text))
        *ARRAY_PUSH(&load->types) = (struct word){arena_printf(&load->arena, "%s", name.text),
                                                  type,
                                                  {word_shown(load->feed.sources.items[0])}};
}

/* A cell that is not of its column's type would be lost. So that column is read again as text, if
 * it may be. */
static bool check_cells(struct table_load *load) {
    const struct table *table = &load->table;
    for (uint32_t column = 0; column < table->schema.columns.count; column++) {
        const struct column *described = &table->schema.columns.items[column];
        const double *numbers = batch_values(&table->rows, &table->schema, column).numbers;
        size_t row = 0, declared = load->types.count;
        while (numbers && row < table->rows.rows &&
               bits_of_double(numbers[row]) != bits_of_double(INVALID_VALUE))
            row++;
        if (!numbers || row == table->rows.rows)
            continue;
        declare(load, described->name, "text");
        if (load->types.count == declared)
            return error_set(&load->error, "in its row %zu, \"%s\" is not a %s", row + 1,
                             described->name, column_type_name(described));
    }
    return true;
}

static bool check_columns(struct table_load *load) {
    struct table *table = &load->table;
    if (table->schema.columns.count == 0 && load->had_rows)
        return error_set(&load->error, "it is empty, with not even a header");
    table->schema.is_open =
        table->schema.columns.count == 0 || (table->schema.is_open && table->rows.rows == 0);
    ARRAY_EACH (name, &load->used)
        if (!table->schema.is_open && table_column(table, slice_of(name->text)) == NO_ID)
            return error_set(&load->error, "it has lost the column \"%s\"", name->text);
    const struct word *bounds[] = {&table->settings->valid_from, &table->settings->valid_to};
    uint32_t column;
    TABLE_EACH (bound, bounds)
        if ((*bound)->text && load->feed.derive.count > 0 && !table->schema.is_open &&
            !schema_require(&table->schema, **bound, &column, &load->error))
            return false;
    return true;
}

static void *work(void *context) {
    struct table_load *load = context;
    size_t declared = load->types.count;
    bool is_read = (!load->table.settings->query.text || ask_database(load)) && read_rows(load) &&
                   check_cells(load);
    if (is_read && load->types.count > declared)
        is_read = read_rows(load);
    load->has_failed = !is_read || !check_columns(load);
    load->table.is_read = true; /* an empty file too */
    table_settle(&load->table);
    atomic_store(&load->is_done, true);
    doorbell_ring(load->order.bell);
    return NULL;
}

static bool is_enriched_from(const struct settings *settings, const char *table) {
    ARRAY_EACH (feed, &settings->feeds)
        if (words_find(feed->enrich, table))
            return true;
    return false;
}

struct table_load *table_load_start(struct table_order order) {
    const struct table *current = order.current;
    struct table_load *load = NEW(struct table_load);
    *load = (struct table_load){order, current->settings->feed, .had_rows = current->rows.rows > 0,
                                .table.settings = current->settings};
    load->feed.is_hidden = false;
    ARRAY_EACH (type, &load->feed.types)
        *ARRAY_PUSH(&load->types) = *type;
    ARRAY_EACH (column, &current->schema.columns) {
        if (column->role != ROLE_VALUE || column->type == COLUMN_UNTYPED ||
            !(is_enriched_from(order.settings, load->feed.name) ||
              settings_mention(order.settings, column->name)))
            continue;
        ARRAY_PUSH(&load->used)->text = arena_printf(&load->arena, "%s", column->name);
        declare(load, column->name, column_type_name(&(struct column){.type = column->type}));
    }
    pthread_mutex_init(&load->lock, NULL);
    if (!(load->has_thread = thread_start(&load->thread, work, load)))
        work(load);
    return load;
}

bool table_load_is_done(const struct table_load *load) {
    return atomic_load(&load->is_done);
}

bool table_load_finish(struct table_load *load, struct table *table, struct error *error) {
    if (load->has_thread)
        pthread_join(load->thread, NULL);
    bool is_read = !load->has_failed;
    if (is_read) {
        *table = load->table;
    } else {
        *error = load->error;
        table_clear(&load->table);
    }
    scratch_close(&load->answer);
    buffer_free(&load->csv);
    arena_free(&load->arena);
    ARRAY_FREE(&load->types);
    ARRAY_FREE(&load->used);
    pthread_mutex_destroy(&load->lock);
    free(load);
    return is_read;
}

void table_load_cancel(struct table_load *load) {
    struct table table = {0};
    struct error ignored;
    pthread_mutex_lock(&load->lock);
    atomic_store(&load->is_cancelled, true);
    if (load->engine)
        engine_stop(load->engine);
    pthread_mutex_unlock(&load->lock);
    table_load_finish(load, &table, &ignored);
    table_clear(&table);
}
