#include "bulletin.h"

#include <inttypes.h>

enum { MOST_PENDING = 1000 };

static void add_lines(struct notes *notes, const char *kind, const struct line_view *lines,
                      size_t count) {
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(notes) = (struct note){kind, lines[i].label, lines[i].text, lines[i].remark};
}

static void add_setting(struct notes *notes, const char *name, struct words words) {
    if (words.given && words.count == 0)
        *ARRAY_PUSH(notes) = (struct note){NOTE_SETTING, name};
    ARRAY_EACH (word, &words)
        *ARRAY_PUSH(notes) = (struct note){NOTE_SETTING, name, word->text};
}

static void add_rules(struct notes *notes, const struct subject *subject, struct arena *arena) {
    struct limits limits = {0};
    struct pending_alerts pending = {0};
    alerts_list_limits(subject->alerts, &limits);
    alerts_list_pending(subject->alerts, &pending);
    pending.count = MIN(pending.count, MOST_PENDING);
    ARRAY_EACH (limit, &limits)
        *ARRAY_PUSH(notes) = (struct note){
            NOTE_LIMIT, subject->schema->columns.items[limit->column].name,
            arena_printf(arena, "%.17g", limit->value), severity_names[limit->severity]};
    ARRAY_EACH (alert, &pending)
        *ARRAY_PUSH(notes) = (struct note){
            NOTE_PENDING, alert->settings->name, names_get(subject->devices, alert->device).data,
            arena_printf(arena, "%" PRId64 " %s", alert->since,
                         severity_names[alert->settings->severity ? alert->settings->severity
                                                                  : SEVERITY_WARNING])};
    ARRAY_FREE(&limits);
    ARRAY_FREE(&pending);
}

static void gather_notes(const struct feed *feed, const struct member *member, struct view *view,
                         struct notes *notes) {
    const struct feed_settings *settings = member->settings;
    feed_describe_inference(feed, member, view);
    feed_describe_facts(feed, member, view);
    if (view->notice)
        *ARRAY_PUSH(notes) = (struct note){NOTE_NOTICE, .text = view->notice};
    add_lines(notes, NOTE_INFERRED, view->inferred.items, view->inferred.count);
    add_lines(notes, NOTE_FACT, view->facts.items, view->facts.count);
    for (size_t i = 0; feed_has_source(settings) && i < feed->rejects.latest.count; i++) {
        const struct kept_reject *reject = &feed->rejects.latest.items[i];
        *ARRAY_PUSH(notes) = (struct note){NOTE_REJECT, reject->place, reject->text, reject->cause};
    }
    add_setting(notes, "show", settings->show);
    add_setting(notes, "sort", (struct words){&settings->sort, settings->sort.text != NULL});
    add_setting(notes, "trending", settings->trending);
    struct subject subject =
        member->pipeline ? pipeline_subject(member->pipeline) : (struct subject){0};
    if (subject.alerts)
        add_rules(notes, &subject, &view->arena);
}

static uint64_t hash_notes(const struct notes *notes) {
    uint64_t hash = 1;
    ARRAY_EACH (note, notes) {
        const char *texts[] = {note->kind, note->label, note->text, note->remark};
        TABLE_EACH (text, texts)
            hash = hash_combine(hash + 1, *text ? text_of(slice_of(*text)).hash : 0);
    }
    return hash;
}

static void write_bulletin(struct store *store, size_t position, const struct feed *feed,
                           const struct member *member, uint64_t *written) {
    struct view view = {0};
    struct notes notes = {0};
    struct feed_view own = feed_describe(feed, member, member->pipeline, &view.arena);
    struct subject subject = own.counts.rows > 0 && member->pipeline
                                 ? pipeline_subject(member->pipeline)
                                 : (struct subject){.first_time = TIME_NONE, .now = TIME_NONE};
    const struct zone *zone = member->pipeline ? pipeline_scope(member->pipeline).zone : NULL;
    store_write_feed(store, position,
                     &(struct feed_standing){own.name, feed_state_name(own.state),
                                             zone ? zone_name(zone) : NULL, own.depth,
                                             own.counts.rows, own.counts.filtered, own.counts.late,
                                             own.counts.rejected, own.devices, subject.first_time,
                                             subject.now, own.age});
    gather_notes(feed, member, &view, &notes);
    uint64_t hash = hash_notes(&notes);
    if (hash != *written)
        store_write_notes(store, own.name, &notes);
    *written = hash;
    ARRAY_FREE(&notes);
    arena_free(&view.arena);
}

void bulletins_write(struct bulletins *written, struct store *store, const struct feed *feeds,
                     size_t count) {
    size_t position = 0;
    for (const struct feed *feed = feeds; feed < feeds + count; feed++) {
        ARRAY_EACH (member, &feed->family.members) {
            if (member->settings->is_hidden)
                continue;
            ARRAY_RESIZE(written, MAX(written->count, position + 1));
            write_bulletin(store, position, feed, member, &written->items[position]);
            position++;
        }
    }
}

void bulletins_free(struct bulletins *written) {
    ARRAY_FREE(written);
}
