#include "types.h"

#include "messages.h"
#include "vocabulary.h"

#include <stdio.h>

enum { EXACT_DIGITS = 15, DECIMAL_WITNESSES = 64 };

bool find_missing_mark(const struct schema *schema, struct slice cell, size_t *mark) {
    for (*mark = 0; *mark < schema->missing_marks.count; ++*mark)
        if (slice_equal_folded(slice_trim(cell), slice_of(schema->missing_marks.items[*mark].text)))
            return true;
    return false;
}

void tally_cell(struct reader *reader, uint32_t column, struct slice cell) {
    struct tally *tally = &reader->tallies.items[column];
    struct slice unit;
    size_t mark;
    enum cell_kind kind = cell_classify(cell, &unit);
    if (kind == CELL_TEXT && find_missing_mark(&reader->schema, cell, &mark))
        kind = CELL_MISSING;
    uint64_t hash = kind == CELL_TEXT ? text_of(cell).hash : 0;
    if (kind == CELL_TEXT && tally->kinds[CELL_TEXT] == 0) {
        tally->first_text_hash = hash;
        tally->is_first_text_a_code = cell_is_gap_word(cell);
    }
    tally->like_first_text += kind == CELL_TEXT && hash == tally->first_text_hash;
    tally->kinds[kind]++;
    tally->long_integers += kind == CELL_INTEGER && cell.size > EXACT_DIGITS + 1;
    if (unit.size > 0 && kind != CELL_TEXT && tally->with_unit++ == 0)
        snprintf(tally->unit, sizeof tally->unit, "%.*s", SLICE_ARGS(unit));
}

/* Readings with one word in between are readings, however often the word comes. */
bool tally_has_one_gap_word(const struct tally *tally) {
    bool looks_measured =
        tally->is_first_text_a_code || tally_numbers(tally) > tally->kinds[CELL_INTEGER];
    return tally_numbers(tally) >= 3 && looks_measured && tally->kinds[CELL_TEXT] > 0 &&
           tally->like_first_text == tally->kinds[CELL_TEXT];
}

static bool is_mostly_numbers(const struct tally *tally) {
    return (tally_numbers(tally) > 0 && 2 * tally_numbers(tally) >= tally_values(tally)) ||
           tally_has_one_gap_word(tally);
}

void tally_decimal(struct reader *reader, struct dialect *dialect, uint32_t column,
                   struct slice cell) {
    const struct column *described = &reader->schema.columns.items[column];
    const struct tally *tally = &reader->tallies.items[column];
    if ((!is_mostly_numbers(tally) && tally->mixture != MIXED_NUMBERS) ||
        described->role != ROLE_VALUE || described->type == COLUMN_TEXT)
        return;
    enum cell_kind kind = cell_classify(cell, NULL);
    dialect->marks_seen.point += kind == CELL_POINT;
    dialect->marks_seen.comma += kind == CELL_COMMA;
    dialect->marks_seen.point_or_group += kind == CELL_POINT_OR_GROUP;
    dialect->marks_seen.comma_or_group += kind == CELL_COMMA_OR_GROUP;
}

void tally_sample(struct reader *reader, const struct sample *sample) {
    for (uint32_t column = 0; column < sample->columns.count; column++) {
        const struct cell_column *cells = &sample->columns.items[column];
        for (size_t row = 0; row < cells->count; row++)
            if (cells->items[row].size > 0)
                tally_cell(reader, column, cells->items[row]);
    }
}

bool decide_decimal(struct dialect *dialect, struct error *error) {
    if (dialect->is_decimal_proven)
        return true;
    __typeof__(dialect->marks_seen) seen = dialect->marks_seen;
    dialect->is_decimal_proven = seen.point + seen.comma > 0 ||
                                 seen.point_or_group + seen.comma_or_group >= DECIMAL_WITNESSES;
    /* Only a file that cannot hold a bare comma has a reason to use semicolons. */
    if (seen.point + seen.comma > 0)
        dialect->decimal =
            seen.comma > (dialect->delimiter == ',' ? seen.point : seen.point / 20) ? ',' : '.';
    else
        dialect->decimal = seen.comma_or_group > 0 && dialect->delimiter == ';' ? ',' : '.';
    if (seen.point + seen.comma == 0 && seen.comma_or_group > 0 &&
        !is_one_of(dialect->delimiter, ",;"))
        return error_set(error,
                         "%s: a number such as 1,234 could have a decimal comma or a thousands "
                         "separator; pass --decimal , or --decimal .",
                         dialect->name);
    return true;
}

