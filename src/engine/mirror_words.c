/* A mirror's state, facts and rows, in words for the screen. */
#include "bulletin.h"
#include "feedtop/output/output.h"
#include "mirror.h"

/* A monitor writes every second. */
#define SIGN_OF_LIFE (15 * SECOND)

static bool is_running(const struct mirror *mirror) {
    return mirror->pulse.is_running && !mirror->was_killed &&
           wall_clock() - mirror->pulse.written_at < SIGN_OF_LIFE;
}

enum feed_state mirror_state(const struct mirror *mirror) {
    enum feed_state state = 0;
    while (state < FEED_ENDED && strcmp(feed_state_name(state), mirror->standing.state) != 0)
        state++;
    return !is_running(mirror) ? FEED_ENDED : state == FEED_REPLAYING ? FEED_LIVE : state;
}

static const char *describe_monitor(const struct mirror *mirror, struct arena *arena) {
    struct label ago =
        duration_label(MAX(wall_clock() - mirror->pulse.written_at, 0) / SECOND * SECOND);
    return is_running(mirror)
               ? "the monitor is running"
               : arena_printf(arena,
                              mirror->was_killed ? "the monitor was killed, or crashed, %s ago"
                              : mirror->pulse.is_running
                                  ? "the monitor has not written for %s; it may have been killed"
                                  : "the monitor stopped %s ago",
                              ago.text);
}

static const char *copy_of(const char *text, struct arena *arena) {
    return text ? slice_copy(arena, slice_of(text)).data : NULL;
}

static size_t copy_notes(const struct mirror *mirror, const char *kind, struct line_view *lines,
                         struct arena *arena) {
    size_t count = 0;
    ARRAY_EACH (note, &mirror->notes)
        if (strcmp(note->kind, kind) == 0 && (note->text || strcmp(kind, NOTE_FACT) == 0))
            lines[count++] =
                (struct line_view){copy_of(note->label, arena), copy_of(note->text, arena),
                                   note->text ? copy_of(note->remark, arena) : NULL};
    return count;
}

void mirror_describe_inference(const struct feed *feed, struct view *view) {
    const struct mirror *mirror = feed->mirror;
    VIEW_RESERVE(view, inferred, mirror->notes.count);
    bool has_notice = copy_notes(mirror, NOTE_NOTICE, view->inferred.items, &view->arena) > 0;
    view->notice = !is_running(mirror) ? describe_monitor(mirror, &view->arena)
                   : has_notice        ? view->inferred.items[0].text
                                       : NULL;
    view->inferred.count = copy_notes(mirror, NOTE_INFERRED, view->inferred.items, &view->arena);
}

void mirror_describe_facts(const struct feed *feed, struct view *view) {
    const struct mirror *mirror = feed->mirror;
    VIEW_RESERVE(view, facts, mirror->notes.count + 3);
    VIEW_ADD(view, facts) = (struct line_view){"Attached"};
    if (!feed->plan->attached.is_of_group)
        VIEW_ADD(view, facts) =
            (struct line_view){"store", copy_of(feed->plan->attached.path, &view->arena),
                               describe_monitor(mirror, &view->arena)};
    if (mirror->standing.first_time != TIME_NONE && feed->reader->schema.time_basis != TIME_ABSENT)
        VIEW_ADD(view, facts) = (struct line_view){
            "history", copy_of(timestamp_label(
                                   zone_to_local(feed->settings->zone, mirror->standing.first_time),
                                   "from %F %T")
                                   .text,
                               &view->arena)};
    view->facts.count +=
        copy_notes(mirror, NOTE_FACT, view->facts.items + view->facts.count, &view->arena);
}

static bool is_listed(const struct column *column) {
    return column->role != ROLE_TIME && column->type != COLUMN_UNTYPED;
}

/* Rows that have only some of many columns name their cells. */
void mirror_print_names(const struct feed *feed, struct buffer *out) {
    const struct schema *schema = &feed->reader->schema;
    ARRAY_EACH (column, &schema->columns)
        if (column->is_optional)
            return;
    buffer_add_string(out, schema->time_basis == TIME_ABSENT ? "" : "time");
    ARRAY_EACH (column, &schema->columns)
        if (is_listed(column))
            buffer_add_item(out, ",", column->name);
}

static void print_row_line(const struct feed *feed, const struct batch *batch, size_t row,
                           bool names_cells, struct buffer *text) {
    const struct schema *schema = &feed->reader->schema;
    size_t start = text->size;
    if (schema->time_basis != TIME_ABSENT)
        timestamp_print(text, batch->times[row]);
    bool is_first = text->size == start;
    for (uint32_t column = 0; column < schema->columns.count; column++) {
        if (!is_listed(&schema->columns.items[column]) ||
            (names_cells && !batch_has_value(batch, schema, column, row)))
            continue;
        buffer_add_string(text, is_first ? "" : names_cells ? " " : ",");
        if (names_cells)
            buffer_printf(text, "%s=", schema->columns.items[column].name);
        batch_print_cell(batch, schema, column, row, text);
        is_first = false;
    }
}

void mirror_recall_block(struct feed *feed, int64_t id, struct parsed *parsed,
                         struct buffer *text) {
    struct mirror *mirror = feed->mirror;
    store_read_block(mirror->store, id, &feed->reader->schema, &parsed->batch, &mirror->numbers);
    text->size = 0;
    mirror_print_names(feed, text);
    bool names_cells = text->size == 0;
    text->size = 0;
    ARRAY_RESIZE(&parsed->records, parsed->batch.rows);
    for (size_t row = 0; row < parsed->batch.rows; row++) {
        size_t start = text->size;
        print_row_line(feed, &parsed->batch, row, names_cells, text);
        parsed->records.items[row].size = text->size - start;
    }
    const char *at = buffer_string(text);
    ARRAY_EACH (record, &parsed->records) {
        record->data = at;
        at += record->size;
    }
}
