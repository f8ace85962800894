#include "publisher.h"

#include "feedtop/data/lineage.h"
#include "feedtop/output/output.h"
#include "tally.h"

#include <poll.h>

#define SHORTEST_INTERVAL SECOND
#define HURRIED_PATIENCE SECOND
#define LONGEST_INTERVAL (30 * SECOND)
enum { TALLIES_PER_WINDOW = 6, MOST_WAITING_WINDOWS = 5000 };

struct publisher {
    struct feed *feed;
    uint32_t assignment;
    const struct schema *schema;
    struct window_grid grid;
    struct profile *profile; /* of the rows since the last tally */
    struct names keys;       /* by the pipeline's devices */
    struct feed_tally tally;
    struct feed_counts counted; /* in earlier tallies */
    timestamp published_at;
};

static bool check_expressions(const struct settings *settings, const struct feed_settings *feed,
                              struct error *error) {
    struct word_list sources = {0};
    struct call_sites calls = {0};
    struct arena arena = {0};
    bool is_fine = true;
    feed_list_expressions(settings, feed, &sources);
    ARRAY_EACH (source, &sources)
        expr_list_calls(*source, &calls, &arena);
    ARRAY_EACH (call, &calls)
        is_fine = is_fine &&
                  (!slice_starts_with(slice_of(call->function), "peer_") ||
                   error_at(error, call->whole.place,
                            "%s needs every device, and a worker with publish has only its share",
                            call->function));
    ARRAY_FREE(&sources);
    ARRAY_FREE(&calls);
    arena_free(&arena);
    return is_fine;
}

static bool check_heir(const struct settings *settings, const struct feed_settings *heir,
                       const struct feed_settings *feed, struct error *error) {
    bool takes_windows = false;
    feed_parent(settings, heir, &takes_windows);
    const char *need = heir->join.given ? "a join"
                       : heir->is_table ? "a table"
                       : takes_windows  ? "a feed of windows"
                                        : NULL;
    return !feed_descends_from(settings, heir, feed) ||
           (need ? error_at(error, heir->place,
                            "\"%s\" is %s, which needs every row of \"%s\", and a worker with "
                            "publish has only its share",
                            heir->name, need, feed->name)
                 : check_expressions(settings, heir, error));
}

bool publisher_check(const struct engine_plan *plan, const struct feed_settings *feed,
                     struct error *error) {
    const struct settings *settings = plan->settings;
    struct place place = feed->publish.place;
    if (!feed->publish.text || feed->has_replaced_source)
        return true;
    if (feed->sources.count != 1 ||
        !slice_starts_with(slice_of(feed->sources.items[0].text), "kafka://") ||
        !feed->connection.group.text)
        return error_at(
            error, place,
            "publish is for the workers of a group, so it needs one kafka:// source and a group");
    if (!feed->key.given || !feed->time.given || !feed->window.kind)
        return error_at(
            error, place,
            "the workers of a group have to agree, so give the key, the time and the window");
    if ((feed->window.kind != WINDOW_TIME && feed->window.kind != WINDOW_MONTHS) ||
        feed->window.step > 0)
        return error_at(error, place,
                        "only tumbling windows of time, such as 1m, merge across workers");
    const struct word *strategy =
        words_find(feed->connection.properties, "partition.assignment.strategy");
    if (strategy && strstr(strategy->value, "cooperative"))
        return error_at(
            error, place,
            "a worker gives up all its partitions at once, so it cannot be cooperative");
    if (plan->store || feed->lateness > 0 || feed->pivot.count > 0)
        return error_at(error, place,
                        "a worker keeps no row back, and its place is in Kafka, so it takes no %s",
                        plan->store          ? "--store"
                        : feed->lateness > 0 ? "lateness"
                                             : "pivot");
    ARRAY_EACH (heir, &settings->feeds)
        if (!check_heir(settings, heir, feed, error))
            return false;
    ARRAY_EACH (table, &settings->tables)
        if (!check_heir(settings, &table->feed, feed, error))
            return false;
    return true;
}

static char *copy_of(struct slice text) {
    return text.data ? slice_duplicate(text) : NULL;
}

static void take_window(void *context, uint32_t device, struct window *window, bool is_kept) {
    struct publisher *publisher = context;
    *ARRAY_PUSH(&publisher->tally.windows) = (struct tallied_window){
        publisher->schema->key.count > 0 ? copy_of(names_get(&publisher->keys, device)) : NULL,
        *window};
    window->summary = (struct summary){0};
}

static void begin_tally(struct publisher *publisher) {
    profile_free(publisher->profile);
    tally_free(&publisher->tally);
    names_free(&publisher->keys);
    publisher->profile = profile_new(publisher->grid, (struct profile_policy){0},
                                     (struct window_listener){take_window, publisher});
}

static void *begin(void *context, struct observed_feed feed) {
    struct publisher *publisher = context;
    if (feed.settings != publisher->feed->settings)
        return NULL;
    publisher->schema = feed.schema;
    publisher->grid = feed.grid;
    publisher->counted = (struct feed_counts){
        .rejected = publisher->feed->is_committed ? publisher->feed->rejects.count : 0};
    begin_tally(publisher);
    return publisher;
}

/* The tally has ids of its own, since the pipeline may retire a device and give its id to another.
 */
static void take_rows(void *context, const struct batch *batch) {
    struct publisher *publisher = context;
    struct batch own = *batch;
    own.standings = NEW_ARRAY(struct standing, batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        own.standings[row] = batch->standings[row];
        own.standings[row].device =
            names_add(&publisher->keys,
                      publisher->schema->key.count > 0 ? batch->keys[row] : text_of(slice_of("")));
    }
    profile_add(publisher->profile, publisher->schema, (struct rows){&own, 0, batch->rows});
    free(own.standings);
}

