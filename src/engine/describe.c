/* A feed's state and what was inferred about it, in words for the screen. */
#include "describe.h"

#include "junction.h"
#include "mirror.h"

/* A live feed counts as idle after this long without a row. */
#define IDLE_AFTER (5 * SECOND)

struct feed *feed_first_source(const struct feed *feed) {
    while (feed->junction)
        feed = feed->junction->inputs[SIDE_LEFT].root;
    return (struct feed *)feed;
}

static const struct source *source_in_trouble(const struct feed *feed) {
    ARRAY_EACH (input, &feed->inputs.all)
        if (input->source->trouble.size > 0)
            return input->source;
    return NULL;
}

const char *describe_trouble(const struct feed *feed, const struct source *source,
                             struct arena *arena) {
    struct buffer text = {0};
    buffer_add_string(&text, "down: ");
    secrets_add_hidden(&feed->plan->settings->secrets, &text, buffer_slice(&source->trouble));
    return buffer_finish(&text, arena);
}

enum feed_state feed_state(const struct feed *feed) {
    bool is_stream = inputs_rest_size(&feed->inputs) == 0;
    if (feed->mirror)
        return mirror_state(feed->mirror);
    if (feed->junction) {
        enum feed_state left = feed_state(feed->junction->inputs[SIDE_LEFT].root),
                        right = feed_state(feed->junction->inputs[SIDE_RIGHT].root);
        return left == FEED_AT_REST || left == FEED_ENDED || right == FEED_DOWN ||
                       (left == FEED_IDLE && right == FEED_LIVE)
                   ? right == FEED_WAITING ? left : right
                   : left;
    }
    if (source_in_trouble(feed))
        return FEED_DOWN;
    if (!feed->pipeline)
        return FEED_WAITING;
    if (feed->phase == PHASE_OVER)
        return is_stream ? FEED_ENDED : FEED_AT_REST;
    if (feed_is_replay(feed) &&
        (is_stream || (feed->phase == PHASE_MERGING && !feed->reader->is_window_a_guess)))
        return FEED_REPLAYING;
    if (feed->phase != PHASE_LIVE && !is_stream)
        return feed->sorter && feed->phase == PHASE_AT_REST ? FEED_SORTING : FEED_READING;
    if (feed->inputs.last_live == TIME_NONE)
        return FEED_AT_REST;
    return feed_idle_time(feed, steady_clock()) > IDLE_AFTER ? FEED_IDLE : FEED_LIVE;
}

struct feed_view feed_describe(const struct feed *feed, const struct member *member,
                               const struct pipeline *pipeline, struct arena *arena) {
    timestamp idle = feed_idle_time(feed, steady_clock());
    struct feed_view view = {.name = member->settings->name,
                             .state = feed_state(feed),
                             .age = idle,
                             .clock = TIME_NONE,
                             .lag = TIME_NONE,
                             .counts.rejected =
                                 member->settings->from.text ? 0 : feed->rejects.count};
    for (const struct member *link = member; link != feed->family.members.items;
         link = &feed->family.members.items[link->parent])
        view.depth++;
    if (feed->mirror)
        view.depth = feed->mirror->standing.depth;
    const struct feed *first = feed_first_source(feed);
    view.progress = first->phase == PHASE_MERGING ? sorter_progress(first->sorter)
                                                  : inputs_progress(&first->inputs);
    if (view.state == FEED_REPLAYING)
        view.pace = arena_printf(arena, "%s", replay_label(first->pacer.replay).text);
    view.firing = !member->settings->from.text && sentry_sees_outage(&feed->sentry);
    if (!pipeline)
        return view;
    struct subject subject = pipeline_subject(pipeline);
    struct pipeline_totals totals = pipeline_totals(pipeline);
    view.counts.rows = view.state == FEED_SORTING ? feed->intake.rows : totals.rows;
    view.counts.late = totals.late;
    view.counts.filtered = totals.filtered;
    view.devices = names_count(subject.devices);
    view.firing = subject.book->firing_count;
    if (subject.schema->time_basis != TIME_ABSENT && totals.rows > 0) {
        view.clock = zone_to_local(subject.zone, subject.now);
        view.lag = view.state == FEED_LIVE || view.state == FEED_IDLE ? wall_clock() - subject.now
                                                                      : TIME_NONE;
    }
    if (feed->mirror) {
        view.counts.rows = feed->mirror->standing.rows;
        view.age = feed->mirror->standing.age;
    } else if (view.state == FEED_AT_REST) {
        bool is_timed = subject.schema->time_basis == TIME_FROM_ROWS && totals.rows > 0;
        view.age =
            wall_clock() - (is_timed ? subject.now : first->inputs.all.items[0].source->modified);
    }
    return view;
}

static const char *delimiter_name(char delimiter, struct arena *arena) {
    return delimiter == '\t' ? "tab" : arena_printf(arena, "\"%c\"", delimiter);
}

