#include "messages.h"

#include "cell.h"
#include "named.h"
#include "vocabulary.h"

#define BARE_COLUMN "value"

static struct slice take_line(struct slice *text) {
    const char *start = text->data;
    slice_cut(text, '\n');
    return slice_between(start, text->data);
}

static void add_labels(struct dialect *dialect, struct schema *schema, struct envelope envelope) {
    dialect->envelopes = envelope.kind;
    for (struct slice name; envelope.labels.size > 0 && dialect->labels.count < LABEL_LIMIT;) {
        envelope_take_label(&envelope, &name);
        size_t known = schema->columns.count;
        uint32_t column = schema_add(schema, name);
        if (column == NO_ID)
            return;
        *ARRAY_PUSH(&dialect->labels) = column;
        schema->columns.items[column].is_code = true;
        schema->columns.items[column].is_optional |= column >= known;
    }
}

struct slice messages_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                               struct arena *arena) {
    const char *mark = memmem(head.data, head.size, ENVELOPE_MARK, strlen(ENVELOPE_MARK));
    if (!mark || (mark > head.data && mark[-1] != '\n'))
        return head;
    struct buffer records = {arena_allocate(arena, head.size + 1), 0, head.size + 1};
    while (head.size > 0) {
        struct slice line = take_line(&head);
        struct envelope envelope = envelope_take(&line);
        if (envelope.kind && !dialect->envelopes)
            add_labels(dialect, schema, envelope);
        buffer_add(&records, envelope.is_refused ? slice_of("\n") : line);
    }
    return buffer_slice(&records);
}

static bool has_several_values(struct slice line) {
    bool has_digit = false, has_delimiter = false;
    for (size_t i = 0; i < line.size; i++) {
        has_digit |= is_digit(line.data[i]);
        has_delimiter |= is_one_of(line.data[i], ",;|\t=");
    }
    return has_digit && has_delimiter && line.data[0] != '[';
}

bool messages_are_loose(struct slice records) {
    for (struct slice rest = records; rest.size > 0;)
        if (slice_starts_with(slice_cut(&rest, '\n'), "{\""))
            return true;
    return !most_lines(records, has_several_values);
}

/* Takes the next line from `text`, and gives its record with its newline. */
static struct envelope open_envelope(struct splitter *splitter, struct slice *text,
                                     struct slice *record) {
    *record = take_line(text);
    struct envelope envelope = envelope_take(record);
    splitter->is_last = true;
    if (record->data[0] != '{' && memchr(record->data, HELD_NEWLINE, record->size)) {
        char *restored = arena_allocate(splitter->arena, record->size);
        for (size_t i = 0; i < record->size; i++)
            restored[i] = (char)(record->data[i] == HELD_NEWLINE ? '\n' : record->data[i]);
        record->data = restored;
    }
    return envelope;
}

enum record_status messages_split(struct splitter *splitter, struct slice *text,
                                  struct slice *cells) {
    const struct dialect *dialect = splitter->dialect;
    struct slice start = *text, record, name;
    struct envelope envelope = open_envelope(splitter, text, &record);
    if (envelope.is_refused)
        return splitter_reject(splitter,
                               slice_copy(splitter->arena, slice_cut(&record, '\n')).data);
    enum record_status status =
        record.size > 0 ? dialect->kind->split(splitter, &record, cells) : RECORD_SKIPPED;
    if (status == RECORD_NEW_NAMES)
        *text = start;
    if (status == RECORD_ROW && record.size > 0 && slice_trim(slice_cut(&record, '\n')).size > 0)
        return splitter_reject(splitter, "other text follows the record");
    cells += dialect->column_of_field.count;
    for (size_t i = 0; i < dialect->labels.count; i++)
        *cells++ = envelope_take_label(&envelope, &name);
    *cells = envelope.time;
    return status;
}

void messages_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                    struct slice *text) {
    struct slice rest = *text, record;
    open_envelope(splitter, &rest, &record);
    size_t size = record.size;
    dialect->kind->learn(splitter, dialect, schema, &record);
    if (record.size < size)
        *text = rest;
}

/* Topics differ in their units, so a number goes without its own. */
static bool read_bare_number(const struct splitter *splitter, struct slice *value) {
    char decimal = splitter->dialect->decimal;
    struct slice unit;
    double number;
    if (cell_is_missing(*value) || number_parse_padded(*value, decimal, &number))
        return true;
    if (!cell_bool(*value, false, &number) && !cell_number(*value, decimal, &number, &unit))
        return false;
    *value = slice_of(arena_printf(splitter->arena, "%.17g", number));
    char *point = strchr(value->data, '.');
    if (point)
        *point = decimal;
    return true;
}

enum record_status messages_split_bare(struct splitter *splitter, struct slice *text,
                                       struct slice *cells) {
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, value = slice_trim(slice_cut(text, '\n')), rest = value, inside;
    if (take_quoted(&rest, splitter->arena, &inside) && rest.size == 0)
        value = inside;
    const char *name = read_bare_number(splitter, &value) ? BARE_COLUMN : BARE_COLUMN WORDS_ENDING;
    named_put(&record, slice_of(name), value);
    return named_end(&record, start, text);
}

void messages_rank_column(struct column *column) {
    struct slice name = slice_of(column->name);
    if (name_has_word(name, "config version coordinator network update wifi heap sleep"))
        column->rank = RANK_LAST;
    else if (column->type == COLUMN_NUMBER &&
             name_has_word(name, "temp temperature humidity power " BARE_COLUMN))
        column->rank = RANK_EARLY;
}
