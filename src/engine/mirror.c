#include "mirror.h"

#include "bulletin.h"
#include "feedtop/pipeline/pipeline_parts.h"
#include "feedtop/store/hatch.h"

#define POLL_INTERVAL (200 * MILLISECOND)
#define TIME_SLICE (8 * MILLISECOND)
/* With fewer devices times columns, all the history is read before the first screen. */
enum { FEW_SERIES = 1000 };

static void add_word(struct words *words, const char *text, struct arena *arena) {
    struct word *all = ARENA_NEW(arena, struct word, words->count + 1);
    for (size_t i = 0; i < words->count; i++)
        all[i] = words->items[i];
    all[words->count].text = text;
    *words = (struct words){all, words->count + (text != NULL), true};
}

static void read_feed_settings(struct store *store, struct feed_settings *feed,
                               struct arena *arena) {
    struct notes notes = {0};
    store_read_notes(store, feed->name, &notes, arena);
    ARRAY_EACH (note, &notes) {
        if (strcmp(note->kind, NOTE_SETTING) != 0)
            continue;
        if (strcmp(note->label, "sort") == 0)
            feed->sort.text = note->text;
        else
            add_word(strcmp(note->label, "show") == 0 ? &feed->show : &feed->trending, note->text,
                     arena);
    }
    ARRAY_FREE(&notes);
}

bool attachment_read_settings(struct attachment *attachment, struct settings *settings,
                              struct error *error) {
    struct store *store = store_open(attachment->path, STORE_FOR_READING, error);
    struct feed_standings feeds = {0};
    if (!store)
        return false;
    attachment->generation = store_read_pulse(store).generation;
    store_read_feeds(store, &feeds, &settings->arena);
    ARRAY_EACH (feed, &feeds) {
        *ARRAY_PUSH(&settings->feeds) = (struct feed_settings){
            feed->name, .zone = feed->zone ? zone_load(feed->zone, &settings->arena) : NULL};
        read_feed_settings(store, &ARRAY_LAST(&settings->feeds), &settings->arena);
    }
    bool is_read = store_commit(store, error) &&
                   (feeds.count > 0 || error_set(error, "%s has no feed yet", attachment->path));
    ARRAY_FREE(&feeds);
    store_close(store);
    return is_read;
}

/* Its reader has only the columns: the latest edition's, and then any that only earlier ones have.
 */
static void read_columns(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    for (size_t i = mirror->editions.count; i-- > 0;)
        store_read_columns(mirror->store, mirror->editions.items[i].id, &feed->reader->schema);
}

static void begin_pipeline(struct feed *feed) {
    const struct edition *edition = &ARRAY_LAST(&feed->mirror->editions);
    struct reader *reader = feed->reader;
    reader->natural_window = edition->natural_window;
    reader->window = edition->window.kind == WINDOW_ALL ? edition->natural_window : edition->window;
    feed_renew_pipeline(feed);
    alerts_free(feed->pipeline->alerts);
    feed->pipeline->alerts = alerts_relay(&feed->mirror->rules);
}

uint32_t mirror_device(struct feed *feed, struct slice key) {
    struct pipeline *pipeline = feed->pipeline;
    size_t known = names_count(&pipeline->devices);
    uint32_t device =
        names_add(&pipeline->devices,
                  text_of(key.data && pipeline->schema->key.count > 0 ? key : slice_of("")));
    pipeline->state.devices_version += names_count(&pipeline->devices) - known;
    return device;
}

static enum severity severity_named(const char *name) {
    int severity;
    return word_choose((struct word){.text = name}, "", severity_names, &severity,
                       &(struct error){0})
               ? (enum severity)severity
               : SEVERITY_WARNING;
}

static void relay_rule(struct feed *feed, const struct note *note) {
    struct mirror *mirror = feed->mirror;
    uint32_t column = schema_find(&feed->reader->schema, slice_of(note->label));
    if (strcmp(note->kind, NOTE_LIMIT) == 0 && column != NO_ID) {
        struct limit *limit = ARRAY_PUSH(&mirror->rules.limits);
        *limit = (struct limit){column, NAN, severity_named(note->remark)};
        number_parse(slice_of(note->text), &limit->value);
    } else if (strcmp(note->kind, NOTE_PENDING) == 0) {
        struct alert_settings *rule = ARENA_NEW(&mirror->arena, struct alert_settings, 1);
        char *severity;
        timestamp since = strtoll(note->remark, &severity, 10);
        *rule = (struct alert_settings){note->label,
                                        .severity = severity_named(severity + (*severity != '\0'))};
        *ARRAY_PUSH(&mirror->rules.pending) = (struct pending_alert){
            rule, mirror_device(feed, slice_of(note->text)), timestamp_tame(since)};
    }
}

static void follow_notes(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    rejects_free(&feed->rejects);
    ARRAY_EACH (note, &mirror->notes) {
        if (!note->text || !note->remark)
            continue;
        if (strcmp(note->kind, NOTE_REJECT) == 0)
            *ARRAY_PUSH(&feed->rejects.latest) = (struct kept_reject){
                slice_duplicate(slice_of(note->label)), slice_duplicate(slice_of(note->remark)),
                slice_duplicate(slice_of(note->text))};
        else if (feed->pipeline)
            relay_rule(feed, note);
    }
    feed->rejects.count = mirror->standing.rejected;
}

