#include "merged_feed.h"

#include "bulletin.h"
#include "feedtop/store/alerts.h"
#include "feedtop/store/rows.h"
#include "feedtop/store/windows.h"

#include <inttypes.h>

struct merged_window {
    struct slice key;
    struct window window;
    bool has_changed;
};

/* Once its worker is gone, it has until then to fire at another. */
struct owned_alert {
    uint64_t owner;
    timestamp until;
    enum severity severity;
};

/* Workers meet their columns in different orders. A column that is text for one and a number for
 * another is two. */
static uint32_t merge_column(struct schema *schema, struct column column) {
    struct buffer name = {0};
    uint32_t index = schema_find(schema, slice_of(column.name));
    bool differs =
        index != NO_ID && column_is_text(&schema->columns.items[index]) != column_is_text(&column);
    buffer_printf(&name, "%s%s", column.name,
                  !differs                  ? ""
                  : column_is_text(&column) ? WORDS_ENDING
                                            : "_number");
    index = schema_add(schema, buffer_slice(&name));
    if (index != NO_ID && schema->columns.items[index].type == COLUMN_UNTYPED) {
        column.name = schema->columns.items[index].name;
        schema->columns.items[index] = column;
    }
    buffer_free(&name);
    return index;
}

static bool map_slots(struct merged_feed *feed, const struct schema *own, struct column_list *slots,
                      bool are_texts) {
    ARRAY_EACH (slot, slots) {
        const struct column *column =
            *slot < own->columns.count ? &own->columns.items[*slot] : NULL;
        uint32_t index = column && column->role == ROLE_VALUE && column->type != COLUMN_UNTYPED &&
                                 column_is_text(column) == are_texts
                             ? merge_column(&feed->schema, *column)
                             : NO_ID;
        shape_update(&feed->shape, &feed->schema);
        if (index == NO_ID || feed->shape.slot_of_column.items[index] == NO_ID ||
            column_is_text(&feed->schema.columns.items[index]) != are_texts)
            return false;
        struct column_list earlier = {slots->items, (size_t)(slot - slots->items)};
        *slot = feed->shape.slot_of_column.items[index];
        if (column_list_has(&earlier, *slot))
            return false;
    }
    return true;
}

static bool begin(struct merged_feed *feed, const struct feed_tally *tally,
                  struct window_spec window) {
    feed->window = window;
    feed->zone = tally->zone ? slice_copy(&feed->arena, slice_of(tally->zone)).data : NULL;
    feed->standing = (struct feed_standing){feed->name, "live", feed->zone,
                                            .first_time = TIME_NEVER, .clock = TIME_NONE};
    ARRAY_EACH (column, &tally->schema.key) {
        if (*column >= tally->schema.columns.count)
            return false;
        *ARRAY_PUSH(&feed->schema.key) =
            merge_column(&feed->schema, tally->schema.columns.items[*column]);
    }
    ARRAY_EACH (column, &tally->schema.columns)
        if (column->role == ROLE_VALUE && column->type != COLUMN_UNTYPED)
            merge_column(&feed->schema, *column);
    if (feed->store)
        feed->edition = store_begin_edition(feed->store, feed->name, window, window);
    return true;
}

static void merge_window(struct merged_feed *feed, struct tallied_window *tallied,
                         struct buffer *place) {
    place->size = 0;
    buffer_printf(place, "%" PRId64 " %s", tallied->window.period.start,
                  tallied->key ? tallied->key : "");
    uint32_t id = names_add(&feed->places, text_of(buffer_slice(place)));
    if (id == feed->windows.count) {
        struct slice key = names_get(&feed->places, id);
        slice_cut(&key, ' ');
        *ARRAY_PUSH(&feed->windows) =
            (struct merged_window){tallied->key ? key : (struct slice){0},
                                   {tallied->window.period, .first_row = feed->piece}};
        names_add(&feed->devices, text_of(key));
    }
    summary_merge(&feed->windows.items[id].window.summary, &tallied->window.summary);
    feed->windows.items[id].has_changed = true;
    feed->standing.first_time = MIN(feed->standing.first_time, tallied->window.summary.times.start);
}

static void announce(struct merged_feed *feed, struct slice key, const struct alert_event *event,
                     const char *cells) {
    if (feed->store)
        store_write_alert(feed->store, feed->edition.id, feed->name, key, event, slice_of(cells),
                          NULL);
    else if (feed->printer.output->emitted & EMIT_ALERTS)
        print_alert(&feed->printer, key, event);
}

static void take_alert(struct merged_feed *feed, const struct tallied_alert *alert, uint64_t owner,
                       struct buffer *identity) {
    struct alert_event event = {
        alert->rule,
        NO_ID,
        (enum severity)CLAMP(alert->facts.severity, SEVERITY_INFO, SEVERITY_CRITICAL),
        alert->facts.is_firing,
        alert->facts.is_single,
        alert->facts.time,
        alert->message,
        .part = alert->facts.part};
    identity->size = 0;
    buffer_printf(identity, "%s\n%" PRIu32 "\n%s", alert->rule, event.part,
                  alert->key ? alert->key : "");
    bool was_firing = names_find(&feed->alerts, text_of(buffer_slice(identity))) != NO_ID;
    uint32_t id = names_add(&feed->alerts, text_of(buffer_slice(identity)));
    ARRAY_RESIZE(&feed->owned, feed->alerts.by_id.count);
    feed->owned.items[id] = (struct owned_alert){owner, TIME_NEVER, event.severity};
    if (!event.is_firing || event.is_single)
        names_remove(&feed->alerts, id);
    if (event.is_firing != was_firing)
        announce(feed, alert->key ? slice_of(alert->key) : (struct slice){0}, &event, alert->cells);
}

