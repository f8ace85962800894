#include "recorder.h"

#include "feedtop/output/output.h"
#include "feedtop/store/alerts.h"
#include "feedtop/store/rows.h"
#include "feedtop/store/state.h"
#include "feedtop/store/windows.h"
#include "latest_rows.h"

enum { ROWS_BEFORE_ALERT = 25, ROWS_AFTER_ALERT = 10, BLOCK_SIZE = 64 * 1024 };
enum { LOG_SIZE = 3 * 1024 * 1024, LOG_GROWTH = 1024 * 1024 };
/* Writing the open windows takes at most one part in this many of the time. */
enum { COST_SHARE = 10 };

struct kept_device {
    uint64_t kept_until; /* the number of its last row that was kept */
    uint32_t rows_wanted;
};

struct recorder {
    struct recorded_feed feed;
    struct edition edition;
    uint32_t described_version;
    bool is_saved, lacks_open_windows;
    struct latest_rows latest;
    uint64_t logged_until, log_growth;
    timestamp rests_until; /* on the steady clock */

    ARRAY(struct kept_device) devices; /* the whole feed, and then each device */
    size_t devices_wanting;
    struct block_draft logged, kept;
    struct buffer cells;
};

struct recorder *recorder_new(struct recorded_feed feed) {
    struct recorder *recorder = NEW(struct recorder);
    recorder->feed = feed;
    return recorder;
}

static void prepare(struct recorder *recorder) {
    const struct recorded_feed *feed = &recorder->feed;
    bool is_new = recorder->edition.id == 0;
    if (is_new)
        recorder->edition =
            store_begin_edition(feed->store, feed->name, feed->window, feed->natural_window);
    if (is_new || recorder->described_version != feed->schema->version)
        store_write_columns(feed->store, recorder->edition.id, feed->schema);
    recorder->described_version = feed->schema->version;
}

static void write_draft(struct recorder *recorder, struct block_draft *draft) {
    size_t size = store_write_block(recorder->feed.store, recorder->edition.id, draft,
                                    draft == &recorder->kept);
    recorder->log_growth += draft == &recorder->logged ? size : 0;
}

static void add_to_draft(struct recorder *recorder, struct block_draft *draft, uint64_t number) {
    const struct schema *schema = recorder->feed.schema;
    struct latest_row row = latest_rows_get(&recorder->latest, schema, number);
    if (draft->text.size >= BLOCK_SIZE || draft->schema_version != schema->version)
        write_draft(recorder, draft);
    block_draft_add(draft, schema, row.batch, row.index, row.key, number);
}

/* NO_ID wraps round to the first place. */
static struct kept_device *kept_device(struct recorder *recorder, uint32_t device) {
    size_t place = (uint32_t)(device + 1);
    ARRAY_RESIZE(&recorder->devices, MAX(recorder->devices.count, place + 1));
    return &recorder->devices.items[place];
}

void recorder_take_rows(struct recorder *recorder, struct rows rows) {
    uint64_t number = recorder->latest.count;
    prepare(recorder);
    latest_rows_add(&recorder->latest, recorder->feed.schema, rows);
    for (size_t row = rows.first; recorder->devices_wanting > 0 && row < rows.end; row++) {
        struct kept_device *device = kept_device(recorder, rows.batch->standings[row].device);
        if (++number < latest_rows_first(&recorder->latest) || device->rows_wanted == 0)
            continue;
        add_to_draft(recorder, &recorder->kept, device->kept_until = number);
        recorder->devices_wanting -= --device->rows_wanted == 0;
    }
}

void recorder_take_window(struct recorder *recorder, struct slice key, const struct window *window,
                          uint64_t as_of, const struct figures *figures) {
    prepare(recorder);
    store_write_window(
        recorder->feed.store, &recorder->edition, window->is_open ? SPAN_OPEN : SPAN_CLOSED,
        &(struct stored_window){key, *window, as_of}, recorder->feed.schema, figures);
}

static void keep_rows_around(struct recorder *recorder, uint32_t id) {
    struct latest_rows *latest = &recorder->latest;
    struct kept_device *device = kept_device(recorder, id);
    uint64_t numbers[ROWS_BEFORE_ALERT],
        least = MAX(latest_rows_first(latest), device->kept_until + 1);
    uint64_t number = id == NO_ID                         ? latest->count
                      : id < latest->last_of_device.count ? latest->last_of_device.items[id]
                                                          : 0;
    size_t count = 0;
    device->kept_until = MAX(device->kept_until, number);
    for (; number >= least && count < COUNT_OF(numbers);
         number = id == NO_ID ? number - 1
                              : latest_rows_get(latest, recorder->feed.schema, number).previous)
        numbers[count++] = number;
    while (count > 0)
        add_to_draft(recorder, &recorder->kept, numbers[--count]);
    recorder->devices_wanting += id != NO_ID && device->rows_wanted == 0;
    device->rows_wanted = ROWS_AFTER_ALERT;
}

