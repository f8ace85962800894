#include "feedtop/base/utf8.h"
#include "study.h"

#include <errno.h>
#include <unistd.h>

enum { SUMMARISED_COLUMNS = 4, SUMMARISED_WARNINGS = 2, LONGEST_ITEM = 60 };

struct report {
    struct report_plan plan;
    ARRAY(struct study *) studies;
};

struct report *report_new(struct report_plan plan) {
    struct report *report = NEW(struct report);
    report->plan = plan;
    return report;
}

static void *begin_feed(void *context, struct observed_feed feed) {
    struct report *report = context;
    struct study *study = NULL;
    ARRAY_EACH (known, &report->studies)
        study = (*known)->feed.settings == feed.settings ? *known : study;
    if (study)
        study_end(study);
    else
        study = *ARRAY_PUSH(&report->studies) = NEW(struct study);
    study_begin(study, &report->plan, feed);
    return study;
}

struct observer report_observer(struct report *report) {
    return (struct observer){begin_feed, study_take_rows, study_take_alert, report};
}

static bool save_in(const char *folder, const char *name, const char *ending, struct slice text,
                    struct error *error) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s%s", folder, name, ending);
    bool is_saved = file_save(buffer_string(&path), text, error);
    buffer_free(&path);
    return is_saved;
}

static bool save_pages(const struct study *study, const char *folder, struct page_links *links,
                       struct error *error) {
    struct buffer page = {0};
    bool is_saved = true;
    for (size_t i = 0; i < study->links.count && is_saved; i++) {
        uint64_t start = i > 0 ? study->page_ends.items[i - 1] : 0;
        page.size = 0;
        is_saved = scratch_read(&study->pages, start, (size_t)(study->page_ends.items[i] - start),
                                &page, error) &&
                   save_in(folder, study->links.items[i].file, "", buffer_slice(&page), error);
        *ARRAY_PUSH(links) = study->links.items[i];
    }
    buffer_free(&page);
    return is_saved;
}

static int compare_links(const void *a, const void *b) {
    const struct page_link *x = a, *y = b;
    return slice_compare_natural(slice_of(x->file), slice_of(y->file));
}

static int compare_studies(const void *a, const void *b) {
    return COMPARE((*(struct study *const *)a)->feed.settings,
                   (*(struct study *const *)b)->feed.settings);
}

bool report_write(struct report *report, const char *path, struct error *error) {
    const struct report_writer *writer = report->plan.writer;
    struct buffer page = {0};
    struct page_links links = {0};
    bool is_fine = true;
    ARRAY_SORT(&report->studies, compare_studies);
    writer->begin(&page, report->studies.count == 1 ? report->studies.items[0]->feed.settings->name
                                                    : "feedtop report");
    ARRAY_EACH (study, &report->studies)
        is_fine = is_fine && study_finish(*study, &page, error);
    ARRAY_EACH (study, &report->studies)
        is_fine = is_fine && save_pages(*study, path, &links, error);
    ARRAY_SORT(&links, compare_links);
    if (report->plan.is_for_each)
        writer->index(&page, links);
    writer->end(&page);
    if (is_fine && !path)
        is_fine = file_write_all(STDOUT_FILENO, buffer_slice(&page)) ||
                  error_set(error, "cannot write the output: %s", strerror(errno));
    else if (is_fine)
        is_fine = report->plan.is_for_each
                      ? save_in(path, "index", writer->ending, buffer_slice(&page), error)
                      : file_save(path, buffer_slice(&page), error);
    buffer_free(&page);
    ARRAY_FREE(&links);
    return is_fine;
}

static void summarise_column(const struct column_findings *column, struct buffer *out) {
    const struct moments *moments = &column->figures.moments;
    if (column_is_text(column->column))
        buffer_printf(
            out, " %s: most often %.*s (%s).", column->column->name,
            SLICE_ARGS(utf8_first(column->figures.top[0].text, LONGEST_ITEM)),
            percent_label((double)column->figures.top[0].count / (double)column->figures.count)
                .text);
    else
        buffer_printf(out, " %s: min %s, median %s, mean %s, max %s.", column->column->name,
                      number_label(moments->min, 4).text,
                      number_label(column->quantiles[QUANTILE_COUNT / 2], 4).text,
                      number_label(moments_mean(moments), 4).text,
                      number_label(moments->max, 4).text);
}

void report_summarise(struct report *report, const struct alert_event *event, struct buffer *out) {
    struct study *study = report->studies.items[0];
    struct findings findings = {study->feed.settings->name};
    const struct column_list own = {(uint32_t *)event->columns, event->column_count};
    size_t shown = 0;
    findings_make(&findings, &study->whole);
    buffer_printf(out, "%s row%s", count_label(study->whole.rows).text,
                  study->whole.rows == 1 ? "" : "s");
    if (study->whole.rows > 0)
        buffer_printf(out, " since %s",
                      timestamp_label(
                          zone_to_local(study->feed.grid.zone, study->whole.period.start), "%F %T")
                          .text);
    buffer_add_char(out, '.');
    for (int is_other = 0; is_other < 2; is_other++)
        ARRAY_EACH (column, &findings.columns)
            if (column_list_has(&own, column->index) != is_other && column->figures.count > 0 &&
                column->column->type != COLUMN_TIME && shown++ < SUMMARISED_COLUMNS)
                summarise_column(column, out);
    for (size_t i = 0; i < MIN(findings.warnings.count, SUMMARISED_WARNINGS); i++) {
        const struct warning *warning = &findings.warnings.items[i];
        buffer_printf(out, " %s%s%s.", warning->column ? warning->column : "",
                      warning->column ? " " : "", warning->text);
    }
    findings_free(&findings);
}

void report_free(struct report *report) {
    ARRAY_EACH (study, &report->studies) {
        study_end(*study);
        free(*study);
    }
    ARRAY_FREE(&report->studies);
    free(report);
}
