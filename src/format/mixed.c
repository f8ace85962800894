/*
 * In a long layout one column holds the readings of some devices and the words of others, such as
 * 21.5 and "open". It is read twice: as numbers under its own name, and as words under NAME_text.
 */
#include "cell.h"
#include "feedtop/data/lineage.h"
#include "types.h"
#include "vocabulary.h"

static bool is_word(const struct schema *schema, struct slice cell) {
    size_t mark;
    return cell_classify(cell, NULL) >= CELL_BOOL && !cell_is_gap_word(cell) &&
           !find_missing_mark(schema, cell, &mark);
}

static bool holds_both(const struct reader *reader, const struct sample *sample, uint32_t column) {
    struct sent {
        size_t numbers, words;
    } *by_device = NEW_ARRAY(struct sent, sample->rows.count);
    for (size_t row = 0; row < sample->rows.count; row++) {
        struct slice cell = sample_cell(sample, column, row);
        enum cell_kind kind = cell_classify(cell, NULL);
        struct sent *sent = &by_device[sample->rows.items[row].device];
        sent->numbers += kind != CELL_MISSING && kind < CELL_BOOL;
        sent->words += is_word(&reader->schema, cell);
    }
    bool has_readings = false, has_words = false;
    for (size_t device = 0; device < sample->rows.count; device++) {
        has_readings |= by_device[device].numbers > by_device[device].words;
        has_words |= by_device[device].numbers == 0 && by_device[device].words > 0;
    }
    free(by_device);
    return has_readings && has_words;
}

static bool is_for_values(const struct feed_settings *settings, const struct column *column) {
    if (settings->pivot.count > 0)
        return strcmp(feed_source_column(settings, word_value(settings->pivot.items[0])).text,
                      column->name) == 0;
    return name_meaning(slice_of(column->name)) == MEANS_VALUE ||
           slice_among(slice_of(column->name), "state");
}

void split_mixed_columns(struct reader *reader, const struct sample *sample) {
    struct schema *schema = &reader->schema;
    for (uint32_t column = 0; column < sample->columns.count; column++) {
        const struct column *described = &schema->columns.items[column];
        if (described->role != ROLE_VALUE || !is_for_values(reader->settings, described))
            continue;
        const char *name = arena_printf(&reader->arena, "%s" WORDS_ENDING, described->name);
        bool is_wanted = words_find(reader->settings->types, described->name)
                             ? words_find(reader->settings->types, name) != NULL
                             : holds_both(reader, sample, column);
        uint32_t twin = is_wanted && schema_find(schema, slice_of(name)) == NO_ID
                            ? schema_add(schema, slice_of(name))
                            : NO_ID;
        if (twin == NO_ID)
            continue;
        ARRAY_RESIZE(&reader->tallies, schema->columns.count);
        reader->tallies.items[twin] =
            (struct tally){.is_declared = true, .mixture = MIXED_WORDS, .mixed_column = column};
        reader->tallies.items[column].is_declared = true;
        reader->tallies.items[column].mixture = MIXED_NUMBERS;
        schema->columns.items[column].type = COLUMN_NUMBER;
        schema->columns.items[twin].type = COLUMN_TEXT;
        schema->columns.items[column].is_optional = schema->columns.items[twin].is_optional = true;
    }
}
