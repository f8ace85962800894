/* Who reports, where that is told by a message's topic or by a reply that lists its devices. */
#include "feedtop/data/lineage.h"
#include "keys.h"
#include "messages.h"
#include "types.h"

static bool is_in_every_row(const struct reader *reader, const struct sample *sample,
                            uint32_t column) {
    return tally_values(&reader->tallies.items[column]) == sample->rows.count;
}

/* A column inside a nested object names a part of the device, and so does one that topics share. */
static bool names_the_publisher(const struct reader *reader, const struct sample *sample,
                                uint32_t column, uint32_t topic) {
    struct names values = {0};
    ARRAY(struct slice) topics = {0}; /* by value */
    bool is_own = is_in_every_row(reader, sample, column) &&
                  !strchr(reader->schema.columns.items[column].name, '.');
    for (size_t row = 0; row < sample->rows.count && is_own; row++) {
        uint32_t value = names_add(&values, text_of(sample_cell(sample, column, row)));
        while (value >= topics.count)
            *ARRAY_PUSH(&topics) = sample_cell(sample, topic, row);
        is_own = slice_equal(topics.items[value], sample_cell(sample, topic, row));
    }
    names_free(&values);
    ARRAY_FREE(&topics);
    return is_own;
}

static bool is_pivoted(const struct reader *reader, uint32_t column) {
    const struct feed_settings *settings = reader->settings;
    return settings->pivot.count > 0 &&
           strcmp(feed_source_column(settings, settings->pivot.items[0]).text,
                  reader->schema.columns.items[column].name) == 0;
}

/* The first label is the topic, and the others are its named levels. */
static void choose_by_topic(struct reader *reader, const struct sample *sample,
                            const struct column_list *labels) {
    struct column_list *key = &reader->schema.key;
    bool is_right = labels->count == 1 && key->count > 0;
    ARRAY_EACH (column, key)
        is_right = is_right && names_the_publisher(reader, sample, *column, labels->items[0]);
    if (is_right)
        return;
    key->count = 0;
    for (size_t i = labels->count > 1; i < labels->count; i++)
        if (!is_pivoted(reader, labels->items[i]))
            *ARRAY_PUSH(key) = labels->items[i];
}

/* In a first reply nothing can recur yet. A text that differs in each row names its device. */
static void choose_by_reply(struct reader *reader, const struct sample *sample) {
    size_t rows = 0;
    while (rows < sample->rows.count &&
           sample->rows.items[rows].arrival == sample->rows.items[0].arrival)
        rows++;
    for (uint32_t column = 0;
         column < sample->columns.count && rows > 1 && reader->schema.key.count == 0; column++) {
        struct names values = {0};
        for (size_t row = 0; row < rows; row++)
            names_add(&values, text_of(sample_cell(sample, column, row)));
        if (names_count(&values) == rows &&
            reader->schema.columns.items[column].role == ROLE_VALUE &&
            reader->tallies.items[column].kinds[CELL_TEXT] == sample->rows.count &&
            column_could_be_key(reader, column))
            *ARRAY_PUSH(&reader->schema.key) = column;
        names_free(&values);
    }
}

void messages_choose_key(struct reader *reader, const struct sample *sample) {
    const struct dialect *first = reader->dialects.items;
    if (first->envelopes == ENVELOPE_PUBLISHED && first->labels.count > 0)
        choose_by_topic(reader, sample, &first->labels);
    else if (first->envelopes && reader->settings->poll)
        choose_by_reply(reader, sample);
}