/* Where the inputs differ, the points in a column say nothing of the inputs that have commas. */
void doubt_column_decimals(struct reader *reader) {
    ARRAY_EACH (dialect, &reader->dialects)
        for (size_t i = 0; dialect->kind && dialect->decimal == '.' && i < reader->tallies.count;
             i++)
            reader->tallies.items[i].keeps_point = false;
}

bool reader_mixes_decimals(const struct reader *reader) {
    ARRAY_EACH (tally, &reader->tallies)
        if (tally->keeps_point && reader->dialects.items[0].decimal == ',' &&
            !reader->settings->decimal)
            return true;
    return false;
}

static bool declare_type(struct column *column, const struct words *types) {
    static const struct {
        const char *name;
        enum column_type type;
    } declarable[] = {{"number", COLUMN_NUMBER},
                      {"counter", COLUMN_NUMBER},
                      {"text", COLUMN_TEXT},
                      {"bool", COLUMN_BOOL},
                      {"time", COLUMN_TIME}};
    const struct word *declared = words_find(*types, column->name);
    if (!declared)
        return false;
    TABLE_EACH (entry, declarable)
        if (slice_among(slice_of(declared->value), entry->name))
            column->type = entry->type;
    column->is_counter = slice_among(slice_of(declared->value), "counter");
    if (column->is_counter)
        column->look = LOOK_COUNTER;
    return true;
}

static enum column_type tallied_type(const struct column *column, const struct tally *tally) {
    enum meaning meaning = name_meaning(slice_of(column->name));
    if (tally_values(tally) == 0)
        return COLUMN_UNTYPED;
    if (2 * tally->kinds[CELL_BOOL] > tally_values(tally) && !column->is_code)
        return COLUMN_BOOL;
    bool is_long_id =
        tally->long_integers > 0 && tally->kinds[CELL_INTEGER] == tally_numbers(tally) &&
        (meaning == MEANS_ID || meaning == MEANS_DEVICE || meaning == MEANS_OCCURRENCE);
    return is_mostly_numbers(tally) && !is_long_id && !column->is_code ? COLUMN_NUMBER
                                                                       : COLUMN_TEXT;
}

void decide_type(struct reader *reader, uint32_t index) {
    struct column *column = &reader->schema.columns.items[index];
    struct tally *tally = &reader->tallies.items[index];
    tally->is_declared |=
        declare_type(column, &reader->settings->types) || column->is_typed_by_format;
    if (column->role != ROLE_VALUE)
        column->type = column->role == ROLE_KEY ? COLUMN_TEXT : COLUMN_TIME;
    else if (!tally->is_declared)
        column->type = tallied_type(column, tally);
    column->holds_numbers =
        column->type == COLUMN_TEXT && (tally_numbers(tally) > 0 || tally_values(tally) == 0);
    tally->keeps_point = tally->kinds[CELL_POINT] > tally->kinds[CELL_COMMA];
    if (column->type == COLUMN_NUMBER)
        memcpy(column->unit, tally->unit, sizeof column->unit);
    if (column->type != COLUMN_NUMBER && !column->is_typed_by_format)
        column->look = column->type == COLUMN_BOOL ? LOOK_FLAG : LOOK_CATEGORY;
    else if (column->type == COLUMN_NUMBER && column->look != LOOK_COUNTER)
        column->look = LOOK_MEASUREMENT;
    if (reader->dialects.items[0].envelopes == ENVELOPE_PUBLISHED && !column->is_typed_by_format)
        messages_rank_column(column);
    reader->schema.version++;
}
