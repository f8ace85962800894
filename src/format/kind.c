#include "kind.h"

#include "csv_record.h"
#include "json_record.h"
#include "messages.h"
#include "pattern.h"

/* In order of precedence among those that are equally sure. */
static const struct format_kind *const kinds[] = {
    &format_regex,  &format_prometheus, &format_json,     &format_access, &format_haproxy,
    &format_syslog, &format_rfc5424,    &format_klog,     &format_ping,   &format_graphite,
    &format_influx, &format_iostat,     &format_labelled, &format_logfmt, &format_columns,
    &format_lines,  &format_csv};

const char *dialect_format_name(const struct dialect *dialect) {
    return dialect->kind ? dialect->kind->name : "";
}

bool format_kind_named(struct word name, const struct format_kind **kind, struct error *error) {
    int index;
    if (!WORD_CHOOSE_KIND(name, "a format", kinds, &index, error))
        return false;
    *kind = kinds[index];
    return true;
}

static const struct format_kind *likeliest_kind(struct slice head,
                                                const struct feed_settings *settings) {
    const struct format_kind *best = &format_csv;
    enum certainty best_certainty = NOT_THIS;
    for (size_t i = 0; i < COUNT_OF(kinds) && best_certainty != SURELY; i++) {
        enum certainty certainty = kinds[i]->recognise
                                       ? kinds[i]->recognise(head, settings)
                                       : pattern_recognise(kinds[i]->pattern, head, settings);
        if (certainty > best_certainty) {
            best = kinds[i];
            best_certainty = certainty;
        }
    }
    return best;
}

static bool is_blank_text(struct slice text) {
    while (text.size > 0)
        if (slice_trim(slice_cut(&text, '\n')).size > 0)
            return false;
    return true;
}

static bool is_layout_given(const struct feed_settings *settings) {
    return settings->pattern.text || settings->delimiter || settings->header ||
           settings->columns.count > 0;
}

static bool describe_records(struct dialect *dialect, struct schema *schema, struct slice head,
                             const struct feed_settings *settings, struct error *error) {
    const struct format_kind *kind = NULL;
    if (settings->format.text && !format_kind_named(settings->format, &kind, error))
        return false;
    bool is_blank = is_blank_text(head);
    if (is_blank && !dialect->envelopes)
        return true;
    /* Messages that were refused are counted even while there is no other. */
    if (!kind && !is_layout_given(settings) &&
        (is_blank || (dialect->envelopes == ENVELOPE_PUBLISHED && messages_are_loose(head))))
        kind = &format_json;
    dialect->kind = kind ? kind : likeliest_kind(head, settings);

    dialect->header_line = HEADER_NONE;
    dialect->decimal = (char)(settings->decimal ? settings->decimal : '.');
    dialect->is_decimal_proven =
        settings->decimal || (dialect->envelopes && dialect->kind == &format_json);
    schema->is_open |= dialect->kind->is_open;
    return dialect->kind->describe(dialect, schema, head, settings, error);
}

bool dialect_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                      const struct feed_settings *settings, struct error *error) {
    struct arena arena = {0};
    struct slice records = messages_describe(dialect, schema, head, &arena);
    bool is_described =
        slice_cut(&(struct slice){records.data, records.size}, '\n').size > RECORD_LIMIT
            ? error_set(error, "%s: the first line is longer than 1 MiB", dialect->name)
            : describe_records(dialect, schema, records, settings, error);
    arena_free(&arena);
    return is_described;
}

bool dialect_add_field(struct dialect *dialect, struct schema *schema, struct slice name,
                       bool is_optional) {
    size_t known = schema->columns.count;
    uint32_t column = schema_add(schema, name);
    if (column == NO_ID)
        return false;
    if (column >= known)
        schema->columns.items[column].is_optional = is_optional;
    while (dialect->field_of_column.count <= column)
        *ARRAY_PUSH(&dialect->field_of_column) = NO_ID;
    dialect->field_of_column.items[column] = (uint32_t)dialect->column_of_field.count;
    *ARRAY_PUSH(&dialect->column_of_field) = column;
    return true;
}

void dialect_free(struct dialect *dialect) {
    if (dialect->state)
        dialect->kind->free_state(dialect->state);
    names_free(&dialect->preamble);
    ARRAY_FREE(&dialect->column_of_field);
    ARRAY_FREE(&dialect->field_of_column);
    ARRAY_FREE(&dialect->first_fields);
    ARRAY_FREE(&dialect->labels);
}

static inline bool has_any_text(const struct dialect *dialect, const struct slice *cells) {
    for (size_t field = 0; field < dialect->column_of_field.count; field++)
        if (cells[field].size > 0)
            return true;
    return false;
}

size_t splitter_next_many(struct splitter *splitter, struct slice *text, struct row_block block) {
    const struct dialect *dialect = splitter->dialect;
    if (!dialect->kind->split_many || dialect->envelopes || dialect->column_of_field.count == 0)
        return 0;
    size_t split = dialect->kind->split_many(splitter, slice_first(*text, RECORD_LIMIT), block),
           rows = 0;
    while (rows < split && has_any_text(dialect, &block.cells[rows * block.width]))
        rows++;
    if (rows > 0)
        *text = slice_between(slice_end(block.records[rows - 1]), slice_end(*text));
    return rows;
}

enum record_status splitter_next(struct splitter *splitter, struct slice *text,
                                 struct slice *cells) {
    size_t before = text->size;
    enum record_status status = splitter->dialect->envelopes
                                    ? messages_split(splitter, text, cells)
                                    : splitter->dialect->kind->split(splitter, text, cells);
    if (status != RECORD_ROW)
        return status;
    if (before - text->size > RECORD_LIMIT + 1 && !splitter->dialect->envelopes)
        return splitter_reject(splitter, CAUSE_TOO_LONG);
    return has_any_text(splitter->dialect, cells) ? RECORD_ROW : RECORD_SKIPPED;
}

void splitter_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                    struct slice *text) {
    (dialect->envelopes ? messages_learn : dialect->kind->learn)(splitter, dialect, schema, text);
}

void splitter_free(struct splitter *splitter) {
    csv_library_free(splitter->csv);
    json_library_free(splitter->json);
    free(splitter->mould);
    regex_match_free(&splitter->match);
}
