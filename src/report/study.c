#include "study.h"

#include "feedtop/base/time_format.h"
#include "feedtop/base/utf8.h"

#include <stdio.h>

enum { PORTION_ROWS = 512, ALERTS_NOTED = 500, MOST_PAGES = 100000, NAME_PART_SIZE = 60 };

/* 2024, 2024-05, 2024-05-01 and 2024-05-01T10 are each a period, and a longer one an instant. */
static bool read_moment(struct slice text, const struct zone *zone, struct period *period) {
    static const char start[] = "0000-01-01T00:00:00";
    static const struct {
        size_t size;
        struct window_spec length;
    } units[] = {{4, {WINDOW_MONTHS, 12}},
                 {7, {WINDOW_MONTHS, 1}},
                 {10, {WINDOW_TIME, DAY}},
                 {13, {WINDOW_TIME, HOUR}}};
    char whole[64 + READ_PADDING] = {0};
    struct window_spec length = {0};
    struct written_time written;
    TABLE_EACH (unit, units)
        length = unit->size == text.size ? unit->length : length;
    snprintf(whole, 64, "%.*s%s", SLICE_ARGS(text), length.kind ? start + text.size : "");
    if (!time_parse_iso(slice_of(whole), &written))
        return false;
    timestamp time = written.has_offset ? written.time : zone_to_utc(zone, written.time, NULL);
    *period = length.kind ? window_grid_period(&(struct window_grid){length, zone, TIME_NONE}, time)
                          : (struct period){time, time};
    return true;
}

/* In FROM..TO either end may be left out, and TO is taken in whole: 2024-01..2024-03 is a quarter.
 */
static bool read_period(const char *text, const struct zone *zone, struct period *period) {
    const char *dots = strstr(text, "..");
    struct period from = {TIME_NONE}, to = {.end = TIME_NEVER};
    if (!dots)
        return read_moment(slice_of(text), zone, period);
    bool is_read = (dots == text || read_moment(slice_between(text, dots), zone, &from)) &&
                   (!dots[2] || read_moment(slice_of(dots + 2), zone, &to));
    *period = (struct period){from.start, to.end};
    return is_read;
}

void study_begin(struct study *study, const struct report_plan *plan, struct observed_feed feed) {
    struct deep empty = {feed.schema, feed.grid.zone};
    *study = (struct study){plan, feed, .whole = empty};
    for (size_t i = 0; i < plan->compared.count; i++) {
        struct side *side = &study->sides[i];
        side->device.deep = side->period.deep = empty;
        side->is_period =
            read_period(plan->compared.items[i].text, feed.grid.zone, &side->period.period);
    }
}

static void portion_flush(struct portion *portion) {
    batch_reserve(&portion->waiting, portion->deep.schema, 0);
    deep_add(&portion->deep, &portion->waiting);
    batch_clear(&portion->waiting);
}

static void portion_add(struct portion *portion, const struct batch *batch, size_t row,
                        bool is_one_device) {
    size_t copy = batch_copy_row(&portion->waiting, batch, portion->deep.schema, row);
    if (is_one_device)
        portion->waiting.standings[copy].device = 0;
    portion->waiting.devices = is_one_device ? 1 : batch->devices;
    if (++portion->rows % PORTION_ROWS == 0)
        portion_flush(portion);
}

static void portion_free(struct portion *portion) {
    deep_free(&portion->deep);
    batch_free(&portion->waiting);
}

static void add_name_part(struct buffer *name, struct slice text) {
    text = slice_first(text, NAME_PART_SIZE);
    for (size_t i = 0; i < text.size; i++)
        buffer_add_char(name, (char)(is_letter(text.data[i]) || is_digit(text.data[i]) ||
                                             (text.data[i] == '-' && name->size > 0)
                                         ? text.data[i]
                                         : '_'));
}

/* A key can be anything, so only its letters and digits reach the file system, where case may not
 * count. */
static const char *name_page(struct study *study, const char *key, struct period period,
                             bool is_timed) {
    struct buffer name = {0}, folded = {0};
    add_name_part(&name, slice_of(study->feed.settings->name));
    buffer_add_string(&name, key ? "-" : "");
    add_name_part(&name, slice_of(key ? key : ""));
    if (is_timed)
        buffer_add_string(&name, timestamp_label(period.start, "-%Y%m%dT%H%M%SZ").text);
    else
        buffer_printf(&name, "-row%.0f", seconds_of(period.start));
    for (size_t known = names_count(&study->files), size = name.size, repeat = 1;
         names_count(&study->files) == known; repeat++) {
        name.size = size;
        if (repeat > 1)
            buffer_printf(&name, "-%zu", repeat);
        folded.size = 0;
        utf8_add_in_case(&folded, buffer_slice(&name), false);
        names_add(&study->files, text_of(buffer_slice(&folded)));
    }
    buffer_free(&folded);
    buffer_add_string(&name, study->plan->writer->ending);
    return buffer_finish(&name, &study->arena);
}

