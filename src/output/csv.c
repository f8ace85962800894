/*
 * One header serves all that is emitted: a line for each window and column, each alert, and each
 * cell of a row. Rows alone are printed wide instead, with a column for each of theirs.
 */
#include "feedtop/base/utf8.h"
#include "style.h"

#include <csv.h>

/* The fields come in groups, and a group is there only if something emitted needs it. */
enum group {
    GROUP_WINDOW,
    GROUP_ROWS,
    GROUP_COLUMN,
    GROUP_FIGURES,
    GROUP_TIME,
    GROUP_ALERT,
    GROUP_VALUE,
    GROUP_SUMMARY,
    GROUP_END
};

static const struct {
    unsigned emitted;
    const char *names;
} groups[GROUP_END] = {
    {EMIT_WINDOWS, ",start,end,first_row,revision,partial"},
    {EMIT_WINDOWS | EMIT_SUMMARY, ",rows"},
    {EMIT_WINDOWS | EMIT_ROWS, ",column"},
    {EMIT_WINDOWS,
     ",count,missing,invalid,min,max,last,sum,mean,sd,skew,p50,p95,p99,trend,distinct,top"},
    {EMIT_ALERTS | EMIT_ROWS, ",time"},
    {EMIT_ALERTS, ",rule,state,severity,message"},
    {EMIT_ROWS, ",value"},
    {EMIT_SUMMARY, ",filtered,rejected,late"},
};

struct line {
    const struct printer *printer;
    struct buffer *out;
    enum group next;
};

static bool is_wide(const struct output *output) {
    return output->emitted == EMIT_ROWS && !output->names_feeds;
}

static void csv_begin(const struct output *output, struct buffer *out) {
    if (is_wide(output))
        return;
    buffer_add_string(out, "type,feed,key");
    TABLE_EACH (group, groups)
        if (group->emitted & output->emitted)
            buffer_add_string(out, group->names);
    buffer_add_char(out, '\n');
}

static bool is_plain(struct slice text) {
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)(text.data[i] - '-') > 'z' - '-' || text.data[i] == ';')
            return false;
    return text.size == 0 || !is_one_of(text.data[0], "=-@");
}

void print_csv_text(struct buffer *out, struct slice text) {
    if (is_plain(text)) {
        buffer_add(out, text);
        return;
    }
    struct buffer safe = {0};
    double number;
    /* A spreadsheet would run this as a formula. */
    if (slice_trim(text).size > 0 && is_one_of(slice_trim(text).data[0], "=+-@") &&
        !number_parse(text, &number))
        buffer_add_char(&safe, '\'');
    for (bool has_more = true; has_more;) {
        has_more = text.data && memchr(text.data, '\n', text.size);
        utf8_add_visible(&safe, slice_cut(&text, '\n'));
        buffer_add_string(&safe, has_more ? "\n" : "");
    }
    size_t room = 2 * safe.size + 2;
    out->size += csv_write(buffer_reserve(out, room), room, safe.data, safe.size);
    buffer_free(&safe);
}

static void add_text(struct buffer *out, struct slice text) {
    buffer_add_char(out, ',');
    print_csv_text(out, text);
}

static void add_number(struct buffer *out, double value) {
    buffer_add_char(out, ',');
    if (isfinite(value))
        number_print(out, value + 0.0);
}

static void add_time(const struct printer *printer, struct buffer *out, timestamp time) {
    buffer_add_char(out, ',');
    if (is_timed(printer))
        timestamp_print(out, time);
}

static struct line begin_line(const struct printer *printer, const char *type, struct slice key,
                              struct buffer *out) {
    buffer_add_string(out, type);
    add_text(out, slice_of(printer->feed));
    add_text(out, key);
    return (struct line){printer, out, GROUP_WINDOW};
}

/* Leaves the groups before `group` empty. The caller fills that one. */
static void skip_to(struct line *line, enum group group) {
    for (; line->next < group; line->next++)
        for (size_t n = groups[line->next].emitted & line->printer->output->emitted
                            ? slice_count(slice_of(groups[line->next].names), ',')
                            : 0;
             n > 0; n--)
            buffer_add_char(line->out, ',');
    line->next = group + 1;
    if (group == GROUP_END)
        buffer_add_char(line->out, '\n');
}

static void add_figures(struct buffer *out, const struct column *column,
                        const struct figures *figures) {
    bool is_text = column->type == COLUMN_TEXT;
    double values[NUMBER_FIGURES];
    number_figures_of(figures, values);
    add_number(out, (double)figures->count);
    add_number(out, (double)figures->missing);
    add_number(out, (double)figures->invalid);
    TABLE_EACH (value, values)
        add_number(out, is_text ? NAN : *value);
    const char *trend = trend_name(moments_trend(&figures->moments));
    add_text(out, slice_of(trend ? trend : ""));
    add_number(out, is_text && figures->has_items ? (double)figures->distinct : NAN);
    struct buffer top = {0};
    for (size_t i = 0; i < figures->top_count; i++)
        buffer_printf(&top, "%s%.*s (%.0f)", i ? ", " : "", SLICE_ARGS(figures->top[i].text),
                      (double)figures->top[i].count);
    add_text(out, buffer_slice(&top));
    buffer_free(&top);
}

