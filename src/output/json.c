#include "feedtop/base/utf8.h"
#include "feedtop/output/json_text.h"
#include "style.h"

static void print_escaped(struct buffer *out, uint32_t character) {
    if (character == '"' || character == '\\')
        buffer_printf(out, "\\%c", (char)character);
    else if (character == '\n' || character == '\t' || character == '\r')
        buffer_add_string(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    else if (character <= 0xFFFF && utf8_width(character) < 0) /* the output may reach a terminal */
        buffer_printf(out, "\\u%04x", character);
    else
        utf8_add(out, character);
}

void print_quoted(struct buffer *out, struct slice text) {
    buffer_add_char(out, '"');
    while (text.size > 0) {
        char *at = buffer_reserve(out, text.size);
        size_t plain = 0;
        for (char c; plain < text.size && (uint8_t)((c = text.data[plain]) - ' ') < 0x5F &&
                     c != '"' && c != '\\';)
            at[plain++] = c;
        out->size += plain;
        text = slice_from(text, plain);
        if (text.size > 0)
            print_escaped(out, utf8_take(&text));
    }
    buffer_add_char(out, '"');
}

void json_add_text(struct buffer *out, const char *name, struct slice text) {
    json_add_name(out, name);
    if (text.data)
        print_quoted(out, text);
    else
        buffer_add_string(out, "null");
}

void json_add_time(struct buffer *out, const char *name, timestamp time, bool is_known) {
    json_add_name(out, name);
    buffer_add_string(out, is_known ? "\"" : "null");
    if (is_known) {
        timestamp_print(out, time);
        buffer_add_char(out, '"');
    }
}

static void begin_line(const char *type, struct buffer *out) {
    buffer_add_string(out, "{\"type\":\"");
    buffer_add_string(out, type);
    buffer_add_char(out, '"');
}

/* Starts a member whose name comes from the feed. */
static void add_column_name(struct buffer *out, const struct column *column) {
    if (out->data[out->size - 1] != '{')
        buffer_add_char(out, ',');
    print_quoted(out, slice_of(column->name));
    buffer_add_char(out, ':');
}

void json_print_items(struct buffer *out, const struct item *items, size_t count) {
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(out, i ? ",[" : "[");
        print_quoted(out, items[i].text);
        buffer_add_char(out, ',');
        integer_print(out, (int64_t)items[i].count);
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, ']');
}

void json_add_top(struct buffer *out, const struct item *items, size_t count) {
    json_add_name(out, "top");
    json_print_items(out, items, count);
}

static void add_items(struct buffer *out, const struct figures *figures) {
    if (!figures->has_items) {
        buffer_add_string(out, ",\"distinct\":null,\"top\":null");
        return;
    }
    json_add_count(out, "distinct", figures->distinct);
    json_add_top(out, figures->top, figures->top_count);
}

/* Those of number_figure_names, ready to be copied whole. */
#define MEMBER(name)                                                                               \
    { ",\"" name "\":", sizeof name + 3 }
static const struct {
    char text[16];
    size_t size;
} figure_members[NUMBER_FIGURES] = {NUMBER_FIGURE_NAMES(MEMBER)};

static void add_figures(struct buffer *out, const struct column *column,
                        const struct figures *figures) {
    buffer_add_string(out, "{\"count\":");
    integer_print(out, (int64_t)figures->count);
    json_add_count(out, "missing", figures->missing);
    if (column->type == COLUMN_TEXT) {
        add_items(out, figures);
    } else {
        double values[NUMBER_FIGURES];
        number_figures_of(figures, values);
        json_add_count(out, "invalid", figures->invalid);
        for (size_t i = 0; i < NUMBER_FIGURES; i++) {
            memcpy(buffer_reserve(out, sizeof figure_members[i].text), figure_members[i].text,
                   sizeof figure_members[i].text);
            out->size += figure_members[i].size;
            json_print_number(out, values[i]);
        }
        const char *trend = trend_name(moments_trend(&figures->moments));
        json_add_text(out, "trend", trend ? slice_of(trend) : (struct slice){0});
    }
    buffer_add_char(out, '}');
}