const char *describe_format(const struct dialect *dialect, struct arena *arena) {
    struct buffer text = {0};
    buffer_add_string(&text, dialect->kind ? dialect_format_name(dialect) : "no line yet");
    if (dialect->delimiter)
        buffer_printf(&text, " %s", delimiter_name(dialect->delimiter, arena));
    if (dialect->decimal == ',')
        buffer_add_string(&text, ", decimal comma");
    return buffer_finish(&text, arena);
}

const char *describe_time(const struct reader *reader, struct arena *arena) {
    if (reader->schema.time_basis != TIME_FROM_ROWS)
        return reader->schema.time_basis == TIME_ABSENT ? "none" : "of arrival";
    struct buffer text = {0};
    schema_print_names(&reader->schema, &reader->schema.time, "+", &text);
    if (reader->zone)
        buffer_printf(&text, " in %s", zone_name(reader->zone));
    return buffer_finish(&text, arena);
}

const char *describe_key(const struct reader *reader, const struct member *member,
                         struct arena *arena) {
    const struct schema *schema = pipeline_scope(member->pipeline).schema;
    bool offers = schema->key.count == 0 && feed_has_source(member->settings) &&
                  reader->key_candidates.count > 0;
    struct buffer text = {0};
    schema_print_names(schema, &schema->key, "+", &text);
    if (text.size == 0)
        buffer_add_string(&text, offers ? "none; try --key " : "none");
    if (offers)
        schema_print_names(&reader->schema, &reader->key_candidates, " or ", &text);
    return buffer_finish(&text, arena);
}

struct line_view describe_origin(const struct settings *settings, const struct feed_settings *feed,
                                 struct arena *arena) {
    if (feed->from.text)
        return (struct line_view){"from", feed->from.text};
    return (struct line_view){"join", arena_printf(arena, "%s and %s",
                                                   feed_joined(settings, feed, SIDE_LEFT)->name,
                                                   feed_joined(settings, feed, SIDE_RIGHT)->name)};
}

static const char *describe_sink_trouble(const struct post *post, struct arena *arena) {
    for (size_t i = 0; i < post_sink_count(post); i++) {
        struct sink_status status = post_status(post, i);
        if (*status.trouble)
            return sink_describe_trouble(status, arena);
    }
    return NULL;
}

static const char *describe_missing_code(const struct pipeline *pipeline, struct arena *arena) {
    struct column_list columns = {0};
    double code = pipeline_missing_code(pipeline, &columns);
    const char *text =
        isnan(code)
            ? NULL
            : arena_printf(
                  arena, "%.15g may mean missing, in %s%s; if so, type :missing %.15g", code,
                  pipeline_scope(pipeline).schema->columns.items[columns.items[0]].name,
                  columns.count > 1 ? arena_printf(arena, " and %zu more", columns.count - 1) : "",
                  code);
    ARRAY_FREE(&columns);
    return text;
}

void feed_describe_inference(const struct feed *feed, const struct member *member,
                             struct view *view) {
    struct arena *arena = &view->arena;
    if (feed->mirror) {
        mirror_describe_inference(feed, view);
        return;
    }
    const struct source *down = source_in_trouble(feed);
    view->notice =
        down ? arena_printf(arena, "%s (%s)", describe_trouble(feed, down, arena), down->name)
             : describe_sink_trouble(feed->family.post, arena);
    view->notice = view->notice ? view->notice : shelf_trouble(feed->shelf, arena);
    if (!view->notice && feed->notice.size > 0)
        view->notice = slice_copy(arena, buffer_slice(&feed->notice)).data;
    else if (!view->notice && feed->rejects.count > 0)
        view->notice =
            arena_printf(arena, "rejected %s: %s", ARRAY_LAST(&feed->rejects.latest).place,
                         ARRAY_LAST(&feed->rejects.latest).cause);
    if (!feed->pipeline)
        return;
    view->notice = view->notice ? view->notice : describe_missing_code(member->pipeline, arena);
    VIEW_RESERVE(view, inferred, 4);
    struct subject subject = pipeline_subject(member->pipeline);
    if (feed->is_successor && subject.first_time != TIME_NONE &&
        subject.schema->time_basis != TIME_ABSENT)
        VIEW_ADD(view, inferred) = (struct line_view){
            "since",
            arena_printf(arena, "%s",
                         timestamp_label(zone_to_local(subject.zone, subject.first_time),
                                         subject.now - subject.first_time < DAY ? "%T" : "%F %R")
                             .text),
            NULL};
    view->inferred.items[view->inferred.count++] =
        (struct line_view){"key", describe_key(feed->reader, member, arena), NULL};
    if (!feed_has_source(member->settings)) {
        VIEW_ADD(view, inferred) = describe_origin(feed->plan->settings, member->settings, arena);
        return;
    }
    view->inferred.items[view->inferred.count++] = (struct line_view){
        "time", describe_time(feed->reader, arena),
        feed->reader->time_format ? arena_printf(arena, "%s", feed->reader->time_format) : NULL};
    view->inferred.items[view->inferred.count++] = (struct line_view){
        "format", describe_format(&feed->reader->dialects.items[0], arena), NULL};
}