static void end_orphans(struct merged_feed *feed, uint64_t former, timestamp clock) {
    for (uint32_t id = 0; id < feed->owned.count; id++) {
        struct owned_alert *owned = &feed->owned.items[id];
        struct slice key = names_get(&feed->alerts, id);
        if (owned->owner == former)
            owned->until = MIN(owned->until, clock + window_spec_span(feed->window) + MINUTE);
        if (!key.data || clock < owned->until)
            continue;
        char *rule = slice_duplicate(slice_cut(&key, '\n'));
        uint32_t part = (uint32_t)strtoul(slice_cut(&key, '\n').data, NULL, 10);
        announce(feed, key.size > 0 ? key : (struct slice){0},
                 &(struct alert_event){rule, NO_ID, owned->severity, .time = clock,
                                       .message = "not seen again by the worker that took over",
                                       .part = part},
                 "{}");
        names_remove(&feed->alerts, id);
        free(rule);
    }
}

bool merged_feed_take(struct merged_feed *feed, struct feed_tally *tally, uint64_t owner,
                      uint64_t former, struct error *error) {
    struct window_spec window;
    struct buffer scratch = {0};
    if (!tally_is_sound(tally) || !window_spec_parse(slice_of(tally->window), &window) ||
        (!feed->window.kind && !begin(feed, tally, window)) ||
        !map_slots(feed, &tally->schema, &tally->shape.numbers, false) ||
        !map_slots(feed, &tally->schema, &tally->shape.texts, true))
        return error_set(error, "a summary of \"%s\" is damaged, or has too many columns",
                         feed->name);
    if (!window_spec_same(window, feed->window))
        return error_set(
            error,
            "the workers of \"%s\" have had different windows, %s and %s; publish to a new topic",
            feed->name, window_spec_label(feed->window).text, tally->window);
    ARRAY_EACH (each, &tally->windows) {
        summary_rearrange(&each->window.summary, &tally->shape, &feed->shape);
        merge_window(feed, each, &scratch);
    }
    end_orphans(feed, former, tally->clock);
    ARRAY_EACH (alert, &tally->alerts)
        if (alert->rule && alert->message && alert->cells)
            take_alert(feed, alert, owner, &scratch);
    struct feed_standing *standing = &feed->standing;
    standing->rows += tally->rows;
    standing->filtered += tally->filtered;
    standing->late += tally->late;
    standing->rejected += tally->rejected;
    standing->clock = MAX(standing->clock, tally->clock);
    feed->heard_at = steady_clock();
    buffer_free(&scratch);
    return true;
}

/* There is no log of rows, so each writing leaves a gap in it, at which a mirror reads the windows
 * again. */
void merged_feed_write(struct merged_feed *feed, size_t position, struct notes notes) {
    struct store *store = feed->store;
    struct figures *figures = NEW_ARRAY(struct figures, feed->schema.columns.count);
    bool has_changed = false;
    ARRAY_EACH (each, &feed->windows) {
        if (!each->has_changed)
            continue;
        summary_figures(&each->window.summary, &feed->shape, &feed->schema, figures);
        store_write_window(store, &feed->edition, SPAN_CLOSED,
                           &(struct stored_window){each->key, each->window}, &feed->schema,
                           figures);
        each->has_changed = false;
        has_changed = true;
    }
    if (has_changed) {
        store_write_columns(store, feed->edition.id, &feed->schema);
        store_extend_log(store, feed->edition.id, ++feed->writings + feed->piece);
        store_trim_log(store, feed->edition.id, 0);
    }
    struct feed_standing standing = feed->standing;
    standing.devices = names_count(&feed->devices);
    standing.age = steady_clock() - feed->heard_at;
    standing.state = feed_state_name(standing.age > MINUTE ? FEED_IDLE : FEED_LIVE);
    standing.first_time = standing.first_time == TIME_NEVER ? TIME_NONE : standing.first_time;
    store_write_feed(store, position, &standing);
    store_write_notes(store, feed->name, &notes);
    free(figures);
}

void merged_feed_forget_windows(struct merged_feed *feed) {
    ARRAY_EACH (each, &feed->windows)
        summary_free(&each->window.summary);
    ARRAY_FREE(&feed->windows);
    names_free(&feed->places);
    feed->piece++;
}

static int compare_windows(const void *a, const void *b) {
    const struct merged_window *x = a, *y = b;
    return x->window.period.start != y->window.period.start
               ? COMPARE(x->window.period.start, y->window.period.start)
               : slice_compare_natural(x->key, y->key);
}

void merged_feed_print(struct merged_feed *feed) {
    const struct feed_standing *standing = &feed->standing;
    unsigned emitted = feed->printer.output->emitted;
    ARRAY_SORT(&feed->windows, compare_windows);
    for (size_t i = 0; (emitted & EMIT_WINDOWS) && i < feed->windows.count; i++) {
        print_window(&feed->printer, feed->windows.items[i].key, &feed->windows.items[i].window,
                     &feed->shape);
        printer_flush(&feed->printer, false);
    }
    if (emitted & EMIT_SUMMARY)
        print_summary(&feed->printer, (struct feed_counts){standing->rows, standing->filtered,
                                                           standing->rejected, standing->late});
    printer_flush(&feed->printer, true);
}

void merged_feed_free(struct merged_feed *feed) {
    merged_feed_forget_windows(feed);
    schema_free(&feed->schema);
    shape_free(&feed->shape);
    names_free(&feed->devices);
    names_free(&feed->alerts);
    ARRAY_FREE(&feed->owned);
    printer_free(&feed->printer);
    arena_free(&feed->arena);
    free(feed);
}
