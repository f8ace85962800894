#include "table.h"

#include "cell.h"
#include "feedtop/base/utf8.h"

/* A blank name becomes c3, and a repeated one name_2. */
static bool set_fields(struct dialect *dialect, struct schema *schema, const struct slice *names,
                       size_t count, size_t width, bool is_optional) {
    struct buffer name = {0};
    struct names taken = {0};
    ARRAY(uint32_t) repeats = {0}; /* by the id in `taken` */
    bool fits = true;
    dialect->column_of_field.count = dialect->field_of_column.count = 0;
    for (size_t field = 0; field < MAX(count, width) && fits; field++) {
        struct slice written = field < count ? slice_trim(names[field]) : (struct slice){0};
        name.size = 0;
        if (written.size > 0)
            buffer_add(&name, written);
        else
            buffer_printf(&name, "c%zu", field + 1);
        size_t stem = name.size;
        uint32_t twin = names_find(&taken, text_of(buffer_slice(&name)));
        ARRAY_RESIZE(&repeats, field + 1);
        while (names_find(&taken, text_of(buffer_slice(&name))) != NO_ID) {
            name.size = stem;
            buffer_printf(&name, "_%u", ++repeats.items[twin] + 1);
        }
        names_add(&taken, text_of(buffer_slice(&name)));
        fits = dialect_add_field(dialect, schema, buffer_slice(&name),
                                 is_optional || (written.size == 0 && count > 0));
    }
    buffer_free(&name);
    names_free(&taken);
    ARRAY_FREE(&repeats);
    return fits;
}

static struct layout given_layout(const struct head *head, int header_line) {
    struct layout found = head_find_layout(head), given = {0};
    if (found.header && found.header->line == header_line)
        return found;
    ARRAY_EACH (row, &head->rows) {
        if (row->line == header_line)
            given.header = row;
        given.first_data += row->line <= header_line;
    }
    if (header_line == HEADER_NONE && !found.header)
        given.first_data = found.first_data;
    return given;
}

static size_t widest_data(const struct head *head, size_t first_data) {
    size_t width = head->usual_count;
    if (first_data < head->rows.count)
        width = MAX(width, head->rows.items[first_data].filled);
    return width;
}

bool table_describe(struct dialect *dialect, struct schema *schema, const struct head *head,
                    const struct feed_settings *settings, struct error *error) {
    struct layout layout =
        settings->header ? given_layout(head, settings->header) : head_find_layout(head);
    if (!layout.header && (settings->header > 0 || layout.first_data == head->rows.count)) {
        dialect->kind = NULL; /* nothing but titles and comments so far */
        return true;
    }
    for (size_t i = 0; i < layout.first_data; i++) {
        const struct head_row *row = &head->rows.items[i];
        dialect->preamble_lines = (uint64_t)row->line_after - 1;
        dialect->has_comments |= row->is_comment;
        if (row != layout.header)
            names_add(&dialect->preamble, text_of(row->text));
    }
    ARRAY(struct slice) names = {0};
    ARRAY_EACH (name, &settings->columns)
        *ARRAY_PUSH(&names) = slice_of(name->text);
    if (layout.header) {
        dialect->header_line = layout.header->line;
        if (names.count > 0)
            names_add(&dialect->preamble, text_of(layout.header->text));
        for (size_t i = names.count; i < layout.header->count; i++)
            *ARRAY_PUSH(&names) = layout.header->cells[i];
    }
    bool is_text = !layout.header || utf8_is_valid(layout.header->text);
    bool fits = set_fields(dialect, schema, names.items, names.count,
                           layout.header ? 0 : widest_data(head, layout.first_data), false);
    ARRAY_FREE(&names);
    if (!is_text)
        return error_set(
            error,
            "%s:%d: the header is not UTF-8; name the file's encoding, as in --encoding cp1252",
            dialect->name, dialect->header_line);
    return fits || error_set(error, "%s has more than 4,096 columns", dialect->name);
}

void reader_print_names(const struct reader *reader, uint32_t input, struct buffer *out) {
    const struct dialect *dialect = &reader->dialects.items[input];
    for (size_t field = 0;
         dialect->header_line != HEADER_NONE && field < dialect->column_of_field.count; field++) {
        const char *name = reader->schema.columns.items[dialect->column_of_field.items[field]].name;
        bool is_quoted =
            dialect->delimiter && (strchr(name, dialect->delimiter) || strpbrk(name, "\"\n"));
        if (field > 0)
            buffer_add_char(out, (char)(dialect->delimiter ? dialect->delimiter : ' '));
        buffer_add_string(out, is_quoted ? "\"" : "");
        for (; *name; name++)
            buffer_add(out, is_quoted && *name == '"' ? slice_of("\"\"") : (struct slice){name, 1});
        buffer_add_string(out, is_quoted ? "\"" : "");
    }
}

