/* A feed's state and what was inferred about it, in words for the screen. */
#include "feed.h"

/* A live feed counts as idle after this long without a row. */
#define IDLE_AFTER (5 * SECOND)

enum feed_state feed_state(const struct feed *feed) {
    bool is_stream = inputs_rest_size(&feed->inputs) == 0;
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
                             .counts.rejected =
                                 member->settings->from.text ? 0 : feed->rejects.count};
    view.progress = feed->phase == PHASE_MERGING ? sorter_progress(feed->sorter)
                                                 : inputs_progress(&feed->inputs);
    if (view.state == FEED_REPLAYING)
        view.pace = arena_printf(arena, "%s", replay_label(feed->pacer.replay).text);
    if (!pipeline)
        return view;
    struct subject subject = pipeline_subject(pipeline);
    struct pipeline_totals totals = pipeline_totals(pipeline);
    view.counts.rows = view.state == FEED_SORTING ? feed->intake.rows : totals.rows;
    view.counts.late = totals.late;
    view.counts.filtered = totals.filtered;
    view.devices = names_count(subject.devices);
    view.firing = subject.book->firing_count;
    if (view.state == FEED_AT_REST) {
        bool is_timed = subject.schema->time_basis == TIME_FROM_ROWS && totals.rows > 0;
        view.age =
            wall_clock() - (is_timed ? subject.now : feed->inputs.all.items[0].source->modified);
    }
    return view;
}

static const char *delimiter_name(char delimiter, struct arena *arena) {
    return delimiter == '\t' ? "tab" : arena_printf(arena, "\"%c\"", delimiter);
}

static const char *describe_format(const struct dialect *dialect, struct arena *arena) {
    struct buffer text = {0};
    buffer_add_string(&text, dialect->kind ? dialect_format_name(dialect) : "no line yet");
    if (dialect->delimiter)
        buffer_printf(&text, " %s", delimiter_name(dialect->delimiter, arena));
    if (dialect->decimal == ',')
        buffer_add_string(&text, ", decimal comma");
    return buffer_finish(&text, arena);
}

static const char *describe_time(const struct reader *reader, struct arena *arena) {
    if (reader->schema.time_basis != TIME_FROM_ROWS)
        return reader->schema.time_basis == TIME_ABSENT ? "none" : "of arrival";
    struct buffer text = {0};
    schema_print_names(&reader->schema, &reader->schema.time, "+", &text);
    if (reader->zone)
        buffer_printf(&text, " in %s", zone_name(reader->zone));
    return buffer_finish(&text, arena);
}

static const char *describe_key(const struct reader *reader, const struct member *member,
                                struct arena *arena) {
    const struct schema *schema = pipeline_scope(member->pipeline).schema;
    bool offers =
        schema->key.count == 0 && reader->key_candidates.count > 0 && !member->settings->from.text;
    struct buffer text = {0};
    schema_print_names(schema, &schema->key, "+", &text);
    if (text.size == 0)
        buffer_add_string(&text, offers ? "none; try --key " : "none");
    if (offers)
        schema_print_names(&reader->schema, &reader->key_candidates, " or ", &text);
    return buffer_finish(&text, arena);
}

static const char *describe_sink_trouble(const struct post *post, struct arena *arena) {
    for (size_t i = 0; i < post_sink_count(post); i++) {
        struct sink_status status = post_status(post, i);
        if (*status.trouble)
            return sink_describe_trouble(status, arena);
    }
    return NULL;
}

void feed_describe_inference(const struct feed *feed, const struct member *member,
                             struct view *view) {
    struct arena *arena = &view->arena;
    view->notice = describe_sink_trouble(feed->family.post, arena);
    if (!view->notice && feed->notice.size > 0)
        view->notice = slice_copy(arena, buffer_slice(&feed->notice)).data;
    else if (!view->notice && feed->rejects.count > 0)
        view->notice =
            arena_printf(arena, "rejected %s: %s", ARRAY_LAST(&feed->rejects.latest).place,
                         ARRAY_LAST(&feed->rejects.latest).cause);
    if (!feed->reader)
        return;
    view->inferred.items = ARENA_NEW(arena, struct line_view, 3);
    view->inferred.items[view->inferred.count++] =
        (struct line_view){"key", describe_key(feed->reader, member, arena), NULL};
    if (member->settings->from.text) {
        view->inferred.items[view->inferred.count++] =
            (struct line_view){"from", member->settings->from.text, NULL};
        return;
    }
    view->inferred.items[view->inferred.count++] = (struct line_view){
        "time", describe_time(feed->reader, arena),
        feed->reader->time_format ? arena_printf(arena, "%s", feed->reader->time_format) : NULL};
    view->inferred.items[view->inferred.count++] = (struct line_view){
        "format", describe_format(&feed->reader->dialects.items[0], arena), NULL};
}