static void make_page(struct study *study, uint32_t device) {
    const struct report_writer *writer = study->plan->writer;
    struct portion *portion = study->open.items[device];
    const char *key = study->feed.schema->key.count ? names_get(&study->keys, device).data : NULL;
    struct findings findings = {study->feed.settings->name, key};
    struct buffer page = {0};
    portion_flush(portion);
    findings_make(&findings, &portion->deep);
    struct period period =
        window_spec_span(study->feed.grid.spec) ? portion->period : portion->deep.period;
    writer->begin(&page, key ? key : findings.feed);
    writer->profile(&page, &findings, NULL);
    writer->end(&page);
    if (study->links.count == MOST_PAGES)
        error_at(&study->failure, (struct place){.origin = "--each"},
                 "that would be over 100,000 files; choose a longer --window");
    else if (scratch_append(&study->pages, buffer_slice(&page), &study->failure)) {
        *ARRAY_PUSH(&study->links) =
            (struct page_link){name_page(study, key, period, findings.is_timed),
                               findings.feed,
                               key,
                               period,
                               portion->rows,
                               findings.warnings.count,
                               findings.is_timed};
        *ARRAY_PUSH(&study->page_ends) = study->pages.size;
    }
    buffer_free(&page);
    findings_free(&findings);
    portion_free(portion);
    free(portion);
    study->open.items[device] = NULL;
}

static void add_to_its_window(struct study *study, const struct batch *batch, size_t row) {
    struct window_spec spec = study->feed.grid.spec;
    struct portion **open = &study->open.items[batch->standings[row].device];
    timestamp time = batch->times[row];
    if (*open &&
        (spec.kind == WINDOW_ROWS ? (*open)->rows == (uint64_t)spec.size
                                  : time < (*open)->period.start || time >= (*open)->period.end))
        make_page(study, batch->standings[row].device);
    if (!*open) {
        *open = NEW(struct portion);
        (*open)->deep = (struct deep){study->feed.schema, study->feed.grid.zone};
        (*open)->period = spec.kind == WINDOW_SESSION ? (struct period){time, time}
                          : window_spec_span(spec)    ? window_grid_period(&study->feed.grid, time)
                                                      : (struct period){TIME_NONE, TIME_NEVER};
    }
    if (spec.kind == WINDOW_SESSION)
        (*open)->period.end = MAX((*open)->period.end, time + spec.size);
    portion_add(*open, batch, row, true);
}

static bool is_of_its_device(const struct study *study, size_t side, struct slice key) {
    return study->feed.schema->key.count > 0 &&
           slice_is(key, study->plan->compared.items[side].text);
}

static bool is_in_its_period(const struct side *side, timestamp time) {
    return side->is_period && time >= side->period.period.start && time < side->period.period.end;
}

static void add_to_sides(struct study *study, const struct batch *batch, size_t row) {
    for (size_t i = 0; i < COUNT_OF(study->sides); i++) {
        struct side *side = &study->sides[i];
        if (is_of_its_device(study, i, batch->keys[row].slice))
            portion_add(&side->device, batch, row, true);
        if (is_in_its_period(side, batch->times[row]))
            portion_add(&side->period, batch, row, false);
    }
}

void study_take_rows(void *context, const struct batch *batch) {
    struct study *study = context;
    struct batch *view = &study->view;
    batch_borrow(view, (struct rows){batch, 0, batch->rows});
    ARRAY_RESIZE(&study->standings, batch->rows);
    view->standings = study->standings.items;
    for (size_t row = 0; row < batch->rows; row++)
        view->standings[row].device =
            study->feed.schema->key.count ? names_add(&study->keys, batch->keys[row]) : 0;
    view->devices = MAX(study->keys.by_id.count, 1);
    if (!study->plan->is_for_each && study->plan->compared.count == 0) {
        deep_add(&study->whole, view);
        return;
    }
    ARRAY_RESIZE(&study->open, view->devices);
    for (size_t row = 0; row < batch->rows && study->failure.status == EXIT_DONE &&
                         study->feed.grid.spec.step * study->plan->is_for_each == 0;
         row++)
        (study->plan->is_for_each ? add_to_its_window : add_to_sides)(study, view, row);
}

