#include "feedtop/pipeline/inspector.h"

#include "archive.h"
#include "feedtop/alert/alerts.h"
#include "feedtop/base/utf8.h"
#include "feedtop/database/database.h"
#include "feedtop/expr/template.h"
#include "feedtop/report/report.h"

#define LIVE_PATIENCE (2 * SECOND)
#define RECORDED_PATIENCE MINUTE
/* A database that has kept a live feed waiting is left alone for so many times as long. */
enum { REST_FACTOR = 10, MOST_DETAIL_ROWS = 20, LONGEST_CELL = 200 };

struct inspector {
    struct inspector_plan plan;
    struct archive archive;
    struct buffer detail;
    ARRAY(char *) names; /* of a query's columns */
    size_t rows;
    timestamp waiting_debt; /* on the steady clock */
};

bool inspection_check(const struct alert_settings *alert, struct scope scope, struct error *error) {
    const struct inspection_settings *inspect = &alert->inspect;
    if (inspect->last && scope.schema && scope.schema->time_basis == TIME_ABSENT &&
        !scope.is_lenient)
        return error_at(error, inspect->place,
                        "this feed has no time, so inspect cannot look at its last %s",
                        duration_exact_label(inspect->last).text);
    return (!inspect->source.text || database_check(inspect->source, error)) &&
           (!inspect->report.text || template_check(inspect->report, scope, error));
}

bool feed_is_inspected(const struct settings *settings, const struct feed_settings *feed) {
    ARRAY_EACH (alert, &settings->alerts)
        if (alert->inspect.given && alert_is_for_feed(alert, feed))
            return true;
    return false;
}

struct inspector *inspector_new(struct inspector_plan plan) {
    struct inspector *inspector = NEW(struct inspector);
    inspector->plan = plan;
    ARRAY_EACH (alert, &plan.settings->alerts)
        if (alert_is_for_feed(alert, plan.feed.settings))
            inspector->archive.reach = MAX(inspector->archive.reach, alert->inspect.last);
    return inspector;
}

void inspector_take_rows(struct inspector *inspector, struct rows rows) {
    if (inspector->archive.reach > 0)
        archive_add(&inspector->archive, inspector->plan.feed.schema, rows);
}

/* A key must not lead out of the folder, and two keys must not share a file. */
static void add_to_path(struct buffer *path, struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (is_letter(c) || is_digit(c) || c & 0x80 || c == '_' || (i > 0 && is_one_of(c, ".-")))
            buffer_add_char(path, c);
        else
            buffer_printf(path, "%%%02X", (unsigned char)c);
    }
}

static bool write_report(struct inspector *inspector, struct report *report, struct slice key,
                         const struct alert_event *event, struct error *error) {
    const struct inspection_settings *inspect = &event->settings->inspect;
    struct template *template = template_new(inspect->report, inspector->plan.scope);
    struct template_values values =
        template_values_of(inspector->plan.feed.settings->name, key, event);
    struct buffer path = {0};
    buffer_add_string(&path, inspect->report.text[0] == '/' ? "" : inspect->folder);
    template_render(template, &values, add_to_path, &path);
    bool is_written = true;
    ARRAY_EACH (feed, &inspector->plan.settings->feeds)
        ARRAY_EACH (source, &feed->sources)
            is_written =
                is_written && (!file_is_same(buffer_string(&path), source->text) ||
                               error_set(error, "%s is one of the sources", buffer_string(&path)));
    is_written = is_written && report_write(report, buffer_string(&path), error);
    if (is_written)
        buffer_printf(&inspector->detail, " Report: %s", buffer_string(&path));
    template_free(template);
    buffer_free(&path);
    return is_written;
}