static void add_fact(struct view *view, const char *label, const char *text, const char *remark) {
    view->facts.items[view->facts.count++] = (struct line_view){label, text, remark};
}

static const char *origin(bool is_given) {
    return is_given ? "given" : "inferred";
}

static const char *describe_column(const struct column *column) {
    static const char *const looks[] = {
        "measurement", "shown as its rate", "shown as its share of true", "category", "constant",
        "identifier",  "free text"};
    static const char *const roles[] = {[ROLE_KEY] = "names the device",
                                        [ROLE_TIME] = "gives the time",
                                        [ROLE_DROPPED] = "for rules only"};
    if (column->role != ROLE_VALUE)
        return roles[column->role];
    return column->type == COLUMN_UNTYPED ? "no value yet" : looks[column->look];
}

static void add_sources(const struct feed *feed, struct view *view) {
    const struct reader *reader = feed->reader;
    const struct feed_settings *settings = feed->settings;
    struct arena *arena = &view->arena;
    for (size_t i = 0; i < feed->inputs.all.count; i++) {
        const struct source *source = feed->inputs.all.items[i].source;
        add_fact(view, source->kind->spawn ? "watching" : "source",
                 arena_printf(arena, "%s", source->name),
                 source->rest_size
                     ? arena_printf(arena, "%s at rest", bytes_label(source->rest_size).text)
                     : NULL);
        if (reader && !source->kind->spawn)
            add_fact(view, "format", describe_format(&reader->dialects.items[i], arena),
                     origin(settings->format.text));
    }
    if (!reader)
        return;
    add_fact(view, "time", describe_time(reader, arena), origin(settings->time.given));
    if (reader->time_format)
        add_fact(view, "written", arena_printf(arena, "%s", reader->time_format),
                 origin(settings->time_format.text));
}

static void add_sinks(const struct post *post, struct view *view) {
    for (size_t i = 0; i < post_sink_count(post); i++) {
        struct sink_status status = post_status(post, i);
        add_fact(view, "sink",
                 arena_printf(&view->arena, "%s (%s): %s delivered, %s waiting, %s lost",
                              status.name, status.kind, count_label(status.delivered).text,
                              count_label(status.waiting).text, count_label(status.lost).text),
                 arena_printf(&view->arena, "%s", status.trouble));
    }
}

void feed_describe_facts(const struct feed *feed, const struct member *member, struct view *view) {
    const struct feed_settings *settings = member->settings;
    struct subject subject =
        member->pipeline ? pipeline_subject(member->pipeline) : (struct subject){0};
    struct arena *arena = &view->arena;
    view->facts.items = ARENA_NEW(arena, struct line_view,
                                  2 * feed->inputs.all.count + post_sink_count(feed->family.post) +
                                      10 + (subject.schema ? subject.schema->columns.count : 0));
    if (settings->from.text)
        add_fact(view, "from", settings->from.text, NULL);
    else
        add_sources(feed, view);
    if (subject.schema) {
        uint64_t filtered = pipeline_totals(member->pipeline).filtered;
        add_fact(view, "key", describe_key(feed->reader, member, arena),
                 origin(settings->key.given));
        add_fact(view, "window", arena_printf(arena, "%s", window_spec_label(subject.window).text),
                 origin(settings->window.kind));
        add_fact(view, "order",
                 feed->sorts || feed->reader->looks_unordered ? "sorted by time" : "as read", NULL);
        if (settings->where.text || filtered > 0)
            add_fact(view, "filtered", arena_printf(arena, "%s rows", count_label(filtered).text),
                     word_shown(settings->where));
    }
    add_sinks(feed->family.post, view);
    if (!subject.schema)
        return;
    add_fact(view, "", "", NULL);
    ARRAY_EACH (column, &subject.schema->columns)
        if (!column->is_optional || column->type != COLUMN_UNTYPED)
            add_fact(view, column_type_name(column),
                     arena_printf(arena, "%s%s%s", column->name, *column->unit ? ", in " : "",
                                  column->unit),
                     describe_column(column));
}