static void json_window(struct printer *printer, struct slice key, const struct window *window,
                        struct buffer *out) {
    begin_line("window", out);
    json_add_text(out, "feed", slice_of(printer->feed));
    json_add_text(out, "key", key);
    json_add_time(out, "start", window->period.start, is_timed(printer));
    json_add_time(out, "end", window->period.end, is_timed(printer));
    if (!is_timed(printer))
        json_add_count(out, "first_row", window->first_row);
    json_add_count(out, "revision", window->revision);
    if (window->is_partial)
        buffer_add_string(out, ",\"partial\":true");
    json_add_count(out, "rows", window->summary.rows);
    buffer_add_string(out, ",\"columns\":{");
    for (size_t i = 0; i < printer->figures.count; i++) {
        const struct column *column = &printer->schema->columns.items[i];
        if (is_in_window(column, &printer->figures.items[i])) {
            add_column_name(out, column);
            add_figures(out, column, &printer->figures.items[i]);
        }
    }
    buffer_add_string(out, "}}\n");
}

static void add_cell(struct buffer *out, const struct schema *schema, uint32_t column,
                     const struct batch *batch, size_t row) {
    enum column_type type = schema->columns.items[column].type;
    add_column_name(out, &schema->columns.items[column]);
    if (!batch_has_value(batch, schema, column, row)) {
        buffer_add_string(out, "null");
    } else if (type == COLUMN_TEXT) {
        print_quoted(out, batch->columns.items[column].texts[row].slice);
    } else {
        buffer_add_string(out, type == COLUMN_TIME ? "\"" : "");
        batch_print_cell(batch, schema, column, row, out);
        buffer_add_string(out, type == COLUMN_TIME ? "\"" : "");
    }
}

void print_alert_values(struct buffer *out, const struct schema *schema,
                        const struct alert_event *event) {
    buffer_add_char(out, '{');
    for (size_t i = 0; i < event->column_count; i++)
        add_cell(out, schema, event->columns[i], event->batch, event->cells_row);
    buffer_add_char(out, '}');
}

static void json_alert(struct printer *printer, struct slice key, const struct alert_event *event,
                       struct buffer *out) {
    begin_line("alert", out);
    json_add_text(out, "rule", slice_of(event->rule));
    json_add_text(out, "feed", slice_of(printer->feed));
    json_add_text(out, "key", key);
    json_add_text(out, "state", slice_of(event_state(event)));
    json_add_text(out, "severity", slice_of(severity_names[event->severity]));
    json_add_time(out, "time", event->time, is_timed(printer));
    json_add_text(out, "message", slice_of(event->message));
    if (event->detail)
        json_add_text(out, "detail", slice_of(event->detail));
    json_add_name(out, "values");
    print_alert_values(out, printer->schema, event);
    buffer_add_string(out, "}\n");
}

static void json_row(struct printer *printer, struct slice key, const struct batch *batch,
                     size_t row, struct buffer *out) {
    begin_line("row", out);
    json_add_text(out, "feed", slice_of(printer->feed));
    json_add_text(out, "key", key);
    json_add_time(out, "time", batch->times[row], is_timed(printer));
    buffer_add_string(out, ",\"values\":{");
    for (uint32_t column = 0; column < printer->schema->columns.count; column++)
        if (is_in_row(printer->schema, column, batch, row))
            add_cell(out, printer->schema, column, batch, row);
    buffer_add_string(out, "}}\n");
}

static void json_summary(struct printer *printer, struct feed_counts counts, struct buffer *out) {
    begin_line("summary", out);
    json_add_text(out, "feed", slice_of(printer->feed));
    json_add_count(out, "rows", counts.rows);
    json_add_count(out, "filtered", counts.filtered);
    json_add_count(out, "rejected", counts.rejected);
    json_add_count(out, "late", counts.late);
    buffer_add_string(out, "}\n");
}

const struct output_style output_json = {
    .name = "json",
    .window = json_window,
    .alert = json_alert,
    .row = json_row,
    .summary = json_summary,
};