void study_take_alert(void *context, struct slice key, const struct alert_event *event) {
    struct study *study = context;
    struct noted_alerts *alerts = &study->alerts;
    alerts->total += event->is_firing;
    for (size_t i = 0; i < study->plan->compared.count && event->is_firing; i++) {
        study->sides[i].device.alerts += key.data && is_of_its_device(study, i, key);
        study->sides[i].period.alerts += is_in_its_period(&study->sides[i], event->time);
    }
    if (event->is_firing && alerts->count < ALERTS_NOTED)
        *ARRAY_PUSH(alerts) =
            (struct noted_alert){event->rule,
                                 key.data ? slice_copy(&study->arena, key).data : NULL,
                                 arena_printf(&study->arena, "%s", event->message),
                                 event->severity,
                                 event->part,
                                 event->time,
                                 event->is_single ? event->time : TIME_NEVER};
    for (size_t i = alerts->count; !event->is_firing && i-- > 0;) {
        struct noted_alert *alert = &alerts->items[i];
        if (alert->until == TIME_NEVER && alert->part == event->part &&
            strcmp(alert->rule, event->rule) == 0 && slice_is(key, alert->key ? alert->key : ""))
            alert->until = event->time;
    }
}

static bool refuse_side(const struct study *study, size_t index, struct error *error) {
    struct word name = study->plan->compared.items[index];
    struct hint hint = {.wrong = name.text};
    if (study->sides[index].is_period)
        return error_at(error, name.place, "%s has no row in %s", study->feed.settings->name,
                        name.text);
    ARRAY_EACH (key, &study->keys.by_id)
        hint_offer(&hint, key->slice.data);
    error_at(
        error, name.place,
        "\"%s\" is neither a device of %s nor a period such as 2024-05 or 2024-05-01..2024-05-07",
        name.text, study->feed.settings->name);
    return error_add_hint(error, &hint);
}

static bool add_comparison(struct study *study, struct buffer *page, struct error *error) {
    struct findings findings[2];
    uint64_t alerts[2];
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (study->sides[i].device.rows + study->sides[i].period.rows == 0)
            return refuse_side(study, i, error);
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        struct portion *portion =
            study->sides[i].device.rows > 0 ? &study->sides[i].device : &study->sides[i].period;
        findings[i] =
            (struct findings){study->feed.settings->name, study->plan->compared.items[i].text};
        alerts[i] = portion->alerts;
        portion_flush(portion);
        findings_make(&findings[i], &portion->deep);
    }
    struct drifts drifts = drifts_between(&findings[0], &findings[1]);
    study->plan->writer->comparison(page, findings, alerts, drifts);
    ARRAY_FREE(&drifts);
    TABLE_EACH (side, findings)
        findings_free(side);
    return true;
}

bool study_finish(struct study *study, struct buffer *page, struct error *error) {
    if (study->plan->compared.count > 0)
        return add_comparison(study, page, error);
    if (study->plan->is_for_each && study->feed.grid.spec.step > 0)
        return error_at(error, (struct place){.origin = "--each"},
                        "it needs windows that do not overlap; pass a --window with no \"every\"");
    for (uint32_t device = 0; device < study->open.count && study->failure.status == EXIT_DONE;
         device++)
        if (study->open.items[device])
            make_page(study, device);
    if (!study->plan->is_for_each) {
        struct findings findings = {study->feed.settings->name, study->plan->title,
                                    .keys = names_count(&study->keys) > 1 ? &study->keys : NULL};
        findings_make(&findings, &study->whole);
        study->plan->writer->profile(page, &findings, &study->alerts);
        findings_free(&findings);
    }
    *error = study->failure;
    return study->failure.status == EXIT_DONE;
}

void study_end(struct study *study) {
    TABLE_EACH (side, study->sides) {
        portion_free(&side->device);
        portion_free(&side->period);
    }
    ARRAY_EACH (portion, &study->open) {
        if (*portion)
            portion_free(*portion);
        free(*portion);
    }
    deep_free(&study->whole);
    names_free(&study->keys);
    names_free(&study->files);
    scratch_close(&study->pages);
    ARRAY_FREE(&study->standings);
    ARRAY_FREE(&study->view.columns);
    ARRAY_FREE(&study->alerts);
    ARRAY_FREE(&study->open);
    ARRAY_FREE(&study->links);
    ARRAY_FREE(&study->page_ends);
    arena_free(&study->arena);
}
