#include "named.h"

struct named_record named_begin(struct splitter *splitter, struct slice *cells) {
    size_t width = splitter->dialect->column_of_field.count;
    memset(cells, 0, width * sizeof *cells);
    return (struct named_record){splitter, cells, width, 0, false};
}

void named_put_anywhere(struct named_record *record, struct slice name, struct slice value) {
    struct splitter *splitter = record->splitter;
    uint32_t field = dialect_field(splitter->dialect, schema_find(splitter->schema, name));
    if (field < record->width) {
        record->cells[field] = value;
        record->likely_field = field + 1;
    } else if (field == NO_ID && splitter->learning.dialect) {
        dialect_add_field(splitter->learning.dialect, splitter->learning.schema, name, true);
    } else {
        record->has_new_names = true;
    }
}

enum record_status named_end(const struct named_record *record, struct slice start,
                             struct slice *text) {
    if (!record->has_new_names)
        return RECORD_ROW;
    if (record->splitter->schema->columns.count == COLUMN_LIMIT)
        return splitter_reject(record->splitter, "the feed would have more than 4,096 columns");
    *text = start;
    return RECORD_NEW_NAMES;
}

bool named_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                    const struct feed_settings *settings, struct error *error) {
    return true;
}

void named_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                 struct slice *text) {
    struct slice *cells = memory_resize(NULL, COLUMN_LIMIT, sizeof *cells), record = *text;
    splitter->learning.dialect = dialect;
    splitter->learning.schema = schema;
    dialect->kind->split(splitter, &record, cells);
    splitter->learning.dialect = NULL;
    free(cells);
}

bool most_lines(struct slice head, bool (*passes)(struct slice line)) {
    size_t tested = 0, passed = 0;
    while (head.size > 0 && tested < LINES_TESTED) {
        struct slice line = slice_trim(slice_cut(&head, '\n'));
        tested += line.size > 0;
        passed += line.size > 0 && passes(line);
    }
    return 2 * passed > tested;
}

struct slice without_backslashes(struct slice text, const char *escaped, struct arena *arena) {
    char *plain = arena_allocate(arena, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        i += text.data[i] == '\\' && i + 1 < text.size && is_one_of(text.data[i + 1], escaped);
        plain[size++] = text.data[i];
    }
    return (struct slice){plain, size};
}

bool take_quoted(struct slice *line, struct arena *arena, struct slice *text) {
    if (line->size < 2 || line->data[0] != '"')
        return false;
    struct slice inside = slice_from(*line, 1);
    const char *end = memchr(inside.data, '"', inside.size);
    bool has_backslash = end && memchr(inside.data, '\\', (size_t)(end - inside.data));
    if (has_backslash)
        for (end = inside.data; end < slice_end(inside) && *end != '"';)
            end += 1 + (*end == '\\');
    if (!end || end >= slice_end(inside))
        return false;
    *text = slice_between(inside.data, end);
    *line = slice_trim(slice_between(end + 1, slice_end(inside)));
    if (has_backslash && arena)
        *text = without_backslashes(*text, "\"\\", arena);
    return true;
}

bool take_pair(struct slice *line, struct arena *arena, struct slice *name, struct slice *value) {
    size_t size = 0;
    while (size < line->size && line->data[size] != '=' && (uint8_t)line->data[size] > '"' &&
           line->data[size] != ',')
        size++;
    if (size == 0 || size == line->size || line->data[size] != '=')
        return false;
    *name = slice_first(*line, size);
    struct slice rest = slice_from(*line, size + 1);
    if (rest.size == 0 || rest.data[0] != '"')
        *value = slice_cut(&rest, ' ');
    else if (!take_quoted(&rest, arena, value))
        return false;
    *line = slice_trim(rest);
    return true;
}
