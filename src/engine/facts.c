/* All that is known of a feed's sources, steps, rules, sinks and columns, for the Feeds screen. */
#include "describe.h"
#include "junction.h"

struct facts {
    ARRAY(struct line_view) lines;
    struct arena *arena;
};

static void add_fact(struct facts *facts, const char *label, const char *text, const char *remark) {
    *ARRAY_PUSH(&facts->lines) =
        (struct line_view){label, arena_printf(facts->arena, "%s", text),
                           remark ? arena_printf(facts->arena, "%s", remark) : NULL};
}

/* It has no text. */
static void add_heading(struct facts *facts, const char *name) {
    *ARRAY_PUSH(&facts->lines) = (struct line_view){name};
}

static const char *origin(bool is_given) {
    return is_given ? "given" : "inferred";
}

static const char *describe_source(const struct feed *feed, const struct input *input,
                                   struct arena *arena) {
    const struct source *source = input->source;
    if (source->trouble.size > 0)
        return describe_trouble(feed, source, arena);
    const char *state = source->fault.size > 0               ? "failed"
                        : !input->has_live_chunker           ? "reading"
                        : input->has_ended || !feed->follows ? "ended"
                                                             : "following";
    uint64_t read = input->has_live_chunker ? input->live.bytes_read : input->rest.bytes_read;
    return source->kind->spawn
               ? "for new files"
               : arena_printf(arena, "%s, %s%s", state,
                              bytes_label(MAX(read, source->rest_size)).text,
                              input->live.next.file > input->lacks_line_numbers ? ", rotated" : "");
}

static void add_sources(struct facts *facts, const struct feed *feed) {
    const struct reader *reader = feed->reader;
    const struct feed_settings *settings = feed->settings;
    const char *format = "";
    for (size_t i = 0; i < feed->inputs.all.count; i++) {
        const struct input *input = &feed->inputs.all.items[i];
        add_fact(facts, input->source->kind->spawn ? "watching" : "source", input->source->name,
                 describe_source(feed, input, facts->arena));
        const char *own = reader && i < reader->dialects.count && !input->source->kind->spawn
                              ? describe_format(&reader->dialects.items[i], facts->arena)
                              : format;
        if (strcmp(own, format) != 0)
            add_fact(facts, "format", format = own, origin(settings->format.text));
    }
    if (!reader)
        return;
    add_fact(facts, "time", describe_time(reader, facts->arena), origin(settings->time.given));
    if (reader->time_format)
        add_fact(facts, "written", reader->time_format, origin(settings->time_format.text));
    add_fact(facts, "order", feed->sorts || reader->looks_unordered ? "sorted by time" : "as read",
             NULL);
}

static void add_words(struct facts *facts, const char *label, struct words words,
                      const char *link) {
    ARRAY_EACH (word, &words)
        add_fact(facts, label,
                 word->value ? arena_printf(facts->arena, "%s %s %s", word->text, link,
                                            word_shown(word_value(*word)))
                             : word->text,
                 NULL);
}

static void add_waiting(struct facts *facts, uint64_t rows, const char *side) {
    add_fact(facts, "waiting",
             arena_printf(facts->arena, "%s row%s of %s", count_label(rows).text,
                          rows == 1 ? "" : "s", side),
             "for the other side's clock");
}

static void add_pattern(struct facts *facts, const struct feed *feed,
                        const struct feed_settings *settings) {
    *ARRAY_PUSH(&facts->lines) = describe_origin(feed->plan->settings, settings, facts->arena);
    add_words(facts, "by", settings->by, "=");
    if (settings->when.text)
        add_fact(facts, "when", word_shown(settings->when), NULL);
    if (settings->sequence.text)
        add_fact(facts, "pattern", settings->sequence.text, NULL);
    add_words(facts, "step", settings->steps, "is");
    if (settings->within.given)
        add_fact(facts, "within", duration_exact_label(settings->within.length).text, NULL);
    if (!settings->join.given)
        return;
    add_fact(facts, "match", match_names[settings->match], NULL);
    add_fact(facts, "result", result_names[settings->result], NULL);
    for (enum join_side side = 0; side < SIDE_COUNT; side++)
        add_waiting(facts, join_side_status(feed->junction->join, side).queued,
                    settings->join.items[side].text);
}