/* A header has no number in it, and the feed knows a good part of its names. */
static bool is_header(const struct schema *schema, const struct cell_list *cells) {
    size_t named = 0, known = 0, count = MIN(cells->count, cells->room);
    for (size_t i = 0; i < count; i++) {
        struct slice cell = cells->items[i];
        if (cell.size == 0)
            continue;
        bool is_known = schema_find(schema, cell) != NO_ID;
        if (!is_known && (is_digit(cell.data[0]) || cell_classify(cell, NULL) != CELL_TEXT))
            return false;
        named++;
        known += is_known;
    }
    return known > 0 && (known >= 2 || 2 * known >= named);
}

static inline bool has_number_first(const struct cell_list *cells) {
    /* The first name is spared, so that a header such as 2019,2020 is known again. */
    for (size_t i = cells->count > 1; i < MIN(cells->count, cells->room); i++)
        if (cells->items[i].size > 0 && is_digit(cells->items[i].data[0]))
            return true;
    return false;
}

static bool is_own_header(const struct splitter *splitter, const struct cell_list *cells) {
    const struct column_list *columns = &splitter->dialect->column_of_field;
    if (cells->count != columns->count)
        return false;
    for (size_t field = 0; field < columns->count; field++)
        if (cells->items[field].size > 0 &&
            !slice_is(cells->items[field],
                      splitter->schema->columns.items[columns->items[field]].name))
            return false;
    return true;
}

/* A line that starts with # or a byte order mark may be a header behind it. */
static enum record_status judge_marked(struct splitter *splitter, table_splitter *split,
                                       struct slice record, struct slice *text,
                                       struct cell_list *cells) {
    const struct dialect *dialect = splitter->dialect;
    if (slice_take(&record, BYTE_ORDER_MARK)) { /* files joined with cat */
        *text = record;
        return RECORD_SKIPPED;
    }
    bool is_comment = dialect->has_comments || cells->count != cells->room || record.data[1] == ' ';
    if (!is_comment)
        return RECORD_ROW;
    *text = record;
    slice_cut(text, '\n');
    struct slice line = slice_between(record.data, text->data);
    take_comment_mark(&line);
    if (dialect->header_line == HEADER_NONE ||
        split(splitter, &line, dialect->delimiter, cells) != RECORD_ROW || cells->count < 2 ||
        !is_header(splitter->schema, cells))
        return RECORD_SKIPPED;
    return is_own_header(splitter, cells) ? RECORD_SKIPPED : RECORD_NEW_NAMES;
}

enum record_status table_judge(struct splitter *splitter, table_splitter *split,
                               struct slice record, struct slice *text, struct cell_list *cells) {
    const struct dialect *dialect = splitter->dialect;
    enum record_status status = RECORD_ROW;
    if (is_digit(record.data[0]) && cells->count == cells->room &&
        cells->items[0].data == record.data)
        return RECORD_ROW;
    if (record.data[0] == '#' || record.data[0] == BYTE_ORDER_MARK[0])
        status = judge_marked(splitter, split, record, text, cells);
    if (status == RECORD_ROW && dialect->preamble.slots && !is_digit(record.data[0]) &&
        names_find(&dialect->preamble, text_of(slice_between(record.data, text->data))) != NO_ID)
        return RECORD_SKIPPED;
    if (status == RECORD_ROW && dialect->header_line != HEADER_NONE) {
        if (has_number_first(cells)
                ? cells->items[0].size > 0 && !is_digit(cells->items[0].data[0]) &&
                      is_own_header(splitter, cells)
                : is_own_header(splitter, cells))
            return RECORD_SKIPPED;
        if (!has_number_first(cells) && is_header(splitter->schema, cells))
            status = RECORD_NEW_NAMES;
    }
    if (status == RECORD_NEW_NAMES)
        *text = record;
    if (status != RECORD_ROW)
        return status;
    if (cells->lost_text)
        return splitter_reject(splitter,
                               arena_printf(splitter->arena, "%zu cells, but only %zu columns",
                                            cells->count, cells->room));
    for (size_t field = cells->count; field < cells->room; field++)
        cells->items[field] = (struct slice){0};
    return RECORD_ROW;
}

void table_learn(struct splitter *splitter, table_splitter *split, struct dialect *dialect,
                 struct schema *schema, struct slice *text) {
    struct cell_list cells = {.items = NEW_ARRAY(struct slice, COLUMN_LIMIT), .room = COLUMN_LIMIT};
    if (dialect->first_fields.count == 0)
        ARRAY_EACH (column, &dialect->column_of_field)
            *ARRAY_PUSH(&dialect->first_fields) = *column;
    if (text->data[1] != dialect->delimiter)
        take_comment_mark(text);
    split(splitter, text, dialect->delimiter, &cells);
    set_fields(dialect, schema, cells.items, MIN(cells.count, cells.room), 0, true);
    free(cells.items);
}