static bool profile_history(struct inspector *inspector, struct slice key,
                            const struct alert_event *event, struct error *error) {
    const struct inspection_settings *inspect = &event->settings->inspect;
    struct arena arena = {0};
    bool wants_json =
        inspect->report.text && slice_ends_with(slice_of(inspect->report.text), ".json");
    const char *title =
        arena_printf(&arena, "%.*s%sthe %s up to %s", SLICE_ARGS(key), key.data ? ", " : "",
                     duration_exact_label(inspect->last).text, event->rule);
    struct report *report =
        report_new((struct report_plan){wants_json ? &report_json : &report_html, .title = title});
    struct observer observer = report_observer(report);
    void *study = observer.begin(report, inspector->plan.feed);
    bool is_fine = archive_read(&inspector->archive, inspector->plan.feed.schema,
                                key.data ? key : slice_of(""),
                                (struct period){event->time - inspect->last, event->time},
                                observer.take_rows, study, error);
    observer.take_alert(study, key, event);
    if (is_fine)
        report_summarise(report, event, &inspector->detail);
    is_fine = is_fine && (!inspect->report.text || !inspector->plan.writes_reports ||
                          write_report(inspector, report, key, event, error));
    report_free(report);
    arena_free(&arena);
    return is_fine;
}

static bool take_answered_row(void *context, const struct slice *cells, size_t count) {
    struct inspector *inspector = context;
    bool is_heading = inspector->names.count == 0;
    for (size_t i = 0; is_heading && i < count; i++)
        *ARRAY_PUSH(&inspector->names) = slice_duplicate(cells[i]);
    if (is_heading)
        return true;
    if (++inspector->rows > MOST_DETAIL_ROWS) {
        buffer_add_string(&inspector->detail, "; and more");
        return false;
    }
    for (size_t i = 0; i < count; i++)
        buffer_printf(
            &inspector->detail, "%s%s=%.*s",
            i > 0                 ? ", "
            : inspector->rows > 1 ? "; "
                                  : "",
            inspector->names.items[i],
            SLICE_ARGS(utf8_first(cells[i].data ? cells[i] : slice_of("null"), LONGEST_CELL)));
    return true;
}

static bool ask_database(struct inspector *inspector, struct slice key,
                         const struct alert_event *event, struct error *error) {
    const struct inspection_settings *inspect = &event->settings->inspect;
    timestamp now = steady_clock();
    if (inspector->plan.is_live && inspector->waiting_debt - now > REST_FACTOR * LIVE_PATIENCE / 2)
        return error_set(error,
                         "the database was not asked, since it has been keeping the feed waiting");
    struct buffer time = {0};
    timestamp_print(&time, event->time);
    char *key_text = key.data ? slice_duplicate(key) : NULL;
    const struct word parameters[] = {{"key", key_text}, {"time", buffer_string(&time)}};
    struct database_query query = {
        inspect->source,
        inspect->query.text,
        {parameters, COUNT_OF(parameters)},
        now + (inspector->plan.is_live ? LIVE_PATIENCE : RECORDED_PATIENCE),
        NULL,
        take_answered_row,
        inspector};
    inspector->rows = 0;
    bool is_answered = database_ask(&query, error);
    if (is_answered && inspector->rows == 0)
        buffer_add_string(&inspector->detail, "no rows");
    inspector->waiting_debt =
        MAX(inspector->waiting_debt, now) + REST_FACTOR * (steady_clock() - now);
    ARRAY_EACH (name, &inspector->names)
        free(*name);
    ARRAY_FREE(&inspector->names);
    buffer_free(&time);
    free(key_text);
    return is_answered;
}

const char *inspector_look(struct inspector *inspector, struct slice key,
                           const struct alert_event *event) {
    const struct inspection_settings *inspect = &event->settings->inspect;
    struct error error;
    if (!inspect->given || !event->is_firing)
        return NULL;
    inspector->detail.size = 0;
    if (!(inspect->query.text ? ask_database : profile_history)(inspector, key, event, &error)) {
        buffer_add_item(&inspector->detail, " ", "inspect failed: ");
        secrets_add_hidden(&inspector->plan.settings->secrets, &inspector->detail,
                           slice_of(error.message));
    }
    return buffer_string(&inspector->detail);
}

void inspector_free(struct inspector *inspector) {
    if (!inspector)
        return;
    archive_free(&inspector->archive);
    buffer_free(&inspector->detail);
    free(inspector);
}