static void add_references(struct facts *facts, const struct shelf *shelf) {
    if (shelf->references.all.count > 0)
        add_heading(facts, "References");
    ARRAY_EACH (shelved, &shelf->tables) {
        const struct table *table = shelved->table;
        add_fact(facts, "table",
                 arena_printf(facts->arena, "%s: %s", table->settings->feed.name,
                              table->is_read ? arena_printf(facts->arena, "%s keys",
                                                            count_label(table->keys).text)
                                             : "not read yet"),
                 shelved->trouble.size > 0
                     ? slice_copy(facts->arena, buffer_slice(&shelved->trouble)).data
                     : NULL);
    }
    ARRAY_EACH (reference, &shelf->references.all)
        if (reference->kind != REFERENCE_TABLE)
            add_fact(facts, reference->kind == REFERENCE_SHAPE ? "shape" : "model", reference->name,
                     NULL);
}

static void add_steps(struct facts *facts, const struct feed *feed, const struct member *member) {
    const struct feed_settings *settings = member->settings;
    struct subject subject = pipeline_subject(member->pipeline);
    struct pipeline_totals totals = pipeline_totals(member->pipeline);
    add_words(facts, "rename", settings->rename, "to");
    add_words(facts, "explode", settings->explode, "=");
    add_words(facts, "enrich", settings->enrich, "");
    add_fact(facts, "key", describe_key(feed->reader, member, facts->arena),
             origin(settings->key.given));
    add_words(facts, "pivot", settings->pivot, "with");
    if (settings->dedupe)
        add_fact(facts, "dedupe", duration_exact_label(settings->dedupe).text, NULL);
    if (settings->where.text)
        add_fact(facts, "where", word_shown(settings->where), NULL);
    if (settings->dedupe || settings->where.text)
        ARRAY_LAST(&facts->lines).remark =
            arena_printf(facts->arena, "%s rows filtered", count_label(totals.filtered).text);
    add_words(facts, "derive", settings->derive, "=");
    add_words(facts, "keep", settings->keep, "");
    add_fact(facts, "window", window_spec_label(subject.window).text,
             origin(settings->window.kind));
    if (totals.rows > 0 && subject.schema->time_basis != TIME_ABSENT)
        add_fact(facts, "since",
                 timestamp_label(zone_to_local(subject.zone, subject.first_time), "%F %T").text,
                 "how far back figures go");
    ARRAY_EACH (alert, &feed->plan->settings->alerts)
        if (alert->when.text && alert_is_for_feed(alert, settings))
            add_fact(facts, "rule", word_shown(alert->when),
                     alert->is_from_flag ? NULL : alert->name);
}

static void add_sinks(struct facts *facts, const struct post *post) {
    if (post_sink_count(post) > 0)
        add_heading(facts, "Sinks");
    for (size_t i = 0; i < post_sink_count(post); i++) {
        struct sink_status status = post_status(post, i);
        add_fact(facts, "sink",
                 arena_printf(facts->arena, "%s (%s): %s delivered, %s waiting, %s lost",
                              status.name, status.kind, count_label(status.delivered).text,
                              count_label(status.waiting).text, count_label(status.lost).text),
                 status.trouble);
    }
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

static void add_columns(struct facts *facts, const struct schema *schema) {
    add_heading(facts, "Columns");
    ARRAY_EACH (column, &schema->columns)
        if (!column->is_optional || column->type != COLUMN_UNTYPED)
            add_fact(facts, column_type_name(column),
                     arena_printf(facts->arena, "%s%s%s", column->name,
                                  *column->unit ? ", in " : "", column->unit),
                     describe_column(column));
}

void feed_describe_facts(const struct feed *feed, const struct member *member, struct view *view) {
    struct facts facts = {.arena = &view->arena};
    add_heading(&facts, "Pipeline");
    if (feed_has_source(member->settings))
        add_sources(&facts, feed);
    else
        add_pattern(&facts, feed, member->settings);
    if (member->pipeline)
        add_steps(&facts, feed, member);
    add_references(&facts, feed->shelf);
    add_sinks(&facts, feed->family.post);
    if (member->pipeline)
        add_columns(&facts, pipeline_scope(member->pipeline).schema);
    VIEW_RESERVE(view, facts, facts.lines.count);
    ARRAY_EACH (line, &facts.lines)
        VIEW_ADD(view, facts) = *line;
    ARRAY_FREE(&facts.lines);
}
