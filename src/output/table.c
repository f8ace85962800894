/* For people at a terminal: a small table for each window, and a line for everything else. */
#include "feedtop/base/utf8.h"
#include "style.h"

enum { WIDEST_NAME = 32, SHOWN_DIGITS = 5, SHOWN_ITEMS = 3, SHOWN_ITEM_SIZE = 24 };

static void add_padded(struct buffer *out, struct slice text, size_t width) {
    utf8_add_visible(out, text);
    for (size_t used = utf8_visible_width(text); used < width; used++)
        buffer_add_char(out, ' ');
}

static void add_subject(const struct printer *printer, struct slice key, struct buffer *out) {
    if (!key.data || printer->output->names_feeds)
        utf8_add_visible(out, slice_of(printer->feed));
    buffer_add_string(out, key.data && printer->output->names_feeds ? ": " : "");
    utf8_add_visible(out, key);
}

static void add_time(const struct printer *printer, timestamp time, struct buffer *out) {
    if (is_timed(printer))
        timestamp_print(out, time);
    else
        buffer_printf(out, "row %s", count_label((uint64_t)(time / SECOND)).text);
}

static void add_figures(const struct column *column, const struct figures *figures, uint64_t rows,
                        struct buffer *out) {
    buffer_printf(out, " %7s", percent_label(1 - (double)figures->count / (double)rows).text);
    if (column->type == COLUMN_TEXT && figures->has_items) {
        buffer_printf(out, "  %s distinct", count_label(figures->distinct).text);
        for (size_t i = 0; i < MIN(figures->top_count, SHOWN_ITEMS); i++) {
            buffer_add_string(out, i ? ", " : ": ");
            utf8_add_visible(out, utf8_first(figures->top[i].text, SHOWN_ITEM_SIZE));
            buffer_printf(out, "%s (%s)", figures->top[i].text.size > SHOWN_ITEM_SIZE ? "..." : "",
                          count_label(figures->top[i].count).text);
        }
    } else if (column->type != COLUMN_TEXT && figures->count > 0) {
        const struct moments *moments = &figures->moments;
        double values[] = {moments->min, moments_mean(moments), moments->max, moments_sd(moments),
                           figures->p95};
        TABLE_EACH (value, values)
            buffer_printf(out, " %10s",
                          isnan(*value) ? "-" : number_label(*value, SHOWN_DIGITS).text);
        const char *trend = trend_name(moments_trend(moments));
        buffer_printf(out, "  %s", trend ? trend : "-");
    }
    buffer_add_char(out, '\n');
}

static void table_window(struct printer *printer, struct slice key, const struct window *window,
                         struct buffer *out) {
    const struct schema *schema = printer->schema;
    size_t width = strlen("column");
    for (size_t i = 0; i < printer->figures.count; i++)
        if (is_in_window(&schema->columns.items[i], &printer->figures.items[i]))
            width = MAX(width, MIN(utf8_visible_width(slice_of(schema->columns.items[i].name)),
                                   WIDEST_NAME));
    add_subject(printer, key, out);
    buffer_add_string(out, "  ");
    add_time(printer, window->period.start, out);
    buffer_add_string(out, " to ");
    add_time(printer, window->period.end, out);
    buffer_printf(out, "  %s row%s", count_label(window->summary.rows).text,
                  window->summary.rows == 1 ? "" : "s");
    if (window->revision > 0)
        buffer_printf(out, "  revision %u", window->revision);
    buffer_printf(out, "%s\n  %-*s missing %10s %10s %10s %10s %10s  trend\n",
                  window->is_partial ? "  partial" : "", (int)width, "column", "min", "mean", "max",
                  "sd", "p95");
    for (size_t i = 0; i < printer->figures.count; i++) {
        if (!is_in_window(&schema->columns.items[i], &printer->figures.items[i]))
            continue;
        buffer_add_string(out, "  ");
        add_padded(out, slice_of(schema->columns.items[i].name), width);
        add_figures(&schema->columns.items[i], &printer->figures.items[i], window->summary.rows,
                    out);
    }
    buffer_add_char(out, '\n');
}

static void table_alert(struct printer *printer, struct slice key, const struct alert_event *event,
                        struct buffer *out) {
    buffer_printf(out, "%-9s", event->is_firing ? "FIRING" : "resolved");
    add_time(printer, event->time, out);
    buffer_printf(out, "  %-8s  ", severity_names[event->severity]);
    utf8_add_visible(out, slice_of(event->rule));
    buffer_add_string(out, "  ");
    add_subject(printer, key, out);
    buffer_add_string(out, "  ");
    utf8_add_visible(out, slice_of(event_text(event)));
    buffer_add_char(out, '\n');
}

static void table_row(struct printer *printer, struct slice key, const struct batch *batch,
                      size_t row, struct buffer *out) {
    struct buffer cells = {0};
    for (uint32_t column = 0; column < printer->schema->columns.count; column++) {
        if (is_in_row(printer->schema, column, batch, row)) {
            buffer_add_string(&cells, "  ");
            buffer_add_string(&cells, printer->schema->columns.items[column].name);
            buffer_add_char(&cells, '=');
            batch_print_cell(batch, printer->schema, column, row, &cells);
        }
    }
    add_time(printer, batch->times[row], out);
    if (printer->output->names_feeds) {
        buffer_add_string(out, "  ");
        add_subject(printer, (struct slice){0}, out);
    }
    utf8_add_visible(out, buffer_slice(&cells));
    buffer_add_char(out, '\n');
    buffer_free(&cells);
}

static void table_summary(struct printer *printer, struct feed_counts counts, struct buffer *out) {
    add_subject(printer, (struct slice){0}, out);
    buffer_printf(out, ": %s rows, %s filtered, %s rejected, %s late\n",
                  count_label(counts.rows).text, count_label(counts.filtered).text,
                  count_label(counts.rejected).text, count_label(counts.late).text);
}

const struct output_style output_table = {
    .name = "table",
    .window = table_window,
    .alert = table_alert,
    .row = table_row,
    .summary = table_summary,
};