static void take_alert(void *context, struct slice key, const struct alert_event *event) {
    struct publisher *publisher = context;
    struct buffer cells = {0};
    print_alert_values(&cells, publisher->schema, event);
    *ARRAY_PUSH(&publisher->tally.alerts) = (struct tallied_alert){
        copy_of(slice_of(event->rule)),
        copy_of(key),
        copy_of(slice_of(event_text(event))),
        copy_of(buffer_slice(&cells)),
        {event->time, event->part, (uint8_t)event->severity, event->is_firing, event->is_single}};
    buffer_free(&cells);
}

struct publisher *publisher_new(struct feed *feed) {
    const struct engine_plan *plan = feed->plan;
    if (!feed->settings->publish.text || feed->has_replaced_source ||
        plan->delivery.reach == DELIVER_NOTHING)
        return NULL;
    struct publisher *publisher = NEW(struct publisher);
    publisher->feed = feed;
    return publisher;
}

struct observer publisher_observer(struct publisher *publisher) {
    return (struct observer){begin, take_rows, take_alert, publisher};
}

void publisher_follow(struct publisher *publisher, uint32_t assignment) {
    struct feed *feed = publisher->feed;
    bool has_rows =
        feed->pipeline &&
        pipeline_totals(feed->pipeline).rows + pipeline_totals(feed->pipeline).filtered > 0;
    if (assignment != publisher->assignment && has_rows) {
        family_withdraw_alerts(&feed->family, NULL);
        family_flush(&feed->family, true, &(struct error){0});
        feed_renew_pipeline(feed);
        if (feed->is_committed)
            family_commit(&feed->family);
    }
    publisher->assignment = assignment;
}

static struct feed_counts counts_of(const struct feed *feed) {
    struct pipeline_totals totals = pipeline_totals(feed->pipeline);
    return (struct feed_counts){totals.rows, totals.filtered, feed->rejects.count, totals.late};
}

static bool has_news(const struct publisher *publisher) {
    struct feed_counts counts = counts_of(publisher->feed);
    return publisher->tally.alerts.count > 0 ||
           memcmp(&counts, &publisher->counted, sizeof counts) != 0;
}

static void publish(struct publisher *publisher, struct source *source) {
    struct feed_tally *tally = &publisher->tally;
    struct subject subject = pipeline_subject(publisher->feed->pipeline);
    struct feed_counts counts = counts_of(publisher->feed), before = publisher->counted;
    struct codec codec = {.mode = CODEC_SAVE};
    profile_finish(publisher->profile, &publisher->keys);
    struct label window = window_spec_label(subject.window);
    struct feed_tally whole = {(char *)subject.settings->name,
                               subject.zone ? (char *)zone_name(subject.zone) : NULL,
                               window.text,
                               subject.now,
                               counts.rows - before.rows,
                               counts.filtered - before.filtered,
                               counts.late - before.late,
                               counts.rejected - before.rejected,
                               *publisher->schema,
                               *profile_shape(publisher->profile),
                               tally->windows,
                               tally->alerts};
    tally_transfer(&whole, &codec);
    source_publish(source, publisher->assignment, &codec.saved);
    publisher->counted = counts;
    publisher->published_at = steady_clock();
    begin_tally(publisher);
}

static bool publish_if_able(struct publisher *publisher, struct error *error) {
    struct feed *feed = publisher->feed;
    const struct input *input = feed->inputs.all.items;
    if (source_is_publishing(input->source))
        return true;
    if (feed->phase != PHASE_OVER && !feed_drain(feed, error))
        return false;
    publisher_follow(publisher, input->live.next.file);
    if (has_news(publisher))
        publish(publisher, input->source);
    return true;
}

bool publisher_tend(struct publisher *publisher, timestamp *due, struct error *error) {
    struct feed *feed = publisher->feed;
    if (!feed->pipeline || feed->phase < PHASE_LIVE)
        return true;
    if (feed->is_waiting)
        publisher_follow(publisher, feed->inputs.all.items[0].live.next.file);
    if (!feed->is_committed || !has_news(publisher))
        return true;
    bool is_urgent =
        publisher->tally.alerts.count > 0 || publisher->tally.windows.count > MOST_WAITING_WINDOWS;
    timestamp interval =
        is_urgent
            ? 0
            : MIN(window_spec_span(publisher->grid.spec) / TALLIES_PER_WINDOW, LONGEST_INTERVAL);
    timestamp at = publisher->published_at + MAX(interval, SHORTEST_INTERVAL), now = steady_clock();
    *due = MIN(*due, MAX(at, now + SOURCE_RETRY));
    return now < at || publish_if_able(publisher, error);
}

bool publisher_finish(struct publisher *publisher, bool is_hurried, struct error *error) {
    struct feed *feed = publisher->feed;
    timestamp deadline = steady_clock() + (is_hurried ? HURRIED_PATIENCE : LONGEST_INTERVAL);
    while (feed->pipeline && feed->is_committed &&
           (has_news(publisher) || source_is_publishing(feed->inputs.all.items[0].source))) {
        if (steady_clock() > deadline)
            return is_hurried || error_set(error,
                                           "%s: the last summaries could not be published, so "
                                           "their rows will be read again",
                                           feed->settings->name);
        if (!publish_if_able(publisher, error))
            return false;
        poll(NULL, 0, 5);
    }
    return true;
}

void publisher_free(struct publisher *publisher) {
    if (!publisher)
        return;
    profile_free(publisher->profile);
    names_free(&publisher->keys);
    tally_free(&publisher->tally);
    free(publisher);
}