static void read_standing(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    struct feed_standings feeds = {0};
    arena_reset(&mirror->arena);
    mirror->notes.count = mirror->rules.limits.count = mirror->rules.pending.count = 0;
    mirror->standing =
        (struct feed_standing){.state = "", .first_time = TIME_NONE, .clock = TIME_NONE};
    store_read_feeds(mirror->store, &feeds, &mirror->arena);
    ARRAY_EACH (standing, &feeds)
        mirror->standing =
            strcmp(standing->name, feed->settings->name) == 0 ? *standing : mirror->standing;
    store_read_notes(mirror->store, feed->settings->name, &mirror->notes, &mirror->arena);
    ARRAY_FREE(&feeds);
}

static void follow_standing(struct feed *feed) {
    const struct feed_standing *standing = &feed->mirror->standing;
    struct pipeline *pipeline = feed->pipeline;
    pipeline->state.totals =
        (struct pipeline_totals){MAX(standing->rows, 1), standing->filtered, standing->late,
                                 .news = pipeline->state.totals.news + 1};
    pipeline->state.skipped = standing->filtered;
    pipeline->state.first_time = MIN(standing->first_time, standing->clock);
    pipeline->state.now = standing->clock;
    pipeline->state.version++;
}

static void refresh(struct feed *feed, struct store_pulse pulse) {
    struct mirror *mirror = feed->mirror;
    bool has_other_alerts = !feed->pipeline || pulse.alerts_version != mirror->pulse.alerts_version;
    mirror->pulse = pulse;
    read_standing(feed);
    read_columns(feed);
    if (!feed->pipeline && mirror->editions.count > 0 && mirror->standing.clock != TIME_NONE &&
        mirror->standing.first_time != TIME_NONE)
        begin_pipeline(feed);
    follow_notes(feed);
    if (!feed->pipeline)
        return;
    mirror_read_recent(feed);
    if (has_other_alerts)
        mirror_read_alerts(feed);
    follow_standing(feed);
}

/* One that stops takes its socket away. */
static void check_on_monitor(struct feed *feed) {
    feed->mirror->was_killed =
        feed->mirror->pulse.is_running && hatch_is_deserted(feed->plan->attached.path);
}

bool mirror_open(struct feed *feed, struct error *error) {
    struct mirror *mirror = feed->mirror = NEW(struct mirror);
    feed->reader = NEW(struct reader);
    *feed->reader = (struct reader){feed->settings, .zone = feed->settings->zone};
    feed->phase = PHASE_LIVE;
    feed->inputs.last_live = TIME_NONE;
    *mirror = (struct mirror){store_open(feed->plan->attached.path, STORE_FOR_READING, error),
                              .recent_from = TIME_NEVER, .focus = TIME_NEVER};
    if (!mirror->store)
        return false;
    struct store_pulse pulse = store_read_pulse(mirror->store);
    store_list_editions(mirror->store, feed->settings->name, &mirror->editions);
    refresh(feed, pulse);
    check_on_monitor(feed);
    if (feed->pipeline &&
        mirror->standing.devices * feed->reader->schema.columns.count <= FEW_SERIES)
        mirror_read_older(feed, TIME_NEVER);
    return store_commit(mirror->store, error);
}

enum feed_step mirror_step(struct feed *feed, struct error *error) {
    struct mirror *mirror = feed->mirror;
    timestamp now = steady_clock();
    feed->phase = feed->plan->follows ? PHASE_LIVE : PHASE_OVER;
    if (now >= mirror->poll_at && feed->plan->follows) {
        struct store_pulse pulse = store_read_pulse(mirror->store);
        if (pulse.generation != feed->plan->attached.generation)
            atomic_store(&mirror->is_outdated, true);
        else if (pulse.tick != mirror->pulse.tick)
            refresh(feed, pulse);
        check_on_monitor(feed);
        mirror->poll_at = now + POLL_INTERVAL;
    }
    bool has_worked = feed->plan->follows && mirror->ranges.count > 0;
    if (has_worked)
        mirror_read_older(feed, now + TIME_SLICE);
    feed->wake_at = mirror->poll_at;
    return !store_commit(mirror->store, error) ? STEP_FAILED
           : has_worked                        ? STEP_WORKED
                                               : STEP_WAITS;
}

void mirror_free(struct mirror *mirror) {
    if (!mirror)
        return;
    store_close(mirror->store);
    ARRAY_FREE(&mirror->editions);
    arena_free(&mirror->arena);
    ARRAY_FREE(&mirror->notes);
    ARRAY_FREE(&mirror->rules.limits);
    ARRAY_FREE(&mirror->rules.pending);
    arena_free(&mirror->alerts_arena);
    ARRAY_FREE(&mirror->firing);
    names_free(&mirror->mutes);
    batch_free(&mirror->batch);
    ARRAY_FREE(&mirror->numbers);
    ARRAY_FREE(&mirror->fresh_rows);
    ARRAY_FREE(&mirror->ranges);
    staged_windows_free(&mirror->older);
    free(mirror);
}