void recorder_take_alert(struct recorder *recorder, struct slice key,
                         const struct alert_event *event) {
    const struct recorded_feed *feed = &recorder->feed;
    if (event->is_firing) {
        prepare(recorder);
        keep_rows_around(recorder, event->device);
    }
    recorder->cells.size = 0;
    print_alert_values(&recorder->cells, feed->schema, event);
    store_write_alert(
        feed->store, recorder->edition.id, feed->name, key, event, buffer_slice(&recorder->cells),
        event->column_count > 0 ? feed->schema->columns.items[event->columns[0]].name : NULL);
}

struct snapshot {
    struct recorder *recorder;
    const struct shape *shape;
    const struct names *devices;
    struct figures *figures;
};

static void write_open_window(void *context, uint32_t device, const struct window *window) {
    const struct snapshot *snapshot = context;
    const struct schema *schema = snapshot->recorder->feed.schema;
    summary_figures(&window->summary, snapshot->shape, schema, snapshot->figures);
    recorder_take_window(snapshot->recorder, names_get(snapshot->devices, device), window,
                         snapshot->recorder->latest.count, snapshot->figures);
}

static void write_open_windows(struct recorder *recorder, const struct profile *windows,
                               const struct names *devices) {
    struct snapshot snapshot = {recorder, profile_shape(windows), devices,
                                NEW_ARRAY(struct figures, recorder->feed.schema->columns.count)};
    timestamp start = steady_clock();
    store_clear_open_windows(recorder->feed.store, recorder->edition.id, recorder->latest.count);
    profile_visit_open(windows, write_open_window, &snapshot);
    recorder->rests_until = start + COST_SHARE * (steady_clock() - start);
    recorder->lacks_open_windows = false;
    free(snapshot.figures);
}

static void publish(struct recorder *recorder, const struct profile *windows,
                    const struct names *devices, bool is_forced) {
    struct store *store = recorder->feed.store;
    int64_t edition = recorder->edition.id;
    uint64_t oldest = latest_rows_first(&recorder->latest);
    bool has_gap = recorder->logged_until + 1 < oldest;
    bool writes_open =
        is_forced ||
        ((has_gap || recorder->lacks_open_windows || recorder->log_growth > LOG_GROWTH) &&
         steady_clock() >= recorder->rests_until);
    write_draft(recorder, &recorder->kept);
    if (edition == 0 ||
        (!writes_open && (has_gap || recorder->logged_until == recorder->latest.count)))
        return;
    if (has_gap) {
        store_extend_log(store, edition, recorder->logged_until = oldest - 1);
        store_trim_log(store, edition, 0);
    }
    while (recorder->logged_until < recorder->latest.count)
        add_to_draft(recorder, &recorder->logged, ++recorder->logged_until);
    write_draft(recorder, &recorder->logged);
    store_extend_log(store, edition, recorder->logged_until);
    if (writes_open)
        write_open_windows(recorder, windows, devices);
    if (writes_open && recorder->log_growth > LOG_GROWTH / 4) {
        store_trim_log(store, edition, LOG_SIZE);
        recorder->log_growth = 0;
    }
}

void recorder_publish(struct recorder *recorder, const struct profile *windows,
                      const struct names *devices) {
    publish(recorder, windows, devices, false);
}

void recorder_save(struct recorder *recorder, const struct profile *windows,
                   const struct names *devices, bool is_replayed) {
    publish(recorder, windows, devices, true);
    store_mark_saved(recorder->feed.store, recorder->edition.id, is_replayed);
    recorder->is_saved = recorder->edition.id != 0;
}

/* Rows that were lost in a crash, and cannot come again, keep their numbers. */
void recorder_transfer(struct recorder *recorder, struct profile *windows, struct codec *codec) {
    int64_t id = recorder->edition.id;
    CODEC_VALUE(codec, id);
    if (!codec_is_loading(codec) || id == 0)
        return;
    struct editions editions = {0};
    store_list_editions(recorder->feed.store, recorder->feed.name, &editions);
    codec->truncated |= editions.count == 0 || ARRAY_LAST(&editions).id != id;
    if (!codec->truncated) {
        recorder->edition = ARRAY_LAST(&editions);
        recorder->latest.count = recorder->logged_until =
            store_log_extent(recorder->feed.store, id).until;
        recorder->is_saved = recorder->lacks_open_windows = true;
        recorder->log_growth = LOG_GROWTH / 2;
        profile_number_rows_after(windows, recorder->latest.count);
    }
    ARRAY_FREE(&editions);
}

void recorder_undo(struct recorder *recorder) {
    if (recorder && recorder->edition.id != 0 && !recorder->is_saved)
        store_drop_edition(recorder->feed.store, recorder->edition.id);
}

void recorder_free(struct recorder *recorder) {
    if (!recorder)
        return;
    latest_rows_free(&recorder->latest);
    ARRAY_FREE(&recorder->devices);
    buffer_free(&recorder->logged.text);
    buffer_free(&recorder->kept.text);
    buffer_free(&recorder->cells);
    free(recorder);
}