static struct line begin_window(const struct printer *printer, struct slice key,
                                const struct window *window, struct buffer *out) {
    struct line line = begin_line(printer, "window", key, out);
    add_time(printer, out, window->period.start);
    add_time(printer, out, window->period.end);
    add_number(out, is_timed(printer) ? NAN : (double)window->first_row);
    add_number(out, window->revision);
    add_text(out, slice_of(window->is_partial ? "true" : "false"));
    add_number(out, (double)window->summary.rows);
    line.next = GROUP_COLUMN;
    return line;
}

static void csv_window(struct printer *printer, struct slice key, const struct window *window,
                       struct buffer *out) {
    size_t before = out->size;
    for (size_t i = 0; i < printer->figures.count; i++) {
        const struct column *column = &printer->schema->columns.items[i];
        if (!is_in_window(column, &printer->figures.items[i]))
            continue;
        struct line line = begin_window(printer, key, window, out);
        add_text(out, slice_of(column->name));
        add_figures(out, column, &printer->figures.items[i]);
        line.next = GROUP_TIME;
        skip_to(&line, GROUP_END);
    }
    if (out->size == before) {
        struct line line = begin_window(printer, key, window, out);
        skip_to(&line, GROUP_END);
    }
}

static void csv_alert(struct printer *printer, struct slice key, const struct alert_event *event,
                      struct buffer *out) {
    struct line line = begin_line(printer, "alert", key, out);
    skip_to(&line, GROUP_TIME);
    add_time(printer, out, event->time);
    skip_to(&line, GROUP_ALERT);
    const char *texts[] = {event->rule, event_state(event), severity_names[event->severity],
                           event_text(event)};
    TABLE_EACH (text, texts)
        add_text(out, slice_of(*text));
    skip_to(&line, GROUP_END);
}

static void add_cell(struct buffer *out, const struct schema *schema, uint32_t column,
                     const struct batch *batch, size_t row) {
    if (column_is_text(&schema->columns.items[column])) {
        add_text(out, batch->columns.items[column].texts[row].slice);
        return;
    }
    buffer_add_char(out, ',');
    if (batch_has_value(batch, schema, column, row))
        batch_print_cell(batch, schema, column, row, out);
}

static bool has_own_field(const struct column *column) {
    return column->role <= ROLE_KEY && !(column->is_optional && column->type == COLUMN_UNTYPED);
}

void print_csv_names(struct buffer *out, const struct schema *schema) {
    buffer_add_string(out, "time");
    ARRAY_EACH (column, &schema->columns)
        if (has_own_field(column))
            add_text(out, slice_of(column->name));
    buffer_add_char(out, '\n');
}

static void wide_row(struct printer *printer, const struct batch *batch, size_t row,
                     struct buffer *out) {
    const struct schema *schema = printer->schema;
    size_t count = 1;
    ARRAY_EACH (column, &schema->columns)
        count += has_own_field(column);
    if (printer->headed_columns != count && !printer->omits_headings)
        print_csv_names(out, schema);
    printer->headed_columns = count;
    if (is_timed(printer))
        timestamp_print(out, batch->times[row]);
    for (uint32_t column = 0; column < schema->columns.count; column++)
        if (has_own_field(&schema->columns.items[column]))
            add_cell(out, schema, column, batch, row);
    buffer_add_char(out, '\n');
}

static void csv_row(struct printer *printer, struct slice key, const struct batch *batch,
                    size_t row, struct buffer *out) {
    if (is_wide(printer->output)) {
        wide_row(printer, batch, row, out);
        return;
    }
    for (uint32_t column = 0; column < printer->schema->columns.count; column++) {
        if (!is_in_row(printer->schema, column, batch, row))
            continue;
        struct line line = begin_line(printer, "row", key, out);
        skip_to(&line, GROUP_COLUMN);
        add_text(out, slice_of(printer->schema->columns.items[column].name));
        skip_to(&line, GROUP_TIME);
        add_time(printer, out, batch->times[row]);
        skip_to(&line, GROUP_VALUE);
        add_cell(out, printer->schema, column, batch, row);
        skip_to(&line, GROUP_END);
    }
}

static void csv_summary(struct printer *printer, struct feed_counts counts, struct buffer *out) {
    struct line line = begin_line(printer, "summary", (struct slice){0}, out);
    skip_to(&line, GROUP_ROWS);
    add_number(out, (double)counts.rows);
    skip_to(&line, GROUP_SUMMARY);
    add_number(out, (double)counts.filtered);
    add_number(out, (double)counts.rejected);
    add_number(out, (double)counts.late);
    skip_to(&line, GROUP_END);
}

const struct output_style output_csv = {
    .name = "csv",
    .begin = csv_begin,
    .window = csv_window,
    .alert = csv_alert,
    .row = csv_row,
    .summary = csv_summary,
};
