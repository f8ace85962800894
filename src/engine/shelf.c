#include "shelf.h"

#include "feedtop/base/system.h"
#include "feedtop/database/database.h"
#include "feedtop/sim/sim.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_INTERVAL (300 * MILLISECOND)
#define DATABASE_REFRESH MINUTE
#define RETRY_INTERVAL (5 * SECOND)

enum { LARGEST_FILE = 256 * 1024 * 1024 };

static bool read_whole(struct word entry, struct buffer *text, struct error *error) {
    struct word path = word_value(entry);
    struct slice built_in = simulation_file(path.text);
    struct stat status;
    buffer_add(text, built_in);
    if (built_in.data)
        return true;
    int descriptor = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_read = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                   (status.st_size > LARGEST_FILE ||
                    file_read_at(descriptor, 0, (size_t)status.st_size + 1, text));
    if (!is_read)
        error_at(error, path.place, "%s: %s", word_shown(path), strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return is_read && (status.st_size <= LARGEST_FILE ||
                       error_at(error, path.place, "%s: a shape or a model may be at most 256 MiB",
                                word_shown(path)));
}

static bool read_reference(struct reference *reference, struct word entry, struct error *error) {
    struct buffer text = {0};
    const char *origin = word_shown(word_value(entry));
    bool is_read = read_whole(entry, &text, error);
    struct slice contents = {buffer_string(&text), text.size};
    if (is_read && reference->kind == REFERENCE_SHAPE)
        is_read = fence_read_geojson(&reference->fence, contents, origin, error);
    else if (is_read)
        is_read = (reference->model = model_load(contents, origin, error));
    buffer_free(&text);
    return is_read;
}

static bool choose_kind(struct shelved_table *shelved, struct error *error) {
    const struct table_settings *settings = shelved->table->settings;
    const struct feed_settings *feed = &settings->feed;
    struct stat status;
    if (feed->sources.count == 0 && !feed->from.text)
        return error_at(error, feed->place,
                        "table \"%s\" has no source; add source: FILE or from: FEED", feed->name);
    shelved->kind = feed->from.text ? TABLE_OF_FEED : TABLE_OF_FILES;
    ARRAY_EACH (source, &feed->sources) {
        if (database_is_address(source->text) && (!settings->query.text || feed->sources.count > 1))
            return error_at(
                error, feed->place,
                "table \"%s\" needs one database and a query, as in query: select * from sites",
                feed->name);
        if (settings->query.text && !database_check(*source, error))
            return false;
        const struct source_kind *kind = source_kind_of(source->text, NULL);
        if (strcmp(source->text, "-") == 0 || (kind && kind->is_pushed) ||
            (stat(source->text, &status) == 0 && S_ISFIFO(status.st_mode)))
            shelved->kind = TABLE_OF_FEED;
        else if (settings->query.text || kind)
            shelved->kind = TABLE_ON_REQUEST;
    }
    return shelved->kind != TABLE_OF_FEED || !(settings->query.text || settings->refresh) ||
           error_at(error, feed->place,
                    "table \"%s\" takes its rows as they come, so it has no query or refresh",
                    feed->name);
}

static uint64_t look_at_files(const struct table_settings *settings) {
    uint64_t hash = 0;
    ARRAY_EACH (source, &settings->feed.sources) {
        glob_t found = {0};
        glob(source->text, GLOB_NOCHECK | GLOB_TILDE, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            struct stat status = {0};
            stat(found.gl_pathv[i], &status);
            const uint64_t signs[] = {status.st_ino, (uint64_t)status.st_size,
                                      (uint64_t)STATUS_CHANGED(status).tv_sec,
                                      (uint64_t)STATUS_CHANGED(status).tv_nsec};
            TABLE_EACH (sign, signs)
                hash = hash_combine(hash + 1, *sign);
        }
        globfree(&found);
    }
    return hash;
}

static void start_load(struct shelved_table *shelved) {
    const struct shelf *shelf = shelved->shelf;
    shelved->files_read = shelved->files_seen =
        shelved->kind == TABLE_OF_FILES ? look_at_files(shelved->table->settings) : 0;
    shelved->load = table_load_start((struct table_order){shelf->plan->settings, shelved->table,
                                                          shelf->plan->memory, shelf->bell});
}

static bool finish_load(struct shelved_table *shelved, struct error *error) {
    const struct table_settings *settings = shelved->table->settings;
    struct table fresh = {0};
    struct error cause;
    bool is_read = table_load_finish(shelved->load, &fresh, &cause);
    timestamp now = steady_clock(), refresh = settings->refresh      ? settings->refresh
                                              : settings->query.text ? DATABASE_REFRESH
                                                                     : TIME_NEVER;
    shelved->load = NULL;
    shelved->due_at = now + (shelved->kind == TABLE_OF_FILES ? LOOK_INTERVAL
                             : is_read                       ? refresh
                                                             : MIN(refresh, RETRY_INTERVAL));
    if (!is_read) {
        error_set(error, "table \"%s\": %s", settings->feed.name, cause.message);
        error->status = cause.status;
        return false;
    }
    table_clear(shelved->table);
    *shelved->table = fresh;
    shelved->read_at = now;
    shelved->shelf->references.version++;
    return true;
}

bool shelf_open(struct shelf *shelf, const struct engine_plan *plan, const struct doorbell *bell,
                struct error *error) {
    const struct settings *settings = plan->settings;
    *shelf = (struct shelf){plan, bell, .opened_at = steady_clock(), .wake_at = TIME_NEVER};
    ARRAY_RESIZE(&shelf->references.all,
                 settings->tables.count + settings->shapes.count + settings->models.count);
    struct reference *reference = shelf->references.all.items;
    ARRAY_EACH (table, &settings->tables) {
        *reference = (struct reference){REFERENCE_TABLE, table->feed.name, {table}};
        *ARRAY_PUSH(&shelf->tables) = (struct shelved_table){shelf, &reference++->table};
        if (!choose_kind(&ARRAY_LAST(&shelf->tables), error))
            return false;
    }
    ARRAY_EACH (shelved, &shelf->tables)
        if (shelved->kind != TABLE_OF_FEED)
            start_load(shelved);
    for (enum reference_kind kind = REFERENCE_SHAPE; kind <= REFERENCE_MODEL; kind++) {
        const struct words *entries =
            kind == REFERENCE_SHAPE ? &settings->shapes : &settings->models;
        ARRAY_EACH (entry, entries) {
            *reference = (struct reference){kind, entry->text};
            if (!read_reference(reference++, *entry, error))
                return false;
        }
    }
    ARRAY_EACH (shelved, &shelf->tables)
        if (shelved->kind == TABLE_OF_FILES && !finish_load(shelved, error))
            return false;
    return true;
}

static void take_feed_rows(void *context, const struct batch *batch) {
    struct shelved_table *shelved = context;
    struct table *table = shelved->table;
    shelved->shelf->references.version +=
        !table->is_read || table->schema.version != shelved->schema->version;
    table_add(table, batch, shelved->schema);
    table_settle(table);
    shelved->read_at = steady_clock();
}

static void begin_feed_rows(void *context, const struct pipeline *pipeline) {
    struct shelved_table *shelved = context;
    table_clear(shelved->table);
    shelved->schema = pipeline_scope(pipeline).schema;
    take_feed_rows(shelved, &(struct batch){0});
}

struct outlet shelf_outlet(struct shelved_table *shelved) {
    return (struct outlet){begin_feed_rows, take_feed_rows, NULL, shelved};
}

/* A file is read once it has changed and then kept still, since an editor may take a moment to
 * write it. */
static bool is_to_be_read(struct shelved_table *shelved, timestamp now) {
    if (shelved->kind != TABLE_OF_FILES)
        return true;
    uint64_t before = shelved->files_seen;
    shelved->files_seen = look_at_files(shelved->table->settings);
    shelved->due_at = now + LOOK_INTERVAL;
    return shelved->files_seen != shelved->files_read && shelved->files_seen == before;
}

static void tell(struct shelved_table *shelved, const char *trouble, struct buffer *news) {
    const char *name = shelved->table->settings->feed.name;
    bool is_news =
        !slice_is(buffer_slice(&shelved->trouble), trouble) || (!*trouble && shelved->is_missed);
    shelved->trouble.size = 0;
    buffer_add_string(&shelved->trouble, trouble);
    shelved->is_missed &= *trouble != '\0';
    if (is_news && *trouble)
        buffer_printf(news, "%s; %s", trouble,
                      shelved->table->is_read ? "the rows from before stay in use"
                                              : "it will be tried again");
    else if (is_news)
        buffer_printf(news, "table \"%s\" has been read, with %s rows", name,
                      count_label(shelved->table->rows.rows).text);
}

bool shelf_tend(struct shelf *shelf, bool is_live, timestamp horizon, struct buffer *news,
                struct error *error) {
    timestamp now = steady_clock();
    shelf->wake_at = TIME_NEVER;
    ARRAY_EACH (shelved, &shelf->tables) {
        if (shelved->kind == TABLE_OF_FEED) {
            table_thin(shelved->table, horizon);
            if (table_memory(shelved->table) > shelf->plan->memory)
                return error_set(error,
                                 "table \"%s\" needs more than --memory; keep fewer of its rows or "
                                 "columns, or join the two feeds with match: latest",
                                 shelved->table->settings->feed.name);
            continue;
        }
        if (shelved->load && table_load_is_done(shelved->load) && news->size == 0) {
            bool is_read = finish_load(shelved, error);
            if (!is_read && !shelved->table->is_read &&
                (!shelf->plan->follows || error->status == EXIT_USAGE))
                return false;
            tell(shelved, is_read ? "" : error->message, news);
        }
        if (!shelved->load && is_live && now >= shelved->due_at && is_to_be_read(shelved, now))
            start_load(shelved);
        if (shelved->load ? table_load_is_done(shelved->load) : is_live)
            shelf->wake_at = MIN(shelf->wake_at, shelved->load ? now : shelved->due_at);
    }
    return true;
}

const char *shelf_trouble(const struct shelf *shelf, struct arena *arena) {
    ARRAY_EACH (shelved, &shelf->tables)
        if (shelved->trouble.size > 0)
            return slice_copy(arena, buffer_slice(&shelved->trouble)).data;
    return NULL;
}

void shelf_await_loads(struct shelf *shelf) {
    timestamp deadline = steady_clock() + 2 * SECOND;
    ARRAY_EACH (shelved, &shelf->tables) {
        while (shelved->load && !table_load_is_done(shelved->load) && steady_clock() < deadline)
            poll(NULL, 0, 5);
        if (shelved->load && table_load_is_done(shelved->load) &&
            !finish_load(shelved, &(struct error){0}))
            start_load(shelved); /* so that its failure is told in the usual way */
    }
}

void shelf_close(struct shelf *shelf) {
    ARRAY_EACH (shelved, &shelf->tables) {
        if (shelved->load)
            table_load_cancel(shelved->load);
        buffer_free(&shelved->trouble);
    }
    ARRAY_FREE(&shelf->tables);
    references_free(&shelf->references);
}
